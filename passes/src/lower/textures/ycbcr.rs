//! Sampler YCbCr conversion as code.

use spv2ir_ir::{
    Builder, Def, Dim, InstBuf, InstRef, Module, Op, Roles, Scalar, Type, TypeError, Value, Values,
};

use super::texture::{Texture, has_dim, worst_residency};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::{Lowering, Term};

/// The conversion of the immutable samplers of one binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, expecting = "an object"))]
#[non_exhaustive]
pub struct YcbcrConversion {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// The element of the binding's array. By default, all of them.
    pub element: Option<u32>,
    /// The colour model. By default, BT.709.
    pub model: YcbcrModel,
    /// Whether the encoding leaves headroom, as from 16 to 235 in eight bits. By default, no.
    pub narrow_range: bool,
    /// The bits in a component, from 8 to 16. By default, 8.
    pub bits: u32,
    /// 1 for one plane with all components, 2 for G then BR, and 3 for G, B and R. By default, 1.
    pub planes: u32,
    /// Along x and y, whether chroma has half the resolution and lies on the even luma samples.
    /// Otherwise it lies midway between them, or has the full resolution. By default, neither.
    pub cosited: [bool; 2],
    /// Where Cr, Y, Cb and alpha come from. By default, R, G, B and A.
    pub components: [Swizzle; 4],
}

impl Default for YcbcrConversion {
    fn default() -> Self {
        Self {
            set: 0,
            binding: 0,
            element: None,
            model: YcbcrModel::Bt709,
            narrow_range: false,
            bits: 8,
            planes: 1,
            cosited: [false; 2],
            components: [Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A],
        }
    }
}

/// How sampled components become a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum YcbcrModel {
    /// They are RGB already.
    RgbIdentity,
    /// Their range is expanded, and they stay Cr, Y and Cb.
    YcbcrIdentity,
    /// ITU-R BT.601.
    Bt601,
    /// ITU-R BT.709.
    Bt709,
    /// ITU-R BT.2020.
    Bt2020,
}

/// The source of a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Swizzle {
    /// The format's R.
    R,
    /// The format's G.
    G,
    /// The format's B.
    B,
    /// The format's A.
    A,
    /// The number 0.
    Zero,
    /// The number 1.
    One,
}

/// Replaces each sample of a binding that has a conversion with a sample of an `image_view` of each
/// plane, and the arithmetic of Vulkan's implicit reconstruction, range expansion and colour model.
///
/// Run it after inlining, and before a driver's own descriptors hide the bindings.
#[derive(Clone, Copy, Debug)]
pub struct Ycbcr<'c> {
    conversions: &'c [YcbcrConversion],
}

impl<'c> Ycbcr<'c> {
    /// With these conversions. The first that matches a sample applies.
    pub fn new(conversions: &'c [YcbcrConversion]) -> Self {
        Self { conversions }
    }

    /// Runs it, and returns whether it changed the module.
    ///
    /// # Errors
    /// When a conversion is out of range, or it cannot be told whether a sample has one.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-ycbcr", self)
    }

    fn of_binding(
        self,
        set: Option<u32>,
        binding: Option<u32>,
    ) -> impl Iterator<Item = &'c YcbcrConversion> {
        self.conversions.iter().filter(move |it| (Some(it.set), Some(it.binding)) == (set, binding))
    }

    fn conversion(
        self,
        module: &Module,
        mut handle: Value,
    ) -> Result<Option<&'c YcbcrConversion>, &'static str> {
        const MAX_STEPS: usize = 32;
        let mut element = Some(0);
        for _ in 0..MAX_STEPS {
            let (set, binding) = match (module.def(handle), module.producer(handle)) {
                (Def::Variable(variable), _) => {
                    let qualifiers = module.variable(variable).qualifiers;
                    (qualifiers.set, qualifiers.binding)
                }
                (_, Some(made)) => match made.op() {
                    // Only a combined descriptor has a conversion.
                    Op::SampledImage | Op::ImageView => return Ok(None),
                    Op::Descriptor => {
                        element = module.as_scalar(made.operands()[0]);
                        (made.set(), made.binding())
                    }
                    Op::Load | Op::Escape | Op::Index => {
                        element =
                            made.operands().get(1).map_or(element, |&it| module.as_scalar(it));
                        handle = made.operands()[0];
                        continue;
                    }
                    _ => break,
                },
                _ => break,
            };
            if element.is_none() && self.of_binding(set, binding).any(|it| it.element.is_some()) {
                return Err("an array with a conversion for each element has a dynamic index");
            }
            let is_chosen =
                |it: &&YcbcrConversion| it.element.is_none_or(|it| Some(it.into()) == element);
            return Ok(self.of_binding(set, binding).find(is_chosen));
        }
        let mut bindings = module.variables().map(|(_, def)| def.qualifiers);
        match bindings.any(|it| self.of_binding(it.set, it.binding).next().is_some()) {
            true => Err("the binding of a sample is not known; try -O first"),
            false => Ok(None),
        }
    }
}

