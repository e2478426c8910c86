//! Ray tracing, ray queries and hit objects.

use rspirv::grammar::OperandKind;
use spv2ir_ir::{Hit, RayProperty, Roles, Variable};

use crate::builder::prelude::*;

handlers! {
    Functions {
        op in pairs::Traces::ALL => trace(op, false),
        op in pairs::MotionTraces::ALL => trace(op, true),
        TraceNV => trace_by_location(false),
        TraceMotionNV => trace_by_location(true),
        op in pairs::RayOps::ALL => direct(op),
        ExecuteCallableNV => execute_by_location(),
        IgnoreIntersectionNV => end_within_block(Op::IgnoreIntersection),
        TerminateRayNV => end_within_block(Op::TerminateRay),

        it in pairs::QueryProperties::ALL => property(Op::RayQueryGet, it),
        it in pairs::IntersectionProperties::ALL => intersection(it),

        HitObjectTraceReorderExecuteEXT => trace_reorder_execute(false),
        HitObjectTraceMotionReorderExecuteEXT => trace_reorder_execute(true),
        HitObjectReorderExecuteShaderEXT => reorder_execute(),
        HitObjectRecordMissMotionEXT => direct_with(Op::HitObjectRecordMiss, &[Attr::Roles(Roles::TIME)]),
        HitObjectRecordMissNV => record_miss_without_flags(false),
        HitObjectRecordMissMotionNV => record_miss_without_flags(true),
        HitObjectRecordFromQueryEXT => with_optional(Op::HitObjectRecordQuery, Roles::HIT_KIND),
        ReorderThreadWithHitObjectEXT | ReorderThreadWithHitObjectNV =>
            with_optional(Op::HitObjectReorder, HINT),
        it in pairs::HitObjectProperties::ALL => property(Op::HitObjectGet, it),
    }
}

const HINT: Roles = Roles::HINT.union(Roles::HINT_BITS);

impl<'w> Builder<'w> {
    fn trace(&mut self, operands: &mut Operands<'w>, op: Op, has_time: bool) -> Result {
        let values = self.remaining_values(operands)?;
        self.write_trace(op, values, has_time)
    }

    /// SPIR-V has the time before the payload, and the IR has it last.
    fn write_trace(&mut self, op: Op, mut values: Values, has_time: bool) -> Result {
        if let ([.., time, payload], true) = (values.as_mut_slice(), has_time) {
            std::mem::swap(time, payload);
        }
        self.effect(op, &values, has_time.then_some(Attr::Roles(Roles::TIME)).as_slice())
    }

    /// The operands of an NV instruction, whose last is the location of a variable.
    fn with_variable_by_location(
        &mut self,
        operands: &mut Operands<'w>,
        spaces: [Space; 2],
    ) -> Result<Values> {
        let mut values = self.remaining_values(operands)?;
        let location = values.pop().and_then(|last| self.needed_scalar(last));
        let Some(location) = location else {
            invalid!("the last operand must be a constant location")
        };
        let searched = self.module.variables().count();
        self.charge(searched / 8)?;
        let located = self.module.variables().filter(|(_, def)| {
            spaces.contains(&def.space())
                && def.qualifiers.location.map(u64::from) == Some(location)
        });
        let variable = match located.map(|(variable, _)| variable).collect::<Vec<_>>()[..] {
            [] => invalid!("no {} variable has the location {location}", spaces[0]),
            [only] => only,
            ref several => self.own_variable(several, spaces[0])?.ok_or_else(|| {
                error!(
                    Unsupported,
                    "Unhandled location: several {} variables have the location {location}, and the entry points that run this do not list the same one",
                    spaces[0]
                )
            })?,
        };
        values.push(self.module.variable(variable).pointer());
        Ok(values)
    }

    /// The one of these sorted variables that the entry points at hand mean. A variable that one
    /// lists comes before the others, and then the `outgoing` space before the incoming.
    #[cold]
    fn own_variable(&mut self, located: &[Variable], outgoing: Space) -> Result<Option<Variable>> {
        let best = |module: &spv2ir_ir::Module, among: &[Variable]| {
            let mut first = among.iter().filter(|&&it| module.variable(it).space() == outgoing);
            match (first.next(), first.next(), among) {
                (Some(&only), None, _) | (_, _, &[only]) => Some(only),
                _ => None,
            }
        };
        let unlisted = best(&self.module, located);
        let mut meant = Vec::new();
        for place in self.running_entry_points()? {
            let mut listed = self.module.entry_points[place].interface.clone();
            self.charge(1 + listed.len())?;
            listed.retain(|it| located.binary_search(it).is_ok());
            meant.push(if listed.is_empty() { unlisted } else { best(&self.module, &listed) });
        }
        meant.dedup();
        Ok(match meant[..] {
            // Without exports, nothing runs this function, and it is about to be removed.
            [] if !self.declared.has(spirv::Capability::Linkage) => located.first().copied(),
            [] => unlisted,
            [agreed] => agreed,
            _ => None,
        })
    }

