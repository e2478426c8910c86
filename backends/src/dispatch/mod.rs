//! A compute dispatch with its memory, as every engine that runs one takes it.

mod texel;

use std::fmt;

use hashbrown::HashSet;
use spv2ir_ir::{EntryPoint, ImageFormat, LiteralSampler, Modes, Module, Space, Stage};

pub(crate) use texel::{Channel, TexelLayout};

/// What to run and on which memory. An engine leaves its results in the buffers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch {
    /// The entry point's name. Without it, the module must have just one that computes.
    pub entry: Option<String>,
    /// The number of workgroups.
    pub groups: [u32; 3],
    /// The size of a workgroup, for a kernel that does not fix it.
    pub local: Option<[u32; 3]>,
    /// A power of two up to 128. Without it, the size that a kernel requires, or else 32.
    pub subgroup_size: Option<u32>,
    /// The push constants.
    pub push: Vec<u8>,
    /// The buffers, images, samplers and kernel arguments.
    pub buffers: Vec<Buffer>,
}

impl Default for Dispatch {
    fn default() -> Self {
        let (push, buffers) = Default::default();
        Self { entry: None, groups: [1; 3], local: None, subgroup_size: None, push, buffers }
    }
}

/// Bytes, and how a program reaches them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// Where it is bound.
    pub place: Place,
    /// Its content.
    pub bytes: Vec<u8>,
    /// What makes it an image or a texel buffer.
    pub image: Option<Texels>,
    /// What makes it a sampler or, with an image, a sampled image.
    pub sampler: Option<LiteralSampler>,
}

impl Buffer {
    /// A plain buffer.
    pub fn new(place: Place, bytes: Vec<u8>) -> Self {
        Self { place, bytes, image: None, sampler: None }
    }
}

/// The shape of an image of one level, whose texels are packed with x running fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texels {
    /// The encoding of a texel.
    pub format: ImageFormat,
    /// The extent along each coordinate. Layers and cube faces take the one after the last.
    pub size: [u32; 3],
}

impl Texels {
    /// An image of this format and size.
    pub fn new(format: ImageFormat, size: [u32; 3]) -> Self {
        Self { format, size }
    }
}

/// Where a [`Buffer`] is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// In a descriptor.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// The binding in the set.
        binding: u32,
        /// The place in the binding's array.
        index: u32,
    },
    /// At a device address, which is written at this byte of the push constants.
    PushAddress(u32),
    /// A kernel's argument points to it, or is its handle.
    Argument(u32),
    /// Its bytes are a kernel's argument.
    ValueArgument(u32),
    /// A kernel's argument points to workgroup memory. The buffer's own bytes are not used.
    WorkgroupArgument {
        /// The argument's position.
        argument: u32,
        /// The size of the memory.
        bytes: u32,
    },
}

impl Place {
    /// The kernel argument that it is.
    pub fn argument(self) -> Option<u32> {
        match self {
            Self::Argument(argument)
            | Self::ValueArgument(argument)
            | Self::WorkgroupArgument { argument, .. } => Some(argument),
            Self::Descriptor { .. } | Self::PushAddress(_) => None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Descriptor { set, binding, index: 0 } => write!(f, "set {set} binding {binding}"),
            Self::Descriptor { set, binding, index } => {
                write!(f, "set {set} binding {binding} index {index}")
            }
            Self::PushAddress(offset) => write!(f, "the address at push offset {offset}"),
            Self::Argument(argument)
            | Self::ValueArgument(argument)
            | Self::WorkgroupArgument { argument, .. } => write!(f, "argument {argument}"),
        }
    }
}

/// A way in which a [`Dispatch`] does not fit its module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(Mismatch(format!($($message)*)));
        }
    };
}

/// What a [`Dispatch`] and its module decide together.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Launch<'m> {
    /// The entry point.
    pub entry: &'m EntryPoint,
    /// The size of a workgroup.
    pub local: [u32; 3],
    /// The size of a subgroup.
    pub subgroup_size: u32,
}

impl Launch<'_> {
    /// The invocations in a workgroup.
    pub fn invocations(&self) -> u32 {
        self.local.iter().product()
    }
}

const MAX_INVOCATIONS: u128 = 1 << 16;
const MAX_PUSH_OFFSET: u32 = 1 << 16;

