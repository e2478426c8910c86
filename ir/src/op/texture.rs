//! The rules of the signatures of ops on images.

use super::check::{Checked, require};
use super::relations::Check;
use crate::{Dim, Image, ImageFlags, Op, Roles, Type, TypeKind};

impl Check<'_> {
    pub(super) fn texture(&self) -> Checked {
        let image_in = |ty: Type| match self.module.types.kind(ty) {
            TypeKind::Image(image) | TypeKind::SampledImage(image) => Some(image),
            _ => None,
        };
        if self.inst.op == Op::ImageView {
            return self.image_view();
        }
        let Some(image) = image_in(self.first) else { return Ok(()) };
        let multisampled = image.flags.contains(ImageFlags::MULTISAMPLED);
        let mut texel = Some(self.result);
        match self.inst.op {
            Op::SampledImage | Op::ImageOf => {
                // Whether it is a depth image is a hint that may differ between the two.
                let plain =
                    |image: Image| Image { flags: image.flags - ImageFlags::DEPTH, ..image };
                return require(
                    image_in(self.result).map(plain) == Some(plain(image)),
                    "the result must hold the same image type",
                );
            }
            Op::TexSample | Op::TexSampleLod | Op::TexGather => self.sampling(image)?,
            Op::TexFetch | Op::ImageLoad | Op::ImageStore => {
                self.coordinate(image.texel_coordinates())?;
                require(
                    multisampled == self.roles.contains(Roles::SAMPLE),
                    "it takes a sample exactly when the image is multisampled",
                )?;
                if self.inst.op == Op::ImageStore {
                    texel = Some(self.operand(2));
                }
            }
            Op::TexSampleWeighted
            | Op::TexBoxFilter
            | Op::TexBlockMatchSad
            | Op::TexBlockMatchSsd => {
                self.operand_types().try_for_each(|ty| match image_in(ty) {
                    Some(image) => require(
                        !image.flags.contains(ImageFlags::MULTISAMPLED),
                        "the image must not be multisampled",
                    ),
                    None => {
                        require(ty.count() == 2, "a coordinate or a size must have two components")
                    }
                })?
            }
            Op::ImageOutside => {}
            Op::FragmentFetch => self.coordinate(image.texel_coordinates())?,
            Op::FragmentMaskFetch => return self.coordinate(image.texel_coordinates()),
            Op::TexQueryLod => {
                require(self.result.count() == 2, "the result must have two components")?;
                return self.coordinate(image.dim.coordinates());
            }
            Op::ImageSize => {
                require(
                    self.result.count() == image.size_components(),
                    "the result must have a component for each dimension",
                )?;
                texel = None;
            }
            _ => texel = None,
        }
        if let Some(texel) = texel {
            let suits = image.texel.is_none_or(|declared| declared.is_float() == texel.is_float());
            require(
                suits && texel.count() <= 4,
                "the texel must have up to four components of the image's type",
            )?;
        }
        self.image_roles(image)
    }

    fn sampling(&self, image: Image) -> Checked {
        let has = |role: Roles| self.roles.contains(role);
        require(
            !image.flags.contains(ImageFlags::MULTISAMPLED),
            "the image must not be multisampled",
        )?;
        self.coordinate(image.sample_coordinates())?;
        let gathers = self.inst.op == Op::TexGather;
        require(
            !gathers || has(Roles::COMPARE) != has(Roles::COMPONENT),
            "it needs a component or a depth reference",
        )?;
        require(has(Roles::DDX) == has(Roles::DDY), "it needs both derivatives or neither")?;
        let is_explicit = self.inst.op == Op::TexSampleLod;
        require(
            !is_explicit || has(Roles::LOD) != has(Roles::DDX),
            "it needs a level of detail or derivatives",
        )
    }

    fn image_view(&self) -> Checked {
        let kinds = [self.first, self.result].map(|ty| self.module.types.kind(ty));
        let ([TypeKind::Image(from), TypeKind::Image(to)]
        | [TypeKind::SampledImage(from), TypeKind::SampledImage(to)]) = kinds
        else {
            return require(false, "the operand and the result must be two images or two pairs");
        };
        let samples = |image: Image| image.flags & ImageFlags::MULTISAMPLED;
        require(
            to.dim == Dim::D2
                && matches!(from.dim, Dim::D1 | Dim::D2 | Dim::Cube | Dim::Subpass)
                && (to.texel, samples(to)) == (from.texel, samples(from)),
            "the result must be a two-dimensional image with the operand's texels",
        )
    }

    #[inline]
    pub(super) fn coordinate(&self, count: u32) -> Checked {
        require(
            self.operand(1).count() == count,
            "the coordinate must have a component for each dimension of the image",
        )
    }

    pub(super) fn image_roles(&self, image: Image) -> Checked {
        let dimensions = image.dim.coordinates();
        let samples = matches!(self.inst.op, Op::TexSample | Op::TexSampleLod | Op::TexGather);
        self.by_role().try_for_each(|(role, value)| {
            let ty = self.module.type_of(value);
            let (floats, ints) = (
                |n: u32| ty.is_float() && ty.count() == n,
                |n: u32| ty.is_int() && ty.count() == n,
            );
            match role {
                Roles::DDX | Roles::DDY => {
                    require(floats(dimensions), "a derivative must have a float for each dimension")
                }
                Roles::OFFSET => {
                    require(ints(dimensions), "the offset must have an integer for each dimension")
                }
                Roles::OFFSETS => require(ints(8), "the offsets must be four pairs of integers"),
                Roles::COMPONENT | Roles::SAMPLE => {
                    require(ints(1), "a component or sample number must be an integer scalar")
                }
                Roles::LOD if !samples => require(ints(1), "the level must be an integer scalar"),
                _ => require(
                    floats(1),
                    "a level of detail, bias, projector or depth reference must be a float scalar",
                ),
            }
        })
    }
}
