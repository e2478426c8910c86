//! Size, alignment and the other facts that are worked out once, when a type is made.
//!
//! A declared offset or stride is kept, unless it is too short for an element that declares none.
//! Everything else gets OpenCL C's layout, so that every type
//! has a size in every address space.

use super::{
    Array, Matrix, Member, StructFlags, Type, TypeError, TypeKind, TypeTraits as Traits, Types,
};

const HANDLE_BYTES: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    /// Saturates. A runtime array counts as empty.
    pub size: u64,
    /// A hash of the structure alone, without layout, names or signs.
    pub shape: u64,
    pub align: u32,
    /// The distance between the children of an array, matrix or vector.
    pub stride: u32,
    /// The values that it splits into. Saturates.
    pub leaves: u32,
    /// As `leaves`, with 1 for an empty struct, so that it bounds the work of a traversal.
    pub weight: u32,
    /// The padding at the end of `size`. It saturates.
    pub slack: u32,
    pub depth: u16,
    pub traits: Traits,
}

impl Facts {
    fn leaf(size: u64, align: u32, shape: u64) -> Self {
        let traits = Traits::empty();
        Self { size, shape, align, stride: 0, leaves: 1, weight: 1, slack: 0, depth: 0, traits }
    }

    #[inline]
    pub fn extent(self) -> u64 {
        self.size - u64::from(self.slack)
    }

    #[inline]
    fn ending_at(self, extent: u64) -> Self {
        Self { slack: self.size.saturating_sub(extent).try_into().unwrap_or(u32::MAX), ..self }
    }

    #[inline]
    fn with(self, more: Traits) -> Self {
        Self { traits: self.traits | more, ..self }
    }

    #[inline]
    pub fn numeric(ty: Type) -> Self {
        let stride = ty.element().map_or(0, |scalar| scalar.bytes());
        let size = stride * ty.count().next_power_of_two();
        let (slack, traits) = (size - stride * ty.count(), Traits::scalar(stride));
        Self { stride, slack, traits, ..Self::leaf(size.into(), size, ty.signless().bits().into()) }
    }

    /// Pointers into one space have one shape, whatever they point to.
    pub fn pointer(ty: Type, bytes: u32) -> Self {
        Self::leaf(bytes.into(), bytes, ty.space().map_or(0, |space| mix(1, space as u64)))
            .with(Traits::scalar(bytes) | Traits::pointer(ty.space()))
    }

    fn repeated(self, count: u32, stride: u32, tag: u64) -> Self {
        let is_short = u64::from(stride) < self.extent();
        Self {
            size: u64::from(stride) * u64::from(count),
            slack: if is_short || count == 0 { 0 } else { stride - self.extent() as u32 },
            traits: self.traits.at(stride) | Traits::SHORT_STRIDE.when(is_short),
            shape: mix(mix(tag, self.shape), count.into()),
            align: self.align,
            stride,
            leaves: self.leaves.saturating_mul(count),
            weight: self.weight.saturating_mul(count),
            depth: self.depth + 1,
        }
    }
}

fn mix(state: u64, item: u64) -> u64 {
    (state.rotate_left(23) ^ item).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn narrow(bytes: u64) -> Result<u32, TypeError> {
    bytes.try_into().map_err(|_| TypeError::TooLarge)
}

fn pad(bytes: u64, align: u32) -> u64 {
    bytes.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX)
}

