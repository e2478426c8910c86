//! Where invocations may be regrouped into other subgroups, as they may at a ray trace.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{Event, Function, Inst, InstRef, Module, Op, Owner, Value};

use crate::rewrite::query::may_repack;

/// The code that may repack, itself or in something that it holds or calls.
#[derive(Default)]
pub(super) struct Repacks {
    pub insts: HashSet<Inst>,
    pub functions: HashSet<Function>,
}

impl Repacks {
    pub fn of(module: &Module) -> Self {
        let mut repacks = Self::default();
        let mut pending: Vec<_> = module.insts().filter(|&it| may_repack(module, it)).collect();
        if pending.is_empty() {
            return repacks;
        }
        let mut calls = HashMap::<Function, Vec<InstRef<'_>>>::new();
        for (callee, call) in module.insts().filter_map(|inst| Some((inst.callee()?, inst))) {
            calls.entry(callee).or_default().push(call);
        }
        while let Some(inst) = pending.pop() {
            if !repacks.insts.insert(inst.id()) {
                continue;
            }
            match module.region(inst.parent()).owner() {
                Owner::Construct(construct) => pending.push(module.inst(construct)),
                Owner::Function(function) => {
                    repacks.functions.insert(function);
                    pending.extend(calls.remove(&function).unwrap_or_default());
                }
            }
        }
        repacks
    }

    /// The values that may be used with a repack between their definition and that use.
    pub fn crossing_values(&self, module: &Module) -> Vec<Value> {
        // Each repack starts a new stretch of the text. A loop's repack also precedes its start.
        let (mut stretch, mut defined_in, mut crossing) = (0, HashMap::new(), Vec::new());
        let bodies = self.functions.iter().filter_map(|&it| module.function(it).body());
        for event in bodies.flat_map(|body| module.events(body)) {
            let defined = match event {
                Event::Enter(region) => module.region(region).params(),
                Event::Inst(inst) => {
                    let inst = module.inst(inst);
                    let is_old =
                        |value: &&Value| defined_in.get(*value).is_some_and(|&at| at < stretch);
                    crossing.extend(inst.operands().iter().filter(is_old));
                    let is_here = inst.regions().is_empty() || inst.op() == Op::Loop;
                    stretch += u32::from(is_here && self.insts.contains(&inst.id()));
                    inst.results()
                }
                Event::End(construct) => module.inst(construct).results(),
                Event::Leave(_) => &[],
            };
            defined_in.extend(defined.iter().map(|&value| (value, stretch)));
        }
        crossing
    }
}
