//! The ops that read through a sampler. This file finds their operands and reads the texels that
//! the [sampler](crate::interp::sampler) picks.

use spv2ir_ir::{Dim, Image, InstRef, Op, Roles, Scalar, Value};

use super::Machine;
use super::image::View;
use crate::dispatch::{Channel, Compare, ImageKind};
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::memory::Role;
use crate::interp::program::Register;
use crate::interp::sampler::{Point, Taps, Texture};

/// The corners of a footprint, in the order of a gather's result.
const GATHERED: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// The operands of an instruction.
struct Request<'m> {
    inst: InstRef<'m>,
    ty: Image,
    projector: Option<Value>,
    reference: Option<Value>,
    lod: Option<Value>,
    bias: Option<Value>,
    min_lod: Option<Value>,
    gradients: Option<(Value, Value)>,
    offset: Option<Value>,
}

/// What a handle stands for.
#[derive(Clone, Copy)]
struct Bound {
    handle: u64,
    view: View,
    texture: Texture,
}

pub(super) fn sample(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    each_sample(machine, inst, |m, request, bound, lane| {
        let point = m.point(request, lane);
        let mut taps = Taps::new();
        bound.texture.sample(&point, m.level(request, &bound.texture, lane), &mut taps);
        m.blend(request, bound, &taps, lane)
    })
}

pub(super) fn gather(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (component, offsets) = (inst.operand(Roles::COMPONENT), inst.operand(Roles::OFFSETS));
    each_sample(machine, inst, |m, request, bound, lane| {
        let (mut point, mut texture) = (m.point(request, lane), bound.texture);
        texture.sampling.mip_linear = false;
        let level = request.lod.or(request.bias).map_or(0.0, |_| m.level(request, &texture, lane));
        let [component] = m.ints(component, lane);
        let shifts: [i64; 8] = m.ints(offsets, lane);
        let mut gathered = [0; 4];
        for (position, mut corner) in GATHERED.into_iter().enumerate() {
            if offsets.is_some() {
                (point.offset, corner) =
                    ([shifts[2 * position], shifts[2 * position + 1], 0], [0, 0]);
            }
            let mut taps = Taps::new();
            texture.gather(&point, level as u32, corner, &mut taps);
            let texel = m.blend(request, bound, &taps, lane)?;
            gathered[position] = texel.get(component as usize).copied().unwrap_or(0);
        }
        Ok(gathered)
    })
}

pub(super) fn query_lod(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let scalar = machine.scalar(inst.result());
    each_sample(machine, inst, |m, request, Bound { texture, .. }, lane| {
        let lod = m.lod(request, texture, lane);
        let answer = [texture.level(lod, 0.0), texture.biased(lod), 0.0, 0.0];
        Ok(answer.map(|x| scalar.encode_float(x)))
    })
}

/// Defines the result in each lane. Lanes mostly share a texture, so the last one is kept.
fn each_sample(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    result: impl Fn(&mut Machine<'_>, &Request<'_>, &Bound, usize) -> Result<[u64; 4]>,
) -> Result {
    let request = Request {
        inst,
        ty: machine.image_type(inst)?,
        projector: inst.operand(Roles::PROJECTOR),
        reference: inst.operand(Roles::COMPARE),
        lod: inst.operand(Roles::LOD),
        bias: inst.operand(Roles::BIAS),
        min_lod: inst.operand(Roles::MIN_LOD),
        gradients: inst.operand(Roles::DDX).zip(inst.operand(Roles::DDY)),
        offset: inst.operand(Roles::OFFSET),
    };
    let mut last: Option<Bound> = None;
    machine.define_texels(inst, |m, lane| {
        let handle = m.operand(inst, 0, lane);
        let bound = match &mut last {
            Some(bound) if bound.handle == handle => bound,
            last => last.insert(m.bound(&request, handle)?),
        };
        result(m, &request, bound, lane)
    })
}

