//! What the lowerings of textures share.

use spv2ir_ir::{
    Attr, Builder, Class, Cursor, Dim, Flags, Image, ImageFlags, Inst, InstBuf, InstRef, Module,
    NewInst, Op, Roles, Scalar, Type, TypeError, TypeKind, Value, Values,
};

use crate::Error;
use crate::rewrite::query::pointee;
use crate::rewrite::{Formula, Term, formula};

/// The image that a value is, holds or points to.
pub(in crate::lower) fn image_of(module: &Module, value: Value) -> Option<Image> {
    match module.types.kind(pointee(module, value).unwrap_or(module.type_of(value))) {
        TypeKind::Image(image) | TypeKind::SampledImage(image) => Some(image),
        _ => None,
    }
}

/// Whether an op gives the image of its first operand to the hardware.
pub(super) fn uses_image(op: Op) -> bool {
    let only_moves = matches!(op, Op::SampledImage | Op::ImageOf | Op::ImageView);
    op == Op::TexelPointer || op.info().class == Class::Texture && !only_moves
}

/// Whether such an op is on an image of this shape.
pub(super) fn has_dim(module: &Module, inst: InstRef<'_>, dim: Dim) -> bool {
    inst.operands().first().and_then(|&it| image_of(module, it)).is_some_and(|it| it.dim == dim)
}

/// Of the residency codes of these sparse ops, one that reports a miss if any does.
pub(super) fn worst_residency<'f>(f: Formula<'f>, results: &[Values]) -> Option<Term<'f>> {
    let codes = results.iter().filter_map(|results| results.get(1)).map(|&code| f.term(code));
    codes.reduce(|so_far, next| so_far.except(so_far.apply(Op::TexelsResident), next))
}

/// An op on an image, and the place where its replacement is written.
#[derive(Clone, Copy)]
pub(super) struct Texture<'f> {
    pub f: Formula<'f>,
    old: Inst,
    pub image: Image,
}

/// A half has too few bits to hold a quotient, or a texel of a large image.
pub(super) fn widened(number: Term<'_>) -> Term<'_> {
    if number.scalar() == Scalar::F16 { number.to(Op::FConvert, Scalar::F32) } else { number }
}

impl Texture<'_> {
    /// Lets `write` replace an op whose first operand is an image, or points to one.
    pub fn lower(
        b: &mut Builder<'_>,
        inst: &InstBuf,
        write: impl for<'f> FnOnce(Texture<'f>) -> Result<Values, TypeError>,
    ) -> Result<Option<Values>, Error> {
        let Some(image) = image_of(b.module, inst.operands()[0]) else { return Ok(None) };
        // The op's precision is that of its texels, and must not reach the coordinate.
        let b = &mut Builder::new(b.module, Cursor::Before(inst.id()));
        Ok(Some(formula(b, |f| write(Texture { f, old: inst.id(), image }))?))
    }
}

impl<'f> Texture<'f> {
    pub fn operand(self, role: Roles) -> Option<Term<'f>> {
        self.f.module().inst(self.old).operand(role).map(|value| self.f.term(value))
    }

    /// The first components of a coordinate or a size: those that are not the layer.
    pub fn position(self, whole: Term<'f>) -> Term<'f> {
        let count = self.image.dim.coordinates();
        if whole.ty().count() <= count {
            whole
        } else {
            self.f.vector((0..count).map(|at| whole.get(at)))
        }
    }

    /// Changes the position in an op's coordinate, and keeps its layer.
    pub fn change(self, new: &mut InstBuf, change: impl FnOnce(Term<'f>) -> Term<'f>) {
        let coordinate = widened(self.f.term(new.operands()[1]));
        let position = change(self.position(coordinate));
        let layer = (position.ty().count()..coordinate.ty().count()).map(|at| coordinate.get(at));
        let is_whole = position.ty() == coordinate.ty();
        new.operands_mut()[1] =
            if is_whole { position } else { self.f.vector(position.components().chain(layer)) }
                .value;
    }

    /// Asks something of the image, through the same descriptor.
    pub fn query(self, op: Op, operands: &[Term<'f>], ty: Type) -> Term<'f> {
        let flags = self.f.module().inst(self.old).flags() & Flags::NON_UNIFORM;
        let values: Values = operands.iter().map(|operand| operand.value).collect();
        let level = (op == Op::ImageSize && values.len() > 1).then_some(Attr::Roles(Roles::LOD));
        self.f.build(|b| {
            b.fold(NewInst::new(op, &values, &[ty]).attrs(level.as_slice()).flags(flags))
        })
    }

    /// The image of a handle that may be a pair.
    pub fn without_sampler(self, handle: Term<'f>) -> Result<Term<'f>, TypeError> {
        let kind = self.f.module().types.kind(handle.ty());
        let TypeKind::SampledImage(image) = kind else { return Ok(handle) };
        let ty = self.f.builder().module.types.intern(TypeKind::Image(image))?;
        Ok(self.query(Op::ImageOf, &[handle], ty))
    }

    /// The size of a level of the op's own image, as floats, without its layers.
    pub fn extent(self, image: Term<'f>, level: Term<'f>) -> Term<'f> {
        let ty = Type::I32.with_count(self.image.size_components());
        let size = self.query(Op::ImageSize, &[image, level], ty);
        let size = match (self.image.dim, ty.count()) {
            (Dim::Cube, 3) => self.f.vector([size.get(0), size.get(1)]),
            _ => self.position(size),
        };
        size.to(Op::SToF, Scalar::F32)
    }

    /// The op's handle, as that of a two-dimensional image with these flags.
    pub fn view(self, flags: ImageFlags, plane: Option<u32>) -> Result<Term<'f>, TypeError> {
        let mut handle = self.f.term(self.f.module().inst(self.old).operands()[0]);
        let pointee = pointee(&self.f.module(), handle.value);
        handle = pointee.map_or(handle, |ty| self.query(Op::Load, &[handle], ty));
        let image = Image::new(Dim::D2, self.image.texel, self.image.format, flags);
        let kind = match self.f.module().types.kind(handle.ty()) {
            TypeKind::SampledImage(_) => TypeKind::SampledImage(image),
            _ => TypeKind::Image(image),
        };
        let ty = self.f.builder().module.types.intern(kind)?;
        let flags = self.f.module().inst(self.old).flags() & Flags::NON_UNIFORM;
        let (operands, types, plane) = ([handle.value], [ty], plane.map(Attr::Index));
        let view = NewInst::new(Op::ImageView, &operands, &types).attrs(plane.as_slice());
        Ok(self.f.build(|b| b.fold(view.flags(flags))))
    }

    /// A copy of the op on [`Self::view`].
    pub fn on_view(self, flags: ImageFlags) -> Result<InstBuf, TypeError> {
        let mut new = self.f.module().inst(self.old).to_buf();
        new.operands_mut()[0] = self.view(flags, None)?.value;
        Ok(new)
    }

    pub fn write(self, new: &InstBuf) -> Values {
        self.f.builder().results(new.as_new())
    }
}
