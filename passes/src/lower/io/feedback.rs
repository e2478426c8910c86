//! Where transform feedback puts each part of an output.

use hashbrown::HashMap;
use spv2ir_ir::{Attr, EntryPoint, Modes, Module, Space, Type, TypeKind, Types, Variable};

use crate::analysis::slots::{Step, components_per_scalar};

/// Whether an entry point captures an output, or a part of it.
pub(crate) fn is_captured(module: &Module, entry: &EntryPoint, variable: Variable) -> bool {
    let (types, def) = (&module.types, module.variable(variable));
    let members = || def.ty().into_iter().flat_map(|ty| types.members(types.innermost(ty)));
    entry.info.modes.contains(Modes::TRANSFORM_FEEDBACK)
        && def.space() == Space::Output
        && (def.qualifiers.offset.is_some() || members().any(|it| it.qualifiers.offset.is_some()))
}

/// A place in a transform feedback buffer.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    buffer: u32,
    offset: u32,
    stride: Option<u32>,
}

impl Capture {
    pub fn after(self, bytes: u32) -> Self {
        Self { offset: self.offset.saturating_add(bytes), ..self }
    }

    pub fn attrs(self) -> impl Iterator<Item = Attr> {
        let place = [Attr::XfbBuffer(self.buffer), Attr::XfbOffset(self.offset)];
        place.into_iter().chain(self.stride.map(Attr::XfbStride))
    }
}

/// What a type takes in a record, where scalars lie side by side, each aligned to its own size.
#[derive(Clone, Copy)]
struct Extent {
    bytes: u32,
    align: u32,
}

impl Extent {
    fn placed_after(self, end: u32) -> u32 {
        end.checked_next_multiple_of(self.align).unwrap_or(end)
    }

    fn stride(self) -> u32 {
        self.placed_after(self.bytes)
    }
}

/// The extents of the structs that are already known, since types share their parts.
#[derive(Default)]
pub(super) struct Extents(HashMap<Type, Extent>);

impl Extents {
    fn of(&mut self, types: &Types, ty: Type) -> Extent {
        if let Some(&known) = self.0.get(&ty) {
            return known;
        }
        match (types.kind(ty), types.element(ty)) {
            (TypeKind::Struct(_), _) => {
                let mut whole = Extent { bytes: 0, align: 4 };
                for member in types.members(ty) {
                    let part = self.of(types, member.ty);
                    whole.bytes = part.placed_after(whole.bytes).saturating_add(part.bytes);
                    whole.align = whole.align.max(part.align);
                }
                self.0.insert(ty, whole);
                whole
            }
            (TypeKind::Array(_) | TypeKind::Matrix(_), Some(element)) => {
                let (part, count) = (self.of(types, element), types.child_count(ty).unwrap_or(1));
                Extent { bytes: part.stride().saturating_mul(count), ..part }
            }
            _ => {
                let value = types.value_type(ty).unwrap_or(ty);
                let align = 4 * components_per_scalar(value);
                Extent { bytes: align * value.count(), align }
            }
        }
    }

    /// The place of the scalar or vector that constant steps lead to, if it is captured.
    pub fn capture(
        &mut self,
        module: &Module,
        variable: Variable,
        steps: &[Step],
    ) -> Option<Capture> {
        let (types, def) = (&module.types, module.variable(variable));
        let (mut ty, mut place, mut blocks) = (def.ty()?, def.qualifiers, 0_u32);
        for &step in steps {
            match step {
                _ if !types.is_aggregate(ty) => break,
                Step::Member(index) => {
                    let member = types.members(ty).get(index as usize)?;
                    place.offset = self.member_offset(types, ty, index as usize, place.offset);
                    place.xfb_buffer = member.qualifiers.xfb_buffer.or(place.xfb_buffer);
                    place.xfb_stride = member.qualifiers.xfb_stride.or(place.xfb_stride);
                    ty = member.ty;
                }
                Step::Index(index) => {
                    let length = types.child_count(ty)?;
                    let index =
                        module.as_scalar(index)?.min(length.saturating_sub(1).into()) as u32;
                    ty = types.element(ty)?;
                    // Each block of an array has a buffer of its own.
                    if types.is_block(types.innermost(ty)) {
                        blocks = blocks.saturating_mul(length).saturating_add(index);
                    } else {
                        let skipped = self.of(types, ty).stride().saturating_mul(index);
                        place.offset = place.offset.map(|it| it.saturating_add(skipped));
                    }
                }
            }
        }
        let buffer = place.xfb_buffer?.saturating_add(blocks);
        Some(Capture { buffer, offset: place.offset?, stride: place.xfb_stride })
    }

    /// A block's member may give its own offset. In a whole that is captured, the others follow on.
    fn member_offset(
        &mut self,
        types: &Types,
        ty: Type,
        index: usize,
        whole: Option<u32>,
    ) -> Option<u32> {
        let members = types.members(ty);
        let Some(mut end) = whole else { return members[index].qualifiers.offset };
        let mut start = end;
        for member in &members[..=index] {
            let part = self.of(types, member.ty);
            let own = member.qualifiers.offset.filter(|_| types.is_block(ty));
            start = own.unwrap_or_else(|| part.placed_after(end));
            end = start.saturating_add(part.bytes);
        }
        Some(start)
    }
}
