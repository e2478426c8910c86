//! The inputs and outputs of a stage.

use spv2ir_ir::{self as ir, BuiltIn, QualifierFlags, Space};
use spv2ir_passes::analysis::{InterfacePart, Slots, Usage};

#[cfg(feature = "serde")]
use super::json;
use super::{Error, Reflector, Type};

stored! {
    /// An input or an output: a variable, or one member of an interface block.
    pub struct InterfaceVariable {
        /// The variable's source name, which may be empty.
        pub name: String,
        /// The member's source name, in a block.
        pub member: Option<String>,
        /// Its HLSL semantic, such as `TEXCOORD0`.
        #[cfg_attr(feature = "serde", serde(default))]
        pub semantic: Option<String>,
        /// The built-in that it is.
        #[cfg_attr(feature = "serde", serde(default, with = "json::optional_word"))]
        pub builtin: Option<BuiltIn>,
        /// Its first location.
        pub location: Option<u32>,
        /// The number of locations that it takes; 0 when it has none.
        pub locations: u32,
        /// Its first component at each location.
        pub component: u32,
        /// Which source it is for dual-source blending.
        pub blend_index: u32,
        /// Whether there is one for each vertex or primitive. Its type leaves that array out.
        pub arrayed: bool,
        /// Interpolation, precision and the like.
        #[cfg_attr(feature = "serde", serde(with = "json::flags"))]
        pub flags: QualifierFlags,
        /// Whether the entry point reads or writes it.
        pub used: bool,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }
}

impl Reflector<'_> {
    /// The inputs, or the outputs: those with locations in their order, then the built-ins.
    pub(super) fn interface(
        &mut self,
        entry: &ir::EntryPoint,
        usage: &Usage,
        space: Space,
    ) -> Result<Vec<InterfaceVariable>, Error> {
        let (module, mut found) = (self.module, Vec::new());
        let touched = match space {
            Space::Input => [usage.inputs_read(); 2],
            _ => [usage.outputs_written(), usage.outputs_read()],
        };
        for part in InterfacePart::all(module, entry, space) {
            let (variable, qualifiers) = (module.variable(part.variable), part.qualifiers);
            let is_named = usage.uses(part.variable).is_some() || variable.initializer.is_some();
            let holder = variable.ty().map(|ty| module.types.innermost(ty));
            let subject = match holder.zip(part.position) {
                Some((holder, position)) => ir::Annotated::Member(holder, position),
                None => ir::Annotated::Variable(part.variable),
            };
            found.push(InterfaceVariable {
                name: self.name(variable.name)?,
                member: part.member.map(|name| self.name(name)).transpose()?,
                semantic: self.semantic(subject)?,
                builtin: qualifiers.builtin,
                location: qualifiers.location,
                locations: part.locations,
                component: qualifiers.component.unwrap_or(0),
                blend_index: qualifiers.blend_index.unwrap_or(0),
                arrayed: part.arrayed,
                flags: qualifiers.flags,
                used: is_named
                    && (part.member.is_none() || touched.iter().any(|it| overlaps(it, &part))),
                ty: self.type_without_strides(Some(part.ty))?,
            });
        }
        found.sort_by_key(|it| (it.builtin, it.location, it.component, it.blend_index));
        Ok(found)
    }
}

fn overlaps(slots: &Slots, part: &InterfacePart) -> bool {
    match (part.qualifiers.builtin, part.qualifiers.location) {
        (Some(builtin), _) => slots.builtins().contains(&builtin),
        (None, Some(first)) => {
            let runs = slots.locations();
            let next = runs.get(runs.partition_point(|run| run.end <= first));
            next.is_some_and(|run| run.start < first.saturating_add(part.locations))
        }
        // With no place to tell it by, it counts as used along with its block.
        (None, None) => true,
    }
}
