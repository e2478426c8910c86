//! What only a graphics stage has: inputs and outputs, helper invocations, and early ends.

use spv2ir_ir::interface::{Counts, Slot};
use spv2ir_ir::{
    BuiltIn, Constant, InstRef, Op, Qualifiers, Scalar, Space, Stage, Type, TypeKind, Value,
    VariableDef,
};

use super::Decoder;
use crate::draw::Port;
use crate::inspect::children;
use crate::interp::error::{Error, Result};
use crate::interp::exec::graphics;
use crate::interp::interface::{
    Capture, Cell, Declared, MAX_LOCATIONS, PortVariable, is_graphics, is_interface,
};
use crate::interp::memory::{Home, Object, Pointer};
use crate::interp::program::{Advance, Register, Step};

/// The most in one variable, over all of its vertices.
const MAX_PARTS: u32 = 1 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Measure {
    scalars: u32,
    /// The scalars and the aggregates, which may be empty. Both counts saturate.
    parts: u32,
    has_64_bits: bool,
}

/// The scalars of a variable, as they are listed.
#[derive(Default)]
struct Listing {
    scalars: Vec<Option<Declared>>,
    counts: Counts,
    /// The next component of the built-in that is being listed.
    builtin_component: u32,
    /// The buffer and stride that the members of a block inherit.
    feedback: (Option<u32>, Option<u32>),
    capture: Option<Capture>,
    view: u32,
}

impl Listing {
    fn start_capture(&mut self, own: &Qualifiers, block_element: u32) {
        let (buffer, stride) = self.feedback;
        self.capture = own.offset.zip(own.xfb_buffer.or(buffer)).map(|(offset, buffer)| Capture {
            buffer: buffer.saturating_add(block_element),
            offset: offset.into(),
            stride: own.xfb_stride.or(stride),
        });
    }

    fn align_capture(&mut self, bytes: u32) {
        if let Some(capture) = &mut self.capture {
            capture.offset = capture.offset.next_multiple_of(bytes.into());
        }
    }

    fn add(&mut self, qualifiers: &Qualifiers, scalar: Scalar, index: u32) {
        let (port, first) = match (qualifiers.builtin, qualifiers.location) {
            (Some(builtin), _) => (Port::BuiltIn(builtin), self.builtin_component - index),
            (_, Some(location)) => (
                graphics::port(location, qualifiers.blend_index),
                qualifiers.component.unwrap_or(0),
            ),
            _ => return self.scalars.push(None),
        };
        self.builtin_component += 1;
        let cell = Cell { port, component: first, scalar, flags: qualifiers.flags }.next(index);
        self.align_capture(scalar.bytes());
        let stream = qualifiers.stream.unwrap_or(0);
        self.scalars.push(Some(Declared { cell, stream, view: self.view, capture: self.capture }));
        if let Some(capture) = &mut self.capture {
            capture.offset += u64::from(scalar.bytes());
        }
    }
}