impl Lowering for Ycbcr<'_> {
    fn wants(&self, op: Op) -> bool {
        matches!(op, Op::TexSample | Op::TexSampleLod) && !self.conversions.is_empty()
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        has_dim(module, inst, Dim::D2)
            && [inst.result(), inst.operands()[1]].iter().all(|&it| module.type_of(it).is_float())
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let refusal =
            |reason: &str| Error::Unsupported { pass: "lower-ycbcr", reason: reason.into() };
        let Some(conversion) = self.conversion(b.module, inst.operands()[0]).map_err(refusal)?
        else {
            return Ok(None);
        };
        if !(1..=3).contains(&conversion.planes) || !(8..=16).contains(&conversion.bits) {
            return Err(refusal("a conversion has from 1 to 3 planes, and from 8 to 16 bits"));
        }
        Texture::lower(b, inst, |texture| conversion.sample(texture, inst))
    }
}

impl YcbcrConversion {
    fn sample(&self, texture: Texture<'_>, inst: &InstBuf) -> Result<Values, TypeError> {
        let f = texture.f;
        let planes = (0..self.planes).map(|plane| self.sample_plane(texture, inst.clone(), plane));
        let planes = planes.collect::<Result<Vec<_>, _>>()?;
        let get = |plane: usize, component| f.term(planes[plane][0]).get(component);
        let [zero, one] = [0.0, 1.0].map(|it| f.constant(Type::F32, it));
        let [r, g, b, a] = match self.planes {
            1 => [0, 1, 2, 3].map(|component| get(0, component)),
            2 => [get(1, 1), get(0, 0), get(1, 0), one],
            _ => [get(2, 0), get(0, 0), get(1, 0), one],
        };
        let [cr, y, cb, alpha] = self.components.map(|it| [r, g, b, a, zero, one][it as usize]);
        let color =
            self.color([cr, y, cb]).into_iter().chain([alpha]).take(inst.ty().count() as usize);
        let color = f.vector(color).convert(inst.ty().element().unwrap_or(Scalar::F32));
        Ok([color].into_iter().chain(worst_residency(f, &planes)).map(|it| it.value).collect())
    }

    fn sample_plane(
        &self,
        texture: Texture<'_>,
        mut new: InstBuf,
        plane: u32,
    ) -> Result<Values, TypeError> {
        let (f, flags) = (texture.f, texture.image.flags);
        if plane > 0 && self.cosited.contains(&true) {
            // A chroma texel's centre would otherwise be half a luma texel further on.
            let luma = texture.without_sampler(texture.view(flags, Some(0))?)?;
            let half =
                f.vector(self.cosited.map(|it| f.constant(Type::F32, if it { 0.5 } else { 0.0 })));
            let mut step = half / texture.extent(luma, f.constant(Type::I32, 0));
            if let Some(projector) = texture.operand(Roles::PROJECTOR) {
                step = step * projector.convert(Scalar::F32);
            }
            texture.change(&mut new, |position| position + step.convert(position.scalar()));
        }
        new.operands_mut()[0] = texture.view(flags, Some(plane))?.value;
        new.types_mut()[0] = Type::F32.with_count(4);
        Ok(texture.write(&new))
    }

    fn color<'f>(&self, [cr, y, cb]: [Term<'f>; 3]) -> [Term<'f>; 3] {
        let weights = match self.model {
            YcbcrModel::RgbIdentity => return [cr, y, cb],
            YcbcrModel::YcbcrIdentity => None,
            YcbcrModel::Bt601 => Some((0.299, 0.114)),
            YcbcrModel::Bt709 => Some((0.2126, 0.0722)),
            YcbcrModel::Bt2020 => Some((0.2627, 0.0593)),
        };
        // The largest code, in steps of an eight-bit one.
        let top = f64::from((1 << self.bits) - 1) / f64::from(1 << (self.bits - 8));
        let (y, [cr, cb]) = match self.narrow_range {
            true => (
                y * (top / 219.0) - 16.0 / 219.0,
                [cr, cb].map(|it| it * (top / 224.0) - 128.0 / 224.0),
            ),
            false => (y, [cr, cb].map(|it| it - 128.0 / top)),
        };
        let Some((red, blue)) = weights else { return [cr, y, cb] };
        let (to_red, to_blue, green) = (2.0 * (1.0 - red), 2.0 * (1.0 - blue), 1.0 - red - blue);
        let g = y - cr * (to_red * red / green) - cb * (to_blue * blue / green);
        [y + cr * to_red, g, y + cb * to_blue]
    }
}
