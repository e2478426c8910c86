//! Variables of the module and of functions.

use spirv::StorageClass::{self, Generic, Image, PhysicalStorageBuffer};
use spv2ir_ir::{Constant, Linkage, Name, Qualifiers, StructFlags};

use crate::builder::prelude::*;

handlers! {
    Either {
        Variable => variable(true),
        UntypedVariableKHR => variable(false),
    }
}

impl<'w> Builder<'w> {
    #[inline(always)]
    fn variable(&mut self, operands: &mut Operands<'w>, is_typed: bool) -> Result {
        let pointer = self.pointer_type(self.outcome.ty)?;
        let number = operands.literal()?;
        if number != pointer.class as u32 {
            let (class, _) = self.storage_class(number)?;
            invalid!("the storage class {class:?} differs from its type's, {:?}", pointer.class);
        }
        ensure!(
            pointer.pointee.is_some() == is_typed,
            "the result type must be {} pointer",
            if is_typed { "a typed" } else { "an untyped" }
        );
        let content = if is_typed {
            pointer.pointee
        } else {
            operands.optional().map(|id| self.type_id(id)).transpose()?
        };
        let initializer = match (operands.optional(), content) {
            (Some(id), Some(content)) => {
                Some(self.constant_operand(id, content, "the initializer")?)
            }
            _ => None,
        };
        ensure!(
            !matches!(pointer.class, Generic | PhysicalStorageBuffer | Image),
            "no variable can have the storage class {:?}",
            pointer.class
        );
        match (pointer.class, self.section == Section::Functions) {
            (StorageClass::Function, true) => self.local_variable(content, initializer),
            (StorageClass::Function, false) => {
                invalid!("a variable outside a function cannot have the storage class Function")
            }
            (class, true) => invalid!(
                "a variable inside a function must have the storage class Function, not {class:?}"
            ),
            (_, false) => self.module_variable(content, initializer),
        }
    }

    /// A variable of type void is valid, and holds nothing.
    #[inline(always)]
    fn variable_type(&mut self, content: TypeId) -> Result<Type> {
        if self.kind(content) != Kind::Void {
            return self.memory_type(content);
        }
        Ok(self.module.types.add_struct(Name::default(), StructFlags::empty(), &mut [])?)
    }

    #[inline(always)]
    fn local_variable(&mut self, content: Option<TypeId>, initializer: Option<Value>) -> Result {
        let Some(content) = content else {
            invalid!("a variable inside a function needs a data type")
        };
        let ty = self.variable_type(content)?;
        ensure!(
            !self.has_runtime_length(ty),
            "a variable inside a function cannot hold a runtime array"
        );
        self.check_variable_is_first()?;
        let align = match self.ids.get(self.outcome.id).notes {
            0 => None,
            _ => self.qualifiers_of(self.outcome.id)?.align.map(Attr::Align),
        };
        let pointer = self.local(ty, align.as_slice(), self.outcome.flags & Flags::RELAXED)?;
        if let Some(constant) = initializer {
            self.store_object(pointer, self.constant_repr(constant), MemoryAccess::default())?;
        }
        self.define_value(pointer)
    }

    #[inline(always)]
    fn module_variable(&mut self, content: Option<TypeId>, initializer: Option<Value>) -> Result {
        let space = self.result_type()?.space().unwrap_or(Space::Private);
        let ty = content.map(|content| self.variable_type(content)).transpose()?;
        if let Some(content) = content {
            let is_between_stages = matches!(space, Space::Input | Space::Output);
            if is_between_stages && self.info(content).holds.opaque {
                return Err(error!(
                    Unsupported,
                    "Unhandled {space}: it holds an image, a sampler or another opaque type"
                ));
            }
            self.check_buffer_layout(space, content);
        }
        let mut qualifiers = Qualifiers::default();
        let mut linkage = self.read_declaration(self.outcome.id, &mut qualifiers)?;
        if matches!(linkage, Linkage::Import(_)) {
            ensure!(initializer.is_none(), "an imported variable cannot have an initializer");
            // OpenCL compilers declare their built-ins as imports.
            if qualifiers.builtin.is_some() {
                linkage = Linkage::Internal;
            }
        }
        if let Some(ty) = ty.filter(|_| linkage != Linkage::Internal) {
            self.fix_sizes(ty);
        }
        // LLVM gives each variable of the workgroup an initializer that asks for no value.
        let initializer = initializer.filter(|&value| {
            space != Space::Workgroup || self.module.as_constant(value) != Some(Constant::Undef)
        });
        self.note_variable(space);
        let name = self.name_of(self.outcome.id);
        let variable = self.module.add_variable(space, ty)?;
        let variable = self.module.variable_mut(variable);
        (variable.name, variable.qualifiers, variable.linkage, variable.initializer) =
            (name, qualifiers, linkage, initializer);
        let pointer = variable.pointer();
        self.define_value(pointer)
    }
}
