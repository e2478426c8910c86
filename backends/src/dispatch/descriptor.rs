//! A dispatch's images and samplers, for code that has them in memory.

use hashbrown::HashMap;
use spv2ir_ir::{EntryPoint, Image, ImageFlags, ImageFormat, LiteralSampler, Module, TypeKind};
use spv2ir_passes::analysis::{Usage, Uses};
use spv2ir_passes::lower::{ImageDescriptor, ImageLevel, Images, SamplerDescriptor};

use super::{Buffer, Dispatch, ImageKind, Mismatch, Place, Sampling, Texels};

impl Buffer {
    /// The descriptor that [`Images`] reads, unless this is a plain buffer. `texels` is the device
    /// address of its bytes, on which the length does not depend.
    pub fn descriptor(&self, texels: u64) -> Option<Vec<u8>> {
        describe(self.image, self.sampler.map(|modes| (modes, self.sampling)), texels)
    }
}

/// A sampler alone comes with a null image, so that no handle leads past its descriptor.
pub(crate) fn describe(
    image: Option<Texels>,
    sampler: Option<(LiteralSampler, Sampling)>,
    texels: u64,
) -> Option<Vec<u8>> {
    let mut descriptor = match image {
        Some(image) => image.descriptor(texels),
        None => sampler.map(|_| ImageDescriptor::new(ImageFormat::Unknown, Vec::new()))?,
    };
    descriptor.sampler = sampler.map(|(modes, sampling)| {
        let Sampling { mip_linear, lod_bias, min_lod, max_lod, compare } = sampling;
        let mut it = SamplerDescriptor::new(modes);
        (it.mip_linear, it.lod_bias, it.min_lod, it.max_lod) =
            (mip_linear, lod_bias, min_lod, max_lod);
        it.compare = compare.map_or(0, |test| test as u32);
        it
    });
    Some(descriptor.to_bytes())
}

impl Texels {
    fn descriptor(&self, address: u64) -> ImageDescriptor {
        let level = |level| {
            let skipped =
                (self.level_start(level) as u64).wrapping_mul(self.format.texel_bytes().into());
            ImageLevel::packed(address.wrapping_add(skipped), self.level_size(level))
        };
        let levels = (0..self.levels.min(u32::BITS)).map(level).collect();
        let mut descriptor = ImageDescriptor::new(self.format, levels);
        descriptor.samples = self.samples;
        descriptor
    }

    /// What it needs if the type fixes another format. Vulkan leaves any access undefined then.
    pub(crate) fn format_lack(&self, ty: Image) -> Option<String> {
        let format = Images::fixed_format(ty).filter(|&it| it != self.format)?;
        Some(format!("the declared `format` {format}, not {}", self.format))
    }

    /// What it needs to be read from memory as an image of this type, where no op can check that.
    pub(crate) fn lack(&self, ty: Image) -> Option<String> {
        let (kind, is_integer) = (ImageKind::of(ty), ty.texel.map(|it| it.signless().is_int()));
        Some(match self.format_lack(ty) {
            Some(lack) => lack,
            _ if is_integer.is_some_and(|it| it != self.format.is_integer()) => {
                format!(
                    "a `format` of {}",
                    if self.format.is_integer() { "reals" } else { "integers" }
                )
            }
            _ if !self.can_be(kind) => format!("the `kind` {kind}"),
            _ if self.samples > 1 && !ty.flags.contains(ImageFlags::MULTISAMPLED) => {
                "one sample in a texel".into()
            }
            _ => return None,
        })
    }
}

/// A handle as an entry point takes it.
#[derive(Clone, Copy)]
struct Wanted {
    ty: TypeKind,
    uses: Uses,
}

impl Dispatch {
    /// Checks the images and samplers against the types that an entry point gives them, as code
    /// cannot once [`Images`] has lowered it. `module` is the one from before that.
    pub fn check_images(&self, module: &Module, entry: &EntryPoint) -> Result<(), Mismatch> {
        let mut bindings: HashMap<_, Vec<Wanted>> = HashMap::new();
        for &(variable, uses) in Usage::of(module, entry).variables() {
            let def = module.variable(variable);
            if let (Some(binding), Some(ty)) = (def.qualifiers.binding, def.ty()) {
                let ty = module.types.kind(module.types.innermost(ty));
                let place = (def.qualifiers.set.unwrap_or(0), binding);
                bindings.entry(place).or_default().push(Wanted { ty, uses });
            }
        }
        let params = &module.function(entry.function).params;
        for buffer in &self.buffers {
            let lack = match buffer.place {
                // Where several variables share a binding, each descriptor serves just some of them.
                Place::Descriptor { set, binding, .. } => {
                    let wanted = bindings.get(&(set, binding)).into_iter().flatten();
                    wanted
                        .map(|&it| buffer.lack(it))
                        .reduce(|first, next| next.and(first))
                        .flatten()
                }
                Place::Argument(position) => params.get(position as usize).and_then(|param| {
                    buffer.lack(Wanted { ty: module.types.kind(param.ty), uses: Uses::empty() })
                }),
                _ => None,
            };
            lack.map_or(Ok(()), |lack| Err(Mismatch(format!("{} needs {lack}", buffer.place))))?;
        }
        Ok(())
    }
}

impl Buffer {
    fn lack(&self, Wanted { ty, uses }: Wanted) -> Option<String> {
        let (image, samples) = match ty {
            TypeKind::Image(image) => (Some(image), false),
            TypeKind::SampledImage(image) => (Some(image), uses.contains(Uses::SAMPLE)),
            TypeKind::Sampler => (None, true),
            _ => return None,
        };
        let compares = samples && uses.contains(Uses::COMPARE);
        match (image, self.image) {
            (Some(_), None) => Some("`image`".into()),
            _ if samples && self.sampler.is_none() => Some("`sampler`".into()),
            _ if compares && self.sampling.compare.is_none() => Some("`sampler.compare`".into()),
            (ty, texels) => texels?.lack(ty?),
        }
    }
}
