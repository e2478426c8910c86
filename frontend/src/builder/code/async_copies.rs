//! The copies that a kernel's workgroup makes together, and waits for.

use spirv::StorageClass;

use crate::builder::prelude::*;

handlers! {
    Functions {
        GroupAsyncCopy => async_copy(),
        UntypedGroupAsyncCopyKHR => untyped_async_copy(),
        GroupWaitEvents => wait_events(),
    }
}

impl<'w> Builder<'w> {
    fn async_copy(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        let (to, from) = self.async_pointers(operands)?;
        let element = to
            .ty
            .pointee
            .and_then(|ty| self.info(ty).value)
            .filter(|ty| ty.is_numeric() && !ty.is_bool());
        ensure!(
            element.is_some(),
            "Destination must point to an integer or float scalar or vector"
        );
        ensure!(
            from.ty.pointee == to.ty.pointee,
            "Source must point to the same type as Destination"
        );
        let rest = self.async_operands(operands)?;
        self.define_op(
            Op::AsyncCopy,
            &[&[to.value, from.value], &rest[..]].concat(),
            &[Attr::Scope(scope)],
        )
    }

    /// Copies elements of a given size, as the vector type that has it. The stride is in bytes.
    fn untyped_async_copy(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        let (to, from) = self.async_pointers(operands)?;
        let size = self.constant_u32(operands.id()?)?;
        let element = match size {
            1 | 2 | 4 | 8 | 16 => Type::vector(Scalar::I8, size),
            32 | 64 | 128 => Type::vector(Scalar::I64, size / 8),
            _ => {
                return Err(error!(
                    Unsupported,
                    "Unhandled element size of an asynchronous copy: {size}"
                ));
            }
        };
        let [target, source] =
            [self.view_as(to.value, element)?, self.view_as(from.value, element)?];
        let [count, stride, event] = self.async_operands(operands)?;
        let (mut write, mut read) = self.copy_accesses(operands, to, from)?;
        // The element's type is ours, so its alignment is no promise of the program's.
        (read.align, write.align) = (read.align.or(Some(1)), write.align.or(Some(1)));
        let accesses = write.copying_from(read);
        let attrs: Attrs =
            [Attr::Scope(scope)].into_iter().chain(accesses).chain([Attr::Stride(1)]).collect();
        self.define_op(Op::AsyncCopy, &[target, source, count, stride, event], &attrs)
    }

    fn async_pointers(&mut self, operands: &mut Operands<'w>) -> Result<(Pointer, Pointer)> {
        let mut named = |name: &str| {
            let id = operands.id()?;
            ensure!(
                self.object(id).map(|object| matches!(self.kind(object.ty), Kind::Pointer(_)))?,
                "{name} must be a pointer"
            );
            self.pointer(id)
        };
        let (to, from) = (named("Destination")?, named("Source")?);
        let other = match to.ty.class {
            StorageClass::Workgroup => StorageClass::CrossWorkgroup,
            StorageClass::CrossWorkgroup => StorageClass::Workgroup,
            class => invalid!(
                "Destination must point into Workgroup or CrossWorkgroup storage, not {class:?}"
            ),
        };
        ensure!(
            from.ty.class == other,
            "Source must point into {other:?} storage, as Destination points into {:?}",
            to.ty.class
        );
        Ok((to, from))
    }

    /// The count, the stride and the event.
    fn async_operands(&mut self, operands: &mut Operands<'w>) -> Result<[Value; 3]> {
        let [count, stride, event] = self.values(operands)?;
        let address = self.module.environment().address_type();
        for (name, value) in [("Num Elements", count), ("Stride", stride)] {
            let bits = address.element().map_or(0, Scalar::bits);
            ensure!(
                self.type_of(value) == address,
                "{name} must be a {bits}-bit integer scalar, as wide as a pointer"
            );
        }
        let is_event =
            |ty: Option<Type>| ty.is_some_and(|ty| self.module.types.kind(ty) == TypeKind::Event);
        ensure!(is_event(self.info(self.outcome.ty).value), "the result type must be OpTypeEvent");
        ensure!(is_event(Some(self.type_of(event))), "Event must be an OpTypeEvent");
        Ok([count, stride, event])
    }

    fn wait_events(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        self.direct_with(operands, Op::WaitEvents, &[Attr::Scope(scope)])
    }
}
