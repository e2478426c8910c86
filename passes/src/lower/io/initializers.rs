//! An output's initializer as stores at the start of each entry point that declares it.

use spv2ir_ir::{Attr, Builder, Cursor, Module, Op, Scope, Semantics, Stage};

use super::Ports;
use crate::Error;
use crate::rewrite::copy::store_constant;

impl Ports {
    pub(super) fn store_initializers(&mut self, module: &mut Module) -> Result<bool, Error> {
        let mut progress = false;
        for position in 0..module.entry_points.len() {
            let entry = &module.entry_points[position];
            let lowered = entry.interface.iter().filter(|&it| self.ports.contains_key(*it));
            let defs = lowered.map(|&variable| module.variable(variable));
            let stores: Vec<_> =
                defs.filter_map(|def| Some((def.pointer(), def.initializer?))).collect();
            let Some(body) = module.function(entry.function).body().filter(|_| !stores.is_empty())
            else {
                continue;
            };
            let is_shared = matches!(entry.stage, Stage::TessControl | Stage::Mesh);
            let b = &mut Builder::new(module, Cursor::Start(body));
            for (to, constant) in stores {
                store_constant(b, to, constant, false)?;
            }
            // No invocation may write a shared output while another still initializes it.
            if is_shared {
                let semantics = Semantics::ACQUIRE | Semantics::RELEASE | Semantics::OUTPUT;
                let scopes = [Attr::Scope, Attr::MemoryScope].map(|attr| attr(Scope::Workgroup));
                let attrs = [scopes[0], scopes[1], Attr::Semantics(semantics)];
                b.effect(Op::Barrier, &[], &attrs);
            }
            progress = true;
        }
        for variable in self.ports.keys() {
            progress |= module.variable_mut(variable).initializer.take().is_some();
        }
        Ok(progress)
    }
}
