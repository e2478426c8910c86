//! The walk over a function's body: signatures, and where values may be used.

use super::control::Flow;
use super::dominators::Node;
use super::{Checked, Place, Placed, Verifier, require, require_types, require_value_type};
use crate::{AttrKey, Def, Event, Function, InstRef, NewInst, Op, Properties, Region, Value, Walk};

/// What the walk knows of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    No,
    /// It is a constant or a variable, and has been checked.
    Global,
    /// It is defined in this scope, at this node unless that is unreachable.
    Local {
        node: Option<Node>,
        scope: u32,
    },
}

/// The stretches of text in which values are visible, numbered as they open. A region is one, and a
/// loop's parameters have another.
#[derive(Default)]
pub(super) struct Scopes {
    is_open: Vec<bool>,
    stack: Vec<u32>,
    /// The first of the current function.
    first: u32,
}

impl Scopes {
    fn open(&mut self) {
        self.stack.push(self.is_open.len() as u32);
        self.is_open.push(true);
    }

    fn close(&mut self) {
        if let Some(scope) = self.stack.pop() {
            self.is_open[scope as usize] = false;
        }
    }

    /// What is known of a value that is defined here.
    #[inline]
    fn local(&self, flow: &Flow<'_>) -> Seen {
        Seen::Local { node: flow.here(), scope: self.stack.last().copied().unwrap_or(0) }
    }
}

impl<'m> Verifier<'m> {
    pub(super) fn body(&mut self, function: Function, body: Region) -> Placed {
        let module = self.module;
        let split = module.function(function).split();
        let params = module.region(body).params().iter().map(|&value| module.type_of(value));
        require_types(module, "the body's parameters", params, split.params().iter().copied())
            .map_err(|message| (Place::Function(function), message))?;
        self.scopes.first = self.scopes.is_open.len() as u32;
        let (mut flow, mut walk) = (Flow::new(module, split.results()), Walk::new(body));
        while let Some(event) = walk.step(module) {
            if let [run, later @ ..] = self.runs
                && event == Event::Inst(run.first)
            {
                self.seen[run.results.clone()].fill(self.scopes.local(&flow));
                self.runs = later;
                walk.resume(Event::Inst(run.next));
                continue;
            }
            self.step(function, &mut flow, event).map_err(|message| {
                let culprit = match event {
                    Event::Inst(inst) | Event::End(inst) => Some(inst),
                    Event::Enter(region) | Event::Leave(region) => {
                        module.region(region).construct().map(InstRef::id)
                    }
                };
                (culprit.map_or(Place::Function(function), Place::Inst), message)
            })?;
        }
        Ok(())
    }

    fn step(&mut self, function: Function, flow: &mut Flow<'m>, event: Event) -> Checked {
        let module = self.module;
        match event {
            Event::Enter(region) => {
                let region = module.region(region);
                flow.enter(region);
                self.require_values(region.params())?;
                self.scopes.open();
                self.define(flow, region.params());
                // A loop's parameters stay visible in its continuing region.
                if region.construct().is_some_and(|construct| construct.op() == Op::Loop) {
                    self.scopes.open();
                }
            }
            Event::Inst(inst) => {
                let inst = module.inst(inst);
                self.inst(flow, inst)?;
                if let Some(callee) = inst.callee() {
                    self.calls.push((function, callee));
                }
                flow.inst(inst)?;
                if inst.regions().is_empty() {
                    self.define(flow, inst.results());
                }
            }
            Event::Leave(region) => {
                let last = module.region(region).last();
                let ends =
                    last.is_some_and(|last| module.inst(last).op().is(Properties::TERMINATOR));
                require(ends, "each region must end in a terminator")?;
                self.scopes.close();
            }
            Event::End(construct) => {
                let construct = module.inst(construct);
                if construct.op() == Op::Loop {
                    construct.regions().iter().for_each(|_| self.scopes.close());
                }
                flow.end();
                self.define(flow, construct.results());
            }
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, flow: &Flow<'_>, values: &[Value]) {
        values.iter().for_each(|value| self.seen[value.index()] = self.scopes.local(flow));
    }

    #[inline]
    fn require_values(&mut self, values: &[Value]) -> Checked {
        values.iter().try_for_each(|&value| {
            let ty = self.module.type_of(value);
            require_value_type(self.module, ty).and_then(|()| self.open_sizes(ty))
        })
    }

    fn inst(&mut self, flow: &Flow<'_>, inst: InstRef<'_>) -> Checked {
        let (module, attrs) = (self.module, inst.attrs());
        for (position, &operand) in inst.operands().iter().enumerate() {
            self.operand(flow, inst.op(), operand)
                .map_err(|fault| format!("operand {}: {fault}", position + 1))?;
        }
        self.require_values(inst.results())?;
        for (position, attr) in attrs.iter().enumerate() {
            let is_first = || attrs[..position].iter().all(|earlier| earlier.key() != attr.key());
            require(attr.key() == AttrKey::Immediate || is_first(), "it has an attribute twice")?;
        }
        require(
            inst.intrinsic().is_none_or(|intrinsic| module.contains_intrinsic(intrinsic)),
            "the intrinsic belongs to another module",
        )?;
        let (one, many): (_, smallvec::SmallVec<[_; 4]>);
        let results: &[_] = match *inst.results() {
            [] => &[],
            [only] => {
                one = [module.type_of(only)];
                &one
            }
            ref all => {
                many = all.iter().map(|&value| module.type_of(value)).collect();
                &many
            }
        };
        let new =
            NewInst::new(inst.op(), inst.operands(), results).attrs(attrs).flags(inst.flags());
        module.check_signature(&new).map_err(|error| error.to_string())
    }

    fn operand(&mut self, flow: &Flow<'_>, op: Op, value: Value) -> Checked {
        require(self.module.values.contains(value), "it belongs to another module")?;
        match self.seen[value.index()] {
            Seen::Global => Ok(()),
            Seen::Local { scope, .. } if self.scopes.is_open[scope as usize] => Ok(()),
            Seen::Local { node, scope } if scope >= self.scopes.first => {
                require(op == Op::Escape, "its region has ended, so only `escape` may use it")?;
                require(flow.is_dominated_by(node), "a path leads here that does not define it")
            }
            Seen::No | Seen::Local { .. } => match self.module.def(value) {
                Def::Constant(_) | Def::Variable(_) => self.global_value(value),
                Def::Result(inst) if !self.module.insts.contains(inst) => {
                    Err("its instruction has been removed".into())
                }
                Def::Result(_) | Def::Param(_) => {
                    Err("it is not defined earlier in this function".into())
                }
            },
        }
    }
}
