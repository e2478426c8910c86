//! Accesses to inputs and outputs, through variables and through the lowered ops.

use smallvec::{SmallVec, smallvec};
use spv2ir_ir::interface::BuiltInType;
use spv2ir_ir::{InstRef, Module, Op, Roles, Scalar, Space, Type, Value};

use super::inputs::At;
use super::shares_outputs;
use crate::draw::{Port, Varyings};
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::exec::{Machine, Words};
use crate::interp::interface::{Cell, Rate, is_interface};
use crate::interp::memory::{Home, Pointer};
use crate::interp::program::Register;
use crate::interp::races::Access;

/// A scalar or vector in an interface.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub space: Space,
    /// Which vertex or primitive, where there is one for each.
    pub vertex: u32,
    pub first: Cell,
    pub count: u32,
    /// Only view 0 exists.
    pub view: u32,
}

impl Span {
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.count).map(move |index| self.first.next(index))
    }
}

/// A component of an output that a workgroup shares: its rate, vertex, port and number.
pub(super) type SharedWord = (Rate, u32, Port, u32);

pub(in crate::interp) fn port(location: u32, blend_index: Option<u32>) -> Port {
    if blend_index.unwrap_or(0) == 0 {
        Port::Location(location)
    } else {
        Port::SecondSource(location)
    }
}

/// The scalars of a type that is no aggregate. A pointer passes as its address.
pub(in crate::interp) fn scalars_of(module: &Module, ty: Type) -> (Scalar, u32) {
    let value = module.types.value_type(ty).filter(|ty| ty.is_numeric()).unwrap_or(Type::I64);
    (value.element().unwrap_or(Scalar::I64), value.count())
}