impl Dispatch {
    /// Picks the entry point and the sizes, and checks the buffers and the arguments.
    pub fn launch<'m>(&self, module: &'m Module) -> Result<Launch<'m>, Mismatch> {
        let entry = self.entry_point(module)?;
        let local = agreed("workgroup size", self.local, entry.info.workgroup_size)?;
        let local = local.ok_or_else(|| {
            Mismatch("the entry point does not fix its workgroup size, so `local` must".into())
        })?;
        let invocations: u128 = local.iter().map(|&n| u128::from(n)).product();
        require!(
            (1..=MAX_INVOCATIONS).contains(&invocations),
            "the workgroup size (`local`) is {local:?}, but must give 1 to {MAX_INVOCATIONS} invocations"
        );
        require!(
            self.groups.iter().zip(local).all(|(groups, n)| groups.checked_mul(n).is_some()),
            "`groups` is {:?}, which gives invocation ids past 32 bits",
            self.groups
        );
        let subgroup_size =
            agreed("subgroup size", self.subgroup_size, entry.info.subgroup_size)?.unwrap_or(32);
        require!(
            subgroup_size.is_power_of_two() && subgroup_size <= 128,
            "`subgroup_size` is {subgroup_size}, but must be a power of two from 1 to 128"
        );
        let subgroups = invocations.div_ceil(subgroup_size.into()) as u32;
        agreed("number of subgroups", Some(subgroups), entry.info.subgroups)?;
        self.check_buffers()?;
        self.check_arguments(module, entry)?;
        Ok(Launch { entry, local, subgroup_size })
    }

    /// The push constants with the addresses in them. `address` takes a buffer's position.
    pub(crate) fn push_constants(&self, address: impl Fn(usize) -> u64) -> Vec<u8> {
        let mut push = self.push.clone();
        for (position, buffer) in self.buffers.iter().enumerate() {
            let Place::PushAddress(at) = buffer.place else { continue };
            push.resize(push.len().max(at as usize + 8), 0);
            push[at as usize..][..8].copy_from_slice(&address(position).to_le_bytes());
        }
        push
    }

    fn entry_point<'m>(&self, module: &'m Module) -> Result<&'m EntryPoint, Mismatch> {
        let name = |entry: &EntryPoint| module.text(entry.name);
        let (computing, others): (Vec<_>, Vec<_>) = (module.entry_points.iter())
            .filter(|entry| self.entry.as_deref().is_none_or(|wanted| wanted == name(entry)))
            .partition(|entry| matches!(entry.stage, Stage::Compute | Stage::Kernel));
        let names: Vec<_> = module.entry_points.iter().map(name).collect();
        Err(Mismatch(match (computing.as_slice(), others.first(), &self.entry) {
            ([entry], ..) => return Ok(entry),
            ([], Some(other), _) => format!(
                "{:?} is a {} shader, and only compute shaders and kernels can run",
                name(other),
                other.stage
            ),
            ([], None, Some(wanted)) => format!("no entry point is named {wanted:?} in {names:?}"),
            ([], None, None) => "the module has no entry point".into(),
            _ => format!("`entry` must pick one of the entry points {names:?}"),
        }))
    }

    fn check_buffers(&self) -> Result<(), Mismatch> {
        let mut taken = HashSet::new();
        for Buffer { place, bytes, image, .. } in &self.buffers {
            let key = place.argument().map_or(*place, Place::Argument);
            require!(taken.insert(key), "{place} is given twice");
            if let Place::PushAddress(offset) = *place {
                require!(offset < MAX_PUSH_OFFSET, "`push_offset` {offset} is out of range");
            }
            let Some(Texels { format, size }) = *image else { continue };
            let Some(layout) = TexelLayout::of(format) else {
                return Err(Mismatch(format!("the image of {place} needs a format")));
            };
            let needed =
                size.iter().map(|&n| u128::from(n)).product::<u128>() * layout.bytes() as u128;
            require!(needed > 0, "the image of {place} has no texels");
            require!(
                needed == bytes.len() as u128,
                "the image of {place} has {} bytes, but {size:?} texels of {format} take {needed}",
                bytes.len()
            );
        }
        Ok(())
    }

    fn check_arguments(&self, module: &Module, entry: &EntryPoint) -> Result<(), Mismatch> {
        let params = &module.function(entry.function).params;
        let mut given = vec![false; params.len()];
        for buffer in &self.buffers {
            let (place, Some(position)) = (buffer.place, buffer.place.argument()) else { continue };
            let Some(param) = params.get(position as usize) else {
                let count = params.len();
                return Err(Mismatch(format!(
                    "there is no {place}: the entry point takes {count}"
                )));
            };
            given[position as usize] = true;
            let ty = module.display_type(param.ty);
            let is_handle = !param.ty.is_numeric() && !module.types.is_aggregate(param.ty);
            let value = match param.ty.space() {
                Some(Space::Function) => module.types.pointee(param.ty),
                _ => (!is_handle).then_some(param.ty),
            };
            match (value, place) {
                (Some(value), Place::ValueArgument(_)) => {
                    let (size, got) = (module.types.size(value), buffer.bytes.len() as u64);
                    let unpadded = u64::from(module.types.stride(value) * value.count());
                    require!(
                        got == size || value.is_vector() && got == unpadded,
                        "{place} is {ty}, which takes {size} bytes, but it is given {got}"
                    );
                }
                (Some(_), _) => require!(false, "{place} is {ty}, so it needs `by_value`"),
                (None, Place::ValueArgument(_)) => {
                    require!(false, "{place} is {ty}, so it cannot be `by_value`");
                }
                (None, _) => require!(
                    (param.ty.space() == Some(Space::Workgroup))
                        == matches!(place, Place::WorkgroupArgument { .. }),
                    "{place} is {ty}, and `local_bytes` is for exactly the pointers to workgroup memory"
                ),
            }
        }
        match given.iter().position(|given| !given) {
            Some(position) => Err(Mismatch(format!("argument {position} is missing"))),
            None => Ok(()),
        }
    }
}

/// Names an entry point that must run once before or after all others. No engine does that.
pub(crate) fn initializer_or_finalizer(module: &Module) -> Option<String> {
    module.entry_points.iter().find_map(|entry| {
        let modes = entry.info.modes & (Modes::INITIALIZER | Modes::FINALIZER);
        (!modes.is_empty()).then(|| format!("the {modes} kernel {:?}", module.text(entry.name)))
    })
}

fn agreed<T: Copy + PartialEq + fmt::Debug>(
    what: &str,
    asked: Option<T>,
    fixed: Option<T>,
) -> Result<Option<T>, Mismatch> {
    if let (Some(asked), Some(fixed)) = (asked, fixed) {
        require!(asked == fixed, "the entry point's {what} is {fixed:?}, not {asked:?}");
    }
    Ok(asked.or(fixed))
}
