//! Finds the type of each block that a job gives by members, in the job's modules.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;
use serde_json::Value;
use spv2ir_ir::Module;

use super::content::Room;
use super::members::{Part, Writer};
use super::{Job, ParseError, Result, invalid};
use crate::dispatch::Place;
use crate::reflect::{ArgumentKind, Reflection, Type};

/// The `members` of a job, which wait for its modules.
#[derive(Clone, Debug)]
pub struct Pending {
    pub push: Option<Value>,
    /// Each with the buffer's position.
    pub buffers: Vec<(usize, Value)>,
    pub room: Room,
}

/// How one entry point sees a block.
#[derive(Clone, Debug)]
pub struct BlockType {
    reflection: Arc<Reflection>,
    ty: Type,
    size: u64,
}

impl BlockType {
    fn part(&self) -> Part<'_> {
        Part::of(&self.reflection.structs, &self.ty)
    }

    /// The members in `bytes` as JSON, unless that would be very much longer than they are.
    pub fn show(&self, bytes: &[u8]) -> Option<String> {
        let (mut text, mut room) = (String::new(), Room(64 * bytes.len() as u64 + (1 << 20)));
        self.part().show(bytes, &mut text, &mut room).ok().map(|()| text)
    }
}

/// By place, or by none for the push constants.
type Blocks = HashMap<Option<Place>, Vec<BlockType>>;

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
        let mut write = |field: &str, place, value: &Value| {
            let missing = || invalid(field, "the module has no such block");
            let (types, mut bytes) = (blocks.get(&place).ok_or_else(missing)?, Vec::new());
            let mut writer = Writer { bytes: &mut bytes, room };
            writer.grow(field, types.iter().map(|it| it.size).max().unwrap_or(0).into())?;
            let views: Vec<_> = types.iter().map(BlockType::part).collect();
            writer.block(&field, &views, 0, value)?;
            Ok::<_, ParseError>((bytes, types.first().cloned()))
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
        Ok(())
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
            let mut add = |place, ty: &Type, size| {
                // The arrays of a descriptor's type count descriptors.
                let ty = Type { array: Vec::new(), ..ty.clone() };
                blocks.entry(place).or_default().push(BlockType {
                    reflection: reflection.clone(),
                    ty,
                    size,
                });
            };
            let entries = reflection.entry_points.iter();
            for entry in
                entries.filter(|it| stage.entry.as_ref().is_none_or(|name| *name == it.name))
            {
                entry.push_constants.iter().for_each(|block| add(None, &block.ty, block.size));
                let (used, unused): (Vec<_>, _) = entry.descriptors.iter().partition(|it| it.used);
                for descriptor in used.into_iter().chain(unused) {
                    let Some((binding, size)) = descriptor.binding.zip(descriptor.size) else {
                        continue;
                    };
                    let place =
                        Place::Descriptor { set: descriptor.set.unwrap_or(0), binding, index: 0 };
                    add(Some(place), &descriptor.ty, size);
                }
                for (argument, position) in entry.arguments.iter().zip(0..) {
                    if argument.kind == ArgumentKind::Value && argument.ty.array.is_empty() {
                        add(Some(Place::ValueArgument(position)), &argument.ty, argument.size);
                    }
                }
            }
        }
        Ok(blocks)
    }
}
