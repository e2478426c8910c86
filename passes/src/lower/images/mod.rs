//! Images and samplers to memory accesses and arithmetic, for a GPU with no texture unit.
//!
//! `handles` finds the address of each op's descriptor, whose bytes `descriptor` lays out. `access`
//! and `sample` take the ops apart, `sampler` and `filter` pick the texels of a sample, `image`
//! finds where a texel lies, and `texels` and `format` move and convert it.

mod access;
mod code;
mod descriptor;
mod filter;
mod format;
mod handles;
mod image;
mod ordering;
mod sample;
mod sampler;
mod texels;

use std::fmt::Display;

use spv2ir_ir::{
    Builder, Class, Cursor, Dim, Image, ImageFlags, ImageFormat, InstBuf, InstRef, Module, Op,
    Roles, Space, Stage, Type, Values,
};

pub use descriptor::{ImageDescriptor, ImageLevel, SamplerDescriptor};

use self::access::Operation;
use self::code::Library;
use self::handles::Handles;
use self::image::Stored;
use super::textures::image_of;
use super::{InputAttachments, Textures};
use crate::Error;
use crate::rewrite::query::{bodies, require_specialized};
use crate::rewrite::{Rewriter, formula, lower_together, remove_unused};

const NAME: &str = "lower-images";

/// Turns every op on an image or a sampler into accesses to global memory, and arithmetic.
///
/// A handle keeps its type, and stands for the address of an [`ImageDescriptor`] or a
/// [`SamplerDescriptor`], which the op `handle_address` gives. Samples, and texels of an unknown
/// format, become calls to functions that all such ops share.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Images;

impl Images {
    /// Runs it, and returns whether it changed the module.
    ///
    /// # Errors
    /// For an op that has no form in memory, such as one on a plane of a YCbCr image.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, NAME)?;
        if !module.insts().any(|inst| Self::replaces(inst.op())) {
            return Ok(false);
        }
        if handles::any_travels(module) {
            crate::inline(module, &Default::default())?;
            crate::split_variables(module)?;
            crate::promote_variables(module);
        }
        // With no offsets to fold, `approximate` only lets it split sparse gathers too.
        let plain = &mut Textures::default().offsets(false).approximate(true);
        lower_together(module, &mut [&mut InputAttachments::default(), plain])?;

        let has_fragments = module.entry_points.iter().any(|it| it.stage == Stage::Fragment);
        let (library, handles) = Default::default();
        let mut lowering = Lowering { library, handles, has_fragments };
        let rewriter = Rewriter::only(&is_wanted).revisit(false).sweep(false);
        rewriter.run(module, |b, inst| lowering.inst(b, inst))?;
        lowering.handles.finish(module)?;
        remove_unused(module, &bodies(module));
        Ok(true)
    }

    /// Whether it leaves no instruction with this op.
    pub fn replaces(op: Op) -> bool {
        op.info().class == Class::Texture || op == Op::TexelPointer
    }

    /// The format that an image of this type must have, since its texels are decoded as that one.
    /// Compilers guess the format of a sampled image, so only a storage image's counts.
    pub fn fixed_format(image: Image) -> Option<ImageFormat> {
        Some(image.format)
            .filter(|&it| it != ImageFormat::Unknown && image.flags.contains(ImageFlags::STORAGE))
    }
}

fn refusal(reason: impl Display) -> Error {
    Error::Unsupported { pass: NAME, reason: reason.to_string() }
}

fn is_wanted(module: &Module, inst: InstRef<'_>) -> bool {
    Images::replaces(inst.op())
        || handles::passes_on(module, inst)
        || ordering::at_offset(inst.op()).is_some()
        || ordering::orders_images(inst.attrs())
}

struct Lowering {
    library: Library,
    handles: Handles,
    has_fragments: bool,
}

impl Lowering {
    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        // An op's precision is that of its texels, and must not reach the coordinate.
        let b = &mut Builder::new(b.module, Cursor::Before(inst.id()));
        let first = inst.operands().first().copied();
        let space = first.and_then(|it| b.module.type_of(it).space());
        match inst.op() {
            Op::TexelsResident => Ok(Some(b.int(Type::BOOL, 1).into())),
            Op::SampledImage | Op::ImageOf | Op::ImageView | Op::Escape | Op::Select | Op::Cast => {
                check_view(b.module, inst)?;
                self.handles.follow(b, inst);
                Ok(None)
            }
            op if Images::replaces(op) => self.operation(b, inst),
            _ if space == Some(Space::Texel) => {
                let texel = first.and_then(|it| self.handles.known(it)).ok_or_else(|| {
                    refusal(
                        "an atomic's texel pointer arrives as a value, so its image is not known",
                    )
                })?;
                Ok(Some(ordering::atomic(b, inst, texel)))
            }
            _ if ordering::orders_images(inst.attrs()) => {
                let new = ordering::with_global_order(b.module, inst);
                Ok(Some(b.results(new.as_new())))
            }
            _ => Ok(None),
        }
    }

    fn operation(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let (ty, Self { library, has_fragments, .. }) = (checked_image(b.module, inst)?, &*self);
        let [image, sampler] = self.handles.addresses(b, inst, 0);
        let (mut texel, mut results) = (None, Values::new());
        formula(b, |f| {
            let (image, has_fragments) = (Stored(f.term(image)), *has_fragments);
            let operation = Operation { f, inst, library, ty, image, has_fragments };
            match inst.op() {
                Op::TexelPointer => texel = Some(operation.texel_pointer()),
                _ => results.extend(operation.write(f.term(sampler)).map(|it| it.value)),
            }
        });
        if let Some(texel) = texel {
            self.handles.define(b.module, inst, texel);
            return Ok(None);
        }
        // Every texel is resident.
        results.extend(inst.types().get(1).map(|&code| b.module.zero(code)));
        Ok(Some(results))
    }
}

/// The type of an op's image, if the op has a form in memory.
fn checked_image(module: &Module, inst: &InstBuf) -> Result<Image, Error> {
    use Op::*;
    let op = inst.op();
    let is_foreign = matches!(op, TexSampleWeighted | TexBoxFilter | TexBlockMatchSad)
        || matches!(op, TexBlockMatchSsd | FragmentMaskFetch | FragmentFetch);
    match image_of(module, inst.operands()[0]) {
        _ if inst.operand(Roles::COMPARE).is_some() && !inst.ty().is_float() => {
            Err(refusal(format_args!("`{op}` compares a depth, but its texels are integers")))
        }
        Some(image) if !is_foreign && image.dim != Dim::Tile => Ok(image),
        _ => Err(refusal(format_args!("`{op}` has no form for this image in memory"))),
    }
}

/// Only an input attachment keeps its layout when it is seen as layers of rectangles.
fn check_view(module: &Module, inst: &InstBuf) -> Result<(), Error> {
    let is_attachment =
        || image_of(module, inst.operands()[0]).is_some_and(|it| it.dim == Dim::Subpass);
    if inst.op() != Op::ImageView || inst.index().is_none() && is_attachment() {
        return Ok(());
    }
    Err(refusal("an image in memory has no `image_view` as a plane or as another shape"))
}
