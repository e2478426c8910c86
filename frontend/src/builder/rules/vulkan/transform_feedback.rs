//! The outputs that an entry point with the mode Xfb captures, which alone have an Offset.

use hashbrown::HashMap;

use crate::builder::rules::survey::prelude::*;

/// A variable or a member of a block, with the decorations that it has or inherits.
#[derive(Clone, Copy)]
struct Output<'s, 'w> {
    variable: &'s Inst<'w>,
    ty: Id,
    offset: Option<u32>,
    buffer: Option<u32>,
    stride: Option<u32>,
    stream: Option<u32>,
}

/// The bytes that a type takes when it is captured, and the widths of its scalars.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: u64,
    has_wide: bool,
    has_narrow: bool,
}

impl Extent {
    fn align(self) -> u64 {
        if self.has_wide { 8 } else { 4 }
    }

    fn then(self, next: Self) -> Self {
        Self {
            bytes: round_up(self.bytes, next.align()).saturating_add(next.bytes),
            has_wide: self.has_wide | next.has_wide,
            has_narrow: self.has_narrow | next.has_narrow,
        }
    }

    fn times(self, count: u64) -> Self {
        Self { bytes: round_up(self.bytes, self.align()).saturating_mul(count), ..self }
    }
}

fn round_up(bytes: u64, align: u64) -> u64 {
    bytes.checked_next_multiple_of(align).unwrap_or(bytes)
}

pub fn check(s: &Survey<'_>) {
    s.entry_points.iter().for_each(|entry| check_uncaptured(s, entry));
    if !s.has(Capability::TransformFeedback) {
        return;
    }
    let extents = extents(s);
    for entry in s.entry_points.iter().filter(|it| s.mode(it, ExecutionMode::Xfb).is_some()) {
        let mut outputs = Vec::new();
        for variable in s.listed(entry).filter(|it| it.class() == Some(StorageClass::Output)) {
            let first = outputs.len();
            add_outputs(s, variable, &mut outputs);
            check_block(s, &outputs[first..], &extents);
        }
        outputs.iter().for_each(|output| check_offset(s, output, &extents));
        outputs.retain(|it| it.buffer.is_some());
        outputs.sort_by_key(|it| (it.buffer, it.offset));
        for buffer in outputs.chunk_by(|a, b| a.buffer == b.buffer) {
            check_buffer(s, buffer, &extents);
        }
    }
}

/// NVIDIA's task shaders lay out the block that they pass to a mesh shader.
fn check_uncaptured(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    if matches!(entry.model, spirv::ExecutionModel::TaskNV | spirv::ExecutionModel::MeshNV) {
        return;
    }
    for variable in s.inputs_and_outputs(entry) {
        let mut decorations =
            s.decorations(s.data_type(variable)).iter().take_while(|_| s.spend(1));
        if !decorations.any(|it| it.member.is_some() && it.decoration == Decoration::Offset) {
            continue;
        }
        if variable.class() == Some(StorageClass::Input) {
            require!(
                s,
                variable,
                false,
                ["Offset-12509"],
                "an input's members cannot have an Offset"
            );
        } else {
            require!(
                s,
                variable,
                s.has(Capability::TransformFeedback),
                ["Offset-04716"],
                "an output's members can have an Offset only for transform feedback"
            );
        }
    }
}

type Extents = HashMap<Id, Extent>;

fn extent(extents: &Extents, ty: Id) -> Extent {
    extents.get(&ty).copied().unwrap_or_default()
}

/// Each type comes after its parts.
fn extents(s: &Survey<'_>) -> Extents {
    let mut all = Extents::new();
    for ty in s.insts.iter().take_while(|inst| !inst.is_in_function()) {
        let (part, bits) = (|id| extent(&all, id), ty.arg(0));
        let found = match ty.op {
            Spv::TypeInt | Spv::TypeFloat => {
                Extent { bytes: (bits / 8).into(), has_wide: bits == 64, has_narrow: bits < 32 }
            }
            Spv::TypeVector | Spv::TypeMatrix => part(ty.arg(0)).times(ty.arg(1).into()),
            Spv::TypeArray => part(ty.arg(0)).times(s.array_length(ty).unwrap_or(1)),
            Spv::TypeStruct => {
                ty.args.iter().map(|&id| part(id)).fold(Extent::default(), Extent::then)
            }
            _ => continue,
        };
        all.insert(ty.id, found);
    }
    all
}

