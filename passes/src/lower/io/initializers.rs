//! An output's initializer as stores at the start of each entry point that declares it.

use spv2ir_ir::{Attr, Cursor, Module, NewInst, Op, Scope, Semantics, Stage, Value};

use super::Lowering;
use crate::Error;
use crate::lower::copies::{Part, child, pointee};
use crate::lower::emit::Emitter;
use crate::lower::term::Term;

impl Lowering {
    pub(super) fn store_initializers(&mut self, module: &mut Module) -> Result<bool, Error> {
        let mut progress = false;
        for position in 0..module.entry_points.len() {
            let entry = &module.entry_points[position];
            let lowered = entry.interface.iter().filter(|&it| self.ports.contains_key(it));
            let defs = lowered.map(|&variable| module.variable(variable));
            let stores: Vec<_> =
                defs.filter_map(|def| Some((def.pointer(), def.initializer?))).collect();
            let Some(body) = module.function(entry.function).body().filter(|_| !stores.is_empty())
            else {
                continue;
            };
            let is_shared = matches!(entry.stage, Stage::TessControl | Stage::Mesh);
            let e = Emitter::at(module, Cursor::Start(body));
            stores.into_iter().try_for_each(|(to, constant)| self.store(e.term(to), constant))?;
            // No invocation may write a shared output while another still initializes it.
            if is_shared {
                let semantics = Semantics::ACQUIRE | Semantics::RELEASE | Semantics::OUTPUT;
                let scopes = [Attr::Scope, Attr::MemoryScope].map(|attr| attr(Scope::Workgroup));
                let attrs = [scopes[0], scopes[1], Attr::Semantics(semantics)];
                e.inst(NewInst::new(Op::Barrier, &[], &[]).attrs(&attrs));
            }
            progress = true;
        }
        for &variable in self.ports.keys() {
            progress |= module.variable_mut(variable).initializer.take().is_some();
        }
        Ok(progress)
    }

    fn store(&self, pointer: Term<'_>, constant: Value) -> Result<(), Error> {
        let e = pointer.emitter;
        e.module().check_room(0)?;
        let Some(count) = e.module().types.child_count(pointee(pointer)) else {
            e.inst(NewInst::new(Op::Store, &[pointer.value, constant], &[]));
            return Ok(());
        };
        (0..count).try_for_each(|index| {
            let part = e.builder().module.constant_child(constant, index);
            let (pointer, _) = child(pointer, Part::Fixed(index))?;
            part.map_or(Ok(()), |part| self.store(pointer, part))
        })
    }
}
