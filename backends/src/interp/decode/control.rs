//! Functions, constructs and jumps.

use spv2ir_ir::{Event, Function, InstRef, Op, Properties, QualifierFlags, Region, Type, Value};

use super::Decoder;
use crate::interp::error::{Error, Result};
use crate::interp::exec;
use crate::interp::program::{Reduce, Register, Slot, Step, Switch};

pub(super) struct Callee {
    pub start: u32,
    pub params: Vec<Register>,
    results: Vec<Register>,
    /// Where lanes wait that have returned.
    end: Slot,
}

/// A construct that is being decoded.
#[derive(Clone, Copy)]
pub(super) struct Construct {
    /// The slot of its end. Those of its regions follow.
    end: Slot,
    /// The first step of its first region.
    start: u32,
    /// Its region that is open.
    current: usize,
}

impl Construct {
    fn slot(self, region: usize) -> Slot {
        self.end + 1 + region as Slot
    }
}

/// For each open region, the steps that skip to its end.
type Skips = Vec<Vec<u32>>;

impl Decoder<'_> {
    pub(super) fn function(&mut self, function: Function) -> Result {
        let (module, def) = (self.module, self.module.function(function));
        let Some(body) = def.body() else {
            let symbol = def.linkage.symbol().map_or("", |symbol| module.text(symbol));
            return Err(Error::unsupported(format_args!(
                "the import {symbol:?}, which is not linked"
            )));
        };
        module.insts_in(body).for_each(|inst| self.note_uses(inst));
        let callee = Callee {
            start: self.here(),
            params: self.registers(module.region(body).params())?,
            results: def
                .split()
                .results()
                .iter()
                .map(|&ty| self.allocate(ty))
                .collect::<Result<_>>()?,
            end: self.slots(1)?,
        };
        self.functions.insert(function, callee);
        self.inst = module.region(body).first().unwrap_or_default();
        self.copy_by_value_params(function, body)?;
        let mut skips = Skips::new();
        for event in module.events(body) {
            self.event(event, function, &mut skips).map_err(|error| error.at(module, self.inst))?;
        }
        let slot = self.functions[&function].end;
        self.emit(Step::Join { slot, skip: self.here() + 1 });
        self.emit(Step::Return);
        Ok(())
    }

    fn copy_by_value_params(&mut self, function: Function, body: Region) -> Result {
        let (types, mut position) = (&self.module.types, 0);
        for param in &self.module.function(function).params {
            let is_by_value = param.qualifiers.flags.contains(QualifierFlags::BY_VALUE);
            if let Some(ty) = types.pointee(param.ty).filter(|_| is_by_value) {
                let value = self.module.region(body).params()[position];
                let (to, from) = (self.local(value, ty)?, self.register(value)?);
                self.emit(Step::CopyArgument { to, from, bytes: types.size(ty) });
                self.emit(Step::Copy { to: from, from: to });
            }
            position += types.split_count(param.ty).unwrap_or(1) as usize;
        }
        Ok(())
    }

    fn slots(&mut self, count: usize) -> Result<Slot> {
        let bytes = 16 * count as u64 * self.program.subgroups() as u64;
        self.memory.reserve(bytes, "holding every invocation's place")?;
        self.program.slots += count as Slot;
        Ok(self.program.slots - count as Slot)
    }

    fn event(&mut self, event: Event, function: Function, skips: &mut Skips) -> Result {
        match event {
            Event::Enter(region) => {
                skips.push(Vec::new());
                self.enter(region, skips)
            }
            Event::Inst(inst) => {
                self.inst = inst;
                let inst = self.module.inst(inst);
                if inst.op().is(Properties::CONSTRUCT) {
                    self.observe(&[], true)?;
                    self.construct(inst)
                } else if inst.op().is(Properties::TERMINATOR) {
                    self.observe(&[], true)?;
                    self.terminator(inst, function, skips)
                } else {
                    self.instruction(inst)?;
                    if inst.op() == Op::Call && self.is_graphics() {
                        // The callee may have ended every invocation.
                        let slot = self.slots(1)?;
                        self.emit(Step::Park(slot));
                        self.emit_skipping(Step::Join { slot, skip: 0 }, skips);
                    }
                    Ok(())
                }
            }
            Event::Leave(_) => {
                let end = self.here();
                for step in skips.pop().unwrap_or_default() {
                    if let Step::Join { skip, .. } | Step::Branch { skip, .. } =
                        &mut self.program.steps[step as usize]
                    {
                        *skip = end;
                    }
                }
                Ok(())
            }
            Event::End(inst) => {
                self.inst = inst;
                if let Some(construct) = self.constructs.remove(&inst) {
                    self.emit_skipping(Step::Join { slot: construct.end, skip: 0 }, skips);
                }
                self.observe(self.module.inst(inst).results(), false)
            }
        }
    }

    fn emit_skipping(&mut self, step: Step, skips: &mut Skips) {
        if let Some(open) = skips.last_mut() {
            open.push(self.here());
        }
        self.emit(step);
    }

    fn construct(&mut self, inst: InstRef<'_>) -> Result {
        let regions = inst.regions().iter().map(|&region| self.module.region(region));
        let mut construct = Construct { end: self.slots(1 + regions.len())?, start: 0, current: 0 };
        let (mut params, mut cases, mut default) = (Vec::new(), Vec::new(), construct.end);
        for region in regions.filter(|region| !region.is_continuing()) {
            let slot = construct.slot(region.position());
            params.extend(self.registers(region.params())?);
            cases.extend(region.cases().iter().map(|&value| (value, slot)));
            default = if region.is_default() { slot } else { default };
        }
        match (inst.op(), inst.operands()) {
            (Op::Loop, arguments) => self.moves(&params, arguments)?,
            (Op::Switch, [selector, arguments @ ..]) => {
                self.moves(&params, arguments)?;
                cases.sort_unstable();
                let selector = self.register(*selector)?;
                self.emit(Step::Switch(Box::new(Switch { selector, cases, default })));
            }
            _ => {}
        }
        construct.start = self.here();
        self.constructs.insert(inst.id(), construct);
        Ok(())
    }

    fn enter(&mut self, region: Region, skips: &mut Skips) -> Result {
        let region = self.module.region(region);
        if let Some(inst) = region.construct() {
            self.inst = inst.id();
            self.constructs.entry(inst.id()).and_modify(|open| open.current = region.position());
            let construct = self.constructs[&inst.id()];
            match (inst.op(), region.position()) {
                (Op::Scope | Op::Loop, 0) => {}
                (Op::If, 0) => {
                    let condition = self.register(inst.operands()[0])?;
                    self.emit_skipping(
                        Step::Branch { condition, slot: construct.slot(1), skip: 0 },
                        skips,
                    );
                }
                (_, position) => {
                    self.emit_skipping(
                        Step::Join { slot: construct.slot(position), skip: 0 },
                        skips,
                    );
                }
            }
        }
        self.observe(region.params(), false)
    }

    fn terminator(&mut self, inst: InstRef<'_>, function: Function, skips: &mut Skips) -> Result {
        let module = self.module;
        let target =
            inst.target().map(|id| module.inst(id)).or(module.region(inst.parent()).construct());
        let target = target.and_then(|inst| Some((inst, *self.constructs.get(&inst.id())?)));
        let params =
            |of: InstRef<'_>, position: usize| module.region(of.regions()[position]).params();
        match (inst.op(), target) {
            (Op::Return, _) => {
                let Callee { results, end, .. } = &self.functions[&function];
                let (results, end) = (results.clone(), *end);
                self.moves(&results, inst.operands())?;
                self.emit(Step::Park(end));
            }
            (Op::Exit, Some((target, construct))) => {
                self.pass(target.results(), inst.operands())?;
                self.emit(Step::Park(construct.end));
            }
            (Op::Continue | Op::Fallthrough, Some((target, construct))) => {
                self.pass(params(target, construct.current + 1), inst.operands())?;
                self.emit(Step::Park(construct.slot(construct.current + 1)));
            }
            (Op::Repeat, Some((target, construct))) => {
                self.pass(params(target, 0), inst.operands())?;
                self.emit(Step::Repeat(construct.start));
            }
            (Op::RepeatIf, Some((target, construct))) => {
                let (arguments, results) = inst.operands()[1..].split_at(params(target, 0).len());
                // Lanes that repeat will set the results again when they do leave.
                self.pass(target.results(), results)?;
                let condition = self.register(inst.operands()[0])?;
                self.emit_skipping(Step::Branch { condition, slot: construct.end, skip: 0 }, skips);
                self.pass(params(target, 0), arguments)?;
                self.emit(Step::Repeat(construct.start));
            }
            (Op::Unreachable, _) => {
                self.emit(Step::Other { handler: exec::unreachable, pointer: Register::default() });
            }
            (op, _) => {
                self.registers(inst.operands())?;
                let step = self.graphics_step(inst)?;
                self.emit(step.ok_or_else(|| Error::unsupported(format_args!("`{op}`")))?);
            }
        }
        Ok(())
    }

    fn pass(&mut self, to: &[Value], from: &[Value]) -> Result {
        let to = self.registers(to)?;
        self.moves(&to, from)
    }

    pub(super) fn reduce(&mut self, inst: InstRef<'_>) -> Result<Step> {
        let progress = self.constant(Type::I64, &[0])?;
        let Callee { start, params, results, .. } =
            &self.functions[&inst.callee().unwrap_or_default()];
        let (start, params, result) = (*start, [params[0], params[1]], results[0]);
        Ok(Step::Reduce(Box::new(Reduce { start, params, result, progress })))
    }

    pub(super) fn call(&mut self, inst: InstRef<'_>) -> Result {
        let callee = &self.functions[&inst.callee().unwrap_or_default()];
        let (start, params, results) =
            (callee.start, callee.params.clone(), callee.results.clone());
        for (to, &argument) in params.into_iter().zip(inst.operands()) {
            let from = self.register(argument)?;
            self.emit(Step::Copy { to, from });
        }
        self.emit(Step::Call(start));
        for (from, &result) in results.into_iter().zip(inst.results()) {
            let to = self.register(result)?;
            self.emit(Step::Copy { to, from });
        }
        Ok(())
    }
}
