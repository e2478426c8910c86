//! Makes a test of each IR file under this folder. `README.md` gives their format.

mod faults;
mod file;
mod profiles;
mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use similar::TextDiff;
use spv2ir::ir::Module;
use spv2ir::passes::{self, Pass, Prepare, Runner};
use walkdir::WalkDir;

use crate::file::TestFile;

fn main() -> Result<ExitCode> {
    let paths = find(Path::new("tests/files"))?;
    let renews = env::var_os("UPDATE_FILES").is_some_and(|value| value == "1");
    let mut trials = Vec::new();
    for path in paths.clone() {
        trials.push(trial(path.display().to_string(), move || test(&path, renews)));
    }
    let all = paths.clone();
    trials.push(trial("random_profiles_leave_nothing", move || profiles::leave_nothing(&all)));
    trials.push(trial("each_pass_has_a_file", move || each_pass_has_a_file(&paths)));
    trials.extend(faults::trials());
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trial(name: impl Into<String>, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        paths.extend(Some(entry?.into_path()).filter(|it| it.extension() == Some("ir".as_ref())));
    }
    ensure!(!paths.is_empty(), "there is no .ir file under {}", folder.display());
    Ok(paths)
}

fn test(path: &Path, renews: bool) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let test = || {
        let file = TestFile::parse(&text)?;
        let found = transform(&file)?;
        if !renews {
            compare(&file, &found)?;
        } else if file.expected.as_ref() != Some(&found) {
            fs::write(path, file.expecting(&found))?;
        }
        anyhow::Ok(())
    };
    test().with_context(|| path.display().to_string())
}

/// The text after the file's passes, if its runs give their results before and after them.
fn transform(file: &TestFile<'_>) -> Result<String> {
    let mut module: Module = file.text.parse()?;
    for run in &file.runs {
        run.before(&module).with_context(|| format!("line {}, before the passes", run.line))?;
    }
    for &pass in &file.passes {
        if let Some(profile) = file.profile.as_ref().filter(|_| pass.name() == "prepare") {
            Prepare::new(profile).run(&mut module)?;
            continue;
        }
        ensure!(Runner::new().run(&mut module, pass)?, "{} changes nothing", pass.name());
        module.verify()?;
        let text = module.to_string();
        let claims_more = Runner::new().run(&mut module, pass)?;
        ensure!(
            !claims_more && module.to_string() == text,
            "{} finds more to do in a second run:\n{}",
            pass.name(),
            diff(&text, &module.to_string())
        );
    }
    let text = module.to_string();
    ensure!(text.parse::<Module>()?.to_string() == text, "the result reads back differently");
    if let Some(library) = &file.library {
        passes::link(&mut module, &[&library.parse().context("in `link`")?])?;
    }
    for run in &file.runs {
        if let Err(error) = run.after(&module) {
            let (line, change) = (run.line, diff(file.expected.as_deref().unwrap_or(""), &text));
            bail!("line {line}, after the passes: {error:#}\n{change}");
        }
    }
    Ok(text)
}

fn compare(file: &TestFile<'_>, found: &str) -> Result<()> {
    const RENEW: &str = "`UPDATE_FILES=1 cargo test --test files`";
    match &file.expected {
        None => bail!("there is no expected text; {RENEW} writes it"),
        Some(expected) if expected == found => Ok(()),
        Some(expected) => {
            bail!("the text differs; if it is right, {RENEW} renews it\n{}", diff(expected, found))
        }
    }
}

fn diff(expected: &str, found: &str) -> String {
    TextDiff::from_lines(expected, found).unified_diff().header("expected", "found").to_string()
}

fn each_pass_has_a_file(paths: &[PathBuf]) -> Result<()> {
    let mut tested = Vec::new();
    for path in paths {
        let text = fs::read_to_string(path)?;
        let file = TestFile::parse(&text).with_context(|| path.display().to_string())?;
        tested.extend(file.passes.iter().map(Pass::name));
    }
    let lacking: Vec<_> =
        Pass::all().iter().map(Pass::name).filter(|name| !tested.contains(name)).collect();
    ensure!(lacking.is_empty(), "no file names the passes {lacking:?}");
    Ok(())
}
