//! One access to an input or an output.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, Builder, BuiltIn, InstBuf, Module, Op, QualifierFlags, Roles, Scalar, Sign,
    Space, Type, Value, Values,
};

use super::feedback::Capture;
use super::{Port, Ports, component, refusal};
use crate::Error;
use crate::analysis::slots::{Slot, Step, components_per_scalar, is_placed, location_count, path};
use crate::rewrite::query::is_undef;

/// A scalar or vector in an interface.
#[derive(Clone, Copy)]
struct Target {
    /// Where it is when every dynamic index is 0.
    slot: Slot,
    /// The type of its value. A pointer passes between stages as its address.
    ty: Type,
    vertex: Value,
    /// The locations, or a built-in's elements, that it lies further on.
    offset: Value,
    /// The most locations that the offset can be.
    furthest: u32,
    /// The one component that is accessed.
    component: Option<Value>,
    view: Option<Value>,
    capture: Option<Capture>,
}

impl Ports {
    pub(super) fn access(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
    ) -> Result<Option<Values>, Error> {
        let (op, operands) = (inst.op(), inst.operands().iter().enumerate());
        let is_volatile = inst.access().is_some_and(|it| it.contains(Access::VOLATILE));
        let mut paths = operands.filter_map(|(at, &it)| Some((at, path(b.module, it)?)));
        let found = paths.find_map(|(at, (it, steps))| Some((at, it, *self.ports.get(it)?, steps)));
        let Some((position, variable, port, steps)) = found else { return Ok(None) };
        let is_access = matches!(
            op,
            Op::Load
                | Op::Store
                | Op::InterpolateAtCentroid
                | Op::InterpolateAtSample
                | Op::InterpolateAtOffset
                | Op::InterpolateAtVertex
        );
        if !is_access || position > 0 {
            let problem = format!("is used by `{op}`, which takes its address; try -O first");
            return Err(refusal(b.module, self.pass, variable, &problem));
        }
        if (self.selects || port.is_captured && op == Op::Store)
            && let Some(results) = super::indices::select(b, inst, port.is_arrayed)?
        {
            return Ok(Some(results));
        }
        let Some(mut target) = self.follow(b, port, &steps) else {
            return Err(refusal(b.module, self.pass, variable, "has a part with no location"));
        };
        if !target.can_pass(b.module) {
            let problem = "holds a handle or a pointer that no stage can pass";
            return Err(refusal(b.module, self.pass, variable, problem));
        }
        if port.is_captured && op == Op::Store {
            target.capture = self.extents.capture(b.module, variable, &steps);
        }
        Ok(Some(match op {
            Op::Store => target.store(b, inst.operands()[1]),
            Op::Load if port.is_system_value => target.system_value(b, is_volatile).into(),
            Op::InterpolateAtCentroid if port.is_system_value => {
                target.at_centroid().system_value(b, is_volatile).into()
            }
            _ => target.load(b, inst, port.space).into(),
        }))
    }

    fn follow(&mut self, b: &mut Builder<'_>, port: Port, steps: &[Step]) -> Option<Target> {
        let (slot, ty, zero) = (port.slot, Type::I64, b.int(Type::I32, 0));
        let (component, view, capture) = Default::default();
        let mut target =
            Target { slot, ty, vertex: zero, offset: zero, furthest: 0, component, view, capture };
        for (position, &step) in steps.iter().enumerate() {
            let index = match step {
                Step::Index(index) => b.sconvert(index, Scalar::I32),
                Step::Member(index) => {
                    let types = &b.module.types;
                    target.slot =
                        target.slot.members(types, &mut self.counts).nth(index as usize)?;
                    continue;
                }
            };
            if position == 0 && port.is_arrayed {
                target.vertex = index;
            } else if !b.module.types.is_aggregate(target.slot.ty) {
                target.component = Some(index);
            } else if target.slot.is_over_views() {
                target.view = Some(index);
                target.slot = target.slot.element(&b.module.types, 0, &mut self.counts)?;
            } else {
                self.step_to_element(b, &mut target, index)?;
            }
        }
        let ty =
            b.module.types.value_type(target.slot.ty).filter(|ty| ty.is_numeric()).unwrap_or(ty);
        is_placed(&target.slot.qualifiers).then_some(Target { ty, ..target })
    }

    fn step_to_element(
        &mut self,
        b: &mut Builder<'_>,
        target: &mut Target,
        index: Value,
    ) -> Option<()> {
        let (array, types) = (target.slot, &b.module.types);
        let length = types.child_count(array.ty).unwrap_or(1);
        let is_builtin = array.qualifiers.builtin.is_some();
        // An index beyond the array must not name another location, or pass a built-in's end.
        let last = length.saturating_sub(1);
        let fixed = b.module.as_scalar(index).filter(|_| !is_builtin).map(|it| it.min(last.into()));
        target.slot = array.element(types, fixed.unwrap_or(0) as u32, &mut self.counts)?;
        let stride = location_count(types, target.slot.ty, &mut self.counts);
        if is_builtin {
            let skipped = b.imul(target.offset, i64::from(length));
            let index = b.umin(index, i64::from(last));
            target.offset = b.iadd(skipped, index);
        } else if fixed.is_none() {
            let skipped = b.imul(index, i64::from(stride));
            target.offset = b.iadd(target.offset, skipped);
            target.furthest = target.furthest.saturating_add(last.saturating_mul(stride));
        }
        Some(())
    }
}

impl Target {
    /// Whether it is a number, or a device address.
    fn can_pass(self, module: &Module) -> bool {
        let ty = module.types.value_type(self.slot.ty);
        ty.is_some_and(|ty| ty.is_numeric() || ty.points_into(Space::Global))
    }

