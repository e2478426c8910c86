//! Writes generated programs to a folder, as jobs for `spv2ir run`.

use std::{env, fs, path::Path};

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: spv2ir-generator structured|unstructured FIRST COUNT DIR";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [kind, first, count, folder] = arguments.as_slice() else { bail!(USAGE) };
    let generate = match kind.as_str() {
        "structured" => spv2ir_generator::structured,
        "unstructured" => spv2ir_generator::unstructured,
        _ => bail!(USAGE),
    };
    let first: u64 = first.parse().context("FIRST must be a whole number")?;
    let count: usize = count.parse().context("COUNT must be a whole number")?;
    let folder = Path::new(folder);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for seed in (first..=u64::MAX).take(count) {
        let program = generate(seed);
        let module = format!("{}.spv", program.name());
        let bytes: Vec<u8> = program.words().iter().flat_map(|word| word.to_le_bytes()).collect();
        let path = folder.join(&module);
        write(&path, &bytes)?;
        write(&path.with_extension("json"), program.job_json(&module).as_bytes())?;
    }
    Ok(())
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
