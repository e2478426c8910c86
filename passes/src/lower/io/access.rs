//! One access to an input or an output.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, BuiltIn, Inst, Module, NewInst, Op, QualifierFlags, Scalar, Sign, Space, Type,
    Value,
};

use super::{Lowering, Port, refusal};
use crate::analysis::slots::{Slot, Step, components_per_scalar, is_placed, location_count, path};
use crate::lower::emit::Emitter;
use crate::lower::rewrite::{Lowered, Old, replaced_by};
use crate::lower::term::Term;
use crate::support::Values;

/// A scalar or vector in an interface.
#[derive(Clone, Copy)]
struct Target<'e> {
    /// Where it is when every dynamic index is 0.
    slot: Slot,
    vertex: Term<'e>,
    /// The locations, or a built-in's elements, that it lies further on.
    offset: Term<'e>,
    /// The end of the locations that the offset can reach.
    end: Option<u32>,
    /// The one component that is accessed.
    component: Option<Term<'e>>,
}

impl Lowering {
    pub(super) fn access(&mut self, module: &mut Module, inst: Inst) -> Lowered {
        let old = Old::of(module, inst);
        let is_volatile =
            module.inst(inst).access().is_some_and(|it| it.contains(Access::VOLATILE));
        let mut paths =
            old.operands.iter().enumerate().filter_map(|(at, &it)| Some((at, path(module, it)?)));
        let found =
            paths.find_map(|(at, (it, steps))| Some((at, it, *self.ports.get(&it)?, steps)));
        let Some((position, variable, port, steps)) = found else { return Ok(None) };
        let is_access = matches!(
            old.op,
            Op::Load
                | Op::Store
                | Op::InterpolateAtCentroid
                | Op::InterpolateAtSample
                | Op::InterpolateAtOffset
                | Op::InterpolateAtVertex
        );
        if !is_access || position > 0 {
            let problem = format!("is used by `{}`, which takes its address; try -O first", old.op);
            return Err(refusal(module, self.pass, variable, &problem));
        }
        let e = Emitter::replacing(module, inst);
        let Some(target) = self.follow(&e, port, &steps) else {
            return Err(refusal(&e.module(), self.pass, variable, "has a part with no location"));
        };
        if !target.can_pass() {
            let problem = "holds a handle or a pointer that no stage can pass";
            return Err(refusal(&e.module(), self.pass, variable, problem));
        }
        match old.op {
            Op::Store => {
                target.store(e.term(old.operands[1]));
                Ok(Some(Values::new()))
            }
            Op::Load if port.is_system_value => replaced_by(target.system_value(is_volatile).value),
            Op::InterpolateAtCentroid if port.is_system_value => {
                replaced_by(target.at_centroid().system_value(is_volatile).value)
            }
            _ => replaced_by(target.load(&old, port.space).value),
        }
    }

    fn follow<'e>(&mut self, e: &'e Emitter<'e>, port: Port, steps: &[Step]) -> Option<Target<'e>> {
        let zero = e.splat(Type::I32, 0);
        let mut target =
            Target { slot: port.slot, vertex: zero, offset: zero, end: None, component: None };
        for (position, &step) in steps.iter().enumerate() {
            let index = match step {
                Step::Index(index) => e.term(index).resize(Sign::Signed, Scalar::I32),
                Step::Member(index) => {
                    target.slot = target
                        .slot
                        .members(&e.module().types, &mut self.counts)
                        .nth(index as usize)?;
                    continue;
                }
            };
            if position == 0 && port.is_arrayed {
                target.vertex = index;
            } else if !e.module().types.is_aggregate(target.slot.ty) {
                target.component = Some(index);
            } else {
                self.step_to_element(&mut target, index)?;
            }
        }
        is_placed(&target.slot.qualifiers).then_some(target)
    }

