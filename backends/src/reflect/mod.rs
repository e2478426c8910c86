//! What an application needs to know to use a module: its interface, bindings and layouts.
//!
//! [`Reflection`] owns its data, so it outlives the module. With the `serde` feature it serializes
//! to the JSON that `docs/reflection.md` describes, and reads it back.
//!
//! ```
//! use spv2ir_backends::reflect::{DescriptorKind, Reflection};
//!
//! let module = r#"
//!     struct $Camera block { view: matrix<4 x f32x4 stride=16> offset=0 }
//!     var @camera: uniform $Camera set=1 binding=2
//!     entry vertex "main" @main
//!     fn @main() { return }
//! "#
//! .parse()?;
//!
//! let reflection = Reflection::of(&module)?;
//! let camera = &reflection.entry_points[0].descriptors[0];
//! assert_eq!((camera.set, camera.binding), (Some(1), Some(2)));
//! assert_eq!((camera.kind, camera.size), (DescriptorKind::UniformBuffer, Some(64)));
//! assert!(!camera.used);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// Declares data that is public, may grow, and is stored. A field that is added later needs
/// `serde(default)`, so that stored JSON still opens.
macro_rules! stored {
    ($($(#[$meta:meta])* pub $kind:ident $name:ident { $($body:tt)* })*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        $(#[$meta])*
        pub $kind $name { $($body)* }
    )*};
}

mod constants;
mod descriptors;
mod entry_point;
mod interface;
#[cfg(feature = "serde")]
mod json;
mod kernel;
mod members;
mod printf;
mod references;
mod sizes;
mod types;

use hashbrown::HashMap;
use spv2ir_ir::{self as ir, Module, Name};

pub use constants::{Literal, SpecConstant};
pub use descriptors::{Access, Counter, Descriptor, DescriptorKind};
pub use entry_point::{Block, EntryPoint};
pub use interface::InterfaceVariable;
pub use kernel::{Argument, ArgumentKind};
pub use types::{BaseType, Dimension, Element, Image, Member, Struct, Type};

/// The version of the format. A release reads its own version and every earlier one.
pub const FORMAT_VERSION: u32 = 1;

/// What one variable, member or array dimension takes of the budget.
const RECORD_COST: usize = 128;

stored! {
    /// A description of a module.
    pub struct Reflection {
        /// The [`FORMAT_VERSION`] of the release that made it.
        #[cfg_attr(feature = "serde", serde(deserialize_with = "json::version"))]
        pub version: u32,
        /// The entry points, in the module's order.
        pub entry_points: Vec<EntryPoint>,
        /// The specialization constants, sorted by id.
        pub spec_constants: Vec<SpecConstant>,
        /// The structs that [`BaseType::Struct`] refers to. Through pointers they can form a cycle.
        pub structs: Vec<Struct>,
    }
}

/// Why a module has no [`Reflection`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Very many entry points share very many variables, or very much code.
    #[error("the reflection is over the module's memory limit; choose one entry point")]
    TooLarge,
}

impl Reflection {
    /// Describes a verified module. Lowering replaces variables, so do this first.
    pub fn of(module: &Module) -> Result<Self, Error> {
        let (structs, struct_types, struct_indices) = Default::default();
        let mut reflector = Reflector {
            module,
            structs,
            struct_types,
            struct_indices,
            dependencies: Default::default(),
            budget: module.memory_limit(),
        };
        let entry_points = reflector.entry_points()?;
        reflector.resolve_references()?;
        Ok(Self {
            version: FORMAT_VERSION,
            entry_points,
            spec_constants: reflector.spec_constants()?,
            structs: reflector.structs,
        })
    }
}

struct Reflector<'m> {
    module: &'m Module,
    structs: Vec<Struct>,
    /// The IR's type for each of `structs`, and the inverse.
    struct_types: Vec<ir::Type>,
    struct_indices: HashMap<ir::Type, usize>,
    dependencies: sizes::Dependencies,
    /// Entry points share variables and code, so describing each could take quadratic time and
    /// memory. A unit is about a byte of the result, or an instruction analysed.
    budget: usize,
}

impl Reflector<'_> {
    fn spend(&mut self, cost: usize) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(cost).ok_or(Error::TooLarge)?;
        Ok(())
    }

    /// The first HLSL semantic of a variable or a member.
    fn semantic(&mut self, of: ir::Annotated) -> Result<Option<String>, Error> {
        let semantic = self.module.annotation(of).and_then(|it| it.semantics.first());
        semantic.map(|&name| self.name(name)).transpose()
    }

    /// The name of a new record, which this pays for.
    fn name(&mut self, name: Name) -> Result<String, Error> {
        let text = self.module.text(name);
        self.spend(RECORD_COST + text.len())?;
        Ok(text.to_owned())
    }
}
