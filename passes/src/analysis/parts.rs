//! A stage's inputs and outputs, each with its place.

use spv2ir_ir::{EntryPoint, Module, Name, Qualifiers, Space, Type, Types, Variable};

use super::slots::{Counts, Slot, flags_of_every_member, is_arrayed, is_placed};

/// An input or an output: a variable, or one member of an interface block.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InterfacePart {
    /// The variable.
    pub variable: Variable,
    /// The member's name, in a block.
    pub member: Option<Name>,
    /// The member's position, in a block.
    pub position: Option<u32>,
    /// Its type, for one vertex or primitive.
    pub ty: Type,
    /// A member's qualifiers over its variable's. The location is set even where it is implied. An
    /// array of blocks has the flags that all its members share.
    pub qualifiers: Qualifiers,
    /// The number of locations that it takes; 0 when it has none.
    pub locations: u32,
    /// Whether the variable is an array with an element for each vertex or primitive.
    pub arrayed: bool,
}

impl InterfacePart {
    /// The parts of the variables that an entry point lists in the input or the output space.
    pub fn all(module: &Module, entry: &EntryPoint, space: Space) -> impl Iterator<Item = Self> {
        let (types, mut counts) = (&module.types, Counts::default());
        let listed =
            entry.interface.iter().filter(move |&&it| module.variable(it).space() == space);
        listed.flat_map(move |&variable| {
            let def = module.variable(variable);
            let Some(whole) = Slot::of(types, def, entry.stage) else { return Vec::new() };
            let members = types.members(whole.ty);
            let has_parts = types.is_block(whole.ty)
                || members.iter().any(|member| is_placed(&member.qualifiers));
            let slots: Vec<(Option<Name>, Slot)> = if has_parts {
                let names = members.iter().map(|member| Some(member.name));
                names.zip(whole.members(types, &mut counts)).collect()
            } else {
                vec![(None, with_shared_qualifiers(types, whole))]
            };
            let arrayed = is_arrayed(types, def, entry.stage);
            let part = |(position, (member, slot)): (u32, (_, Slot))| {
                let position = has_parts.then_some(position);
                let Slot { ty, qualifiers, .. } = slot;
                let count = qualifiers.location.map(|_| slot.locations(types, &mut counts));
                Self {
                    variable,
                    member,
                    position,
                    ty,
                    qualifiers,
                    locations: count.unwrap_or(0),
                    arrayed,
                }
            };
            (0..).zip(slots).map(part).collect()
        })
    }
}

/// An array of blocks is one part, though its qualifiers may stand on the members.
fn with_shared_qualifiers(types: &Types, mut whole: Slot) -> Slot {
    let members = types.members(types.innermost(whole.ty));
    let first = members.iter().filter_map(|member| member.qualifiers.location).min();
    whole.qualifiers.location = whole.qualifiers.location.or(first);
    whole.qualifiers.flags |= flags_of_every_member(types, whole.ty);
    whole
}
