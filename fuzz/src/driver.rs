//! What a driver does with a module of any stage: prepare it, link it, and ask the analyses.

use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::Value;
use spv2ir_ir::{Module, Stage};
use spv2ir_passes::analysis::{Cfg, Divergence, LiveRanges, Liveness, Usage};
use spv2ir_passes::{Error, Profile, prepare, prepare_pipeline};

/// The shipped profiles, and some of each with other choices.
static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| {
    let shipped = || Profile::SHIPPED.into_iter().filter_map(Profile::named);
    let varied = shipped().cycle().zip(0..61).map(|(profile, seed)| vary(&profile, seed));
    shipped().chain(varied).collect()
});

/// The stages that complete a pipeline.
const VERTEX: &str = r#"
    var @point: input f32x4 location=0
    var @varying: output f32x4 location=0
    var @fixed: output f32x4 location=1
    var @again: output f32x4 location=2
    entry vertex "main" @main (@point, @varying, @fixed, @again)
    fn @main() {
      %point = load @point
      store @varying, %point
      store @fixed, f32x4 (0.0, 0.5, 1.0, 2.0)
      store @again, %point
    }"#;
const FRAGMENT: &str = r#"
    var @varying: input f32 location=0
    var @color: output f32 location=0
    entry fragment "main" @main (@varying, @color)
    fn @main() {
      %varying = load @varying
      store @color, %varying
    }"#;

/// Flips about a quarter of the profile's switches.
fn vary(profile: &Profile, seed: u64) -> Profile {
    let mut rng = Rng::with_seed(seed);
    let mut json: Value = profile.to_json().parse().expect("a profile is JSON");
    let mut unseen = vec![&mut json];
    while let Some(value) = unseen.pop() {
        match value {
            Value::Object(fields) => unseen.extend(fields.values_mut()),
            Value::Bool(switch) => *switch ^= rng.u8(..4) == 0,
            _ => {}
        }
    }
    let mut varied = Profile::from_json(&json.to_string()).expect("switches are independent");
    if rng.bool() {
        varied.robustness.check_everything();
    }
    varied
}

/// The module is refused, or what is prepared of it is sound. The seed picks the profile, and
/// whether graphics stages are linked.
pub fn check_prepared(module: &Module, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let profile = &PROFILES[rng.usize(..PROFILES.len())];
    let linked = rng.bool().then(|| pipeline(module)).flatten();
    let (outcome, stages) = match linked {
        Some(mut stages) => (prepare_pipeline(&mut stages, profile), stages),
        None => {
            let mut alone = module.clone();
            (prepare(&mut alone, profile), vec![alone])
        }
    };
    match outcome {
        Ok(()) => stages.iter().for_each(analyze),
        Err(error @ Error::Invalid { .. }) => panic!("{error}\n{}", profile.to_json()),
        Err(_) => {}
    }
}

/// Each entry point alone, with a first and a last stage where there is none.
fn pipeline(module: &Module) -> Option<Vec<Module>> {
    use Stage::*;
    let has = |stages: &[Stage]| module.entry_points.iter().any(|it| stages.contains(&it.stage));
    has(&[Vertex, Geometry, Mesh, Fragment]).then_some(())?;
    let own = module.entry_points.iter().take(5).map(|entry| module.extract(entry).ok());
    let missing = [(VERTEX, has(&[Vertex, Mesh])), (FRAGMENT, has(&[Fragment]))];
    let added = missing.into_iter().filter(|it| !it.1).map(|it| it.0.parse().expect("valid IR"));
    own.chain(added.map(Some)).collect()
}

fn analyze(module: &Module) {
    module.verify().unwrap_or_else(|error| panic!("does not verify when prepared: {error}"));
    let loaded = Module::from_binary(&module.to_binary());
    loaded.unwrap_or_else(|error| panic!("does not load when prepared: {error}"));
    Divergence::of(module);
    for entry in module.entry_points.iter().take(5) {
        Usage::of(module, entry);
    }
    for cfg in module.functions().filter_map(|(function, _)| Cfg::of(module, function)) {
        Liveness::of(&cfg);
        LiveRanges::of(&cfg);
    }
}
