//! Locals that last for one pass.

use hashbrown::HashMap;
use spv2ir_ir::{Builder, Cursor, Def, Event, Inst, Module, Op, Region, Space, Type, Value};

use crate::Error;
use crate::opt::promote_chosen;

/// The locals that a pass adds for a while, in place of working out phis.
///
/// An `escape` relies on dominance, which new edges and copies of code break. So a pass that makes
/// those first calls [`Self::hold_escapes`], and [`Self::promote`] when it is done.
///
/// ```
/// # use spv2ir_ir::{Module, Region};
/// # use spv2ir_passes::{Error, rewrite::Temporaries};
/// fn reshape(module: &mut Module, body: Region, add_edges: fn(&mut Module)) -> Result<(), Error> {
///     let temporaries = Temporaries::new(module);
///     temporaries.hold_escapes(module, body)?;
///     add_edges(module);
///     Ok(temporaries.promote(module))
/// }
/// ```
#[derive(Debug)]
pub struct Temporaries {
    first_value: usize,
}

impl Temporaries {
    /// Takes every local that is added to the module from now on as temporary.
    pub fn new(module: &Module) -> Self {
        Self { first_value: module.value_count() }
    }

    /// Adds a local to the function with this body, and returns its pointer.
    pub fn add(&self, module: &mut Module, body: Region, ty: Type) -> Result<Value, Error> {
        let pointer = module.types.pointer(Space::Function, ty)?;
        Ok(Builder::new(module, Cursor::Start(body)).local(pointer))
    }

    /// Turns each `escape` of a function into a load.
    pub fn hold_escapes(&self, module: &mut Module, body: Region) -> Result<(), Error> {
        if !module.insts_in(body).any(|inst| inst.op() == Op::Escape) {
            return Ok(());
        }
        let (escapes, reaches) = find_escapes(module, body);
        let mut locals = HashMap::new();
        for escape in escapes {
            let value = module.inst(escape).operands()[0];
            let defined = match module.def(value) {
                _ if module.home(value) == Some(body) => continue,
                Def::Result(inst) => Cursor::After(inst),
                Def::Param(region) => Cursor::Start(region),
                _ => continue,
            };
            if !locals.contains_key(&value) {
                let (ty, reach) = (module.type_of(value), reaches[&value]);
                let local = self.add(module, body, ty)?;
                Builder::new(module, defined).store(local, value);
                // Setting the local on the way in keeps the loops further out from carrying it.
                if reach != body && Some(reach) != module.home(value) {
                    let unset = module.undef(ty);
                    Builder::new(module, Cursor::Start(reach)).store(local, unset);
                }
                locals.insert(value, local);
            }
            module.rewrite(escape, Op::Load, &[locals[&value]], &[]);
        }
        Ok(())
    }

    /// Turns the locals into values.
    pub fn promote(self, module: &mut Module) {
        let is_own = |local: Value| local.index() >= self.first_value;
        if module.insts().any(|inst| inst.op() == Op::Local && is_own(inst.result())) {
            promote_chosen(module, &is_own);
        }
    }
}

/// The escapes of a function, and for each of their values the innermost region that holds its
/// definition and all its escapes.
fn find_escapes(module: &Module, body: Region) -> (Vec<Inst>, HashMap<Value, Region>) {
    let (mut escapes, mut reaches) = (Vec::new(), HashMap::new());
    let (mut open, mut starts) = (Vec::new(), HashMap::new());
    for (event, time) in module.events(body).zip(0u32..) {
        match event {
            Event::Enter(region) => {
                open.push((time, region));
                starts.insert(region, time);
            }
            Event::Leave(_) => drop(open.pop()),
            Event::Inst(inst) if module.inst(inst).op() == Op::Escape => {
                let value = module.inst(inst).operands()[0];
                let defined = module.home(value).and_then(|home| starts.get(&home)).unwrap_or(&0);
                let around = open.partition_point(|(start, _)| start <= defined);
                reaches.insert(value, open[around - 1].1);
                escapes.push(inst);
            }
            _ => {}
        }
    }
    (escapes, reaches)
}
