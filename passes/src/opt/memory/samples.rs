//! Repeated samples, derivatives and reads of texels, which `cse` leaves since they are not pure.
//!
//! An earlier one that is visible ran in every invocation that runs the later one, so its
//! derivatives are defined wherever the later one's would be.

use spv2ir_ir::{Class, Inst, InstRef, Module, Op, Properties, Value};

use super::{MemoryParts, Walker};
use crate::opt::expressions::do_the_same;
use crate::rewrite::query::is_observable;

/// How many earlier ones a sample is compared with.
const MAX_SAMPLES: usize = 24;
/// Enough to see through a `sampled_image`, an `image_view` and a `descriptor`.
const MAX_DEPTH: u32 = 3;

struct Sample {
    inst: Inst,
    /// Its coordinate, or its only operand, by which a search passes most samples over.
    key: Option<Value>,
    depth: u32,
    /// What it read can change.
    reads: bool,
}

/// The visible ones, with the latest last.
#[derive(Default)]
pub(super) struct Samples(Vec<Sample>);

pub(super) fn is_sample(op: Op) -> bool {
    let info = op.info();
    let effects = Properties::CONVERGENT | Properties::READS | Properties::WRITES;
    op == Op::ImageLoad
        || matches!(info.class, Class::Texture | Class::Stage)
            && info.properties & effects == Properties::CONVERGENT
}

impl Samples {
    pub fn forget_texels(&mut self) {
        self.0.retain(|it| !it.reads);
    }

    pub fn leave(&mut self, depth: u32) {
        while self.0.last().is_some_and(|it| it.depth > depth) {
            self.0.pop();
        }
    }
}

impl Walker<'_> {
    /// Replaces a sample with an equal one, or notes it. It returns whether there was one.
    pub(super) fn merge_sample(&mut self, inst: Inst) -> bool {
        let (module, samples) = (&*self.module, &mut self.samples.0);
        let view = module.inst(inst);
        if !self.options.has(MemoryParts::FORWARD) || is_observable(view) {
            return false;
        }
        let key = view.operands().get(usize::from(view.info().class == Class::Texture)).copied();
        let mut earlier = samples.iter().filter(|it| it.key == key).map(|it| module.inst(it.inst));
        if let Some(earlier) = earlier.find(|&it| are_equal(module, it, view, MAX_DEPTH)) {
            self.substitution.replace_all(view.results(), earlier.results());
            self.module.remove(inst);
            self.progress = true;
            return true;
        }
        if samples.len() == MAX_SAMPLES {
            samples.remove(0);
        }
        samples.push(Sample {
            inst,
            key,
            depth: self.now.depth,
            reads: view.op() == Op::ImageLoad,
        });
        false
    }
}

/// Lowering writes a descriptor again for each use, so handles are compared by how they are made.
fn are_equal(module: &Module, a: InstRef<'_>, b: InstRef<'_>, depth: u32) -> bool {
    let handle = |value| {
        let made = module.producer(value).filter(|_| depth > 0);
        made.filter(|it| {
            matches!(it.op(), Op::Descriptor | Op::SampledImage | Op::ImageOf | Op::ImageView)
        })
    };
    let is_same = |(&a, &b): (&Value, &Value)| {
        a == b || handle(a).zip(handle(b)).is_some_and(|(a, b)| are_equal(module, a, b, depth - 1))
    };
    do_the_same(module, a, b)
        && a.operands().len() == b.operands().len()
        && a.operands().iter().zip(b.operands()).all(is_same)
}
