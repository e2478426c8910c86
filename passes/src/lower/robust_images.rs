//! Bounds checks of texels, as `robustImageAccess2` defines them, and `robustBufferAccess2` for
//! texel buffers.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, Builder, Dim, Flags, Image, ImageFlags, ImageFormat, InstBuf, InstRef, Module,
    NewInst, Op, Roles, Scalar, Space, Type, TypeKind, Value, Values,
};

use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::require_specialized;

/// Checks the position, level and sample of each texel that a shader reads or writes.
///
/// A read outside the image takes no branch: it reads the first texel, and then gives zeros, with
/// one for an alpha that the format lacks. A write or an atomic there does nothing.
#[derive(Clone, Debug, Default)]
pub struct RobustImages {
    null_descriptors: bool,
}

impl RobustImages {
    /// Whether an image may be null, which it shows by a size of zero, and must then not be
    /// touched. Each read and each sample then stands behind a branch. By default, no.
    pub fn null_descriptors(self, null_descriptors: bool) -> Self {
        Self { null_descriptors }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-robust-images")?;
        let is_wanted = |module: &Module, inst: InstRef<'_>| {
            let is_texel = || module.type_of(inst.operands()[0]).points_into(Space::Texel);
            self.wants(inst.op())
                && (inst.info().class == spv2ir_ir::Class::Texture || is_texel())
                && !inst.access().is_some_and(|it| it.contains(Access::CHECKED))
        };
        if module.environment().is_kernel() {
            return Ok(false);
        }
        Rewriter::only(&is_wanted).revisit(false).run(module, |b, inst| {
            let mut new = inst.clone();
            new.set_attr(Attr::Access(inst.access().unwrap_or_default() | Access::CHECKED));
            match inst.op() {
                Op::TexFetch | Op::ImageLoad | Op::ImageStore => Ok(self.texel(b, new)),
                Op::TexSample | Op::TexSampleLod | Op::TexGather => sample(b, &new),
                _ => atomic(b, &new).map(Some),
            }
        })
    }

    /// Whether it may change an instruction with this op.
    pub fn wants(&self, op: Op) -> bool {
        use Op::*;
        matches!(op, TexFetch | ImageLoad | ImageStore)
            || matches!(op, AtomicLoad | AtomicStore | Atomic | AtomicCompareExchange)
            || self.null_descriptors && matches!(op, TexSample | TexSampleLod | TexGather)
    }

    fn texel(&self, b: &mut Builder<'_>, mut access: InstBuf) -> Option<Values> {
        let image = Subject::of(b.module, access.operands()[0], access.flags())?;
        let is_inside = image.test(b, &mut access);
        if access.op() == Op::ImageStore {
            return Some(b.when(is_inside, |b| b.results(access.as_new())));
        }
        let outside = image.outside(b, access.ty());
        let mut results = if self.null_descriptors {
            b.when(is_inside, |b| b.results(access.as_new()))
        } else {
            for position in 1..access.operands().len() {
                access.operands_mut()[position] =
                    b.select(is_inside, access.operands()[position], 0);
            }
            b.results(access.as_new())
        };
        results[0] = b.select(is_inside, results[0], outside);
        Some(results)
    }
}

/// A sample of a null image gives zeros.
fn sample(b: &mut Builder<'_>, sample: &InstBuf) -> Result<Option<Values>, Error> {
    let texture = sample.operands()[0];
    let TypeKind::SampledImage(ty) = b.module.types.kind(b.module.type_of(texture)) else {
        return Ok(None);
    };
    let handle = b.module.types.intern(TypeKind::Image(ty))?;
    let image = Subject { handle: b.image_of(texture, handle), ty, flags: sample.flags() };
    let size = image.size(b, None);
    let width = b.extract(size, 0);
    let is_bound = b.ine(width, 0);
    Ok(Some(b.when(is_bound, |b| b.results(sample.as_new()))))
}

fn atomic(b: &mut Builder<'_>, atomic: &InstBuf) -> Result<Values, Error> {
    let mut source = b.module.producer(atomic.operands()[0]);
    // An untyped texel pointer gets its type by a cast.
    if let Some(cast) = source.filter(|it| it.op() == Op::Cast) {
        source = b.module.producer(cast.operands()[0]);
    }
    let unknown = || Error::Unsupported {
        pass: "lower-robust-images",
        reason: "an atomic's texel pointer arrives as a value, so its image is not known".into(),
    };
    let mut texel = source.filter(|it| it.op() == Op::TexelPointer).ok_or_else(unknown)?.to_buf();
    let (mut handle, flags) = (texel.operands()[0], atomic.flags() & Flags::NON_UNIFORM);
    if let Some(ty) = b.module.types.pointee(b.module.type_of(handle)) {
        handle = b.fold(NewInst::new(Op::Load, &[handle], &[ty]).flags(flags));
    }
    let is_inside = Subject::of(b.module, handle, flags).ok_or_else(unknown)?.test(b, &mut texel);
    Ok(b.when(is_inside, |b| b.results(atomic.as_new())))
}

