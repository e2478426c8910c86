//! Splits the values that constructs, jumps and escapes carry into smaller ones.

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, Class, Cursor, Def, Destination, Event, Inst, InstRef, Module, Op, Region,
    Substitution, Type, Value, Values, Walk,
};

use super::edit::inherit_name;
use super::query::bodies;
use crate::Error;

/// How [`split_phis`] takes values apart and puts them together again.
pub trait Splitting {
    /// The type of each part of a value of this type, and their number, if it is split.
    fn parts(&self, ty: Type) -> Option<(Type, u32)>;
    /// Writes the parts of a value.
    fn split(&self, b: &mut Builder<'_>, whole: Value) -> Values;
    /// Writes the value of type `ty` that has these parts.
    fn join(&self, b: &mut Builder<'_>, parts: &[Value], ty: Type) -> Value;
}

struct Splitter<'s> {
    how: &'s dyn Splitting,
    substitution: Substitution,
    /// The parts of a value, which are defined wherever it is.
    parts: HashMap<Value, Values>,
    /// The old parameters of each loop's body, with their parts.
    carried: HashMap<Region, Vec<(Value, Values)>>,
    has_grown: bool,
    progress: bool,
}

/// Has constructs, jumps and escapes carry the parts of values, and returns whether that changed any.
///
/// ```
/// # use spv2ir_ir::{Builder, Environment, Module, Type, Value, Values};
/// # use spv2ir_passes::rewrite::{Splitting, split_phis};
/// struct FloatsAsBits;
///
/// impl Splitting for FloatsAsBits {
///     fn parts(&self, ty: Type) -> Option<(Type, u32)> { (ty == Type::F32).then_some((Type::I32, 1)) }
///     fn split(&self, b: &mut Builder, whole: Value) -> Values { b.bitcast(whole, Type::I32).into() }
///     fn join(&self, b: &mut Builder, parts: &[Value], ty: Type) -> Value { b.bitcast(parts[0], ty) }
/// }
/// # let mut module = Module::new(Environment::Shader);
/// split_phis(&mut module, &FloatsAsBits).unwrap();
/// ```
pub fn split_phis(module: &mut Module, how: &dyn Splitting) -> Result<bool, Error> {
    let is_changed = split_phis_unswept(module, how)?;
    Ok(super::swept(module, is_changed))
}

/// The same, where a later step removes what is unused.
pub(crate) fn split_phis_unswept(module: &mut Module, how: &dyn Splitting) -> Result<bool, Error> {
    let is_split = |&value: &Value| how.parts(module.type_of(value)).is_some();
    let has_phi = |inst: InstRef<'_>| {
        let mut params = inst.regions().iter().flat_map(|&it| module.region(it).params());
        inst.results().iter().any(is_split) || params.any(is_split)
    };
    let receivers = [Op::If, Op::Loop, Op::Escape, Op::Scope, Op::Switch];
    if !receivers.into_iter().any(|op| module.insts_of(op).any(has_phi)) {
        return Ok(false);
    }
    let (substitution, parts, carried) = Default::default();
    let mut splitter =
        Splitter { how, substitution, parts, carried, has_grown: false, progress: false };
    for body in bodies(module) {
        let mut walk = Walk::new(body);
        while let Some(event) = walk.step_to(module, |inst| {
            inst.info().class == Class::Control || splitter.substitution.changes(inst)
        }) {
            match event {
                Event::Enter(region) if region != body => splitter.enter(module, region),
                Event::Inst(inst) => splitter.inst(module, inst),
                Event::End(inst) => drop(splitter.receive(module, Destination::End(inst))),
                _ => {}
            }
            if std::mem::take(&mut splitter.has_grown) {
                module.check_room(splitter.parts.len() * size_of::<Values>())?;
            }
        }
    }
    Ok(splitter.progress)
}

impl Splitter<'_> {
    fn is_split(&self, module: &Module, value: Value) -> bool {
        self.how.parts(module.type_of(value)).is_some()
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
        if !module.received(at).iter().any(|&value| self.is_split(module, value)) {
            return Vec::new();
        }
        let old = Values::from_slice(module.received(at));
        let (mut counts, mut types) = (SmallVec::<[u32; 8]>::new(), SmallVec::<[Type; 16]>::new());
        for ty in old.iter().map(|&it| module.type_of(it)) {
            let (part, count) = self.how.parts(ty).unwrap_or((ty, 1));
            counts.push(count);
            (0..count).for_each(|_| types.push(part));
        }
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
        let (mut first, mut split) = (0, Vec::new());
        for (&old, &count) in old.iter().zip(&counts) {
            let parts = Values::from_slice(&module.received(at)[first..][..count as usize]);
            first += parts.len();
            parts.iter().for_each(|&part| inherit_name(module, old, part));
            if self.is_split(module, old) {
                self.join(module, cursor, old, Values::from_slice(&parts));
                split.push((old, parts));
            } else {
                self.substitution.replace(old, parts[0]);
            }
        }
        split
    }

    fn join(&mut self, module: &mut Module, at: Cursor, old: Value, parts: Values) {
        let ty = module.type_of(old);
        let whole = self.how.join(&mut Builder::new(module, at), &parts, ty);
        self.substitution.replace(old, whole);
        self.parts.insert(whole, parts);
        (self.has_grown, self.progress) = (true, true);
    }

    /// A value's parts. They are taken next to its definition, where even an escape can name them.
    fn parts(&mut self, module: &mut Module, value: Value, user: Inst) -> Values {
        if !self.is_split(module, value) {
            return value.into();
        }
        if let Some(parts) = self.parts.get(&value) {
            return Values::from_slice(parts);
        }
        let at = match module.def(value) {
            Def::Result(inst) => Cursor::After(inst),
            Def::Param(region) => Cursor::Start(region),
            _ => Cursor::Before(user),
        };
        let parts = self.how.split(&mut Builder::new(module, at), value);
        if at != Cursor::Before(user) {
            self.parts.insert(value, Values::from_slice(&parts));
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
        if !view.operands()[kept..].iter().any(|&value| self.is_split(module, value)) {
            return;
        }
        let (op, old) = (view.op(), Values::from_slice(view.operands()));
        self.has_grown = true;
        let mut new: Values = old[..kept].into();
        old[kept..]
            .iter()
            .for_each(|&value| new.extend_from_slice(&self.parts(module, value, inst)));
        if op != Op::Escape {
            return module.set_operands(inst, &new);
        }
        let mut b = Builder::new(module, Cursor::Before(inst));
        new.iter_mut().for_each(|part| *part = b.escape(*part));
        self.join(module, Cursor::Before(inst), module.inst(inst).result(), new);
        module.remove(inst);
    }
}
