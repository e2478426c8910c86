//! What only reflection needs to know about a variable or a member. Few have any of it, so it is
//! kept beside them.

use crate::{Module, Name, Type, Variable};

/// What an [`Annotation`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Annotated {
    /// A module variable.
    Variable(Variable),
    /// The member of a struct at this position.
    Member(Type, u32),
}

/// Facts for an application, which do not change what the code does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annotation {
    /// Its HLSL semantics, such as `TEXCOORD0`. There is seldom more than one.
    pub semantics: Vec<Name>,
    /// Its type in HLSL, such as `structuredbuffer:<float>`, or the empty name.
    pub user_type: Name,
    /// The buffer that holds a buffer's counter. [`Module::counter_of`] tells if it is still there.
    pub counter: Option<Variable>,
    /// What a member's untyped pointer was declared to point to. Types form no cycle, and this may.
    pub pointee: Option<Type>,
}

impl Module {
    /// The annotation of a variable or a member, if it has one.
    pub fn annotation(&self, of: Annotated) -> Option<&Annotation> {
        self.annotations.get(&of)
    }

    /// The annotation of a variable or a member, to change. It starts empty.
    pub fn annotation_mut(&mut self, of: Annotated) -> &mut Annotation {
        self.annotations.entry(of).or_default()
    }

    /// Every annotation, with those of what has been removed or is no longer used.
    pub fn annotations(&self) -> impl Iterator<Item = (Annotated, &Annotation)> {
        self.annotations.iter().map(|(&subject, annotation)| (subject, annotation))
    }

    /// Whether anything has an annotation.
    pub fn has_annotations(&self) -> bool {
        !self.annotations.is_empty()
    }

    /// The buffer that holds a buffer's counter, unless it has none or that has been removed.
    pub fn counter_of(&self, buffer: Variable) -> Option<Variable> {
        let counter = self.annotation(Annotated::Variable(buffer))?.counter;
        counter.filter(|&counter| self.variables.contains_key(counter))
    }

    /// What the untyped pointers in a struct's member were declared to point to.
    pub fn declared_pointee(&self, holder: Type, member: u32) -> Option<Type> {
        let pointee = self.annotation(Annotated::Member(holder, member))?.pointee?;
        let held = self.types.members(holder).get(member as usize)?.ty;
        self.types.innermost(held).is_untyped_pointer().then_some(pointee)
    }

    /// Each member of a struct that has an annotation, with that.
    pub fn member_annotations(&self, ty: Type) -> impl Iterator<Item = (u32, &Annotation)> {
        let count = if self.has_annotations() { self.types.members(ty).len() as u32 } else { 0 };
        (0..count).filter_map(move |at| Some((at, self.annotation(Annotated::Member(ty, at))?)))
    }
}