    fn step_to_element<'e>(&mut self, target: &mut Target<'e>, index: Term<'e>) -> Option<()> {
        let (array, module) = (target.slot, index.emitter.module());
        let length = module.types.child_count(array.ty).unwrap_or(1);
        let is_builtin = array.qualifiers.builtin.is_some();
        let fixed = index.as_scalar().filter(|_| !is_builtin);
        target.slot = array.element(&module.types, fixed.unwrap_or(0) as u32, &mut self.counts)?;
        let stride = location_count(&module.types, target.slot.ty, &mut self.counts);
        drop(module);
        if is_builtin {
            target.offset = target.offset * i64::from(length) + index;
        } else if fixed.is_none() {
            target.offset = target.offset + index * i64::from(stride);
            let end = array
                .qualifiers
                .location
                .map(|it| it.saturating_add(length.saturating_mul(stride)));
            target.end = target.end.or(end);
        }
        Some(())
    }
}

impl<'e> Target<'e> {
    fn emitter(self) -> &'e Emitter<'e> {
        self.offset.emitter
    }

    /// Whether it is a number, or a device address that is not a built-in.
    fn can_pass(self) -> bool {
        let is_builtin = self.slot.qualifiers.builtin.is_some();
        let ty = self.emitter().module().types.value_type(self.slot.ty);
        ty.is_some_and(|ty| ty.is_numeric() || ty.space() == Some(Space::Global) && !is_builtin)
    }

    /// The type of its value. A pointer passes between stages as its address.
    fn ty(self) -> Type {
        let ty = self.emitter().module().types.value_type(self.slot.ty);
        ty.filter(|ty| ty.is_numeric()).unwrap_or(Type::I64)
    }

    /// The target that is one component of this one.
    fn narrowed(mut self, index: u32) -> Self {
        let (ty, qualifiers) = (self.ty(), self.slot.qualifiers);
        self.slot.ty = ty.with_count(1);
        self.component = None;
        if qualifiers.builtin.is_some() {
            self.slot.qualifiers.component = Some(index);
            return self;
        }
        let component =
            qualifiers.component.unwrap_or(0).saturating_add(index * components_per_scalar(ty));
        self.slot.qualifiers.component = Some(component % 4);
        self.slot.qualifiers.location =
            qualifiers.location.map(|it| it.saturating_add(component / 4));
        self
    }

    /// The same, with a constant component made part of its place.
    fn settled(self) -> Self {
        let fixed =
            self.component.and_then(Term::as_scalar).filter(|&it| it < self.ty().count().into());
        fixed.map_or(self, |index| self.narrowed(index as u32))
    }

    fn attrs(self, space: Space, extra: QualifierFlags) -> SmallVec<[Attr; 6]> {
        let qualifiers = self.slot.qualifiers;
        let location = qualifiers.location.filter(|_| qualifiers.builtin.is_none());
        let reach = self.end.zip(location).map(|(end, first)| end.saturating_sub(first));
        let own = (self.ty().count() * components_per_scalar(self.ty())).div_ceil(4);
        let count = location.map(|_| reach.unwrap_or(own)).filter(|&count| count > 1);
        let of_output = |value: Option<u32>| value.filter(|&it| it > 0 && space == Space::Output);
        let attrs = [
            location.map(Attr::Location),
            count.map(Attr::Locations),
            qualifiers.component.filter(|&it| it > 0).map(Attr::Component),
            qualifiers.builtin.map(Attr::BuiltIn),
            Some(qualifiers.flags | extra).filter(|it| !it.is_empty()).map(Attr::Qualifiers),
            of_output(qualifiers.blend_index).map(Attr::Index),
            of_output(qualifiers.stream).map(Attr::Stream),
        ];
        attrs.into_iter().flatten().collect()
    }

