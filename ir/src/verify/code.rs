//! The walk over a function's body: signatures, and where values may be used.

use super::control::Flow;
use super::dominators::Node;
use super::{Checked, Place, Placed, Verifier, require, require_types, require_value_type};
use crate::{AttrKey, Def, Event, Function, InstRef, NewInst, Op, Properties, Region, Value};

/// What the walk knows of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    No,
    /// It is a constant or a variable, and has been checked.
    Global,
    /// It is defined in this function, at this node unless that is unreachable.
    Local {
        node: Option<Node>,
        is_visible: bool,
    },
}

impl<'m> Verifier<'m> {
    pub(super) fn body(&mut self, function: Function, body: Region) -> Placed {
        let module = self.module;
        let split = module.function(function).split();
        let params = module.region(body).params().iter().map(|&value| module.type_of(value));
        require_types(module, "the body's parameters", params, split.params().iter().copied())
            .map_err(|message| (Place::Function(function), message))?;
        let (mut flow, mut defined) = (Flow::new(module, split.results()), Vec::new());
        for event in module.events(body) {
            let values = self.step(function, &mut flow, event).map_err(|message| {
                let culprit = match event {
                    Event::Inst(inst) | Event::End(inst) => Some(inst),
                    Event::Enter(region) | Event::Leave(region) => {
                        module.region(region).construct().map(InstRef::id)
                    }
                };
                (culprit.map_or(Place::Function(function), Place::Inst), message)
            })?;
            for &value in values {
                self.seen[value.index()] = Seen::Local { node: flow.here(), is_visible: true };
            }
            defined.extend_from_slice(values);
        }
        defined.into_iter().for_each(|value| self.seen[value.index()] = Seen::No);
        Ok(())
    }

    /// Checks one step, and gives the values that are visible from there on.
    fn step(
        &mut self,
        function: Function,
        flow: &mut Flow<'m>,
        event: Event,
    ) -> Checked<&'m [Value]> {
        let module = self.module;
        match event {
            Event::Enter(region) => {
                let region = module.region(region);
                flow.enter(region);
                self.require_values(region.params())?;
                Ok(region.params())
            }
            Event::Inst(inst) => {
                let inst = module.inst(inst);
                self.inst(flow, inst)?;
                self.calls.extend(inst.callee().map(|callee| (function, callee)));
                flow.inst(inst)?;
                Ok(if inst.regions().is_empty() { inst.results() } else { &[] })
            }
            Event::Leave(region) => {
                let region = module.region(region);
                let ends = region
                    .last()
                    .is_some_and(|last| module.inst(last).op().is(Properties::TERMINATOR));
                require(ends, "each region must end in a terminator")?;
                region.insts().for_each(|inst| self.hide(inst.results()));
                // A loop's parameters stay visible in its continuing region.
                if region.construct().is_none_or(|construct| construct.op() != Op::Loop) {
                    self.hide(region.params());
                }
                Ok(&[])
            }
            Event::End(construct) => {
                let construct = module.inst(construct);
                construct
                    .regions()
                    .iter()
                    .for_each(|&region| self.hide(module.region(region).params()));
                flow.end();
                Ok(construct.results())
            }
        }
    }

    fn hide(&mut self, values: &[Value]) {
        for value in values {
            if let Seen::Local { is_visible, .. } = &mut self.seen[value.index()] {
                *is_visible = false;
            }
        }
    }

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
        let results: smallvec::SmallVec<[_; 4]> =
            inst.results().iter().map(|&value| module.type_of(value)).collect();
        let new =
            NewInst::new(inst.op(), inst.operands(), &results).attrs(attrs).flags(inst.flags());
        module.check_signature(&new).map_err(|error| error.to_string())
    }

    fn operand(&mut self, flow: &Flow<'_>, op: Op, value: Value) -> Checked {
        require(self.module.values.contains(value), "it belongs to another module")?;
        match self.seen[value.index()] {
            Seen::Global | Seen::Local { is_visible: true, .. } => Ok(()),
            Seen::Local { node, .. } if op == Op::Escape => {
                require(flow.is_dominated_by(node), "a path leads here that does not define it")
            }
            Seen::Local { .. } => Err("its region has ended, so only `escape` may use it".into()),
            Seen::No => match self.module.def(value) {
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