impl Types {
    pub(super) fn measure(&self, kind: TypeKind, new: Type) -> Result<Facts, TypeError> {
        Ok(match kind {
            TypeKind::Numeric(ty) => Facts::numeric(ty),
            TypeKind::Pointer(space, pointee) => Facts {
                depth: pointee.map_or(0, |ty| self.facts(ty).depth + 1),
                ..self.facts(Type::untyped_pointer(space))
            },
            TypeKind::Strided(vector, stride) => {
                let packed = Facts::numeric(vector);
                let size =
                    u64::from(stride) * u64::from(vector.count() - 1) + u64::from(packed.stride);
                let traits = packed.traits.at(stride);
                Facts { size, align: packed.stride, stride, slack: 0, traits, ..packed }
            }
            TypeKind::Matrix(matrix) => measure_matrix(matrix),
            TypeKind::Array(Array { element, length, stride, open_length }) => {
                let (ty, element) = (element, self.facts(element));
                let is_followed = element.traits.contains(Traits::RUNTIME_ARRAY)
                    && !self.is_block(self.innermost(ty));
                // Compilers leave a buffer's stride on an array of structs that have lost their offsets.
                let is_stale = element.traits.contains(Traits::IMPLIED_LAYOUT)
                    && stride.is_some_and(|stride| u64::from(stride) < element.extent());
                let stride = stride.filter(|_| !is_stale);
                let traits = Traits::RUNTIME_ARRAY.when(length.is_none())
                    | Traits::OVERLAP.when(is_stale)
                    | Traits::IMPLIED_LAYOUT.when(stride.is_none())
                    | Traits::EARLY_RUNTIME_ARRAY.when(is_followed);
                let stride = stride.map_or_else(|| narrow(pad(element.size, element.align)), Ok)?;
                let facts = element.repeated(length.unwrap_or(0), stride, 3).with(traits);
                match (length, open_length) {
                    (Some(_), None) => facts,
                    (None, _) => Facts { weight: u32::MAX, ..facts },
                    (_, Some(open)) => {
                        let shape = mix(mix(5, element.shape), open.value.index() as u64);
                        Facts { weight: u32::MAX, shape, ..facts }.with(Traits::OPEN_SIZE)
                    }
                }
            }
            // How much of it one invocation holds is up to the device, so allow for all of it.
            TypeKind::CooperativeMatrix(matrix) => {
                let component = Facts::numeric(matrix.component);
                let size = component.size * u64::from(matrix.rows) * u64::from(matrix.columns);
                Facts {
                    stride: component.stride,
                    traits: component.traits
                        | Traits::COOPERATIVE_MATRIX
                        | Traits::OPEN_SIZE.when(kind.open_sizes().next().is_some()),
                    ..Facts::leaf(size, component.align, new.bits().into())
                }
            }
            _ => Facts::leaf(HANDLE_BYTES.into(), HANDLE_BYTES, new.bits().into())
                .with(Traits::handle(kind)),
        })
    }

    /// Places the members, and measures the struct that they make.
    pub(super) fn place(
        &self,
        members: &mut [Member],
        flags: StructFlags,
    ) -> Result<Facts, TypeError> {
        let declared = !members.is_empty() && members.iter().all(|m| m.qualifiers.offset.is_some());
        let mut whole = Facts { leaves: 0, weight: 0, ..Facts::leaf(0, 1, 4) };
        let (mut extent, mut is_in_order) = (0, true);
        for member in &mut *members {
            let facts = self.facts(member.ty);
            let align = if flags.contains(StructFlags::PACKED) { 1 } else { facts.align };
            member.offset = match member.qualifiers.offset {
                Some(offset) if declared => offset,
                _ => narrow(pad(whole.size, align))?,
            };
            // A declared layout may put the next member where C would pad a 3-vector.
            let unpadded = declared && member.ty.is_numeric();
            let size =
                if unpadded { (facts.stride * member.ty.count()).into() } else { facts.size };
            whole.size = whole.size.max(size.saturating_add(member.offset.into()));
            whole.align = whole.align.max(align);
            whole.traits = whole.traits.followed() | facts.traits.at(member.offset);
            if facts.depth > 1 && self.is_block_array(member.ty) {
                whole.traits |= Traits::INNER_BLOCKS;
            }
            is_in_order &= extent <= member.offset.into();
            extent = extent.max(facts.extent().saturating_add(member.offset.into()));
            whole.shape = mix(whole.shape, facts.shape);
            whole.leaves = whole.leaves.saturating_add(facts.leaves);
            whole.weight = whole.weight.saturating_add(facts.weight);
            whole.depth = whole.depth.max(facts.depth);
        }
        let size = if declared { whole.size } else { pad(whole.size, whole.align) };
        let traits = Traits::IMPLIED_LAYOUT.when(!declared && members.len() > 1)
            | Traits::MISALIGNED.when(flags.contains(StructFlags::PACKED))
            | Traits::OVERLAP.when(!is_in_order && self.overlap(members));
        let whole = Facts { size, weight: whole.weight.max(1), depth: whole.depth + 1, ..whole };
        Ok(whole.ending_at(extent).with(traits))
    }

    fn is_block_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(_)) && self.is_block(self.innermost(ty))
    }

    #[cold]
    fn overlap(&self, members: &[Member]) -> bool {
        let span = |it: &Member| (u64::from(it.offset), self.extent(it.ty));
        let mut spans: Vec<_> = members.iter().map(span).collect();
        spans.sort_unstable();
        spans.windows(2).any(|pair| pair[0].1 > pair[1].0 - pair[0].0)
    }
}

fn measure_matrix(Matrix { column, columns, layout }: Matrix) -> Facts {
    let vector = Facts::numeric(column);
    match layout {
        None => vector.repeated(columns, vector.align, 2).with(Traits::IMPLIED_LAYOUT),
        Some(layout) if layout.row_major => {
            let row = Facts::numeric(column.with_count(columns));
            let Facts { size, slack, traits, .. } = row.repeated(column.count(), layout.stride, 2);
            Facts { size, slack, traits, ..vector.repeated(columns, vector.stride, 2) }
        }
        Some(layout) => vector.repeated(columns, layout.stride, 2),
    }
}
