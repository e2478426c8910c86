//! A loop around each access whose descriptor may differ between invocations.
//!
//! Each trip takes the first active invocation's choice of descriptor. Those that share it make
//! the access, with a descriptor that is now uniform, and leave the loop.

use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, Class, Flags, InstBuf, InstRef, Module, Op, Space, Type, TypeKind, Value, Values,
};

use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::require_specialized;

/// The most instructions that may lead from a choice of descriptor to an access.
const MAX_STEPS: usize = 128;

/// Puts each access that has the flag `non_uniform` in a loop that serves one descriptor at a time,
/// for hardware whose descriptors must be the same in a whole subgroup.
#[derive(Clone, Debug)]
pub struct NonUniform {
    buffers: bool,
    images: bool,
}

impl Default for NonUniform {
    /// For buffers, images and samplers.
    fn default() -> Self {
        Self { buffers: true, images: true }
    }
}

impl NonUniform {
    /// Whether accesses to uniform and storage buffers get a loop.
    pub fn buffers(self, buffers: bool) -> Self {
        Self { buffers, ..self }
    }

    /// Whether accesses through images and samplers get a loop.
    pub fn images(self, images: bool) -> Self {
        Self { images, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-non-uniform")?;
        let is_wanted = |module: &Module, inst: InstRef<'_>| {
            inst.is_non_uniform()
                && matches!(inst.info().class, Class::Memory | Class::Texture | Class::Matrix)
                && !derives_handle(inst.op())
                && inst.operands().first().is_some_and(|&it| self.is_resource(module, it))
        };
        Rewriter::only(&is_wanted).revisit(false).run(module, |b, access| {
            let mut steps = Vec::new();
            for &operand in access.operands() {
                if self.is_resource(b.module, operand) {
                    trace(b.module, operand, false, &mut steps, &mut { MAX_STEPS })?;
                }
            }
            Ok(Some(serve_each(b, access, steps)))
        })
    }

    fn is_resource(&self, module: &Module, value: Value) -> bool {
        match module.types.kind(module.type_of(value)) {
            TypeKind::Pointer(Space::Uniform | Space::Storage, _) => self.buffers,
            TypeKind::Pointer(Space::Texel, _) => self.images,
            TypeKind::Image(_) | TypeKind::SampledImage(_) => self.images,
            _ => false,
        }
    }
}

fn derives_handle(op: Op) -> bool {
    matches!(op, Op::SampledImage | Op::ImageOf | Op::ImageView)
}

/// An instruction on the way to an access.
struct Step {
    inst: InstBuf,
    result: Value,
    /// Its region has ended.
    is_hidden: bool,
}

impl Step {
    /// The position of the operand by which it chooses among descriptors.
    fn choice(&self) -> Option<usize> {
        let is_flagged = self.inst.flags().contains(Flags::NON_UNIFORM);
        match self.inst.op() {
            Op::Select => Some(0),
            Op::Descriptor if is_flagged => Some(0),
            Op::Index | Op::Element if is_flagged => Some(1),
            _ => None,
        }
    }
}

/// Lists the instructions that make a resource, each after those that it uses. The budget bounds
/// the recursion.
fn trace(
    module: &Module,
    resource: Value,
    is_hidden: bool,
    steps: &mut Vec<Step>,
    budget: &mut usize,
) -> Result<(), Error> {
    if module.home(resource).is_none() || steps.iter().any(|step| step.result == resource) {
        return Ok(());
    }
    let can_repeat = |inst: &InstRef<'_>| match inst.op() {
        Op::Load => module.type_of(inst.operands()[0]).points_into(Space::Resource),
        Op::Select | Op::Escape => true,
        op if derives_handle(op) => true,
        op => op != Op::Local && inst.info().class == Class::Deref,
    };
    let Some(inst) = module.producer(resource).filter(can_repeat).filter(|_| *budget > 0) else {
        return Err(Error::Unsupported {
            pass: "lower-non-uniform",
            reason: "a non-uniform descriptor comes through a call, a phi or memory".into(),
        });
    };
    *budget -= 1;
    for &operand in inst.operands().iter().filter(|&&it| !module.type_of(it).is_numeric()) {
        trace(module, operand, is_hidden || inst.op() == Op::Escape, steps, budget)?;
    }
    steps.push(Step { inst: inst.to_buf(), result: resource, is_hidden });
    Ok(())
}

fn serve_each(b: &mut Builder<'_>, access: &InstBuf, mut steps: Vec<Step>) -> Values {
    for step in steps.iter_mut().filter(|step| step.is_hidden) {
        for operand in step.inst.operands_mut() {
            if b.module.type_of(*operand).is_numeric() {
                *operand = b.escape(*operand);
            }
        }
    }
    let (head, _) = b.begin_loop(&[]);
    let mut firsts = SmallVec::<[(Value, Value); 2]>::new();
    for step in &mut steps {
        let Some(position) = step.choice() else { continue };
        let own = step.inst.operands()[position];
        let known = firsts.iter().find(|it| it.0 == own).map(|it| it.1);
        let first = known.unwrap_or_else(|| b.subgroup_first(own));
        firsts.extend(known.is_none().then_some((own, first)));
        step.inst.operands_mut()[position] = first;
    }
    let tests: Values = firsts.iter().map(|&(own, first)| is_same(b, own, first)).collect();
    let is_served = tests.into_iter().reduce(|all, test| b.and(all, test));
    let is_served = is_served.unwrap_or_else(|| b.int(Type::BOOL, 1));
    let turn = b.begin_if(is_served);
    let mut copies = Vec::new();
    for step in steps {
        let copy = repeat(b, step.inst, &copies)[0];
        copies.push((step.result, copy));
    }
    let results = repeat(b, access.clone(), &copies);
    b.module.add_results(head, access.types());
    b.exit(head, &results);
    b.end_if(turn, &[]);
    b.end_loop(head, &[])
}

fn is_same(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    if !b.module.type_of(x).is_bool() {
        return b.ieq(x, y);
    }
    let differs = b.xor(x, y);
    b.not(differs)
}

/// Writes an instruction again, on the copies of its operands, as a uniform one.
fn repeat(b: &mut Builder<'_>, mut inst: InstBuf, copies: &[(Value, Value)]) -> Values {
    for operand in inst.operands_mut() {
        *operand = copies.iter().find(|it| it.0 == *operand).map_or(*operand, |it| it.1);
    }
    inst.set_flags(inst.flags() - Flags::NON_UNIFORM);
    match inst.op() {
        Op::Escape => inst.operands()[0].into(),
        _ => b.results(inst.as_new()),
    }
}