impl Machine<'_> {
    fn span_at(&self, pointer: Pointer, count: u32) -> Result<Span> {
        let variable = self.program.interface.variables.get(&pointer.object());
        let found =
            variable.zip(usize::try_from(pointer.offset()).ok()).and_then(|(it, offset)| {
                let vertex = offset.checked_div(it.scalars.len())?;
                Some((it.space, vertex as u32, it.scalars[offset % it.scalars.len()]))
            });
        let name = &self.memory.object(pointer).name;
        match found {
            Some((space, vertex, Some(declared))) => {
                Ok(Span { space, vertex, first: declared.cell, count, view: declared.view })
            }
            Some(_) => Err(Error::unsupported(format_args!("{name}, which has no location"))),
            None if name.is_empty() => Err(self.memory.fault(pointer, 0)),
            None => Err(Error::new(
                ErrorKind::OutOfBounds,
                format_args!("access out of bounds: an index is outside its array, in {name}"),
            )),
        }
    }

    /// What a lowered op names, unless its offset passes the locations that it says it can reach.
    fn span_of(&self, inst: InstRef<'_>, value: Value, lane: usize) -> Option<Span> {
        let (scalar, count) = scalars_of(self.module, self.module.type_of(value));
        let operand = |position| self.operand(inst, position, lane) as u32;
        let (vertex, offset) = match inst.op() {
            Op::SystemValue | Op::SystemValueNow => (0, operand(0)),
            Op::InterpolateInput | Op::BarycentricInput => (0, operand(1)),
            _ => (operand(0), operand(1)),
        };
        let mut component = inst.component().unwrap_or(0);
        let port = match inst.builtin() {
            Some(builtin) => {
                let element = BuiltInType::of(builtin, self.module.environment()).element;
                component = component.checked_add(offset.checked_mul(element.count())?)?;
                Port::BuiltIn(builtin)
            }
            None if offset >= inst.locations().unwrap_or(1) => return None,
            None => port(inst.location()?.checked_add(offset)?, inst.index()),
        };
        let is_output = matches!(inst.op(), Op::LoadOutput | Op::StoreOutput);
        let space = if is_output { Space::Output } else { Space::Input };
        let first = Cell { port, component, scalar, flags: inst.qualifiers().unwrap_or_default() };
        let view = inst.operand(Roles::VIEW).map_or(0, |it| self.get(it, lane)[0] as u32);
        Some(Span {
            space,
            vertex,
            first: self.program.interface.unmerged(first, space),
            count,
            view,
        })
    }

    /// Where an instruction evaluates an input. The only sample and the centroid are the centre.
    fn point_of(&self, inst: InstRef<'_>, lane: usize) -> At {
        let at = match inst.op() {
            Op::InterpolateAtVertex => return At::Vertex(self.operand(inst, 1, lane) as u32),
            Op::BarycentricInput => {
                let weights = self.words(inst.operands()[0], lane);
                return At::Weights(weights.map(|bits| Scalar::F32.decode_float(bits)));
            }
            Op::InterpolateAtOffset => inst.operands()[1],
            Op::InterpolateInput => inst.operands()[0],
            _ => return At::Centre,
        };
        match (self.scalar(at), &*self.get(at, lane)) {
            (scalar, &[x, y]) if scalar.is_float() => {
                At::Offset([x, y].map(|bits| scalar.decode_float(bits)))
            }
            _ => At::Centre,
        }
    }

    fn read(&mut self, span: Span, at: At, lane: usize) -> Result<Words> {
        if span.space == Space::Input {
            return self.read_input(span, at, lane);
        }
        let invocation = self.current.first + lane;
        let read = |cell: Cell| {
            self.check_output_race(span.vertex, cell, lane, Access::Read)?;
            let record = self.record(invocation, span.vertex, cell).filter(|_| span.view == 0);
            Ok(record.and_then(|it| it.get(cell.port, cell.component, cell.scalar)).unwrap_or(0))
        };
        span.cells().map(read).collect()
    }

    fn record(&mut self, invocation: usize, vertex: u32, cell: Cell) -> Option<&mut Varyings> {
        let position = self.output_position(invocation);
        let output = &mut self.graphics.outputs[position];
        match cell.rate(self.program.stage(), Space::Output) {
            Rate::Once => Some(&mut output.values),
            Rate::Vertex => output.vertices.get_mut(vertex as usize),
            Rate::Primitive => output.primitives.get_mut(vertex as usize),
        }
    }

    /// Sets an output, and tells whether that changed it.
    fn set_output(
        &mut self,
        invocation: usize,
        vertex: u32,
        cell: Cell,
        bits: u64,
    ) -> Result<bool> {
        let Cell { port, component, scalar, .. } = cell;
        if !cell.is_in_range() {
            return Err(Error::unsupported(format_args!(
                "component {component} of {port}, which no device has"
            )));
        }
        let Some(record) = self.record(invocation, vertex, cell) else {
            let message = format!("access out of bounds: {port} has no output number {vertex}");
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        };
        let (old, before) = (record.get(port, component, scalar), record.bytes());
        record.set(port, component, scalar, bits);
        let grown = record.bytes() - before;
        self.hold(grown).map(|()| old != Some(bits))
    }

    pub(super) fn write(&mut self, span: Span, words: &[u64], lane: usize) -> Result {
        if span.space == Space::Input {
            return Err(Error::new(ErrorKind::Undefined, "an input cannot be written"));
        }
        for (cell, &bits) in span.cells().zip(words).filter(|_| span.view == 0) {
            // Shaders often have every invocation write the same levels of tessellation.
            if self.set_output(self.current.first + lane, span.vertex, cell, bits)? {
                self.check_output_race(span.vertex, cell, lane, Access::Write)?;
            }
        }
        Ok(())
    }

    /// The race check takes a shared output for workgroup memory at a position that none has.
    fn check_output_race(
        &mut self,
        vertex: u32,
        cell: Cell,
        lane: usize,
        access: Access,
    ) -> Result {
        let stage = self.program.stage();
        if self.races.is_none() || !shares_outputs(stage) {
            return Ok(());
        }
        let (words, rate) = (&mut self.graphics.shared_words, cell.rate(stage, Space::Output));
        let next = words.len();
        let number = *words.entry((rate, vertex, cell.port, cell.component)).or_insert(next);
        let start = self.memory.bytes.len().next_multiple_of(4) + 4 * number;
        self.check_race_at(start..start + 4, Home::Workgroup, lane, access, |_| match rate {
            Rate::Once => cell.port.to_string(),
            _ => format!("{} of output number {vertex}", cell.port),
        })
    }

    pub(super) fn initialize_outputs(&mut self, outputs: usize) -> Result {
        let initial = &self.program.interface.initial;
        self.spend(initial.len() as u64)?;
        for &(pointer, bits) in initial {
            let Span { vertex, first, view: 0, .. } = self.span_at(pointer, 1)? else { continue };
            for invocation in 0..outputs {
                // An array may be declared longer than the entry point's count of vertices.
                if self.record(invocation, vertex, first).is_some() {
                    self.set_output(invocation, vertex, first, bits)?;
                }
            }
        }
        Ok(())
    }

    /// The leaves of a type, each with its distance from the start as a pointer there counts it.
    fn leaves(&mut self, pointer: Value) -> Result<Vec<(Type, i64)>> {
        let (types, pointer) = (&self.module.types, self.module.type_of(pointer));
        let mut open: SmallVec<[_; 4]> =
            smallvec![(types.pointee(pointer).unwrap_or(Type::BOOL), 0, 0)];
        let (mut leaves, mut scalars) = (Vec::new(), 0);
        while let Some((ty, start, next)) = open.pop() {
            self.spend(1)?;
            if !types.is_aggregate(ty) {
                leaves
                    .push((ty, if is_interface(pointer.space()) { scalars } else { start as i64 }));
                scalars += i64::from(scalars_of(self.module, ty).1);
            } else if let Some((child, offset)) =
                types.child(ty, next).filter(|_| Some(next) < types.child_count(ty))
            {
                open.extend([(ty, start, next + 1), (child, start + offset, 0)]);
            }
        }
        Ok(leaves)
    }

    fn load_leaf(&mut self, pointer: Pointer, ty: Type, lane: usize) -> Result<Words> {
        let shape = self.program.shape(ty);
        if is_interface(Some(self.memory.object(pointer).space)) {
            return self.read(self.span_at(pointer, shape.count)?, At::Centre, lane);
        }
        let start = self.access_value(pointer, shape, lane, Access::Read)?;
        let positions = (0..shape.count as usize).map(|n| start + n * shape.stride as usize);
        Ok(positions.map(|position| self.memory.read(position, shape)).collect())
    }

    fn store_leaf(&mut self, pointer: Pointer, ty: Type, words: &[u64], lane: usize) -> Result {
        let shape = self.program.shape(ty);
        if is_interface(Some(self.memory.object(pointer).space)) {
            return self.write(self.span_at(pointer, shape.count)?, words, lane);
        }
        let start = self.access_value(pointer, shape, lane, Access::Write)?;
        for (index, &word) in words.iter().enumerate() {
            self.memory.write(start + index * shape.stride as usize, shape, word);
        }
        Ok(())
    }
}

