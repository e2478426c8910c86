//! Vulkan's "Offset and Stride Assignment".
//!
//! Each struct is measured once for each set of rules that it is used under, after its members.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::builder::rules::explicit_layout::is_laid_out;
use crate::builder::rules::survey::prelude::*;

/// Which of the specification's alignments the members have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Alignment {
    Scalar,
    Base,
    Extended,
}

#[derive(Clone, Copy)]
struct Shape {
    /// Without padding at the end. What is not known before specialization counts as nothing.
    size: u64,
    align: u64,
    /// Bit `n` says that a vector in it improperly straddles, when it lies `n` bytes past a
    /// multiple of 16.
    straddles: u16,
}

impl Shape {
    const UNKNOWN: Self = Self::plain(0, 1);

    const fn plain(size: u64, align: u64) -> Self {
        Self { size, align, straddles: 0 }
    }

    /// [`Self::straddles`] for what holds it at this offset.
    fn straddles_at(self, offset: u64) -> u16 {
        self.straddles.rotate_right((offset % 16) as u32)
    }
}

struct Layouts<'s, 'w> {
    s: &'s Survey<'w>,
    structs: HashMap<(Id, Alignment), Shape>,
}

pub fn check(s: &Survey<'_>) {
    use Spv::*;
    if s.options.features.skip_block_layout {
        return;
    }
    let mut layouts = Layouts { s, structs: HashMap::new() };
    for variable in s.variables().filter(|it| !it.is_in_function()) {
        if s.is_block(s.without_arrays(s.data_type(variable)).id) {
            layouts.check(variable, s.def(variable.ty), s.data_type(variable));
        }
    }
    let is_physical = |ty: &Inst<'_>| ty.class() == Some(StorageClass::PhysicalStorageBuffer);
    if s.each(&[TypePointer]).any(is_physical) {
        for inst in s.insts.iter().filter(|it| is_physical(s.def(it.ty))) {
            layouts.check(inst, s.def(inst.ty), s.def(inst.ty).pointee().unwrap_or(0));
        }
    }
    for inst in s.each(&[BufferPointerEXT]) {
        layouts.check(inst, s.def(inst.ty), s.def(inst.ty).pointee().unwrap_or(0));
    }
    if s.each(&[TypeUntypedPointerKHR]).next().is_some() {
        for inst in &s.insts {
            let (pointer, ty) = match inst.op {
                UntypedAccessChainKHR
                | UntypedInBoundsAccessChainKHR
                | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR
                | UntypedArrayLengthKHR => (inst.arg(1), inst.arg(0)),
                Load => (inst.arg(0), inst.ty),
                Store => (inst.arg(0), s.def(inst.arg(1)).ty),
                _ => continue,
            };
            if s.type_of(pointer).op == TypeUntypedPointerKHR {
                layouts.check(inst, s.type_of(pointer), ty);
            }
        }
    }
}

