//! Module-level variables, and the qualifiers that they share with members and parameters.

use crate::value::StoredDef;
use crate::{Access, BuiltIn, Module, Name, Space, Type, TypeError, Value};

slotmap::new_key_type! {
    /// A module-level variable. A function's own memory comes from [`Op::Local`](crate::Op::Local).
    pub struct Variable;
}

named_flags! {
    /// The yes-or-no qualifiers of a declaration.
    QualifierFlags: u32 {
        /// It is not interpolated.
        FLAT = 0,
        /// It is interpolated in screen space.
        NO_PERSPECTIVE = 1,
        /// It is interpolated at a covered point.
        CENTROID = 2,
        /// It is interpolated at each sample.
        SAMPLE = 3,
        /// It is an array of each vertex's own value.
        PER_VERTEX = 4,
        /// It is read only through `interpolate_at_vertex`.
        EXPLICIT_INTERPOLATION = 5,
        /// There is one for a patch.
        PATCH = 6,
        /// There is one for a primitive.
        PER_PRIMITIVE = 7,
        /// There is one for a view.
        PER_VIEW = 8,
        /// It passes from a task shader to its mesh shaders.
        PER_TASK = 9,
        /// The same computation gives it the same value in every shader.
        INVARIANT = 10,
        /// It may be kept at medium precision.
        RELAXED = 11,
        /// The pointer that it holds is the only one to its memory.
        RESTRICT_POINTER = 12,
        /// The pointer that it holds may alias others.
        ALIASED_POINTER = 13,
        /// The parameter points to a copy that belongs to the callee.
        BY_VALUE = 14,
        /// The parameter points to where the function's result goes.
        STRUCT_RETURN = 15,
        /// The callee keeps no copy of the pointer.
        NO_CAPTURE = 16,
        /// A calling convention widens it with zeros.
        ZERO_EXTEND = 17,
        /// A calling convention widens it with its sign.
        SIGN_EXTEND = 18,
        /// A geometry shader passes it through unchanged.
        PASSTHROUGH = 19,
        /// The sample mask replaces the coverage.
        OVERRIDE_COVERAGE = 20,
        /// The viewport index is added to the layer.
        VIEWPORT_RELATIVE = 21,
        /// The image holds the weights of `tex_sample_weighted`, and has a descriptor of that kind.
        WEIGHT_TEXTURE = 22,
        /// The image is for block matching, and has a descriptor of that kind.
        BLOCK_MATCH_TEXTURE = 23,
    }
}

record! {
    /// What is declared about a variable, a struct member or a parameter.
    Qualifiers {
        /// The built-in that it is.
        builtin: Option<BuiltIn>,
        /// Its descriptor set.
        set: Option<u32>,
        /// Its binding in the set.
        binding: Option<u32>,
        /// The input attachment that it reads.
        attachment: Option<u32>,
        /// Its first location in a stage interface.
        location: Option<u32>,
        /// Its first component at that location.
        component: Option<u32>,
        /// Which source it is for dual-source blending.
        blend_index: Option<u32>,
        /// Its byte offset in its struct, its transform feedback record or its counter buffer.
        offset: Option<u32>,
        /// The transform feedback buffer that captures it.
        xfb_buffer: Option<u32>,
        /// The stride of that buffer.
        xfb_stride: Option<u32>,
        /// The vertex stream that it belongs to.
        stream: Option<u32>,
        /// The alignment of the variable, or of what the parameter points to.
        align: Option<u32>,
        /// How its memory may be accessed.
        access: Access,
        /// Interpolation, precision and the like.
        flags: QualifierFlags,
    }
}

/// How a function or variable is known to other modules, and by which symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// It is not.
    #[default]
    Internal,
    /// Others may import it.
    Export(Name),
    /// As an export, but other modules may define the same thing too.
    LinkOnce(Name),
    /// Another module defines it.
    Import(Name),
}

impl Linkage {
    /// Whether other modules may import it.
    pub const fn is_exported(self) -> bool {
        matches!(self, Self::Export(_) | Self::LinkOnce(_))
    }

    /// The symbol, unless it is internal.
    pub const fn symbol(self) -> Option<Name> {
        match self {
            Self::Internal => None,
            Self::Export(name) | Self::LinkOnce(name) | Self::Import(name) => Some(name),
        }
    }
}

/// The definition of a [`Variable`].
#[derive(Clone, Debug)]
pub struct VariableDef {
    /// Its source name.
    pub name: Name,
    /// Its binding, interface slot and access.
    pub qualifiers: Qualifiers,
    /// The constant that it starts with.
    pub initializer: Option<Value>,
    /// How other modules know it.
    pub linkage: Linkage,
    pub(crate) space: Space,
    pub(crate) ty: Option<Type>,
    pub(crate) pointer: Value,
}

impl VariableDef {
    /// Its address space.
    pub fn space(&self) -> Space {
        self.space
    }

    /// Its memory type. A descriptor heap has none.
    pub fn ty(&self) -> Option<Type> {
        self.ty
    }

    /// The value that points to it.
    pub fn pointer(&self) -> Value {
        self.pointer
    }
}

impl Module {
    /// Adds a variable with no name, qualifiers or initializer.
    #[inline]
    pub fn add_variable(&mut self, space: Space, ty: Option<Type>) -> Result<Variable, TypeError> {
        let pointer_type = match ty {
            Some(ty) => self.types.pointer(space, ty)?,
            None => Type::untyped_pointer(space),
        };
        let def = VariableDef {
            name: Name::default(),
            qualifiers: Qualifiers::default(),
            initializer: None,
            linkage: Linkage::Internal,
            space,
            ty,
            pointer: self.values.next(),
        };
        let variable = self.brand.insert(&mut self.variables, def);
        self.values.add(pointer_type, StoredDef::Variable(variable));
        Ok(variable)
    }

    /// Gives a variable another type. The caller retypes its initializer and what derives from it.
    #[doc(hidden)]
    pub fn retype_variable(&mut self, variable: Variable, ty: Type) -> Result<(), TypeError> {
        let def = &mut self.variables[variable];
        self.values[def.pointer].ty = self.types.pointer(def.space, ty)?;
        def.ty = Some(ty);
        Ok(())
    }

    /// Removes a variable that nothing uses. One that the module does not have is ignored.
    pub fn remove_variable(&mut self, variable: Variable) {
        self.variables.remove(variable);
    }

    /// The definition of a variable.
    #[inline]
    pub fn variable(&self, variable: Variable) -> &VariableDef {
        &self.variables[variable]
    }

    /// The definition of a variable, to change.
    #[inline]
    pub fn variable_mut(&mut self, variable: Variable) -> &mut VariableDef {
        &mut self.variables[variable]
    }

    /// Every variable.
    pub fn variables(&self) -> impl Iterator<Item = (Variable, &VariableDef)> {
        self.variables.iter()
    }
}
