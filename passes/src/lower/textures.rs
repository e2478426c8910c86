//! Projective and offset texture forms to plain ones.

use spv2ir_ir::{
    Attr, Builder, Cursor, Dim, Flags, Image, Inst, InstBuf, Module, NewInst, Op, Roles, Scalar,
    Sign, Type, TypeError, TypeKind, Values,
};

use crate::Error;
use crate::rewrite::{Formula, Rewriter, Term, formula};

/// Folds a texture op's projector and offsets into its coordinate, where that gives the same result.
#[derive(Clone, Debug)]
pub struct Textures {
    projectors: bool,
    offsets: bool,
    gather_offsets: bool,
    approximate: bool,
}

impl Default for Textures {
    fn default() -> Self {
        Self { projectors: true, offsets: true, gather_offsets: true, approximate: false }
    }
}

impl Textures {
    /// Whether to divide by the projector. By default, yes.
    pub fn projectors(self, projectors: bool) -> Self {
        Self { projectors, ..self }
    }

    /// Whether to add the offset to the coordinate. By default, yes.
    pub fn offsets(self, offsets: bool) -> Self {
        Self { offsets, ..self }
    }

    /// Whether to fold offsets even where the result can change. By default, no.
    ///
    /// A sample then moves by texels of the nearest level, as far as the shader can tell which that
    /// is, and a sparse gather with four offsets asks that sixteen texels be resident.
    pub fn approximate(self, approximate: bool) -> Self {
        Self { approximate, ..self }
    }

    /// Whether to split a gather with four offsets into four gathers. By default, yes.
    pub fn gather_offsets(self, gather_offsets: bool) -> Self {
        Self { gather_offsets, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        crate::rewrite::query::require_specialized(module, "lower-textures")?;
        Rewriter::only(&|_, inst| inst.roles().is_some())
            .run(module, |b, inst| self.lower(b.module, inst))
    }

    fn lower(&self, module: &mut Module, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let Some(TypeKind::Image(image) | TypeKind::SampledImage(image)) =
            inst.operands().first().map(|&it| module.types.kind(module.type_of(it)))
        else {
            return Ok(None);
        };
        // Each of four gathers reports on its whole footprint.
        let splits = self.gather_offsets && (self.approximate || inst.types().len() == 1);
        let displaces = self.offsets && (self.approximate || has_one_scale(module, inst, image));
        let steps: [(bool, Roles, Step); 3] = [
            (self.projectors, Roles::PROJECTOR, project),
            (splits, Roles::OFFSETS, gather_each),
            (displaces, Roles::OFFSET, displace),
        ];
        let mut wanted = steps.into_iter().filter(|&(is_wanted, ..)| is_wanted);
        let found = wanted.find_map(|(_, role, step)| Some((role, step, inst.operand(role)?)));
        let Some((role, step, removed)) = found else { return Ok(None) };
        let mut new = inst.clone();
        new.set_operand(role, None);
        // The op's precision is that of its texels, and must not reach the coordinate.
        let b = &mut Builder::new(module, Cursor::Before(inst.id()));
        Ok(Some(formula(b, |f| step(Texture { f, old: inst.id(), image }, new, f.term(removed)))?))
    }
}

/// Whether an op's offset is one known distance in its coordinate. Vulkan adds it in texels of each
/// level that is read, and the sampler's bias, clamps and filter decide which those are.
fn has_one_scale(module: &Module, inst: &InstBuf, image: Image) -> bool {
    let has = |role| inst.operand(role).is_some();
    match inst.op() {
        // An offset that varies would change the derivatives.
        Op::TexSample => {
            let offset = inst.operand(Roles::OFFSET);
            image.dim == Dim::Rect && offset.is_some_and(|it| module.as_bits(it).is_some())
        }
        Op::TexSampleLod => image.dim == Dim::Rect || module.type_of(inst.operands()[1]).is_int(),
        Op::TexGather => ![Roles::BIAS, Roles::LOD, Roles::MIN_LOD].into_iter().any(has),
        _ => true,
    }
}

/// Writes an op without one of its operands, which it is given.
type Step = for<'f> fn(Texture<'f>, InstBuf, Term<'f>) -> Result<Values, TypeError>;

#[derive(Clone, Copy)]
struct Texture<'f> {
    f: Formula<'f>,
    old: Inst,
    image: Image,
}

