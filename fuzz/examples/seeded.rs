//! A short run of every target that is the same each time, and needs no libFuzzer.
//!
//! Its arguments are the number of inputs for each target, and folders of `.spv` and `.ir` files to
//! change. An input that fails is saved under `fuzz/artifacts/`.

use std::error::Error;
use std::path::Path;
use std::{env, fs, panic, thread};

use fastrand::Rng;
use spv2ir_frontend::{Options, assemble, disassemble, translate_bytes};
use spv2ir_fuzz::{mutator, targets, words_of};
use spv2ir_ir::Module;
use walkdir::WalkDir;

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// A larger file is left out, since it is slow and shows no more.
const MAX_BYTES: u64 = 6000;

/// The inputs to change, in each form.
#[derive(Default)]
struct Seeds {
    binaries: Vec<Vec<u8>>,
    assembly: Vec<Vec<u8>>,
    ir: Vec<Vec<u8>>,
    binary_ir: Vec<Vec<u8>>,
}

struct Target<'s> {
    name: &'static str,
    check: fn(&[u8]),
    seeds: &'s [Vec<u8>],
    mutate: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
    /// Whether an input is valid, and so reaches the passes and the backends.
    is_valid: fn(&[u8]) -> bool,
}

fn main() -> Result {
    let mut arguments = env::args().skip(1);
    let count = arguments.next().ok_or("usage: seeded COUNT FOLDER...")?.parse()?;
    let Seeds { binaries, assembly, ir, binary_ir } = &Seeds::read(arguments)?;
    let target =
        |name, check, seeds, mutate, is_valid| Target { name, check, seeds, mutate, is_valid };
    let targets = [
        target("binary", targets::binary, binaries, change_bytes, translates),
        target("instructions", targets::instructions, binaries, change_instructions, translates),
        target("assembly", targets::assembly, assembly, change_text, assembles_and_translates),
        target("ir_text", targets::ir_text, ir, change_text, parses),
        target("ir_binary", targets::ir_binary, binary_ir, change_bytes, loads),
    ];
    thread::scope(|scope| {
        let runs = targets.map(|target| scope.spawn(move || target.run(count)));
        runs.into_iter().try_for_each(|run| run.join().map_err(|_| "a run panicked")?)
    })
}

impl Seeds {
    fn read(folders: impl Iterator<Item = String>) -> Result<Self> {
        let mut seeds = Self::default();
        for entry in folders.flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
            let path = entry?.into_path();
            match path.extension().and_then(|it| it.to_str()) {
                Some("spv") if path.metadata()?.len() <= MAX_BYTES => {
                    let bytes = fs::read(&path)?;
                    let module = translate_bytes(&bytes, &Options::default())?.module;
                    seeds.ir.push(module.to_string().into());
                    seeds.binary_ir.push(module.to_binary());
                    seeds.assembly.push(disassemble(&words_of(&bytes)).into());
                    seeds.binaries.push(bytes);
                }
                Some("ir") => {
                    let module: Module = fs::read_to_string(&path)?.parse()?;
                    seeds.ir.push(module.to_string().into());
                    seeds.binary_ir.push(module.to_binary());
                }
                _ => {}
            }
        }
        Ok(seeds)
    }
}

impl Target<'_> {
    fn run(&self, count: u64) -> Result {
        let (name, check, mut valid) = (self.name, self.check, 0);
        for number in 0..count {
            let mut rng = Rng::with_seed(number);
            let seed = rng.choice(self.seeds).ok_or(format!("{name} has no seeds"))?;
            let input = (self.mutate)(seed, &mut rng).unwrap_or_default();
            if panic::catch_unwind(|| check(&input)).is_err() {
                let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("artifacts").join(name);
                let path = folder.join(format!("seeded-{number}"));
                fs::create_dir_all(folder)?;
                fs::write(&path, input)?;
                return Err(format!("{name} fails on {}", path.display()).into());
            }
            valid += u64::from(input != *seed && (self.is_valid)(&input));
        }
        println!("{name}: {count} inputs from {} seeds, {valid} new and valid", self.seeds.len());
        if valid == 0 { Err(format!("no input of {name} was valid").into()) } else { Ok(()) }
    }
}

fn change_instructions(seed: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let words = mutator::mutate(&words_of(seed), rng.u64(..))?;
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn change_bytes(seed: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (mut bytes, at) = (seed.to_vec(), rng.choice(0..seed.len())?);
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, rng.u8(..)),
        2 | 3 => bytes[at] = rng.u8(..),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
    Some(bytes)
}

/// Changes a byte, or removes, moves or replaces a line or a word.
fn change_text(seed: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let ends: &[u8] = match rng.u8(..5) {
        0 => return change_bytes(seed, rng),
        1 => b"\n",
        _ => b" ,()<>=\n",
    };
    let mut parts: Vec<_> = seed.split_inclusive(|byte| ends.contains(byte)).collect();
    let at = rng.choice(0..parts.len())?;
    // A part that starts and ends alike is most often of the same kind.
    let shape = |part: &[u8]| (part.first().copied(), part.last().copied());
    let alike: Vec<_> =
        (0..parts.len()).filter(|&it| shape(parts[it]) == shape(parts[at])).collect();
    let other = rng.choice(alike)?;
    match rng.u8(..6) {
        0 => drop(parts.remove(at)),
        1 => parts.swap(at, other),
        _ => parts[at] = parts[other],
    }
    Some(parts.concat())
}

fn translates(bytes: &[u8]) -> bool {
    translate_bytes(bytes, &Options::default()).is_ok()
}

fn assembles_and_translates(bytes: &[u8]) -> bool {
    let assembly = assemble(&String::from_utf8_lossy(bytes));
    assembly.is_ok_and(|it| spv2ir_frontend::translate(it.words(), &Options::default()).is_ok())
}

fn loads(bytes: &[u8]) -> bool {
    targets::load_sealed(bytes).is_some()
}

fn parses(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(bytes).parse::<Module>().is_ok()
}