fn add_outputs<'s, 'w>(s: &Survey<'w>, variable: &'s Inst<'w>, outputs: &mut Vec<Output<'s, 'w>>) {
    use Decoration::*;
    let own = |decoration| s.decoration(variable.id, decoration).map(Decorated::value);
    let (ty, block) = (s.data_type(variable), s.content(variable));
    let (offset, buffer, stride, stream) =
        (own(Offset), own(XfbBuffer), own(XfbStride), own(Stream));
    if offset.is_some() || !s.is_decorated(block.id, Block) {
        return outputs.push(Output { variable, ty, offset, buffer, stride, stream });
    }
    for (member, &ty) in (0..).zip(block.args).take_while(|_| s.spend(1)) {
        let own = |it| s.member_decoration(block.id, member, it).map(Decorated::value);
        let (buffer, stride) = (own(XfbBuffer).or(buffer), own(XfbStride).or(stride));
        let (offset, stream) = (own(Offset), own(Stream).or(stream));
        outputs.push(Output { variable, ty, offset, buffer, stride, stream });
    }
}

/// The first two of some values that differ.
fn disagreement(mut values: impl Iterator<Item = u32>) -> Option<(u32, u32)> {
    let first = values.next()?;
    Some((first, values.find(|&other| other != first)?))
}

fn check_block(s: &Survey<'_>, members: &[Output<'_, '_>], extents: &Extents) {
    let [Output { variable, .. }, _, ..] = *members else { return };
    require!(
        s,
        variable,
        disagreement(members.iter().filter_map(|it| it.buffer)).is_none(),
        ["XfbBuffer-04697"],
        "the members of a block must have one XfbBuffer"
    );
    let captured = || members.iter().filter_map(|it| Some((it.offset?, extent(extents, it.ty))));
    if captured().any(|(_, extent)| extent.has_wide) {
        require!(
            s,
            variable,
            captured().next().is_some_and(|(offset, _)| offset % 8 == 0),
            ["Offset-04690"],
            "a block that captures a 64-bit value must start at a multiple of 8"
        );
        let mut strides = members.iter().filter_map(|it| it.stride);
        require!(
            s,
            variable,
            strides.all(|stride| stride % 8 == 0),
            ["Offset-04689"],
            "a block that captures a 64-bit value must take a multiple of 8 bytes"
        );
    }
}

fn check_offset(s: &Survey<'_>, output: &Output<'_, '_>, extents: &Extents) {
    let Output { variable, offset: Some(offset), .. } = *output else { return };
    let extent = extent(extents, output.ty);
    require!(
        s,
        variable,
        !extent.has_narrow,
        ["Offset-04692"],
        "only 32-bit and 64-bit values can be captured"
    );
    let (align, vuid) =
        (extent.align(), if extent.has_wide { "Offset-04687" } else { "Offset-04691" });
    require!(
        s,
        variable,
        u64::from(offset) % align == 0,
        [vuid],
        "the Offset {offset} must be a multiple of {align}"
    );
}

/// The outputs are those of one buffer, by their offsets.
fn check_buffer(s: &Survey<'_>, outputs: &[Output<'_, '_>], extents: &Extents) {
    let Some(&Output { variable: last, .. }) = outputs.last() else { return };
    if let Some((a, b)) = disagreement(outputs.iter().filter_map(|it| it.stride)) {
        require!(s, last, false, ["XfbBuffer-04693"], "its XfbBuffer has the strides {a} and {b}");
    }
    let captured = || outputs.iter().filter_map(|it| Some((it, u64::from(it.offset?))));
    if let Some((a, b)) = disagreement(captured().map(|(it, _)| it.stream.unwrap_or(0))) {
        require!(s, last, false, ["Stream-04694"], "its XfbBuffer has the streams {a} and {b}");
    }
    let mut end = 0;
    for (output, offset) in captured() {
        require!(
            s,
            output.variable,
            offset >= end,
            ["XfbBuffer-04696"],
            "byte {offset} of its XfbBuffer is already taken"
        );
        end = offset.saturating_add(extent(extents, output.ty).bytes).max(end);
    }
}