impl Decoder<'_> {
    pub(super) fn is_graphics(&self) -> bool {
        is_graphics(self.program.stage())
    }

    fn has_quads(&self) -> bool {
        let entry = self.program.launch.entry;
        entry.stage == Stage::Fragment || entry.info.derivative_group.is_some()
    }

    fn measure(&mut self, ty: Type) -> Measure {
        if let Some(&known) = self.measures.get(&ty) {
            return known;
        }
        let types = &self.module.types;
        let measure = match (types.kind(ty), types.element(ty)) {
            (TypeKind::Struct(_), _) => {
                let mut sum = Measure { parts: 1, ..Measure::default() };
                for (index, member) in (0..).zip(types.members(ty)) {
                    self.member_starts.insert((ty, index), sum.scalars);
                    let Measure { scalars, parts, has_64_bits } = self.measure(member.ty);
                    sum.scalars = sum.scalars.saturating_add(scalars);
                    sum.parts = sum.parts.saturating_add(parts);
                    sum.has_64_bits |= has_64_bits;
                }
                sum
            }
            (TypeKind::Array(_) | TypeKind::Matrix(_), Some(element)) => {
                let (one, length) = (self.measure(element), types.child_count(ty).unwrap_or(1));
                let [scalars, parts] = [one.scalars, one.parts].map(|it| it.saturating_mul(length));
                Measure { scalars, parts: parts.saturating_add(1), ..one }
            }
            _ => {
                let (scalar, scalars) = graphics::scalars_of(self.module, ty);
                Measure { scalars, parts: scalars, has_64_bits: scalar.bits() == 64 }
            }
        };
        self.measures.insert(ty, measure);
        measure
    }

    /// Places the inputs and outputs that no code names, since they still have initializers,
    /// streams and transform feedback.
    pub(super) fn declare_interface(&mut self) -> Result {
        for &variable in &self.program.launch.entry.interface {
            if self.is_graphics() && is_interface(Some(self.module.variable(variable).space())) {
                self.variable(variable)?;
            }
        }
        Ok(())
    }

    pub(super) fn port_variable(&mut self, def: &VariableDef, object: Object) -> Result<Pointer> {
        let slot = Slot::of(&self.module.types, def, self.program.stage());
        let types = def.ty().into_iter().chain(slot.map(|slot| slot.ty));
        let parts = types.map(|ty| self.measure(ty).parts).max().unwrap_or(0);
        let Some(slot) = slot.filter(|_| parts <= MAX_PARTS) else {
            let name = object.name;
            return Err(Error::unsupported(format_args!(
                "{name}, which no interface has room for"
            )));
        };
        self.memory.reserve(u64::from(parts) * size_of::<Declared>() as u64, &object.name)?;
        let feedback = (def.qualifiers.xfb_buffer, def.qualifiers.xfb_stride);
        let mut listing = Listing { feedback, ..Listing::default() };
        listing.start_capture(&def.qualifiers, 0);
        self.list(slot, &mut listing, 0);
        let (pointer, space) = (self.memory.add(object, Home::Device, 0)?, def.space());
        let interface = &mut self.program.interface;
        for Declared { cell, stream, .. } in listing.scalars.iter().flatten() {
            if let Port::BuiltIn(builtin @ (BuiltIn::ClipDistance | BuiltIn::CullDistance)) =
                cell.port
            {
                interface.distances.insert((space, builtin), cell.component + 1);
            }
            if space == Space::Output {
                interface.outputs.insert(cell.port);
                let halves = (0..cell.scalar.bits().div_ceil(32)).filter(|_| *stream != 0);
                interface
                    .streams
                    .extend(halves.map(|it| ((cell.port, cell.component + it), *stream)));
            }
        }
        interface
            .variables
            .insert(pointer.object(), PortVariable { space, scalars: listing.scalars });
        Ok(pointer)
    }

    /// Each element of an array of blocks is captured in a buffer of its own.
    fn list(&mut self, slot: Slot, listing: &mut Listing, block_element: u32) {
        let (types, measure) = (&self.module.types, self.measure(slot.ty));
        if measure.scalars == 0 {
            return;
        }
        let align = if measure.has_64_bits { 8 } else { 1 };
        listing.align_capture(align);
        if let TypeKind::Struct(_) = types.kind(slot.ty) {
            let slots: Vec<_> = slot.members(types, &mut listing.counts).collect();
            let has_own_offsets = types.is_block(slot.ty) && slot.qualifiers.offset.is_none();
            let view = listing.view;
            for (slot, member) in slots.into_iter().zip(types.members(slot.ty)) {
                if has_own_offsets {
                    listing.start_capture(&member.qualifiers, block_element);
                }
                (listing.builtin_component, listing.view) = (0, view);
                self.list(slot, listing, 0);
            }
        } else if types.is_aggregate(slot.ty) {
            let length = types.child_count(slot.ty).unwrap_or(1);
            for index in 0..length {
                let Some(element) = slot.element(types, index, &mut listing.counts) else { break };
                if slot.is_over_views() {
                    listing.view = index;
                }
                self.list(element, listing, block_element.wrapping_mul(length).wrapping_add(index));
            }
        } else {
            let (scalar, count) = graphics::scalars_of(self.module, slot.ty);
            (0..count).for_each(|index| listing.add(&slot.qualifiers, scalar, index));
        }
        listing.align_capture(align);
    }

    pub(super) fn initialize_output(&mut self, mut at: Pointer, ty: Type, value: Value) -> Result {
        let scalars = self.measure(ty).scalars;
        let words = match self.module.as_constant(value) {
            _ if scalars == 0 => return Ok(()),
            Some(Constant::Undef) => return Ok(()),
            Some(Constant::Zero) => [0].as_slice().into(),
            _ if !self.module.types.is_aggregate(ty) => self.components(value)?,
            _ => {
                for (child, ty, _) in children(self.module, value, ty) {
                    self.initialize_output(at, ty, child)?;
                    at = at.advance(self.measure(ty).scalars.into());
                }
                return Ok(());
            }
        };
        let each = (0..scalars).zip(words.iter().cycle());
        self.program.interface.initial.extend(each.map(|(n, &word)| (at.advance(n.into()), word)));
        Ok(())
    }

    /// The step for an instruction that only a graphics stage has, or that differs there.
    pub(super) fn graphics_step(&mut self, inst: InstRef<'_>) -> Result<Option<Step>> {
        let (module, op) = (self.module, inst.op());
        let is_port = |value: &Value| is_interface(module.type_of(*value).space());
        let pointer =
            inst.operands().first().map(|&it| self.program.register(it)).unwrap_or_default();
        let handler = match op {
            _ if self.has_quads() && graphics::is_derivative(op) => Some(graphics::derivative as _),
            _ if !self.is_graphics() => None,
            Op::Member | Op::Index if is_port(&inst.operands()[0]) => {
                return self.port_deref(inst, pointer).map(Some);
            }
            Op::Load | Op::Store if !is_port(&inst.operands()[0]) => None,
            Op::Copy if !inst.operands().iter().any(is_port) => None,
            _ => graphics::handler(self.program.stage(), inst)?,
        };
        if let (Op::StoreOutput, Some(first)) = (op, inst.location()) {
            let end = first.saturating_add(inst.locations().unwrap_or(1)).min(MAX_LOCATIONS);
            let ports = (first..end).map(|location| graphics::port(location, inst.index()));
            self.program.interface.outputs.extend(ports);
        }
        self.note_capture(inst);
        let only_passes_it_on = matches!(op, Op::Select | Op::Escape | Op::Freeze | Op::PtrEq);
        let takes_port = self.is_graphics() && inst.operands().first().is_some_and(is_port);
        if handler.is_none() && takes_port && !only_passes_it_on {
            return Err(Error::unsupported(format_args!("`{op}` on an input or output")));
        }
        Ok(handler.map(|handler| Step::Other { handler, pointer }))
    }

    /// Notes where transform feedback puts what a lowered store writes.
    fn note_capture(&mut self, inst: InstRef<'_>) -> Option<()> {
        let (buffer, offset) = inst.xfb_buffer().zip(inst.xfb_offset())?;
        let (scalar, count) =
            graphics::scalars_of(self.module, self.module.type_of(inst.operands()[2]));
        let (element, component) =
            (self.module.as_scalar(inst.operands()[1])? as u32, inst.component().unwrap_or(0));
        let (port, component) = match inst.builtin() {
            Some(builtin) => (Port::BuiltIn(builtin), component.saturating_add(element)),
            None => (Port::Location(inst.location()?.saturating_add(element)), component),
        };
        let interface = &mut self.program.interface;
        let first = Cell { port, component, scalar, flags: inst.qualifiers().unwrap_or_default() };
        let first = interface.unmerged(first, Space::Output);
        interface.captures.extend((0..count).map(|index| {
            let offset = u64::from(offset) + u64::from(index * scalar.bytes());
            let capture = Some(Capture { buffer, offset, stride: inst.xfb_stride() });
            Declared {
                cell: first.next(index),
                stream: inst.stream().unwrap_or(0),
                view: 0,
                capture,
            }
        }));
        Some(())
    }

    fn port_deref(&mut self, inst: InstRef<'_>, base: Register) -> Result<Step> {
        let (types, result) = (&self.module.types, self.register(inst.result())?);
        let pointee = |value| types.pointee(self.module.type_of(value)).unwrap_or(Type::BOOL);
        let (whole, part) = (pointee(inst.operands()[0]), pointee(inst.result()));
        let &[_, index] = inst.operands() else {
            self.measure(whole);
            let member = (whole, inst.index().unwrap_or(0));
            let bytes = self.member_starts.get(&member).copied().unwrap_or(0);
            return Ok(Step::Offset { base, result, bytes });
        };
        let count = types.child_count(whole).or(whole.is_vector().then(|| whole.count()));
        Ok(Step::Advance(Advance {
            base,
            index: self.register(index)?,
            result,
            stride: self.measure(part).scalars,
            signed: self.module.type_of(index).element().unwrap_or(Scalar::I64),
            bound: count.map(u64::from),
        }))
    }

    /// Whether helper invocations sit an instruction out, because others could see what it does.
    fn excludes_helpers(&self, inst: InstRef<'_>) -> bool {
        use Op::*;
        let is_own = |&pointer: &Value| {
            let space = self.module.type_of(pointer).space();
            matches!(space, Some(Space::Function | Space::Private | Space::Output))
        };
        let writes =
            matches!(inst.op(), Store | StoreAt | Copy | CopyBytes | ImageStore | DebugPrintf)
                || matches!(inst.op(), Atomic | AtomicStore | AtomicCompareExchange)
                || matches!(inst.op(), AtomicAt | AtomicStoreAt | AtomicCompareExchangeAt)
                || inst.op() == StoreIf;
        self.program.stage() == Stage::Fragment
            && writes
            && (inst.op() == DebugPrintf || !inst.operands().first().is_some_and(is_own))
    }

    /// Decodes an instruction so that helpers write nothing, and their atomics give 0.
    pub(super) fn without_helpers(
        &mut self,
        inst: InstRef<'_>,
        decode: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        if !self.excludes_helpers(inst) {
            return decode(self);
        }
        let pointer = Register::default();
        self.emit(Step::Other { handler: graphics::hide_helpers, pointer });
        decode(self)?;
        self.emit(Step::Other { handler: graphics::show_helpers, pointer });
        Ok(())
    }
}
