//! Checks a dispatch against its module.

use std::fmt;

use hashbrown::HashSet;
use spv2ir_ir::{DerivativeGroup, EntryPoint, Modes, Module, Space, Stage};

use super::{Buffer, Dispatch, ImageKind, Place, Sampling, Texels};

/// A way in which a [`Dispatch`] does not fit its module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(pub(super) String);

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
    /// The number of work dimensions.
    pub dimensions: u32,
}

impl Launch<'_> {
    /// The invocations in a workgroup.
    pub fn invocations(&self) -> u32 {
        self.local.iter().product()
    }

    /// The width of a workgroup whose squares of four invocations must take adjacent lanes.
    fn width_in_quads(&self) -> Option<u64> {
        let [width, height, _] = self.local;
        let has_quads = self.entry.info.derivative_group == Some(DerivativeGroup::Quads);
        (has_quads && width % 2 == 0 && height % 2 == 0).then_some(u64::from(width / 2))
    }

    /// The local index of the invocation that takes a workgroup's `lane`, counted across subgroups.
    pub(crate) fn index_in(&self, lane: u64) -> u64 {
        let Some(width) = self.width_in_quads() else { return lane };
        let (quad, right, lower) = (lane / 4, lane & 1, lane >> 1 & 1);
        ((quad / width * 2 + lower) * width + quad % width) * 2 + right
    }

    /// The inverse of [`Self::index_in`].
    pub(crate) fn lane_of(&self, index: u64) -> u64 {
        let Some(width) = self.width_in_quads() else { return index };
        let (row, column) = (index / (2 * width), index % (2 * width));
        (row / 2 * width + column / 2) * 4 + row % 2 * 2 + column % 2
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
        self.check_size(local)?;
        let subgroup_size = self.subgroup_size(entry)?;
        if let Some(Buffer { place, .. }) = self.buffers.iter().find(|it| it.place.is_graphics()) {
            return Err(Mismatch(format!("{place} is only for a job with `stages`")));
        }
        let subgroups = local.iter().product::<u32>().div_ceil(subgroup_size);
        agreed("number of subgroups", Some(subgroups), entry.info.subgroups)?;
        self.check_buffers()?;
        self.check_arguments(module, entry)?;
        let dimensions = self.dimensions(local);
        let launch = Launch { entry, local, subgroup_size, dimensions };
        self.check_range(module, launch).map(|()| launch)
    }

    pub(crate) fn check_size(&self, local: [u32; 3]) -> Result<(), Mismatch> {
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
        Ok(())
    }

    pub(crate) fn subgroup_size(&self, entry: &EntryPoint) -> Result<u32, Mismatch> {
        let subgroup_size =
            agreed("subgroup size", self.subgroup_size, entry.info.subgroup_size)?.unwrap_or(32);
        require!(
            subgroup_size.is_power_of_two() && subgroup_size <= 128,
            "`subgroup_size` is {subgroup_size}, but must be a power of two from 1 to 128"
        );
        require!(
            subgroup_size >= 4 || entry.info.derivative_group.is_none(),
            "`subgroup_size` is {subgroup_size}, but derivatives need at least 4"
        );
        Ok(subgroup_size)
    }

    fn check_range(&self, module: &Module, launch: Launch<'_>) -> Result<(), Mismatch> {
        let (Launch { local, dimensions, .. }, offset) = (launch, self.global_offset);
        require!((1..=3).contains(&dimensions), "`dimensions` is {dimensions}, but must be 1 to 3");
        if launch.entry.stage != Stage::Kernel {
            require!(offset == [0; 3], "only a kernel can have a `global_offset`");
            return Ok(());
        }
        let needed = self.fewest_dimensions(local);
        require!(
            needed <= dimensions,
            "`groups` {:?}, `local` {local:?} and `global_offset` {offset:?} need {needed} dimensions, but the launch has {dimensions}",
            self.groups
        );
        let bits = module.environment().address_type().element().map_or(64, |it| it.bits());
        let end =
            |axis: usize| u128::from(offset[axis]) + u128::from(self.groups[axis] * local[axis]);
        require!(
            (0..3).all(|axis| end(axis) <= 1 << bits),
            "`global_offset` is {offset:?}, which gives invocation ids past {bits} bits"
        );
        Ok(())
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
                "{:?} is a {} shader, and only compute shaders and kernels can run without `stages`",
                name(other),
                other.stage
            ),
            ([], None, Some(wanted)) => format!("no entry point is named {wanted:?} in {names:?}"),
            ([], None, None) => "the module has no entry point".into(),
            _ => format!("`entry` must pick one of the entry points {names:?}"),
        }))
    }

    pub(crate) fn check_buffers(&self) -> Result<(), Mismatch> {
        let mut taken = HashSet::new();
        for (position, place) in self.places() {
            let key = place.argument().map_or(place, Place::Argument);
            require!(taken.insert(key), "{place} is given twice");
            if let Place::PushAddress(offset) = place {
                require!(offset < MAX_PUSH_OFFSET, "`push_offset` {offset} is out of range");
            }
            require!(
                self.buffers[position].also.is_empty()
                    || matches!(
                        place,
                        Place::Descriptor { .. } | Place::PushAddress(_) | Place::Argument(_)
                    ),
                "{place} cannot share its memory, so it cannot go with `also`"
            );
        }
        for Buffer { place, bytes, image, sampling, .. } in &self.buffers {
            let Sampling { min_lod, max_lod, .. } = *sampling;
            require!(
                (..=max_lod).contains(&min_lod),
                "the sampler of {place} has a `min_lod` of {min_lod}, above its `max_lod` of {max_lod}"
            );
            let Some(image @ Texels { format, size, levels, .. }) = *image else { continue };
            let needed = image.bytes();
            let needed =
                needed.map_err(|problem| Mismatch(format!("the image of {place} {problem}")))?;
            require!(
                needed == bytes.len() as u128,
                "the image of {place} has {} bytes, but {size:?} texels of {format}{} take {needed}",
                bytes.len(),
                match image.kind.unwrap_or(ImageKind::D2) {
                    kind if levels > 1 => format!(" in {levels} levels of the `kind` {kind}"),
                    _ => String::new(),
                }
            );
        }
        Ok(())
    }

    fn check_arguments(&self, module: &Module, entry: &EntryPoint) -> Result<(), Mismatch> {
        let params = &module.function(entry.function).params;
        let mut given = vec![false; params.len()];
        for (at, place) in self.places() {
            let (buffer, Some(position)) = (&self.buffers[at], place.argument()) else { continue };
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
                    param.ty.points_into(Space::Workgroup)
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
