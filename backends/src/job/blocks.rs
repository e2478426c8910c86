//! Finds the type of each block that a job gives by members, in the job's modules.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use serde_json::Value;
use spv2ir_ir::Module;

use super::content::Room;
use super::element::ElementType;
use super::members::{Part, Writer, key, show_members};
use super::views::{View, element_type};
use super::{Job, ParseError, Result, invalid};
use crate::dispatch::Place;
use crate::reflect::{ArgumentKind, Reflection, Type};

/// The steps that laying out may take, beyond one for each byte that a job may make.
const FREE_STEPS: u64 = 1 << 26;

/// The `members` of a job, which wait for its modules.
#[derive(Clone, Debug)]
pub struct Pending {
    pub push: Option<Value>,
    /// Each with the buffer's position.
    pub buffers: Vec<(usize, Value)>,
    pub room: Room,
}

/// How one variable of one entry point sees a block.
#[derive(Clone, Debug)]
struct Declaration {
    reflection: Arc<Reflection>,
    ty: Type,
    size: u64,
    is_used: bool,
}

impl Declaration {
    fn view(&self) -> View<'_> {
        View { part: Part::of(&self.reflection.structs, &self.ty), is_used: self.is_used }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.view().members().iter().enumerate().map(|(position, member)| key(position, member))
    }
}

/// The declarations of a block that count, with the used ones first.
#[derive(Clone, Debug)]
pub struct BlockType(Vec<Declaration>);

impl BlockType {
    /// Beside a used declaration, an unused one counts only if it alone has a member of `value`.
    fn of(all: &[Declaration], value: &Value) -> Self {
        let (mut used, mut unused): (Vec<_>, Vec<_>) =
            all.iter().cloned().partition(|it| it.is_used);
        let known: HashSet<_> = used.iter().flat_map(Declaration::names).collect();
        let is_needed = |name: String| value.get(&name).is_some() && !known.contains(&name);
        unused.retain(|it| used.is_empty() || it.names().any(is_needed));
        used.append(&mut unused);
        Self(used)
    }

    fn views(&self) -> Vec<View<'_>> {
        self.0.iter().map(Declaration::view).collect()
    }

    /// The type of all its numbers, if they have just one.
    pub fn element_type(&self) -> Option<ElementType> {
        element_type(&self.views())
    }

    /// The members in `bytes` as JSON, unless that would be very much longer than they are.
    pub fn show(&self, bytes: &[u8]) -> Option<String> {
        let (mut text, mut room) = (String::new(), Room(64 * bytes.len() as u64 + (1 << 20)));
        let views = self.views();
        let shown = match views.first()?.part {
            part if part.is_struct() => show_members(&views, bytes, &mut text, &mut room),
            part => part.show(bytes, &mut text, &mut room),
        };
        shown.ok().map(|()| text)
    }
}

/// By place, or by none for the push constants.
type Blocks = HashMap<Option<Place>, Vec<Declaration>>;

impl Job {
    /// Fills the blocks that the job gives by `members`, and does nothing if it has none. It takes
    /// the module of each of [`Self::stages`], before any pass.
    ///
    /// # Errors
    /// A module has no such block or member, or a value does not fit its member.
    pub fn lay_out(&mut self, modules: &[&Module]) -> Result<(), ParseError> {
        let Pending { push, buffers, room } = &mut self.pending.clone();
        if push.is_none() && buffers.is_empty() {
            return Ok(());
        }
        let blocks = self.blocks(modules)?;
        let steps = &mut Room(room.0.saturating_add(FREE_STEPS));
        let mut write = |field: &str, place, value: &Value| {
            let missing = || invalid(field, "the module has no such block");
            let (types, mut bytes) = (blocks.get(&place).ok_or_else(missing)?, Vec::new());
            let mut writer = Writer { bytes: &mut bytes, room, steps };
            writer.grow(field, types.iter().map(|it| it.size).max().unwrap_or(0).into())?;
            let block = BlockType::of(types, value);
            writer.block(&field, &block.views(), 0, value)?;
            Ok::<_, ParseError>((bytes, Some(block)))
        };
        if let Some(push) = push {
            self.dispatch.push = write("push.members", None, push)?.0;
        }
        for (position, value) in buffers {
            let (name, buffer) =
                (format!("buffers[{position}]"), &mut self.dispatch.buffers[*position]);
            let place = match buffer.place {
                Place::Descriptor { set, binding, .. } => {
                    Place::Descriptor { set, binding, index: 0 }
                }
                place => place,
            };
            let outcome = &mut self.outcomes[*position];
            (buffer.bytes, outcome.block) = write(&format!("{name}.members"), Some(place), value)?;
            outcome.check_length(&name, buffer.bytes.len())?;
        }
        self.check_saves()
    }

    fn blocks(&self, modules: &[&Module]) -> Result<Blocks> {
        let mut blocks = Blocks::new();
        for (module, stage) in modules.iter().zip(&self.stages) {
            let mut module = Cow::Borrowed(*module);
            if module.check_specialized().is_err() {
                let done = spv2ir_passes::specialize(module.to_mut(), &stage.specialization());
                done.map_err(|error| invalid("spec", error))?;
            }
            let reflection = Reflection::of(&module).map_err(|error| invalid("members", error))?;
            let reflection = Arc::new(reflection);
            let mut add = |place, ty: &Type, size, is_used| {
                // The arrays of a descriptor's type count descriptors.
                let ty = Type { array: Vec::new(), ..ty.clone() };
                blocks.entry(place).or_default().push(Declaration {
                    reflection: reflection.clone(),
                    ty,
                    size,
                    is_used,
                });
            };
            let entries = reflection.entry_points.iter();
            for entry in
                entries.filter(|it| stage.entry.as_ref().is_none_or(|name| *name == it.name))
            {
                entry.push_constants.iter().for_each(|it| add(None, &it.ty, it.size, it.used));
                for descriptor in &entry.descriptors {
                    let Some((binding, size)) = descriptor.binding.zip(descriptor.size) else {
                        continue;
                    };
                    let place =
                        Place::Descriptor { set: descriptor.set.unwrap_or(0), binding, index: 0 };
                    add(Some(place), &descriptor.ty, size, descriptor.used);
                }
                for (argument, position) in entry.arguments.iter().zip(0..) {
                    if argument.kind == ArgumentKind::Value && argument.ty.array.is_empty() {
                        add(
                            Some(Place::ValueArgument(position)),
                            &argument.ty,
                            argument.size,
                            true,
                        );
                    }
                }
            }
        }
        Ok(blocks)
    }
}
