//! A function as basic blocks, which name each other by their place in the list.

use pyo3::prelude::*;
use spv2ir::ir;
use spv2ir::passes::analysis::{self, BlockRef, Cfg, Terminator};

use super::{Handle, Instruction, Value};

/// A basic block.
#[pyclass(frozen, module = "spv2ir.ir")]
pub struct Block {
    function: Handle<ir::Function>,
    phis: Vec<(ir::Value, Vec<(usize, ir::Value)>)>,
    insts: Vec<ir::Inst>,
    condition: Option<ir::Value>,
    end: Option<ir::Inst>,
    #[pyo3(get)]
    index: usize,
    #[pyo3(get)]
    successors: Vec<usize>,
    #[pyo3(get)]
    predecessors: Vec<usize>,
    #[pyo3(get)]
    cases: Vec<(u64, usize)>,
    #[pyo3(get)]
    default: Option<usize>,
    #[pyo3(get)]
    immediate_dominator: Option<usize>,
    #[pyo3(get)]
    loop_depth: u32,
}

/// A value that depends on which block came before.
#[pyclass(frozen, module = "spv2ir.ir")]
pub struct Phi {
    result: Handle<ir::Value>,
    incoming: Vec<(usize, ir::Value)>,
}

pub(super) fn of(function: &Handle<ir::Function>) -> Vec<Block> {
    let cfg = Cfg::of(function.module(), function.id);
    cfg.iter().flat_map(Cfg::blocks).map(|block| Block::new(function, block)).collect()
}

impl Block {
    fn new(function: &Handle<ir::Function>, block: BlockRef<'_, '_>) -> Self {
        let (condition, cases, default, end) = match block.terminator() {
            Terminator::Jump(next) => (None, vec![], Some(next), None),
            Terminator::Branch { condition, then, otherwise } => {
                (Some(condition), vec![(1, then)], Some(otherwise), None)
            }
            Terminator::Switch { selector, cases, default } => {
                (Some(selector), cases, Some(default), None)
            }
            Terminator::End(inst) => (None, vec![], None, Some(inst.id())),
        };
        let phis = block.phis().map(|phi| {
            (phi.result(), phi.incoming().map(|(from, value)| (from.index(), value)).collect())
        });
        Self {
            function: function.clone(),
            phis: phis.collect(),
            insts: block.insts().iter().map(|inst| inst.id()).collect(),
            condition,
            end,
            index: block.id().index(),
            successors: block.successors().iter().map(|next| next.index()).collect(),
            predecessors: block.predecessors().map(analysis::Block::index).collect(),
            cases: cases.into_iter().map(|(value, next)| (value, next.index())).collect(),
            default: default.map(analysis::Block::index),
            immediate_dominator: block.immediate_dominator().map(analysis::Block::index),
            loop_depth: block.loop_depth(),
        }
    }
}

#[pymethods]
impl Block {
    #[getter]
    fn phis(&self) -> Vec<Phi> {
        let phi = |(result, incoming): &(_, Vec<_>)| Phi {
            result: self.function.wrap(*result),
            incoming: incoming.clone(),
        };
        self.phis.iter().map(phi).collect()
    }

    #[getter]
    fn instructions(&self) -> Vec<Instruction> {
        self.function.wrap_all(self.insts.iter().copied())
    }

    #[getter]
    fn condition(&self) -> Option<Value> {
        self.condition.map(|value| self.function.wrap(value))
    }

    #[getter]
    fn end(&self) -> Option<Instruction> {
        self.end.map(|inst| self.function.wrap(inst))
    }

    fn __repr__(&self) -> String {
        format!("<Block {}>", self.index)
    }
}

#[pymethods]
impl Phi {
    #[getter]
    fn result(&self) -> Value {
        self.result.clone().into()
    }

    #[getter]
    fn incoming(&self) -> Vec<(usize, Value)> {
        self.incoming.iter().map(|&(from, value)| (from, self.result.wrap(value))).collect()
    }
}
