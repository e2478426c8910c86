//! The classes of `spv2ir.ir`. Each object is a handle together with the module that it is of.

mod blocks;
mod code;
mod data;

use std::sync::Arc;

use pyo3::prelude::*;
use spv2ir::ir::{self, Module, Printer};

pub use self::blocks::{Block, Phi};
pub use self::code::{EntryPoint, Function, Instruction, Region};
pub use self::data::{Member, Type, Value, Variable};

self_cell::self_cell! {
    /// A printer names the whole module, so all objects share one.
    struct Named {
        owner: Arc<Module>,
        #[covariant]
        dependent: Printer,
    }
}

/// A handle of a module, which it keeps alive.
#[derive(Clone)]
struct Handle<T> {
    named: Arc<Named>,
    id: T,
}

impl<T> Handle<T> {
    fn module(&self) -> &Module {
        self.named.borrow_owner()
    }

    fn printer(&self) -> &Printer<'_> {
        self.named.borrow_dependent()
    }

    fn text(&self, name: ir::Name) -> &str {
        self.module().text(name)
    }

    /// The object for another handle of the same module.
    fn wrap<U, Object: From<Handle<U>>>(&self, id: U) -> Object {
        Handle { named: self.named.clone(), id }.into()
    }

    fn wrap_all<U, Object: From<Handle<U>>>(
        &self,
        ids: impl IntoIterator<Item = U>,
    ) -> Vec<Object> {
        ids.into_iter().map(|id| self.wrap(id)).collect()
    }
}

impl<T: PartialEq> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.module(), other.module()) && self.id == other.id
    }
}

impl<T: std::hash::Hash> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// Declares a class for each kind of handle.
macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident($id:ty);)*) => {$(
        $(#[$doc])*
        #[pyclass(frozen, eq, hash, module = "spv2ir.ir")]
        #[derive(PartialEq, Hash)]
        pub struct $name(Handle<$id>);

        impl From<Handle<$id>> for $name {
            fn from(handle: Handle<$id>) -> Self {
                Self(handle)
            }
        }
    )*};
}
use classes;

/// The words of a flag set.
fn flag_names(flags: impl ir::bitflags::Flags) -> Vec<String> {
    flags.iter_names().map(|(name, _)| name.to_lowercase()).collect()
}

/// Where a walk over a module starts.
#[pyclass(frozen, module = "spv2ir._core")]
pub struct View(Handle<()>);

impl View {
    pub fn of(module: Arc<Module>) -> Self {
        Self(Handle { named: Arc::new(Named::new(module, |it| Printer::new(it))), id: () })
    }
}

#[pymethods]
impl View {
    fn entry_points(&self) -> Vec<EntryPoint> {
        self.0.wrap_all(0..self.0.module().entry_points.len())
    }

    fn functions(&self) -> Vec<Function> {
        self.0.wrap_all(self.0.module().functions().map(|(id, _)| id))
    }

    fn variables(&self) -> Vec<Variable> {
        self.0.wrap_all(self.0.module().variables().map(|(id, _)| id))
    }
}
