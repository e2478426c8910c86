//! Runs a function of ALU ops, block by block, with the evaluator.

use std::collections::HashMap;

use spv2ir_ir::{EvalMode, Evaluator, Function, Module, Op, Type, Value};
use spv2ir_passes::analysis::{Cfg, Move, Terminator};

/// The components of the function's first result.
pub fn call(module: &Module, function: Function, arguments: &[Vec<u64>]) -> Vec<u64> {
    let cfg = Cfg::of(module, function).unwrap();
    let mut values: HashMap<Value, Vec<u64>> =
        cfg.params().iter().copied().zip(arguments.iter().cloned()).collect();
    let get = |values: &HashMap<Value, Vec<u64>>, value: Value| {
        module.as_bits(value).map_or_else(|| values[&value].clone(), <[u64]>::to_vec)
    };
    let mut block = cfg.blocks().next().unwrap();
    loop {
        for inst in block.insts() {
            let types: Vec<Type> = inst.operands().iter().map(|&it| module.type_of(it)).collect();
            let operands: Vec<_> = inst.operands().iter().map(|&it| get(&values, it)).collect();
            let ty = module.type_of(inst.result());
            let mut result = vec![0; ty.count() as usize];
            if inst.op() == Op::Escape {
                result.clone_from(&operands[0]);
            } else {
                let mode = EvalMode::new(module.environment());
                let evaluator =
                    Evaluator::new(inst.op(), &types, ty, inst.attrs(), inst.flags(), mode);
                evaluator
                    .unwrap()
                    .run(&operands.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut result);
            }
            values.insert(inst.result(), result);
        }
        let next = cfg.block(match block.terminator() {
            Terminator::End(inst) => return get(&values, inst.operands()[0]),
            Terminator::Jump(to) => to,
            Terminator::Branch { condition, then, otherwise } => {
                if get(&values, condition)[0] == 1 { then } else { otherwise }
            }
            Terminator::Switch { selector, cases, default } => {
                let selector = get(&values, selector)[0];
                cases.iter().find(|case| case.0 == selector).map_or(default, |case| case.1)
            }
        });
        let mut temporary = Vec::new();
        for step in block.copies() {
            match step {
                Move::Copy { to, from } => drop(values.insert(to, get(&values, from))),
                Move::Save(from) => temporary = get(&values, from),
                Move::Restore(to) => drop(values.insert(to, temporary.clone())),
            }
        }
        block = next;
    }
}