    /// What the access wants of the whole value.
    fn pick(self, whole: Term<'e>) -> Term<'e> {
        let Some(index) = self.component else { return whole };
        match index.as_scalar().filter(|&index| index < whole.ty().count().into()) {
            Some(index) => whole.get(index as u32),
            None => {
                let operands = [whole.value, index.value];
                self.emitter().value(Op::ExtractDynamic, &operands, &[], whole.ty().with_count(1))
            }
        }
    }

    fn at_centroid(mut self) -> Self {
        self.slot.qualifiers.flags -= QualifierFlags::SAMPLE;
        self.slot.qualifiers.flags |= QualifierFlags::CENTROID;
        self
    }

    /// The qualifiers that change what a read of a built-in gives.
    fn system_value_flags(self) -> QualifierFlags {
        let mut flags = self.slot.qualifiers.flags;
        // A built-in is flat, or belongs to a patch, by its nature.
        flags -= QualifierFlags::FLAT | QualifierFlags::PATCH | QualifierFlags::RELAXED;
        if self.slot.qualifiers.builtin == Some(BuiltIn::FragCoord) {
            // Vulkan allows it there, and ignores it.
            flags -= QualifierFlags::CENTROID;
        }
        flags
    }

    fn system_value(self, is_volatile: bool) -> Term<'e> {
        let (e, builtin) = (self.emitter(), self.slot.qualifiers.builtin);
        let op = match builtin {
            Some(BuiltIn::HelperInvocation) if is_volatile && self.ty() == Type::BOOL => {
                return e.value(Op::IsHelper, &[], &[], Type::BOOL);
            }
            // Reporting an intersection shortens the ray.
            Some(BuiltIn::RayTmax | BuiltIn::HitT) => Op::SystemValueNow,
            _ if is_volatile => Op::SystemValueNow,
            _ => Op::SystemValue,
        };
        let flags = Some(self.system_value_flags()).filter(|it| !it.is_empty());
        let attrs = builtin.map(Attr::BuiltIn).into_iter().chain(flags.map(Attr::Qualifiers));
        let attrs: SmallVec<[Attr; 2]> = attrs.collect();
        self.pick(e.value(op, &[self.offset.value], &attrs, self.ty()))
    }

    fn load(self, old: &Old, space: Space) -> Term<'e> {
        let (e, mut this, none) = (self.emitter(), self.settled(), QualifierFlags::empty());
        let (op, first, extra): (Op, Value, _) = match old.op {
            Op::InterpolateAtCentroid => {
                (Op::LoadInput, this.vertex.value, QualifierFlags::CENTROID)
            }
            Op::InterpolateAtVertex => (Op::LoadInput, old.operands[1], QualifierFlags::PER_VERTEX),
            Op::Load if space == Space::Output => (Op::LoadOutput, this.vertex.value, none),
            Op::Load => (Op::LoadInput, this.vertex.value, none),
            _ => (Op::InterpolateInput, old.operands[1], none),
        };
        if old.op != Op::Load {
            this.slot.qualifiers.flags -= QualifierFlags::CENTROID | QualifierFlags::SAMPLE;
        }
        let loaded = this.pick(e.value(
            op,
            &[first, this.offset.value],
            &this.attrs(space, extra),
            this.ty(),
        ));
        match old.results[0] {
            ty if ty.is_pointer() => e.value(Op::IntToPtr, &[loaded.value], &[], ty),
            _ => loaded,
        }
    }

    fn store(self, value: Term<'e>) {
        let (e, this) = (self.emitter(), self.settled());
        if let Some(index) = this.component {
            // Other invocations may be writing the other components.
            for at in 0..this.ty().count() {
                e.when(index.eq(i64::from(at)), &[], || {
                    this.narrowed(at).store(value);
                    Values::new()
                });
            }
            return;
        }
        let value =
            if value.ty().is_pointer() { value.to(Op::PtrToInt, Scalar::I64) } else { value };
        let operands = [this.vertex.value, this.offset.value, value.value];
        let attrs = this.attrs(Space::Output, QualifierFlags::empty());
        e.inst(NewInst::new(Op::StoreOutput, &operands, &[]).attrs(&attrs));
    }
}
