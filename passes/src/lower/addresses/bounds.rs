//! Bounds checks. They are put on the `_at` forms, so it makes no difference which run wrote those.

use spv2ir_ir::{Def, Flags, Inst, InstRef, Module, NewInst, Op, Scalar, Sign, Type, Value};

use super::Lowering;
use super::place::is_buffer;
use crate::lower::emit::Emitter;
use crate::lower::rewrite::Old;
use crate::lower::term::Term;
use crate::support::Values;

/// The bytes that an access to a value of this type touches.
fn access_size(module: &Module, ty: Type) -> u64 {
    ty.element().map_or(module.types.size(ty), |scalar| (scalar.bytes() * ty.count()).into())
}

impl Lowering<'_> {
    /// Puts an access at a base and an offset behind a test that the whole value lies inside.
    pub(super) fn guard(&mut self, module: &mut Module, inst: Inst) -> Option<Values> {
        let view = module.inst(inst);
        let (base, value) = (view.operands()[0], view.operands().get(2).or(view.results().first()));
        let spare = access_size(module, module.type_of(*value?)).saturating_sub(1);
        let is_checked = self.is_checked(module, base);
        if !is_checked || self.last_checked == Some(inst) || is_guarded(module, view, spare) {
            return None;
        }
        let mut new = Old::of(module, inst);
        let e = Emitter::replacing(module, inst);
        let (base, offset) = (e.term(base), e.term(new.operands[1]));
        let sign = if is_buffer(base.ty()) { Sign::Unsigned } else { Sign::Signed };
        let offset = offset.resize(sign, offset.scalar().max(Scalar::I32));
        new.operands[1] = offset.value;
        // An offset below this leaves room for the whole value.
        let end = self.limit(base, offset.ty(), new.flags)?.umax(spare as i64) - spare as i64;
        let fits = Some(offset.ult(end)).filter(|it| it.as_scalar() != Some(1))?;
        Some(e.when(fits, &new.results, || {
            let access = e.builder().inst(new.as_new());
            self.last_checked = Some(access);
            e.module().inst(access).results().into()
        }))
    }

    fn is_checked(&self, module: &Module, base: Value) -> bool {
        module.type_of(base).space().is_some_and(|space| self.options.checked.contains(&space))
    }

    /// The size of the object that starts at `base`, if it is known and accesses to it are checked.
    fn limit<'e>(&self, base: Term<'e>, ty: Type, access: Flags) -> Option<Term<'e>> {
        let e = base.emitter;
        if !self.is_checked(&e.module(), base.value) {
            return None;
        }
        if is_buffer(base.ty()) {
            return Some(buffer_size(base, ty, access));
        }
        let size = object_size(&e.module(), base.value)?;
        Some(e.splat(ty, size.min(ty.element()?.mask())))
    }

    /// Cuts a sized copy short at the end of either object.
    pub(super) fn copy_bytes(&mut self, module: &mut Module, inst: Inst) -> Option<Values> {
        let mut new = Old::of(module, inst);
        if self.options.checked.is_empty() || self.last_checked == Some(inst) {
            return None;
        }
        let e = Emitter::replacing(module, inst);
        let (asked, mut size) = (new.operands[2], e.term(new.operands[2]));
        for &pointer in &new.operands[..2] {
            if !self.is_lowered(&e.module(), pointer) {
                continue;
            }
            let place = self.place(e.term(pointer));
            let offset = place.offset(&e);
            let flags = e.module().flags_through(e.module().inst(inst), pointer);
            if let Some(limit) = self.limit(e.term(place.base), offset.ty(), flags) {
                let wider = size.scalar().max(offset.scalar());
                let room = (limit.umax(offset) - offset).resize(Sign::Unsigned, wider);
                size = size.resize(Sign::Unsigned, wider).umin(room);
            }
        }
        if size.value == asked {
            return None;
        }
        new.operands[2] = size.value;
        self.last_checked = Some(e.builder().inst(new.as_new()));
        Some(Values::new())
    }
}

/// The size of a buffer, asked through the same descriptor as an access with these flags.
pub(super) fn buffer_size(start: Term<'_>, ty: Type, access: Flags) -> Term<'_> {
    let flags = access & Flags::NON_UNIFORM;
    start.emitter.flagged(NewInst::new(Op::BufferSize, &[start.value], &[ty]).flags(flags))
}

/// The size of a variable or a `local`, by its pointer.
fn object_size(module: &Module, pointer: Value) -> Option<u64> {
    let is_object = matches!(module.def(pointer), Def::Variable(_))
        || module.producer(pointer).is_some_and(|inst| inst.op() == Op::Local);
    let size = module.types.size(module.types.pointee(module.type_of(pointer))?);
    (is_object && size > 0).then_some(size)
}

/// Whether an access, which touches `spare` bytes after its first, stands right behind the test that
/// it would be given. One whose test a pass has since reworded gets a second.
fn is_guarded(module: &Module, access: InstRef<'_>, spare: u64) -> bool {
    let region = module.region(access.parent());
    let choice = region.construct().filter(|it| it.op() == Op::If);
    let Some(choice) = choice.filter(|it| it.regions()[0] == access.parent()) else { return false };
    let (condition, base, offset) =
        (choice.operands()[0], access.operands()[0], access.operands()[1]);
    let made_by = |op, value| module.producer(value).filter(|it| it.op() == op);
    let before_spare = |op, value| {
        let operands = made_by(op, value)?.operands();
        (module.as_scalar(operands[1]) == Some(spare)).then_some(operands[0])
    };
    let is_the_test = || {
        let test = made_by(Op::ULt, condition).filter(|it| it.operands()[0] == offset)?;
        let end = test.operands()[1];
        if !is_buffer(module.type_of(base)) {
            return Some(
                module.as_scalar(end)? <= object_size(module, base)?.saturating_sub(spare),
            );
        }
        let room = if spare == 0 { end } else { before_spare(Op::ISub, end)? };
        Some(made_by(Op::BufferSize, before_spare(Op::UMax, room)?)?.operands()[0] == base)
    };
    module.as_scalar(condition) == Some(0) || is_the_test() == Some(true)
}
