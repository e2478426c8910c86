//! The `coherent` and `volatile` of an access, where the older memory model has them only on
//! declarations. The declaration that an access had them from may be gone, as an inlined parameter is.
//!
//! To qualify more accesses than asked is always sound.

use spirv::{Decoration, Op as Spv};
use spv2ir_grammar::pairs;
use spv2ir_ir::{Access, Op, Space, Type, Value};

use super::pointers::Place;
use super::{Id, Writer};

fn decorations(access: Access) -> impl Iterator<Item = Decoration> {
    let flags = [Access::COHERENT, Access::VOLATILE].into_iter();
    flags.filter(move |&flag| access.contains(flag)).filter_map(pairs::AccessDecorations::to_spirv)
}

impl Writer<'_> {
    /// The same place, reached through a declaration that has `access`.
    pub(super) fn qualified(&mut self, mut place: Place, access: Access) -> Place {
        let lacking: Vec<_> = decorations(access - place.declared)
            .filter(|&decoration| !self.decorated.contains(&(place.base, decoration)))
            .collect();
        match place.space {
            _ if lacking.is_empty() => {}
            // Only the invocation itself can reach these.
            Space::Function | Space::Private => {}
            Space::Global => self.view_through_members(&mut place, &lacking),
            _ if self.memory_objects.contains_key(&place.base) => {
                lacking.iter().for_each(|&decoration| self.decorate(place.base, decoration, &[]));
            }
            space => self.untraced.extend(lacking.iter().map(|&decoration| (space, decoration))),
        }
        place
    }

    /// A device address has no variable, so it is cast to a struct whose members are qualified.
    fn view_through_members(&mut self, place: &mut Place, qualifiers: &[Decoration]) {
        let key = (place.base_ty.unwrap_or(Type::I32), qualifiers.to_vec());
        let known = self.declarations.views.get(&key).copied();
        let (view, wraps) = known.unwrap_or_else(|| self.qualified_struct(key.0, qualifiers));
        self.need_cast_to(key.0);
        self.declarations.views.insert(key, (view, wraps));
        let class = self.storage_class(Space::Global);
        let pointer = self.declare_type(Spv::TypePointer, &[class, view]);
        place.base = self.typed(Spv::Bitcast, pointer, &[place.base]);
        if wraps {
            place.indices.insert(0, self.uint(0));
        }
    }

    /// Qualifies the descriptor of an image, given its handle or a pointer to one of its texels.
    pub(super) fn qualify_image(&mut self, image: Value, access: Access) {
        let image = self.values.resolve(image);
        let source = self.module.producer(image).filter(|source| {
            matches!(source.op(), Op::Load | Op::TexelPointer)
                && self.is_descriptor(source.operands()[0])
        });
        match source {
            _ if decorations(access).next().is_none() => {}
            Some(source) => {
                let place = self.place(source.operands()[0]);
                self.qualified(place, access);
            }
            None => {
                let id = self.values.id(image).unwrap_or(0);
                let lacking = decorations(access).filter(|&it| !self.decorated.contains(&(id, it)));
                self.untraced.extend(lacking.map(|decoration| (Space::Resource, decoration)));
            }
        }
    }

    fn is_descriptor(&self, pointer: Value) -> bool {
        self.module.type_of(pointer).points_into(Space::Resource)
    }

    /// Where a pointer or a handle does not tell its declaration, qualifies all that it could have.
    pub(super) fn qualify_untraced(&mut self) {
        for (space, decoration) in std::mem::take(&mut self.untraced) {
            let in_space = self.memory_objects.iter().filter(|object| *object.1 == space);
            let mut ids: Vec<Id> = in_space.map(|object| *object.0).collect();
            if ids.iter().any(|id| !self.sampled_objects.contains(id)) {
                ids.retain(|id| !self.sampled_objects.contains(id));
            }
            if ids.is_empty() {
                self.refuse(format_args!("{decoration:?} {space} memory that has no declaration"));
            }
            ids.into_iter().for_each(|id| self.decorate(id, decoration, &[]));
        }
    }
}
