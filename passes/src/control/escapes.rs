//! An `escape` relies on dominance, which new edges and copies of code break. So a pass that makes
//! those first sends each escaping value through a local, and promotes the locals when it is done.

use hashbrown::HashMap;
use spv2ir_ir::{Builder, Cursor, Def, Inst, InstRef, Module, Op, Region, Space, Type, Value};

use crate::Error;
use crate::opt::promote_chosen;

/// The locals that a pass adds for a while.
pub(super) struct Temporaries {
    first_value: usize,
}

impl Temporaries {
    pub(super) fn new(module: &Module) -> Self {
        Self { first_value: module.value_count() }
    }

    pub(super) fn add(&self, module: &mut Module, body: Region, ty: Type) -> Result<Value, Error> {
        let pointer = module.types.pointer(Space::Function, ty)?;
        Ok(Builder::new(module, Cursor::Start(body)).value(Op::Local, &[], &[], pointer))
    }

    /// Turns each `escape` of a function into a load.
    pub(super) fn hold_escapes(&self, module: &mut Module, body: Region) -> Result<(), Error> {
        let escapes = module.insts_in(body).filter(|inst| inst.op() == Op::Escape);
        let mut locals = HashMap::new();
        for escape in escapes.map(InstRef::id).collect::<Vec<Inst>>() {
            let value = module.inst(escape).operands()[0];
            let defined = match module.def(value) {
                _ if module.home(value) == Some(body) => continue,
                Def::Result(inst) => Cursor::After(inst),
                Def::Param(region) => Cursor::Start(region),
                _ => continue,
            };
            if !locals.contains_key(&value) {
                let local = self.add(module, body, module.type_of(value))?;
                Builder::new(module, defined).effect(Op::Store, &[local, value], &[]);
                locals.insert(value, local);
            }
            module.rewrite(escape, Op::Load, &[locals[&value]], &[]);
        }
        Ok(())
    }

    pub(super) fn promote(self, module: &mut Module) {
        promote_chosen(module, &|local| local.index() >= self.first_value);
    }
}
