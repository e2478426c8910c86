//! Checks a module's `non_uniform` flags against its SPIR-V and the divergence analysis. It traces
//! each access back by itself, and shares nothing with the code that sets the flags.

use std::collections::{HashMap, HashSet};

use spv2ir::backends::spirv;
use spv2ir::ir::{Class, InstRef, Module, Op, Space, StructFlags, TypeKind, Value};
use spv2ir::passes::analysis::Divergence;
use spv2ir::passes::{Pass, Runner};
use spv2ir::{Options, disassemble, translate};

const OP_COPY_MEMORY: u16 = 63;
const LOWERINGS: &[&str] = &[
    "lower-descriptors",
    "lower-robust-addresses",
    "lower-textures",
    "lower-int64",
    "lower-scalars",
    "unroll-loops",
    "optimize",
];

/// What was checked, summed over the forms that each module is taken through.
#[derive(Debug, Default)]
pub struct Counts {
    pub modules: usize,
    pub marked_modules: usize,
    pub accesses: usize,
    pub flagged_accesses: usize,
    /// The paths from a divergent index to an access, by whether the source marks them.
    pub marked_divergent_paths: usize,
    pub unmarked_divergent_paths: usize,
    pub decorated_outputs: usize,
}

/// The ids that a SPIR-V module marks.
struct Source<'w> {
    words: &'w [u32],
    marked: HashSet<u32>,
    has_heaps: bool,
}

impl<'w> Source<'w> {
    fn of(words: &'w [u32]) -> Self {
        let (text, mut marked) = (disassemble(words), HashSet::new());
        let id = |word: &str| word[1..].parse::<u32>().unwrap();
        for line in text.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["OpDecorate", target, "NonUniform"] => marked.extend([id(target)]),
                [copy, "=", "OpCopyObject", _, original] if marked.contains(&id(copy)) => {
                    marked.insert(id(original));
                }
                _ => {}
            }
        }
        Self { words, marked, has_heaps: text.contains("OpCapability DescriptorHeapEXT") }
    }

    /// The operands of the instruction that `inst` came from, from its result type on.
    fn operands(&self, inst: InstRef<'_>) -> &[u32] {
        let at = inst.origin().word as usize;
        if at == 0 { &[] } else { &self.words[at + 1..at + (self.words[at] >> 16) as usize] }
    }

    fn mentions_mark(&self, inst: InstRef<'_>) -> bool {
        self.operands(inst).iter().any(|id| self.marked.contains(id))
    }

    /// Whether a step on the way to an access has a marked result or a marked index.
    fn marks(&self, step: InstRef<'_>) -> bool {
        // A descriptor that is lowered for a copy serves one side, and the mark may be on the other.
        let names_one_pointer = self.words[step.origin().word as usize] as u16 != OP_COPY_MEMORY;
        let is_pick = matches!(step.op(), Op::Index | Op::Descriptor);
        self.has_heaps
            || is_pick && names_one_pointer && self.mentions_mark(step)
            || matches!(self.operands(step), [_, id, _, ..] if self.marked.contains(id))
    }
}

fn is_resource(module: &Module, value: Value) -> bool {
    use {Space::*, TypeKind::*};
    matches!(
        module.types.kind(module.type_of(value)),
        Pointer(Uniform | Storage | Resource | Texel, _)
            | Image(_)
            | SampledImage(_)
            | Sampler
            | AccelerationStructure
    )
}

fn is_access(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.info().class, Class::Memory | Class::Texture | Class::Ray | Class::Matrix)
        && !matches!(inst.op(), Op::PtrEq | Op::PtrDiff)
        && !inst.results().iter().any(|&result| is_resource(module, result))
        && !used(module, inst).is_empty()
}

fn used(module: &Module, inst: InstRef<'_>) -> Vec<Value> {
    let count = if matches!(inst.op(), Op::Store | Op::StoreAt) { 1 } else { usize::MAX };
    inst.operands().iter().copied().take(count).filter(|&it| is_resource(module, it)).collect()
}

/// The index by which an instruction picks a descriptor.
fn descriptor_index(module: &Module, inst: InstRef<'_>) -> Option<Value> {
    let ty = module.type_of(*inst.results().first()?);
    let is_block = |it| matches!(module.types.kind(it), TypeKind::Struct(it) if it.flags.contains(StructFlags::BLOCK));
    let picks = inst.op() == Op::Descriptor
        || matches!(inst.op(), Op::Index | Op::Element)
            && (ty.space() == Some(Space::Resource) || is_block(module.types.pointee(ty)?));
    inst.operands().last().copied().filter(|_| picks)
}