pub(super) fn load(machine: &mut Machine<'_>, inst: InstRef<'_>, pointer: Register) -> Result {
    let (_, count) = scalars_of(machine.module, machine.module.type_of(inst.result()));
    machine.define_components(inst, |m, lane| {
        m.read(m.span_at(m.pointer(pointer, lane), count)?, m.point_of(inst, lane), lane)
    })
}

pub(super) fn store(machine: &mut Machine<'_>, inst: InstRef<'_>, pointer: Register) -> Result {
    machine.each_lane(|m, lane| {
        let words = m.get(inst.operands()[1], lane);
        m.write(m.span_at(m.pointer(pointer, lane), words.len() as u32)?, &words, lane)
    })
}

pub(super) fn copy(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (targets, sources) =
        (machine.leaves(inst.operands()[0])?, machine.leaves(inst.operands()[1])?);
    machine.each_lane(|m, lane| {
        let [to, from] = [0, 1].map(|position| Pointer(m.operand(inst, position, lane)));
        targets.iter().zip(&sources).try_for_each(|(target, source)| {
            let words = m.load_leaf(from.advance(source.1), source.0, lane)?;
            m.store_leaf(to.advance(target.1), target.0, &words, lane)
        })
    })
}

/// A pure load may have been moved out of its guard, so one that is out of range only gives zeros.
pub(super) fn load_lowered(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.define_components(inst, |m, lane| match m.span_of(inst, inst.result(), lane) {
        Some(span) => m.read(span, m.point_of(inst, lane), lane),
        None => Ok(smallvec![0; m.module.type_of(inst.result()).count() as usize]),
    })
}

pub(super) fn store_lowered(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let value = inst.operands()[2];
    machine.each_lane(|m, lane| match m.span_of(inst, value, lane) {
        Some(span) => m.write(span, &m.get(value, lane), lane),
        None => Err(Error::new(
            ErrorKind::OutOfBounds,
            "access out of bounds: the offset passes the locations of the output",
        )),
    })
}