/// A half has too few bits to hold a quotient, or a texel of a large image.
fn widened(number: Term<'_>) -> Term<'_> {
    if number.scalar() == Scalar::F16 { number.to(Op::FConvert, Scalar::F32) } else { number }
}

impl<'f> Texture<'f> {
    fn operand(self, role: Roles) -> Option<Term<'f>> {
        self.f.module().inst(self.old).operand(role).map(|value| self.f.term(value))
    }

    /// The first components of a coordinate or a size: those that are not the layer.
    fn position(self, whole: Term<'f>) -> Term<'f> {
        let count = self.image.dim.coordinates();
        if whole.ty().count() <= count {
            whole
        } else {
            self.f.vector((0..count).map(|at| whole.get(at)))
        }
    }

    /// Changes the position in an op's coordinate, and keeps its layer.
    fn change(self, new: &mut InstBuf, change: impl FnOnce(Term<'f>) -> Term<'f>) {
        let coordinate = widened(self.f.term(new.operands()[1]));
        let position = change(self.position(coordinate));
        let layer = (position.ty().count()..coordinate.ty().count()).map(|at| coordinate.get(at));
        let is_whole = position.ty() == coordinate.ty();
        new.operands_mut()[1] =
            if is_whole { position } else { self.f.vector(position.components().chain(layer)) }
                .value;
    }

    /// Asks something of the image, through the same descriptor.
    fn query(self, op: Op, operands: &[Term<'f>], ty: Type) -> Term<'f> {
        let flags = self.f.module().inst(self.old).flags() & Flags::NON_UNIFORM;
        let values: Values = operands.iter().map(|operand| operand.value).collect();
        let level = (op == Op::ImageSize && values.len() > 1).then_some(Attr::Roles(Roles::LOD));
        self.f.build(|b| {
            b.fold(NewInst::new(op, &values, &[ty]).attrs(level.as_slice()).flags(flags))
        })
    }

    /// The size, as floats like the coordinate, of the level that an op reads.
    fn size(self, new: &InstBuf) -> Result<Term<'f>, TypeError> {
        let (texture, coordinate) =
            (self.f.term(new.operands()[0]), self.f.term(new.operands()[1]));
        let image_type = self.f.builder().module.types.intern(TypeKind::Image(self.image))?;
        let image = self.query(Op::ImageOf, &[texture], image_type);
        let size_at = |level: Term<'f>| {
            let ty = Type::I32.with_count(self.image.size_components());
            self.position(self.query(Op::ImageSize, &[image, level], ty)).to(Op::SToF, Scalar::F32)
        };
        let base = self.f.constant(Type::I32, 0);
        let single = |float: Term<'f>| float.convert(Scalar::F32);
        let lod =
            match (self.operand(Roles::LOD), self.operand(Roles::DDX), self.operand(Roles::DDY)) {
                (Some(lod), ..) => single(lod),
                (_, Some(ddx), Some(ddy)) => {
                    let size = size_at(base);
                    let [x, y] =
                        [ddx, ddy].map(|step| single(step) * size).map(|step| step.dot(step));
                    x.nmax(y).apply(Op::Log2) * 0.5
                }
                _ if new.op() == Op::TexGather && self.operand(Roles::BIAS).is_none() => {
                    return Ok(size_at(base).convert(coordinate.scalar()));
                }
                _ => {
                    let mut position = self.position(coordinate);
                    if let Some(projector) = self.operand(Roles::PROJECTOR) {
                        position = position / projector.convert(position.scalar());
                    }
                    let lod =
                        self.query(Op::TexQueryLod, &[texture, position], Type::F32.with_count(2));
                    self.operand(Roles::BIAS).map_or(lod.get(0), |bias| lod.get(1) + single(bias))
                }
            };
        let lod = self.operand(Roles::MIN_LOD).map_or(lod, |least| lod.nmax(single(least)));
        let last = self.query(Op::ImageLevels, &[image], Type::I32) - 1;
        let level = (lod.nmax(0.0).nmin(31.0) + 0.5).to(Op::FToS, Scalar::I32).smin(last);
        Ok(size_at(level).convert(coordinate.scalar()))
    }
}

fn project<'f>(
    texture: Texture<'f>,
    mut new: InstBuf,
    projector: Term<'f>,
) -> Result<Values, TypeError> {
    texture.change(&mut new, |position| position / projector.convert(position.scalar()));
    if let Some(reference) = texture.operand(Roles::COMPARE).map(widened) {
        new.set_operand(
            Roles::COMPARE,
            Some((reference / projector.convert(reference.scalar())).value),
        );
    }
    Ok(texture.f.builder().results(new.as_new()))
}

fn displace<'f>(
    texture: Texture<'f>,
    mut new: InstBuf,
    offset: Term<'f>,
) -> Result<Values, TypeError> {
    let coordinate = widened(texture.f.term(new.operands()[1]));
    new.operands_mut()[1] = coordinate.value;
    let mut step = match coordinate.ty().is_int() {
        true => offset.resize(Sign::Signed, coordinate.scalar()),
        false => offset.to(Op::SToF, coordinate.scalar()),
    };
    if coordinate.ty().is_float() && texture.image.dim != Dim::Rect {
        step = step / texture.size(&new)?;
    }
    if let Some(projector) = texture.operand(Roles::PROJECTOR) {
        step = step * projector.convert(step.scalar());
    }
    texture.change(&mut new, |position| position + step);
    Ok(texture.f.builder().results(new.as_new()))
}

/// Each of the four texels is the one at the corner of its own footprint, which a gather gives last.
fn gather_each<'f>(
    texture: Texture<'f>,
    new: InstBuf,
    offsets: Term<'f>,
) -> Result<Values, TypeError> {
    let f = texture.f;
    let gathers = [0, 2, 4, 6].map(|at| {
        let mut one = new.clone();
        one.set_operand(
            Roles::OFFSET,
            Some(f.vector([offsets.get(at), offsets.get(at + 1)]).value),
        );
        f.builder().results(one.as_new())
    });
    let texels = f.vector(gathers.iter().map(|results| f.term(results[0]).get(3)));
    let codes = gathers.iter().filter_map(|results| results.get(1)).map(|&code| f.term(code));
    let worst = codes.reduce(|so_far, next| so_far.except(so_far.apply(Op::TexelsResident), next));
    Ok([texels].into_iter().chain(worst).map(|term| term.value).collect())
}
