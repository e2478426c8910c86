//! Lowers a shader, runs it on hostile buffers, and looks for an access that should be impossible.

use fastrand::Rng;
use spv2ir_backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir_backends::interp::{self, ErrorKind};
use spv2ir_ir::{Class, Module, Space, Stage, TypeKind, TypeTraits};
use spv2ir_passes::lower::{Addresses, Descriptors};
use spv2ir_passes::{Error, Profile, prepare};

/// The descriptors that are bound of each array.
const DESCRIPTORS: u32 = 4;
const MAX_PUSH_BYTES: u64 = 1 << 16;
const EDGE_WORDS: [u32; 8] = [u32::MAX, 1 << 31, (1 << 31) - 1, 1 << 30, 999, 64, 16, 8];

/// What came of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is no compute shader, a pass refuses it, or the interpreter cannot run it.
    NotRun,
    /// It ran to its end, or stopped for a reason that is not about memory.
    Safe,
    /// It broke the promise. The text says how, and then gives the lowered IR.
    Unsafe(String),
}

/// Judges a module that verifies. The seed picks the buffers, and the passes around `lowering`.
pub fn judge(module: Module, lowering: &Addresses, seed: u64) -> Verdict {
    judge_after(module, seed, |module, rng| lower(module, lowering, rng))
}

/// The same for `prepare`. The seed picks a shipped profile, which then checks everything.
pub fn judge_prepared(module: Module, seed: u64) -> Verdict {
    judge_after(module, seed, |module, rng| {
        let mut profile = rng.choice(Profile::SHIPPED).and_then(Profile::named).unwrap_or_default();
        profile.robustness.check_everything();
        prepare(module, &profile)
    })
}

fn judge_after(
    mut module: Module,
    seed: u64,
    lower: impl FnOnce(&mut Module, &mut Rng) -> Result<(), Error>,
) -> Verdict {
    let rng = &mut Rng::with_seed(seed);
    let Some(dispatch) = &mut dispatch(&module, rng) else { return Verdict::NotRun };
    match lower(&mut module, rng) {
        Err(error @ Error::Invalid { .. }) => return Verdict::Unsafe(error.to_string()),
        Err(_) => return Verdict::NotRun,
        Ok(()) => {}
    }
    if let Err(error) = module.verify() {
        return Verdict::Unsafe(format!("it does not verify when lowered: {error}"));
    }
    let options = interp::Options::default().check_alignment(true);
    let options = options.max_steps(50_000).max_memory(16 << 20);
    let Err(error) = interp::run(&module, dispatch, &options, &mut std::io::sink()) else {
        return Verdict::Safe;
    };
    match error.kind() {
        ErrorKind::OutOfBounds | ErrorKind::Misaligned if is_promised(&module, &error) => {
            Verdict::Unsafe(format!("{error}\n{module}"))
        }
        ErrorKind::Dispatch | ErrorKind::Unsupported | ErrorKind::MemoryLimit => Verdict::NotRun,
        _ => Verdict::Safe,
    }
}

fn lower(module: &mut Module, last: &Addresses, rng: &mut Rng) -> Result<(), Error> {
    if rng.bool() {
        spv2ir_passes::optimize(module)?;
    }
    if rng.bool() {
        Descriptors::default().run(module)?;
    }
    if rng.u8(..4) == 0 {
        Addresses::default().run(module)?;
    }
    last.run(module)?;
    if rng.bool() {
        spv2ir_passes::optimize(module)?;
    }
    Ok(())
}

/// Device addresses, texels and arrays of descriptors without a length are the driver's to bound.
fn is_promised(module: &Module, error: &interp::Error) -> bool {
    let Some(inst) = error.inst().map(|inst| module.inst(inst)) else { return true };
    let is_unbounded =
        |ty| matches!(module.types.kind(ty), TypeKind::Array(it) if it.length.is_none());
    let is_bound = |it| module.producer(it).is_some_and(|it| it.binding().is_some());
    let is_elsewhere = |&it| {
        matches!(module.type_of(it).space(), Some(Space::Global | Space::Texel)) && !is_bound(it)
    };
    let is_stray_index = error.message().contains("an index is outside its array");
    !(inst.info().class == Class::Texture
        || inst.operands().iter().take(1).any(is_elsewhere)
        || is_stray_index && module.variables().any(|(_, def)| def.ty().is_some_and(is_unbounded)))
}

/// Buffers of any size, and as many push constants as the shader declares.
fn dispatch(module: &Module, rng: &mut Rng) -> Option<Dispatch> {
    let entry = module.entry_points.iter().find(|entry| entry.stage == Stage::Compute)?;
    let mut dispatch = Dispatch::default();
    dispatch.entry = Some(module.text(entry.name).into());
    for (_, def) in module.variables().take(256) {
        let (set, ty) = (def.qualifiers.set.unwrap_or(0), def.ty());
        match (def.space(), def.qualifiers.binding) {
            (Space::Uniform | Space::Storage, Some(binding)) => {
                let is_open = |ty| module.types.traits(ty).contains(TypeTraits::RUNTIME_ARRAY);
                let most = if ty.is_some_and(is_open) { 2048 } else { 256 };
                for index in 0..DESCRIPTORS {
                    let (place, size) =
                        (Place::Descriptor { set, binding, index }, rng.usize(..most));
                    if dispatch.buffers.iter().all(|buffer| buffer.place != place) {
                        dispatch.buffers.push(Buffer::new(place, content(size, rng)));
                    }
                }
            }
            (Space::PushConstant, _) => {
                let size = Some(module.types.size(ty?)).filter(|&size| size <= MAX_PUSH_BYTES)?;
                dispatch.push = content(dispatch.push.len().max(size as usize), rng);
            }
            _ => {}
        }
    }
    Some(dispatch)
}

fn content(size: usize, rng: &mut Rng) -> Vec<u8> {
    let word = || match rng.usize(..3 * EDGE_WORDS.len()) {
        edge @ ..8 => EDGE_WORDS[edge],
        small => small as u32 % 8,
    };
    std::iter::repeat_with(word).flat_map(u32::to_le_bytes).take(size).collect()
}
