//! Offsets back to derefs, in objects that hold a reference or a ray's state.
//!
//! A bounds check keeps an access inside its object, where it could still write over a pointer.
//! Only clamped indices rule that out, so an offset that arrives lowered is read as a path again.

use smallvec::SmallVec;
use spv2ir_ir::{Builder, InstBuf, Module, Op, Type, TypeKind, TypeTraits, Types, Value, Values};

use super::confine::{clamp_of, is_protected, length};
use super::{Lowering, unchecked};
use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::copy::Part;
use crate::rewrite::query::{is_access_at, pointee, uses_pointer};

const MISFIT: &str = "an offset that names no part of an object which holds a pointer or a handle";

/// More than any path has, since each term leads deeper into a type.
const MAX_PARTS: usize = 256;

/// An offset as a constant, and indices with their strides.
#[derive(Default)]
struct Sum {
    fixed: i64,
    terms: SmallVec<[(Value, u64); 4]>,
}

impl Sum {
    fn of(module: &Module, offset: Value) -> Option<Self> {
        let (mut sum, mut pending) = (Self::default(), vec![offset]);
        let scalar = module.type_of(offset).element()?;
        for _ in 0..MAX_PARTS {
            let Some(part) = pending.pop() else { return Some(sum) };
            let constant = |value| module.as_scalar(value);
            match module.producer(part).map(|it| (it.op(), it.operands())) {
                Some((Op::IAdd, operands)) => pending.extend(operands),
                Some((Op::IMul, &[index, by])) => sum.terms.push((index, constant(by)?)),
                Some((Op::Shl, &[index, by])) => sum.terms.push((index, 1 << (constant(by)? % 64))),
                _ => match constant(part) {
                    Some(bits) => sum.fixed = sum.fixed.wrapping_add(scalar.sign_extend(bits)),
                    None => sum.terms.push((part, 1)),
                },
            }
        }
        None
    }

    fn is_zero(&self) -> bool {
        self.fixed == 0 && self.terms.is_empty()
    }

    /// Takes off the step to the part of `whole` that the offset lies in.
    fn step(&mut self, types: &Types, whole: Type) -> Option<(Step, Type)> {
        if let TypeKind::Struct(_) = types.kind(whole) {
            let members = types.members(whole);
            let index = members.iter().position(|member| {
                let within = self.fixed.checked_sub(member.offset().into());
                within.is_some_and(|it| it >= 0 && (it as u64) < types.extent(member.ty))
            })?;
            self.fixed -= i64::from(members[index].offset());
            return Some((Step::Member(index as u32), members[index].ty));
        }
        let (element, length) = (types.element(whole)?, length(types, whole)?);
        let stride = Some(i64::from(types.stride(whole))).filter(|&stride| stride > 0)?;
        let fixed = self.fixed.div_euclid(stride);
        self.fixed = self.fixed.rem_euclid(stride);
        let term = self.terms.iter().position(|term| term.1 == stride as u64);
        let dynamic = term.map(|position| self.terms.remove(position).0);
        Some((Step::Index { dynamic, fixed, length }, element))
    }
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    Index { dynamic: Option<Value>, fixed: i64, length: u32 },
}

impl Step {
    fn is_inside(self, module: &Module) -> bool {
        let Self::Index { dynamic, fixed, length } = self else { return true };
        let most = dynamic.map_or(Some(0), |index| clamp_of(module, index));
        let last = most.zip(u64::try_from(fixed).ok()).and_then(|(a, b)| a.checked_add(b));
        last.is_some_and(|last| last < length.into())
    }

    fn take(self, b: &mut Builder<'_>, whole: Part) -> Result<Part, Error> {
        match self {
            Self::Member(index) => whole.child(b, index),
            Self::Index { dynamic, fixed, .. } => {
                let dynamic = dynamic.unwrap_or_else(|| b.int(Type::I32, 0));
                let index = b.iadd(dynamic, fixed);
                whole.element(b, index)
            }
        }
    }
}

/// Whether `wanted` can be read from the start of `part` with no reference seen as anything else.
fn fits(types: &Types, part: Type, wanted: Type) -> bool {
    let is_bytes = |ty| !types.traits(ty).intersects(TypeTraits::PROTECTED);
    types.value_type(part) == Some(wanted)
        || is_bytes(part) && is_bytes(wanted) && types.extent(wanted) <= types.extent(part)
}

/// The derefs that lead from an instruction's base to its offset.
fn path(module: &Module, inst: &InstBuf) -> Option<Vec<Step>> {
    let mut part = pointee(module, inst.operands()[0])?;
    let (mut rest, mut steps) = (Sum::of(module, inst.operands()[1])?, Vec::new());
    let is_reached = |part| match (inst.op(), inst.operands().get(2)) {
        (Op::PointerAt, _) => module.types.pointee(inst.ty()) == Some(part),
        (_, Some(&value)) => fits(&module.types, part, module.type_of(value)),
        (_, None) => fits(&module.types, part, inst.ty()),
    };
    while !(rest.is_zero() && is_reached(part)) {
        let (step, inner) = rest.step(&module.types, part)?;
        steps.push(step);
        part = inner;
    }
    Some(steps)
}

impl Lowering<'_> {
    /// Gives each offset into a protected object a path of derefs, or refuses it.
    pub(super) fn raise_offsets(&self, module: &mut Module) -> Result<bool, Error> {
        if self.options.checked.is_empty()
            || !module.types.all_traits().intersects(TypeTraits::PROTECTED)
        {
            return Ok(false);
        }
        let raise = |b: &mut Builder<'_>, inst: &InstBuf| -> Result<Option<Values>, Error> {
            let base = inst.operands()[0];
            let has_offset = inst.op() == Op::PointerAt || is_access_at(inst.op());
            if !has_offset
                || !self.is_checked(b.module, base)
                || !is_protected(b.module, b.module.deref_root(base))
            {
                return Ok(None);
            }
            if matches!(inst.op(), Op::LoadIf | Op::StoreIf) {
                return Err(unchecked(
                    "a predicated access to an object which holds a pointer or a handle",
                ));
            }
            let steps = path(b.module, inst).ok_or_else(|| unchecked(MISFIT))?;
            if inst.op() != Op::PointerAt && steps.iter().all(|step| step.is_inside(b.module)) {
                return Ok(None);
            }
            let pointer =
                steps.into_iter().try_fold(Part::whole(base), |it, step| step.take(b, it))?.pointer;
            if inst.op() == Op::PointerAt {
                return Ok(Some(pointer.into()));
            }
            let mut access = inst.clone();
            let zero = b.int(b.module.type_of(inst.operands()[1]), 0);
            access.operands_mut()[..2].copy_from_slice(&[pointer, zero]);
            Ok(Some(b.results(access.as_new())))
        };
        let raised = Rewriter::only(&uses_pointer).revisit(false).run(module, raise)?;
        // A cast of what was a `pointer_at` is now a cast of part of the object.
        match raised.then(|| module.hazard_in_code()).flatten() {
            Some(_) => Err(unchecked(MISFIT)),
            None => Ok(raised),
        }
    }
}