    fn trace_by_location(&mut self, operands: &mut Operands<'w>, has_time: bool) -> Result {
        let values = self
            .with_variable_by_location(operands, [Space::RayPayload, Space::IncomingRayPayload])?;
        self.write_trace(Op::TraceRay, values, has_time)
    }

    fn execute_by_location(&mut self, operands: &mut Operands<'w>) -> Result {
        let values = self.with_variable_by_location(
            operands,
            [Space::CallableData, Space::IncomingCallableData],
        )?;
        self.effect(Op::ExecuteCallable, &values, &[])
    }

    /// The NV forms end the invocation but not their block, so the terminator needs a region of its own.
    fn end_within_block(&mut self, _: &mut Operands<'w>, op: Op) -> Result {
        ensure!(!self.body.is_continuing, "it cannot be in a continue construct");
        let always = self.module.splat(Type::BOOL, 1);
        self.write_if(always, |builder, holds| {
            if holds { builder.effect(op, &[], &[]).map(|()| false) } else { Ok(true) }
        })
    }

    fn property(&mut self, operands: &mut Operands<'w>, op: Op, property: RayProperty) -> Result {
        let object = self.value(operands.id()?)?;
        self.define_property(op, object, property, None)
    }

    fn intersection(&mut self, operands: &mut Operands<'w>, property: RayProperty) -> Result {
        let (query, which) = (self.value(operands.id()?)?, self.constant_u32(operands.id()?)?);
        let hit = Hit::from_code(which)
            .ok_or_else(|| self.fail_with_enum(OperandKind::RayQueryIntersection, which))?;
        self.define_property(Op::RayQueryGet, query, property, Some(hit))
    }

    fn define_property(
        &mut self,
        op: Op,
        object: Value,
        property: RayProperty,
        hit: Option<Hit>,
    ) -> Result {
        let attrs: Attrs =
            [Attr::Property(property)].into_iter().chain(hit.map(Attr::Hit)).collect();
        let (ty, count) = property.values();
        let leaves = self.produce_all(op, &[object], &attrs, &LeafTypes::from_elem(ty, count))?;
        self.define_leaves(&leaves)
    }

    fn record_miss_without_flags(&mut self, operands: &mut Operands<'w>, has_time: bool) -> Result {
        let mut values = Values::from_slice(&[self.value(operands.id()?)?, self.int32(0)]);
        values.extend(self.remaining_values(operands)?);
        self.effect(
            Op::HitObjectRecordMiss,
            &values,
            has_time.then_some(Attr::Roles(Roles::TIME)).as_slice(),
        )
    }

    fn trace_reorder_execute(&mut self, operands: &mut Operands<'w>, has_time: bool) -> Result {
        let count = Op::HitObjectTrace.info().operands.len() + usize::from(has_time);
        let values = (0..count).map(|_| self.value(operands.id()?)).collect::<Result<Values>>()?;
        let (hit, payload) = (values[0], values[count - 1]);
        self.write_trace(Op::HitObjectTrace, values, has_time)?;
        self.reorder_then_execute(operands, hit, payload)
    }

    fn reorder_execute(&mut self, operands: &mut Operands<'w>) -> Result {
        let [hit, payload] = self.values(operands)?;
        self.reorder_then_execute(operands, hit, payload)
    }

    fn reorder_then_execute(
        &mut self,
        operands: &mut Operands<'w>,
        hit: Value,
        payload: Value,
    ) -> Result {
        let mut values = self.remaining_values(operands)?;
        let roles = (!values.is_empty()).then_some(Attr::Roles(HINT));
        values.insert(0, hit);
        self.effect(Op::HitObjectReorder, &values, roles.as_slice())?;
        self.effect(Op::HitObjectExecute, &[hit, payload], &[])
    }
}
