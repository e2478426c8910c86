//! What a fragment shader has: interpolated inputs, helper invocations and derivatives.
//!
//! Lanes 4k to 4k+3 are a quad: top left, top right, bottom left, bottom right.

use spv2ir_ir::{BuiltIn, InstRef, Op, QualifierFlags, Scalar, Semantics};

use super::inputs::At;
use super::ports::Span;
use crate::draw::Port;
use crate::draw::raster::{Point, centre, dot};
use crate::interp::error::{Error, ErrorKind, Result, site};
use crate::interp::exec::{Machine, Words};
use crate::interp::interface::Cell;
use crate::interp::program::{Register, lanes_of};

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub pixel: [u32; 2],
    /// Its centre.
    pub point: Point,
    /// Whether it started as no helper.
    pub is_live: bool,
}

impl Machine<'_> {
    pub(super) fn read_fragment_input(&mut self, span: Span, at: At, lane: usize) -> Result<Words> {
        let mut fragment = self.graphics.fragments[lane];
        if let At::Offset([dx, dy]) = at {
            let [x, y] = centre(fragment.pixel);
            fragment.point = self.graphics.triangle.at([x + dx, y + dy]);
        }
        if let At::Weights(weights) = at {
            (fragment.point.smooth, fragment.point.linear) = (weights, weights);
        }
        let is_explicit = span.first.flags.contains(QualifierFlags::PER_VERTEX);
        let vertex = match at {
            At::Vertex(vertex) => Some(vertex),
            _ => is_explicit.then_some(span.vertex),
        };
        if let (Port::BuiltIn(builtin), None) = (span.first.port, vertex) {
            return span
                .cells()
                .map(|it| self.fragment_builtin(builtin, it, &fragment, lane))
                .collect();
        }
        let mut is_written = false;
        let values = span.cells().map(|cell| self.interpolate(cell, &fragment.point, vertex));
        let words =
            values.inspect(|it| is_written |= it.is_some()).map(|it| it.unwrap_or(0)).collect();
        if !is_written && vertex.is_none_or(|vertex| vertex < 3) {
            self.report_unwritten(span.first.port)?;
        }
        Ok(words)
    }

    /// None if no vertex that it comes from has it.
    fn interpolate(&self, cell: Cell, point: &Point, vertex: Option<u32>) -> Option<u64> {
        let Cell { port, component, scalar, flags } = cell;
        let of = |vertex: u32| {
            self.graphics.inputs[0].vertices.get(vertex as usize)?.get(port, component, scalar)
        };
        if vertex.is_some() || flags.contains(QualifierFlags::FLAT) || !scalar.is_float() {
            return of(vertex.unwrap_or(0));
        }
        let values = [0, 1, 2].map(of);
        // Weights do not quite add up to 1, and an infinity times a weight of 0 is NaN.
        if values[0] == values[1] && values[1] == values[2] {
            return values[0];
        }
        let is_linear = flags.contains(QualifierFlags::NO_PERSPECTIVE);
        let weights = if is_linear { point.linear } else { point.smooth };
        let reals = values.map(|bits| scalar.decode_float(bits.unwrap_or(0)));
        Some(scalar.encode_float(dot(weights, reals)))
    }

    /// Stages that do not match are an error. An output that is only left unwritten is undefined,
    /// which is harmless if the value is not used.
    #[cold]
    fn report_unwritten(&mut self, port: Port) -> Result {
        let is_declared =
            self.graphics.supplier.is_some_and(|it| it.interface.outputs.contains(&port));
        if !is_declared && !matches!(port, Port::BuiltIn(_)) {
            let message = format!(
                "no stage wrote the input at {port}: the vertex shader has no output there"
            );
            return Err(Error::new(ErrorKind::Undefined, message));
        }
        if !self.graphics.reported.insert(port) {
            return Ok(());
        }
        let site = site(self.module, self.printer(), self.inst());
        self.print(&format!("warning: no stage wrote the input at {port}, so it is 0 in {site}\n"))
    }

    fn fragment_builtin(
        &self,
        builtin: BuiltIn,
        cell: Cell,
        fragment: &Fragment,
        lane: usize,
    ) -> Result<u64> {
        use BuiltIn::*;
        let (point, [x, y]) = (&fragment.point, centre(fragment.pixel));
        let real = |values: &[f64]| {
            cell.scalar.encode_float(values.get(cell.component as usize).copied().unwrap_or(0.0))
        };
        Ok(match builtin {
            FragCoord => real(&[x, y, point.depth, point.inverse_w]),
            BaryCoord => real(&point.smooth),
            BaryCoordNoPersp => real(&point.linear),
            BaryCoordSmoothAmd | BaryCoordSmoothCentroidAmd | BaryCoordSmoothSampleAmd => {
                real(&point.smooth[1..])
            }
            BaryCoordNoPerspAmd | BaryCoordNoPerspCentroidAmd | BaryCoordNoPerspSampleAmd => {
                real(&point.linear[1..])
            }
            SamplePosition => real(&[0.5; 2]),
            FrontFacing => self.graphics.triangle.is_front.into(),
            HelperInvocation => (self.graphics.helpers >> lane & 1) as u64,
            SampleMask => (fragment.is_live && cell.component == 0).into(),
            FragSize | FragInvocationCount => 1,
            SampleId | ShadingRate | FullyCovered | PointCoord => 0,
            ClipDistance | CullDistance | Layer | ViewportIndex => {
                self.interpolate(cell, point, None).unwrap_or(0)
            }
            _ => self.supply(builtin, cell, lane)?,
        })
    }
}