impl Machine<'_> {
    fn bound(&self, request: &Request<'_>, handle: u64) -> Result<Bound> {
        let (view, kind) = (self.view(request.ty, handle)?, ImageKind::of(request.ty));
        if request.inst.op() != Op::TexQueryLod {
            self.check_texel(view, request.inst.result())?;
        }
        let kind_of_size = if view.has_faces { ImageKind::CubeArray } else { kind };
        if kind_of_size.is_cube() && !kind_of_size.allows(view.image.size) {
            return Err(
                self.lacks(view, format_args!("the `size` {}", kind_of_size.size_pattern()))
            );
        }
        let (mut sampler, mut sampling) =
            self.resource(handle >> 32, "sampler", |role| match role {
                Role::Resource { sampler, sampling, .. } => Some((sampler?, sampling)),
                _ => None,
            })?;
        if request.reference.is_some() {
            self.resource(handle >> 32, "sampler.compare", |_| sampling.compare)?;
        }
        sampler.normalized &= request.ty.dim != Dim::Rect;
        sampler.linear &= !view.layout.is_integer();
        sampling.mip_linear &= !view.layout.is_integer();
        let texture =
            Texture { image: view.image, kind, has_faces: view.has_faces, sampler, sampling };
        Ok(Bound { handle, view, texture })
    }

    /// The first components of a number. Those that are not there are 0.
    fn reals<const N: usize>(&self, value: Value, lane: usize) -> [f64; N] {
        match self.scalar(value) {
            scalar if scalar.is_float() => self.words(value, lane).map(|x| scalar.decode_float(x)),
            _ => self.ints(Some(value), lane).map(|n| n as f64),
        }
    }

    fn real(&self, value: Option<Value>, lane: usize) -> Option<f64> {
        value.map(|value| self.reals::<1>(value, lane)[0])
    }

    fn projected<const N: usize>(&self, request: &Request<'_>, of: Value, lane: usize) -> [f64; N] {
        let reals = self.reals(of, lane);
        self.real(request.projector, lane).map_or(reals, |projector| reals.map(|x| x / projector))
    }

    fn position(&self, request: &Request<'_>, lane: usize) -> [f64; 3] {
        self.projected(request, request.inst.operands()[1], lane)
    }

    fn point(&self, request: &Request<'_>, lane: usize) -> Point {
        let coordinate: [f64; 4] = self.reals(request.inst.operands()[1], lane);
        Point {
            position: self.position(request, lane),
            layer: coordinate[request.ty.dim.coordinates() as usize],
            offset: self.ints(request.offset, lane),
        }
    }

    /// The coarse derivative of the position, where `step` is 1 along x and 2 along y.
    fn gradient(&self, request: &Request<'_>, lane: usize, step: usize) -> [f64; 3] {
        if let Some(given) = self.undefined_derivative(lane) {
            return [given; 3];
        }
        let Some(pair) = self.quad_pair(lane, step, true) else { return [0.0; 3] };
        let [from, to] = pair.map(|lane| self.position(request, lane));
        [0, 1, 2].map(|axis| to[axis] - from[axis])
    }

    /// The level of detail before any bias.
    fn lod(&self, request: &Request<'_>, texture: &Texture, lane: usize) -> f64 {
        self.real(request.lod, lane).unwrap_or_else(|| {
            let gradients = match request.gradients {
                Some((x, y)) => [x, y].map(|step| self.reals(step, lane)),
                None => [1, 2].map(|step| self.gradient(request, lane, step)),
            };
            texture.lod(self.position(request, lane), gradients)
        })
    }

    fn level(&self, request: &Request<'_>, texture: &Texture, lane: usize) -> f64 {
        if texture.image.levels == 1 {
            return 0.0;
        }
        let [bias, min_lod] =
            [request.bias, request.min_lod].map(|value| self.real(value, lane).unwrap_or(0.0));
        texture.level(self.lod(request, texture, lane) + bias, min_lod)
    }

    /// The sampler's test and the reference, for an instruction that has one.
    fn test(&self, request: &Request<'_>, bound: &Bound, lane: usize) -> Option<(Compare, f64)> {
        let [reference] = self.projected(request, request.reference?, lane);
        // It meets texels of 32 bits, and must be able to equal one.
        let reference = f64::from(reference as f32);
        let is_unorm = bound.view.layout.channel == Channel::Unorm;
        let reference = if is_unorm { reference.clamp(0.0, 1.0) } else { reference };
        Some((bound.texture.sampling.compare?, reference))
    }

    /// The weighted sum of the texels, or of their comparisons with the reference.
    fn blend(
        &mut self,
        request: &Request<'_>,
        bound: &Bound,
        taps: &Taps,
        lane: usize,
    ) -> Result<[u64; 4]> {
        let (view, scalar) = (bound.view, self.scalar(request.inst.result()));
        let test = self.test(request, bound, lane);
        if test.is_some() && !scalar.is_float() {
            return Err(Error::new(ErrorKind::Undefined, "a depth reference needs float texels"));
        }
        if test.is_none() && (taps.len() == 1 || view.layout.is_integer()) {
            return self.read_texel(view, taps.first().and_then(|tap| tap.texel), scalar, lane);
        }
        let mut sum = [0.0; 4];
        for tap in taps {
            let mut texel =
                self.read_texel(view, tap.texel, Scalar::F64, lane)?.map(f64::from_bits);
            if let Some((compare, reference)) = test {
                texel =
                    [compare.holds(reference, f64::from(texel[0] as f32)).into(), 0.0, 0.0, 1.0];
            }
            sum = [0, 1, 2, 3].map(|index| sum[index] + tap.weight * texel[index]);
        }
        Ok(sum.map(|x| scalar.encode_float(x)))
    }
}