/// The image that an instruction works on.
#[derive(Clone, Copy)]
struct Subject {
    handle: Value,
    ty: Image,
    flags: Flags,
}

impl Subject {
    /// An attachment has no bounds to check.
    fn of(module: &Module, handle: Value, flags: Flags) -> Option<Self> {
        let TypeKind::Image(ty) = module.types.kind(module.type_of(handle)) else { return None };
        (!matches!(ty.dim, Dim::Subpass | Dim::Tile)).then_some(Self { handle, ty, flags })
    }

    fn ask(self, b: &mut Builder<'_>, op: Op, level: Option<Value>, ty: Type) -> Value {
        let operands: Values = [self.handle].into_iter().chain(level).collect();
        let roles = level.map(|_| Attr::Roles(Roles::LOD));
        b.fold(
            NewInst::new(op, &operands, &[ty])
                .attrs(roles.as_slice())
                .flags(self.flags & Flags::NON_UNIFORM),
        )
    }

    fn size(self, b: &mut Builder<'_>, level: Option<Value>) -> Value {
        let has_levels = !self.ty.flags.intersects(ImageFlags::MULTISAMPLED | ImageFlags::STORAGE)
            && !matches!(self.ty.dim, Dim::Buffer | Dim::Rect);
        let level = level.or_else(|| has_levels.then(|| b.int(Type::I32, 0)));
        self.ask(b, Op::ImageSize, level, Type::I32.with_count(self.ty.size_components()))
    }

    /// Whether an access names a texel. Its offset moves into its coordinate.
    fn test(self, b: &mut Builder<'_>, access: &mut InstBuf) -> Value {
        let mut tests = Values::new();
        let level = access.operand(Roles::LOD).filter(|&it| b.module.as_scalar(it) != Some(0));
        let level = level.map(|level| {
            let count = self.ask(b, Op::ImageLevels, None, Type::I32);
            let exists = is_below(b, level, count);
            tests.push(exists);
            b.select(exists, level, 0)
        });
        if let Some(sample) = access.operand(Roles::SAMPLE) {
            let count = self.ask(b, Op::ImageSamples, None, Type::I32);
            tests.push(is_below(b, sample, count));
        }
        let (size, position) = (self.size(b, level), position(b, access));
        for (axis, &at) in (0..).zip(&position) {
            let limit = match (self.ty.dim, axis) {
                (Dim::Cube, 2) if !self.ty.flags.contains(ImageFlags::ARRAYED) => {
                    b.int(Type::I32, 6)
                }
                (Dim::Cube, 2) => {
                    let cubes = b.extract(size, 2);
                    b.imul(cubes, 6)
                }
                _ => b.extract(size, axis),
            };
            tests.push(is_below(b, at, limit));
        }
        tests[1..].iter().fold(tests[0], |all, &test| b.and(all, test))
    }

    /// What a read outside gives. Only a storage image has a format that is known, and no swizzle.
    fn outside(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let (format, is_storage) = (self.ty.format, self.ty.flags.contains(ImageFlags::STORAGE));
        let has_alpha = format.name().starts_with("rgba") || format.name().starts_with("rgb10a2");
        if is_storage && (ty.count() < 4 || has_alpha) {
            return b.module.zero(ty);
        }
        if !is_storage || format == ImageFormat::Unknown {
            return self.ask(b, Op::ImageOutside, None, ty);
        }
        let [zero, one] = [0, 1].map(|number| b.int(ty.with_count(1), number));
        b.vector(&[zero, zero, zero, one])
    }
}

/// An integer with its sign, in at least 32 bits.
fn widened(b: &mut Builder<'_>, value: Value) -> Value {
    let scalar = b.module.type_of(value).element().unwrap_or(Scalar::I32);
    b.sconvert(value, scalar.max(Scalar::I32))
}

fn is_below(b: &mut Builder<'_>, value: Value, limit: Value) -> Value {
    let value = widened(b, value);
    let limit = b.uconvert(limit, b.module.type_of(value).element().unwrap_or(Scalar::I32));
    b.ult(value, limit)
}

/// The components of an access's coordinate, once its offset is added to that.
fn position(b: &mut Builder<'_>, access: &mut InstBuf) -> SmallVec<[Value; 4]> {
    let components = |b: &mut Builder<'_>, vector| -> SmallVec<[Value; 4]> {
        let vector = widened(b, vector);
        (0..b.module.type_of(vector).count()).map(|axis| b.extract(vector, axis)).collect()
    };
    let mut position = components(b, access.operands()[1]);
    if let Some(offset) = access.operand(Roles::OFFSET) {
        for (at, step) in position.iter_mut().zip(components(b, offset)) {
            let step = b.sconvert(step, b.module.type_of(*at).element().unwrap_or(Scalar::I32));
            *at = b.iadd(*at, step);
        }
        access.operands_mut()[1] = b.vector(&position);
        access.set_operand(Roles::OFFSET, None);
    }
    position
}