/// For each parameter, and each result of a construct or a call: the values that it can get.
fn arrivals(module: &Module) -> HashMap<Value, Vec<Value>> {
    let mut arrivals = HashMap::<_, Vec<_>>::new();
    let mut add = |from: &[Value], to: &[Value]| {
        from.iter().zip(to).for_each(|(&from, &to)| arrivals.entry(to).or_default().push(from));
    };
    for inst in module.insts() {
        for edge in module.edges(inst.id()) {
            add(&inst.operands()[edge.operands], module.received(edge.to));
        }
        if let Some(body) = inst.callee().and_then(|callee| module.function(callee).body()) {
            add(inst.operands(), module.region(body).params());
            for exit in module.insts_in(body).filter(|it| it.op() == Op::Return) {
                add(exit.operands(), inst.results());
            }
        }
    }
    arrivals
}

fn check_flags(module: &Module, source: &Source<'_>, counts: &mut Counts) -> Result<(), String> {
    let (divergence, arrivals) = (Divergence::of(module), arrivals(module));
    for access in module.insts().filter(|&inst| is_access(module, inst)) {
        let fail =
            |problem| Err(format!("{} at word {}: {problem}", access.op(), access.origin().word));
        let mut pending: Vec<_> = used(module, access).into_iter().map(|it| (it, false)).collect();
        let (mut seen, mut has_reason) = (HashSet::new(), false);
        while let Some((value, mut is_marked)) = pending.pop() {
            if !seen.insert((value, is_marked)) {
                continue;
            }
            if let Some(values) = arrivals.get(&value) {
                has_reason |= values.len() > 1;
                pending.extend(values.iter().map(|&it| (it, is_marked)));
                continue;
            }
            let Some(step) = module.producer(value) else { continue };
            is_marked |= source.marks(step);
            let bases = used(module, step);
            pending.extend(bases.iter().map(|&it| (it, is_marked)));
            let Some(index) = descriptor_index(module, step) else {
                has_reason |= bases.is_empty() || step.op() == Op::Select;
                continue;
            };
            has_reason |= step.is_non_uniform();
            if step.is_non_uniform() && !access.is_non_uniform() {
                return fail("its descriptor is flagged, and it is not");
            }
            match (divergence.is_uniform(index), is_marked) {
                (true, _) => {}
                (false, false) => counts.unmarked_divergent_paths += 1,
                (false, true) if step.is_non_uniform() => counts.marked_divergent_paths += 1,
                (false, true) => return fail("its marked, divergent descriptor is not flagged"),
            }
        }
        if access.is_non_uniform() && !has_reason {
            return fail("it is flagged, and its descriptor is not");
        }
        counts.accesses += 1;
        counts.flagged_accesses += usize::from(access.is_non_uniform());
    }
    Ok(())
}

/// Vulkan wants the decoration on the operand of each access.
fn check_output(module: &Module, counts: &mut Counts) -> Result<(), String> {
    let flagged =
        |module: &Module, inst: InstRef<'_>| inst.is_non_uniform() && is_access(module, inst);
    if !module.insts().any(|inst| flagged(module, inst)) {
        return Ok(());
    }
    let words = spirv::emit(module).map_err(|error| error.to_string())?;
    let (source, again) =
        (Source::of(&words), translate(&words, &Options::default()).unwrap().module);
    let accesses: Vec<_> = again.insts().filter(|&inst| flagged(&again, inst)).collect();
    counts.decorated_outputs += accesses.len();
    let is_decorated = |&access| source.has_heaps || source.mentions_mark(access);
    if accesses.is_empty() || !accesses.iter().all(is_decorated) {
        return Err("SPIR-V output lacks a decoration".into());
    }
    Ok(())
}

/// Checks a module as it is translated, optimized, lowered and written.
pub fn audit(words: &[u32], counts: &mut Counts) -> Result<(), String> {
    let mut module = translate(words, &Options::default()).map_err(|it| it.to_string())?.module;
    let source = Source::of(words);
    counts.modules += 1;
    if source.marked.is_empty() && !source.has_heaps {
        let is_clean = module.insts().all(|inst| !inst.is_non_uniform());
        return if is_clean { Ok(()) } else { Err("it has a flag, and no mark".into()) };
    }
    counts.marked_modules += 1;
    let run = |module: &mut Module, name: &str, counts: &mut Counts| {
        Runner::new().run(module, Pass::named(name).unwrap()).map_err(|it| it.to_string())?;
        check_flags(module, &source, counts).map_err(|it| format!("after {name}: {it}"))
    };
    check_flags(&module, &source, counts)?;
    check_output(&module, counts)?;
    let mut unoptimized = module.clone();
    run(&mut module, "optimize", counts)?;
    check_output(&module, counts)?;
    run(&mut unoptimized, "lower-robust-addresses", counts)?;
    for name in LOWERINGS {
        run(&mut module, name, counts)?;
        run(&mut unoptimized, name, counts)?;
    }
    Ok(())
}
