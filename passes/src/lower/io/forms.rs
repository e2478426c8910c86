//! The scalar and 32-bit forms of the ops that [`Io`](super::Io) leaves.

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, AttrKey, Builder, InstBuf, InstRef, Module, NewInst, Op, Scalar, Sign, Type, Value,
    Values,
};

use crate::Error;
use crate::analysis::slots::{STORED, components_per_scalar, is_io};
use crate::lower::run_alone;
use crate::rewrite::Lowering;
use crate::rewrite::edit::make_vector;
use crate::rewrite::query::{accessed_type, is_undef};

/// Splits each op on a vector input or output into one for each component. A component that is
/// undefined is not stored. It applies to what [`Io`](super::Io) has lowered.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct IoScalars;

impl IoScalars {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-io-scalars", self)
    }
}

impl Lowering for IoScalars {
    fn wants(&self, op: Op) -> bool {
        is_io(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        accessed_type(module, inst).is_vector()
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Ok(split(b, inst))
    }
}

/// Makes each input and output that has a location pass as 32-bit values. A narrower one is
/// converted, and a 64-bit one passes as its two words. It applies to what [`Io`](super::Io) has
/// lowered, and every stage of a pipeline needs it if one has it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Io32;

impl Io32 {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-io-32-bit", self)
    }
}

impl Lowering for Io32 {
    fn wants(&self, op: Op) -> bool {
        is_io(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let bits = accessed_type(module, inst).element().map(Scalar::bits);
        bits != Some(32) && inst.location().is_some()
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let ty = accessed_type(b.module, b.module.inst(inst.id()));
        let is_wide = components_per_scalar(ty) == 2;
        if is_wide && ty.is_vector() {
            return Ok(split(b, inst));
        }
        let (op, passed) = match inst.extend() {
            _ if is_wide => (Op::Bitcast, Type::I32.with_count(2)),
            _ if ty.is_float() => (Op::FConvert, ty.with_element(Scalar::F32)),
            _ if ty.is_bool() => (Op::Select, ty.with_element(Scalar::I32)),
            Some(Sign::Signed) => (Op::SConvert, ty.with_element(Scalar::I32)),
            _ => (Op::UConvert, ty.with_element(Scalar::I32)),
        };
        let convert = |b: &mut Builder<'_>, value: Value, to: Type| match op {
            Op::Select if to.is_bool() => b.ine(value, 0),
            Op::Select => b.select(value, 1, 0),
            _ => b.apply_with(op, &[value], &[], to),
        };
        let attrs = inst.attrs().iter().copied().filter(|it| it.key() != AttrKey::Extend);
        let attrs: Attrs = attrs.collect();
        Ok(Some(if inst.op() == Op::StoreOutput {
            let value = convert(b, inst.operands()[STORED], passed);
            store(b, inst, value, &attrs);
            Values::new()
        } else {
            let loaded = load(b, inst, passed, &attrs);
            convert(b, loaded, ty).into()
        }))
    }
}

type Attrs = SmallVec<[Attr; 8]>;

fn load(b: &mut Builder<'_>, like: &InstBuf, ty: Type, attrs: &[Attr]) -> Value {
    b.fold(NewInst::new(like.op(), like.operands(), &[ty]).attrs(attrs).flags(like.flags()))
}

fn store(b: &mut Builder<'_>, like: &InstBuf, value: Value, attrs: &[Attr]) {
    let mut operands = Values::from_slice(like.operands());
    operands[STORED] = value;
    b.effect(Op::StoreOutput, &operands, attrs);
}

/// A load stays, as the `vector` of its components.
fn split(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
    let ty = accessed_type(b.module, b.module.inst(inst.id()));
    let is_direct = b.module.as_scalar(inst.operands()[1]) == Some(0);
    let (mut loaded, mut attrs) = (Values::new(), Attrs::new());
    for index in 0..ty.count() {
        set_component_attrs(&mut attrs, inst, index * components_per_scalar(ty), is_direct);
        if inst.op() != Op::StoreOutput {
            loaded.push(load(b, inst, ty.with_count(1), &attrs));
        } else if let Some(value) = defined_component(b, inst.operands()[STORED], index) {
            store(b, inst, value, &attrs);
        }
    }
    if loaded.is_empty() {
        return Some(loaded);
    }
    make_vector(b.module, inst.id(), &loaded);
    None
}

/// Gives `attrs` those of the scalar that lies this many components further on.
fn set_component_attrs(attrs: &mut Attrs, inst: &InstBuf, skipped: u32, is_direct: bool) {
    let component = inst.component().unwrap_or(0) + skipped;
    let (locations, component) = (component / 4, component % 4);
    attrs.clear();
    for &attr in inst.attrs() {
        match attr {
            Attr::Location(first) => attrs.push(Attr::Location(first.saturating_add(locations))),
            Attr::Locations(count) if !is_direct && count > locations + 1 => {
                attrs.push(Attr::Locations(count - locations));
            }
            Attr::Locations(_) | Attr::Component(_) => {}
            Attr::XfbOffset(it) => attrs.push(Attr::XfbOffset(it.saturating_add(4 * skipped))),
            _ => attrs.push(attr),
        }
    }
    let is_place =
        |it: &Attr| matches!(it, Attr::Roles(_) | Attr::Location(_) | Attr::Locations(_));
    let after_place = attrs.iter().take_while(|it| is_place(it)).count();
    if component > 0 {
        attrs.insert(after_place, Attr::Component(component));
    }
}

/// One component of a vector, unless the moves that made the vector show that it is undefined.
fn defined_component(b: &mut Builder<'_>, mut vector: Value, mut index: u32) -> Option<Value> {
    const MAX_MOVES: usize = 8;
    for _ in 0..MAX_MOVES {
        let Some(made) = b.module.producer(vector) else { break };
        (vector, index) = match (made.op(), made.operands()) {
            (Op::Insert, &[_, scalar]) if made.index() == Some(index) => (scalar, 0),
            (Op::Insert, &[rest, _]) => (rest, index),
            (Op::Vector, scalars) => (scalars[index as usize], 0),
            (Op::Extract, &[whole]) => (whole, made.index()?),
            (Op::Swizzle, &[whole]) => (whole, made.lanes()?.iter().nth(index as usize)?),
            _ => break,
        };
    }
    let is_scalar = !b.module.type_of(vector).is_vector();
    (!is_undef(b.module, vector)).then(|| if is_scalar { vector } else { b.extract(vector, index) })
}