    /// The target that is one component of this one.
    fn narrowed(mut self, index: u32) -> Self {
        let (ty, qualifiers) = (self.ty, self.slot.qualifiers);
        self.ty = ty.with_count(1);
        self.component = None;
        self.capture = self.capture.map(|it| it.after(index * 4 * components_per_scalar(ty)));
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
    fn settled(self, module: &Module) -> Self {
        let fixed = self
            .component
            .and_then(|it| module.as_scalar(it))
            .filter(|&it| it < self.ty.count().into());
        fixed.map_or(self, |index| self.narrowed(index as u32))
    }

    fn attrs(self, space: Space, extra: QualifierFlags) -> SmallVec<[Attr; 6]> {
        let qualifiers = self.slot.qualifiers;
        let location = qualifiers.location.filter(|_| qualifiers.builtin.is_none());
        let own = (self.ty.count() * components_per_scalar(self.ty)).div_ceil(4);
        let count = location.map(|_| self.furthest.saturating_add(own)).filter(|&count| count > 1);
        let of_output = |value: Option<u32>| value.filter(|&it| it > 0 && space == Space::Output);
        let attrs = [
            self.view.map(|_| Attr::Roles(Roles::VIEW)),
            location.map(Attr::Location),
            count.map(Attr::Locations),
            qualifiers.component.filter(|&it| it > 0).map(Attr::Component),
            qualifiers.builtin.map(Attr::BuiltIn),
            Some(qualifiers.flags | extra).filter(|it| !it.is_empty()).map(Attr::Qualifiers),
            of_output(qualifiers.blend_index).map(Attr::Index),
            of_output(qualifiers.stream).map(Attr::Stream),
        ];
        let mut present = SmallVec::new();
        attrs.iter().flatten().for_each(|&attr| present.push(attr));
        present
    }

    /// What the access wants of the whole value.
    fn pick(self, b: &mut Builder<'_>, whole: Value) -> Value {
        self.component.map_or(whole, |index| component(b, whole, index))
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

    fn system_value(self, b: &mut Builder<'_>, is_volatile: bool) -> Value {
        let builtin = self.slot.qualifiers.builtin;
        let op = match builtin {
            Some(BuiltIn::HelperInvocation) if is_volatile && self.ty == Type::BOOL => {
                return b.is_helper();
            }
            // Reporting an intersection shortens the ray.
            Some(BuiltIn::RayTmax | BuiltIn::HitT) => Op::SystemValueNow,
            _ if is_volatile => Op::SystemValueNow,
            _ => Op::SystemValue,
        };
        let flags = Some(self.system_value_flags()).filter(|it| !it.is_empty());
        let attrs = builtin.map(Attr::BuiltIn).into_iter().chain(flags.map(Attr::Qualifiers));
        let attrs: SmallVec<[Attr; 2]> = attrs.collect();
        let whole = b.apply_with(op, &[self.offset], &attrs, self.ty);
        self.pick(b, whole)
    }

    fn load(self, b: &mut Builder<'_>, old: &InstBuf, space: Space) -> Value {
        let (mut this, none) = (self.settled(b.module), QualifierFlags::empty());
        let (op, first, extra) = match old.op() {
            Op::InterpolateAtCentroid => (Op::LoadInput, this.vertex, QualifierFlags::CENTROID),
            Op::InterpolateAtVertex => {
                (Op::LoadInput, old.operands()[1], QualifierFlags::PER_VERTEX)
            }
            Op::Load if space == Space::Output => (Op::LoadOutput, this.vertex, none),
            Op::Load => (Op::LoadInput, this.vertex, none),
            _ => (Op::InterpolateInput, old.operands()[1], none),
        };
        if old.op() != Op::Load {
            this.slot.qualifiers.flags -= QualifierFlags::CENTROID | QualifierFlags::SAMPLE;
        }
        let operands = [first, this.offset, this.view.unwrap_or(first)];
        let operands = &operands[..2 + usize::from(this.view.is_some())];
        let whole = b.apply_with(op, operands, &this.attrs(space, extra), this.ty);
        let loaded = this.pick(b, whole);
        if old.ty().is_pointer() { b.int_to_ptr(loaded, old.ty()) } else { loaded }
    }

    fn store(self, b: &mut Builder<'_>, mut value: Value) -> Values {
        let this = self.settled(b.module);
        if let Some(index) = this.component {
            // Other invocations may be writing the other components.
            for at in 0..this.ty.count() {
                let is_chosen = b.ieq(index, i64::from(at));
                b.when(is_chosen, |b| this.narrowed(at).store(b, value));
            }
        } else if !is_undef(b.module, value) {
            if b.module.type_of(value).is_pointer() {
                value = b.ptr_to_int(value, Type::I64);
            }
            let mut attrs = this.attrs(Space::Output, QualifierFlags::empty());
            // A target's texel may be wider than the output.
            let is_narrow = this.ty.element().is_some_and(|it| it.bits() < 32);
            let sign = this.slot.ty.sign().filter(|&it| is_narrow && it == Sign::Signed);
            sign.into_iter().for_each(|it| attrs.push(Attr::Extend(it)));
            this.capture.into_iter().for_each(|it| attrs.extend(it.attrs()));
            let operands = [this.vertex, this.offset, value, this.view.unwrap_or(value)];
            b.effect(Op::StoreOutput, &operands[..3 + usize::from(this.view.is_some())], &attrs);
        }
        Values::new()
    }
}