/// `discard` and `terminate` also end the invocation, since no step wakes it again.
pub(super) fn demote(machine: &mut Machine<'_>, _: InstRef<'_>, _: Register) -> Result {
    machine.graphics.helpers |= machine.current.active;
    Ok(())
}

pub(super) fn is_helper(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.define(inst, |m, lane| Ok((m.graphics.helpers >> lane) as u64))
}

pub(in crate::interp) fn hide_helpers(
    machine: &mut Machine<'_>,
    _: InstRef<'_>,
    _: Register,
) -> Result {
    machine.graphics.hidden = machine.current.active & machine.graphics.helpers;
    machine.current.active &= !machine.graphics.helpers;
    Ok(())
}

pub(in crate::interp) fn show_helpers(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    _: Register,
) -> Result {
    for &result in inst.results() {
        lanes_of(machine.graphics.hidden).for_each(|lane| machine.set(result, lane, &[0; 16]));
    }
    machine.current.active |= machine.graphics.hidden;
    Ok(())
}

/// A pixel's fragments already run one after another. The race check takes the critical section
/// for a lock, at a position that no memory has.
pub(super) fn interlock(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let Some(races) = &mut machine.races else { return Ok(()) };
    let begins = inst.op() == Op::BeginInterlock;
    let semantics = if begins { Semantics::ACQUIRE } else { Semantics::RELEASE };
    for lane in lanes_of(machine.current.active) {
        let [x, y] = machine.graphics.fragments[lane].pixel.map(|at| at as usize);
        races.synchronize(lane, !(y << 15 | x), begins, !begins, semantics);
    }
    Ok(())
}

pub(in crate::interp) fn is_derivative(op: Op) -> bool {
    use Op::*;
    matches!(op, Ddx | DdxFine | DdxCoarse | Ddy | DdyFine | DdyCoarse)
        || matches!(op, Fwidth | FwidthFine | FwidthCoarse)
}

impl Machine<'_> {
    /// What the options make a lane's derivatives, if they are undefined.
    pub(in crate::interp) fn undefined_derivative(&self, lane: usize) -> Option<f64> {
        self.options
            .undefined_derivative
            .filter(|_| self.current.active >> (lane & !3) & 0xf != 0xf)
    }

    /// The two active lanes, `step` apart, that give a lane's derivative. A fine one takes the lane's
    /// own row or column, and a coarse one the first that is active.
    pub(in crate::interp) fn quad_pair(
        &self,
        lane: usize,
        step: usize,
        is_coarse: bool,
    ) -> Option<[usize; 2]> {
        let firsts = if is_coarse { [lane & !3, (lane | 3) - step] } else { [lane & !step; 2] };
        let mut pairs = firsts.into_iter().map(|first| [first, first + step]);
        pairs.find(|pair| pair.iter().all(|&lane| self.current.active >> lane & 1 != 0))
    }
}

/// A plain derivative is fine. Without a pair of active lanes it is undefined, and 0 here.
pub(in crate::interp) fn derivative(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    _: Register,
) -> Result {
    use Op::*;
    let (op, value, scalar) = (inst.op(), inst.operands()[0], machine.scalar(inst.result()));
    let is_coarse = matches!(op, DdxCoarse | DdyCoarse | FwidthCoarse);
    let pair = |op| machine.combiner(op, machine.module.type_of(value));
    let (subtract, add) = (pair(FSub)?, pair(FAdd)?);
    machine.define_components(inst, |m, lane| {
        let given = m.undefined_derivative(lane).map(|it| scalar.encode_float(it));
        let along = |step: usize| match (given, m.quad_pair(lane, step, is_coarse)) {
            (None, Some([from, to])) => subtract(&m.get(value, to), &m.get(value, from)),
            _ => m.get(value, lane).iter().map(|_| given.unwrap_or(0)).collect(),
        };
        Ok(match op {
            Ddx | DdxFine | DdxCoarse => along(1),
            Ddy | DdyFine | DdyCoarse => along(2),
            _ => add(&magnitudes(along(1), scalar), &magnitudes(along(2), scalar)),
        })
    })
}

fn magnitudes(words: Words, scalar: Scalar) -> Words {
    words.into_iter().map(|bits| bits & scalar.mask() >> 1).collect()
}
