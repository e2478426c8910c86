//! Every file's module under random profiles, which mix lowerings as no shipped profile does.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value as Json, json};
use spv2ir::ir::{Linkage, Module};
use spv2ir::passes::{Profile, prepare};

/// How many profiles each module gets, unless `PROFILES` gives a number.
const PROFILES: u64 = 6;

/// What the default GPU and the minimal one both get, lowerings supply to any other.
pub fn leave_nothing(paths: &[PathBuf]) -> Result<()> {
    let count = env::var("PROFILES").map_or(Ok(PROFILES), |it| it.parse())?;
    let (mut tried, mut failures) = (0, Vec::new());
    for path in paths {
        let text = fs::read_to_string(path)?;
        let module = with_roots(text.parse()?);
        let prepared = |profile: &Profile| prepare(&mut module.clone(), profile);
        if prepared(&Profile::default()).and_then(|()| prepared(&Profile::minimal())).is_err() {
            continue;
        }
        tried += 1;
        // A new file changes no other file's profiles.
        let seed = text.len() as u64 * 1000;
        for seed in seed..seed + count {
            let fields = random_profile(seed)?.to_string();
            if let Err(error) = prepared(&Profile::from_json(&fields)?) {
                failures.push(format!("{}: {error}\n; profile: {fields}", path.display()));
            }
        }
    }
    ensure!(2 * tried > paths.len(), "only {tried} modules can be prepared");
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// Exports the functions of a module with no entry point, which would otherwise be dead code.
fn with_roots(mut module: Module) -> Module {
    let hidden = module.functions().filter(|it| it.1.linkage == Linkage::Internal);
    let hidden: Vec<_> = hidden.map(|it| it.0).filter(|_| module.entry_points.is_empty()).collect();
    for (number, function) in hidden.into_iter().enumerate() {
        module.function_mut(function).linkage =
            Linkage::Export(module.add_name(&format!("root{number}")));
    }
    module
}

fn random_profile(seed: u64) -> Result<Json> {
    let rng = &mut Rng::with_seed(seed);
    let mut shipped = Vec::new();
    for mut profile in Profile::SHIPPED.into_iter().filter_map(Profile::named) {
        if rng.u8(..3) == 0 {
            profile.robustness.check_everything();
        }
        shipped.push(profile.to_json().parse()?);
    }
    let mut profile = mix(rng, "", &shipped.iter().collect::<Vec<_>>());
    if profile["groups"]["demote"] == false {
        profile["groups"]["terminate"] = true.into();
    }
    Ok(profile)
}

/// A field's value, from those that it has in the shipped profiles.
fn mix(rng: &mut Rng, field: &str, shipped: &[&Json]) -> Json {
    let one = shipped[rng.usize(..shipped.len())];
    match (field, one) {
        (_, Json::Object(fields)) => {
            let of = |name| shipped.iter().map(|it| &it[name]).collect::<Vec<_>>();
            fields.keys().map(|name| (name, mix(rng, name, &of(name)))).collect()
        }
        (_, Json::Array(members)) if rng.bool() => {
            members.iter().filter(|_| rng.bool()).cloned().collect()
        }
        // No lowering supplies the C library.
        ("c_library", _) => true.into(),
        (_, Json::Bool(_)) => rng.bool().into(),
        ("bits8" | "bits16" | "bits32" | "bits64", _) if rng.u8(..8) == 0 => json!(rng.u8(2..=4)),
        ("narrowest", _) => json!(1 << rng.u8(..3)),
        ("widest", _) => json!(4 << rng.u8(..5)),
        _ => one.clone(),
    }
}