impl<'w> Layouts<'_, 'w> {
    /// Checks a type that `user` has in the memory of a pointer type.
    fn check(&mut self, user: &Inst<'_>, pointer: &Inst<'_>, ty: Id) {
        let (s, inner) = (self.s, self.s.without_arrays(ty));
        let Some(rules) = pointer.class().and_then(|class| self.rules_for(class, inner.id)) else {
            return;
        };
        self.measure_structs(inner, rules);
        // An array of blocks is one of descriptors.
        let ty = if s.is_block(inner.id) { inner.id } else { ty };
        require!(
            s,
            user,
            self.measure(ty, rules, None).straddles & 1 == 0,
            "a vector in %{ty} improperly straddles a multiple of 16 bytes"
        );
    }

    fn rules_for(&self, class: StorageClass, ty: Id) -> Option<Alignment> {
        let (s, features) = (self.s, &self.s.options.features);
        let is_scalar = match class {
            StorageClass::Workgroup => features.workgroup_scalar_block_layout,
            _ if is_laid_out(class) => features.scalar_block_layout,
            _ => return None,
        };
        let is_extended = class == StorageClass::Uniform
            && !features.uniform_buffer_standard_layout
            && s.decoration(ty, Decoration::BufferBlock).is_none();
        Some(match (is_scalar, is_extended) {
            (true, _) => Alignment::Scalar,
            (_, true) => Alignment::Extended,
            _ => Alignment::Base,
        })
    }

    /// Measures a struct and those in it, the innermost first.
    fn measure_structs(&mut self, outer: &Inst<'w>, rules: Alignment) {
        let s = self.s;
        let (mut pending, mut found) = (SmallVec::<[_; 8]>::from_slice(&[outer]), Vec::new());
        while let Some(ty) = pending.pop() {
            if ty.op == Spv::TypeStruct && !self.structs.contains_key(&(ty.id, rules)) {
                self.structs.insert((ty.id, rules), Shape::UNKNOWN);
                pending.extend(ty.args.iter().map(|&member| s.without_arrays(member)));
                found.push(ty);
            }
        }
        found.sort_unstable_by_key(|ty| ty.at);
        for ty in found {
            let shape = self.measure_struct(ty, rules);
            self.structs.insert((ty.id, rules), shape);
        }
    }

    fn measure_struct(&self, ty: &Inst<'w>, rules: Alignment) -> Shape {
        let s = self.s;
        let mut whole = Shape::plain(0, least_align(rules));
        let mut placed = SmallVec::<[_; 16]>::new();
        for (&member, index) in ty.args.iter().zip(0..) {
            let shape = self.measure(member, rules, Some((ty, index)));
            whole.align = whole.align.max(shape.align);
            match s.member_decoration(ty.id, index, Decoration::Offset) {
                Some(offset) => {
                    placed.push((u64::from(offset.value()), index, s.def(member), shape))
                }
                None => require!(
                    s,
                    ty,
                    s.member_decoration(ty.id, index, Decoration::OffsetIdEXT).is_some(),
                    "member {index} must have an Offset"
                ),
            }
        }
        placed.sort_unstable_by_key(|&(offset, index, ..)| (offset, index));
        let is_relaxed = s.options.features.relax_block_layout || s.targets(TargetEnv::Vulkan1_1);
        let (mut free, mut is_open) = (0, false);
        for (offset, index, member, mut shape) in placed {
            if is_vector(member) && is_relaxed && rules != Alignment::Scalar {
                shape.align = self.scalar_size(member.id);
                shape.straddles = straddles(shape.size);
            }
            let align = shape.align;
            require!(
                s,
                ty,
                offset % align == 0,
                "member {index} is at offset {offset}, which is no multiple of its alignment, {align}"
            );
            require!(
                s,
                ty,
                offset >= free,
                "member {index} is at offset {offset}, but what comes before it ends at {free}"
            );
            require!(
                s,
                ty,
                !is_open,
                ["OpTypeRuntimeArray-04680"],
                "member {index} lies after a runtime array"
            );
            let end = offset.saturating_add(shape.size);
            let is_padded =
                rules != Alignment::Scalar && (member.is_array() || member.op == Spv::TypeStruct);
            free = if is_padded { end.checked_next_multiple_of(align).unwrap_or(end) } else { end };
            is_open = member.op == Spv::TypeRuntimeArray;
            whole.size = whole.size.max(end);
            whole.straddles |= shape.straddles_at(offset);
        }
        whole
    }

    /// The shape of a type whose structs are measured. A matrix's layout is that of its `member`.
    fn measure(&self, ty: Id, rules: Alignment, member: Option<(&Inst<'w>, u32)>) -> Shape {
        let (s, mut arrays) = (self.s, SmallVec::<[_; 4]>::new());
        let mut ty = s.def(ty);
        while ty.is_array() && s.spend(1) {
            arrays.push(ty);
            ty = s.def(ty.arg(0));
        }
        let element = match (ty.op, member) {
            (Spv::TypeStruct, _) => *self.structs.get(&(ty.id, rules)).unwrap_or(&Shape::UNKNOWN),
            (Spv::TypeMatrix, Some((whole, index))) => self.matrix(ty, rules, whole, index),
            (Spv::TypeVector, _) => self.vector(ty.id, ty.arg(1).into(), rules),
            (Spv::TypeVectorIdEXT, _) => {
                self.vector(ty.id, s.constant(ty.arg(1)).unwrap_or(1), rules)
            }
            (Spv::TypeInt | Spv::TypeFloat, _) => self.vector(ty.id, 1, rules),
            _ if ty.is_pointer_type() => Shape::plain(8, 8),
            _ => Shape::UNKNOWN,
        };
        arrays.iter().rfold(element, |element, array| self.array(array, element, rules))
    }

    fn scalar_size(&self, ty: Id) -> u64 {
        (self.s.scalar_of(ty).arg(0) / 8).clamp(1, 8).into()
    }

    /// `count` of the scalars of `ty`.
    fn vector(&self, ty: Id, count: u64, rules: Alignment) -> Shape {
        let scalar = self.scalar_size(ty);
        let factor = if rules == Alignment::Scalar { 1 } else { count.min(4).next_power_of_two() };
        Shape::plain(scalar.saturating_mul(count), scalar * factor)
    }

    fn matrix(&self, ty: &Inst<'w>, rules: Alignment, whole: &Inst<'w>, index: u32) -> Shape {
        let s = self.s;
        let decoration = |decoration| s.member_decoration(whole.id, index, decoration);
        let is_row_major = decoration(Decoration::RowMajor).is_some();
        require!(
            s,
            whole,
            is_row_major || decoration(Decoration::ColMajor).is_some(),
            "member {index} must be RowMajor or ColMajor"
        );
        let Some(stride) = decoration(Decoration::MatrixStride).map(|it| u64::from(it.value()))
        else {
            require!(s, whole, false, "member {index} must have a MatrixStride");
            return Shape::UNKNOWN;
        };
        let (rows, columns) = (u64::from(s.def(ty.arg(0)).arg(1)), u64::from(ty.arg(1)));
        let line = self.vector(ty.id, if is_row_major { columns } else { rows }, rules);
        let align = line.align.max(least_align(rules));
        self.check_stride(
            whole,
            format_args!("member {index}'s MatrixStride"),
            stride,
            line.size,
            align,
        );
        let size = match is_row_major {
            true => (stride * rows.saturating_sub(1)).saturating_add(line.size),
            false => stride * columns,
        };
        Shape::plain(size, align)
    }

    fn array(&self, ty: &Inst<'w>, element: Shape, rules: Alignment) -> Shape {
        let (s, align) = (self.s, element.align.max(least_align(rules)));
        let Some(stride) = s.decoration(ty.id, Decoration::ArrayStride) else {
            let has_id = s.decoration(ty.id, Decoration::ArrayStrideIdEXT).is_some();
            require!(s, ty, has_id, "an array in an explicit layout must have an ArrayStride");
            return Shape::plain(0, align);
        };
        let stride = u64::from(stride.value());
        self.check_stride(ty, format_args!("the ArrayStride"), stride, element.size, align);
        let Some(length) = s.constant(ty.arg(1)) else {
            return Shape { size: 0, align, ..element };
        };
        let size = stride.saturating_mul(length.saturating_sub(1)).saturating_add(element.size);
        let each = (0..length.min(16)).map(|index| element.straddles_at(index * stride));
        Shape { size, align, straddles: each.fold(0, |all, one| all | one) }
    }

    fn check_stride(
        &self,
        ty: &Inst<'w>,
        what: std::fmt::Arguments<'_>,
        stride: u64,
        size: u64,
        align: u64,
    ) {
        let least = size.max(1);
        require!(
            self.s,
            ty,
            stride.is_multiple_of(align),
            "{what}, {stride}, is no multiple of the alignment, {align}"
        );
        require!(self.s, ty, stride >= least, "{what}, {stride}, must be at least {least}");
    }
}

/// Of an array, a matrix or a struct.
fn least_align(rules: Alignment) -> u64 {
    if rules == Alignment::Extended { 16 } else { 1 }
}

fn is_vector(ty: &Inst<'_>) -> bool {
    matches!(ty.op, Spv::TypeVector | Spv::TypeVectorIdEXT)
}

/// [`Shape::straddles`] for a vector of this many bytes.
fn straddles(size: u64) -> u16 {
    let last_fit = 16_u64.saturating_sub(size) as u32;
    u16::MAX.checked_shl(last_fit + 1).unwrap_or(0)
}
