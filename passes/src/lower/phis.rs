//! Splits the values that constructs, jumps and escapes carry into smaller ones.

use hashbrown::HashMap;
use spv2ir_ir::{
    Cursor, Def, Destination, Event, Inst, Module, Op, Region, Substitution, Type, Value, Walk,
};

use super::emit::Emitter;
use super::rewrite::sweep;
use super::term::Term;
use crate::Error;
use crate::support::{Values, bodies, inherit_name};

/// How values come apart and go together again.
pub(super) struct Splitting {
    /// The type of each part of a value of this type, and their number, if it is split.
    pub parts: fn(Type) -> Option<(Type, u32)>,
    pub split: for<'e> fn(Term<'e>) -> Values,
    pub join: for<'e> fn(&[Term<'e>], Type) -> Term<'e>,
}

struct Splitter<'s> {
    how: &'s Splitting,
    substitution: Substitution,
    /// The parts of a value, which are defined wherever it is.
    parts: HashMap<Value, Values>,
    /// The old parameters of each loop's body, with their parts.
    carried: HashMap<Region, Vec<(Value, Values)>>,
    progress: bool,
}

impl Splitting {
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let (substitution, parts, carried) = Default::default();
        let mut splitter = Splitter { how: self, substitution, parts, carried, progress: false };
        let bodies = bodies(module);
        for &body in &bodies {
            let mut walk = Walk::new(body);
            while let Some(event) = walk.step(module) {
                match event {
                    Event::Enter(region) if region != body => splitter.enter(module, region),
                    Event::Inst(inst) => splitter.inst(module, inst),
                    Event::End(inst) => drop(splitter.receive(module, Destination::End(inst))),
                    _ => {}
                }
                module.check_room(splitter.parts.len() * size_of::<Values>())?;
            }
        }
        if splitter.progress {
            sweep(module, &bodies);
        }
        Ok(splitter.progress)
    }
}

impl Splitter<'_> {
    fn is_split(&self, module: &Module, value: Value) -> bool {
        (self.how.parts)(module.type_of(value)).is_some()
    }

    fn enter(&mut self, module: &mut Module, region: Region) {
        let split = self.receive(module, Destination::Start(region));
        let view = module.region(region);
        match view.construct().filter(|it| it.op() == Op::Loop).map(|it| it.regions()[0]) {
            Some(body) if body == region => drop(self.carried.insert(body, split)),
            // The body's parameters are visible here, but what the body made of them is not.
            Some(body) => {
                for (old, parts) in self.carried.remove(&body).unwrap_or_default() {
                    self.join(module, Cursor::Start(region), old, parts);
                }
            }
            None => {}
        }
    }

    /// Splits what a destination receives, and returns each old value with its parts.
    fn receive(&mut self, module: &mut Module, at: Destination) -> Vec<(Value, Values)> {
        let old = module.received(at).to_vec();
        if !old.iter().any(|&value| self.is_split(module, value)) {
            return Vec::new();
        }
        let shape = |value| {
            let ty = module.type_of(value);
            (self.how.parts)(ty).unwrap_or((ty, 1))
        };
        let shapes: Vec<(Type, u32)> = old.iter().copied().map(shape).collect();
        let types = shapes.iter().flat_map(|&(ty, count)| std::iter::repeat_n(ty, count as usize));
        let types: Vec<Type> = types.collect();
        let cursor = match at {
            Destination::Start(region) => {
                module.retain_params(region, |_, _| false);
                module.add_params(region, &types);
                Cursor::Start(region)
            }
            Destination::End(construct) => {
                module.retain_results(construct, |_, _| false);
                module.add_results(construct, &types);
                Cursor::After(construct)
            }
        };
        let (mut new, mut split) = (module.received(at).to_vec().into_iter(), Vec::new());
        for (old, (_, count)) in old.into_iter().zip(shapes) {
            let parts: Values = new.by_ref().take(count as usize).collect();
            parts.iter().for_each(|&part| inherit_name(module, old, part));
            if self.is_split(module, old) {
                self.join(module, cursor, old, parts.clone());
                split.push((old, parts));
            } else {
                self.substitution.replace(old, parts[0]);
            }
        }
        split
    }

    fn join(&mut self, module: &mut Module, at: Cursor, old: Value, parts: Values) {
        let ty = module.type_of(old);
        let emitter = Emitter::at(module, at);
        let terms: Vec<Term<'_>> = parts.iter().map(|&part| emitter.term(part)).collect();
        let whole = (self.how.join)(&terms, ty).value;
        self.substitution.replace(old, whole);
        self.parts.insert(whole, parts);
        self.progress = true;
    }

    /// A value's parts. They are taken next to its definition, where even an escape can name them.
    fn parts(&mut self, module: &mut Module, value: Value, user: Inst) -> Values {
        if !self.is_split(module, value) {
            return Values::from_slice(&[value]);
        }
        if let Some(parts) = self.parts.get(&value) {
            return parts.clone();
        }
        let at = match module.def(value) {
            Def::Result(inst) => Cursor::After(inst),
            Def::Param(region) => Cursor::Start(region),
            _ => Cursor::Before(user),
        };
        let emitter = Emitter::at(module, at);
        let parts = (self.how.split)(emitter.term(value));
        if at != Cursor::Before(user) {
            self.parts.insert(value, parts.clone());
        }
        parts
    }

    fn inst(&mut self, module: &mut Module, inst: Inst) {
        self.substitution.apply(module, inst);
        let view = module.inst(inst);
        let kept = match view.op() {
            Op::Exit | Op::Continue | Op::Fallthrough | Op::Repeat | Op::Loop | Op::Escape => 0,
            Op::Switch | Op::RepeatIf => 1,
            _ => return,
        };
        let (op, old) = (view.op(), view.operands().to_vec());
        if !old[kept..].iter().any(|&value| self.is_split(module, value)) {
            return;
        }
        let mut new: Values = old[..kept].into();
        old[kept..].iter().for_each(|&value| new.extend(self.parts(module, value, inst)));
        if op != Op::Escape {
            return module.set_operands(inst, &new);
        }
        let emitter = Emitter::at(module, Cursor::Before(inst));
        for part in new.iter_mut().filter(|part| emitter.module().home(**part).is_some()) {
            *part = emitter.term(*part).apply(Op::Escape).value;
        }
        self.join(module, Cursor::Before(inst), module.inst(inst).result(), new);
        module.remove(inst);
    }
}
