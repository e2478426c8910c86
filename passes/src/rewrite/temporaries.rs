//! Locals that last for one pass.

use hashbrown::HashMap;
use spv2ir_ir::{
    Builder, Cursor, Def, Event, Inst, InstRef, Module, Op, Region, Space, Type, Value, Walk,
};

use super::SideTable;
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
        self.hold_chosen_escapes(module, body, |_, _| true)
    }

    /// The same, for only the escapes whose dominance is about to break.
    pub(crate) fn hold_chosen_escapes(
        &self,
        module: &mut Module,
        body: Region,
        is_chosen: impl Fn(&Module, InstRef<'_>) -> bool,
    ) -> Result<(), Error> {
        let (escapes, reaches) = find_escapes(module, body, is_chosen);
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
        if module.insts_of(Op::Local).any(|inst| is_own(inst.result())) {
            promote_chosen(module, &is_own);
        }
    }
}

/// The escapes of a function, and for each of their values the innermost region that holds its
/// definition and all its escapes.
fn find_escapes(
    module: &Module,
    body: Region,
    is_chosen: impl Fn(&Module, InstRef<'_>) -> bool,
) -> (Vec<Inst>, HashMap<Value, Region>) {
    let (mut escapes, mut reaches) = (Vec::new(), HashMap::new());
    let (mut open, mut starts) = (Vec::new(), SideTable::<Region, u32>::default());
    let (mut walk, mut time) = (Walk::new(body), 0);
    while let Some(event) =
        walk.step_to(module, |it| it.op() == Op::Escape && is_chosen(module, it))
    {
        time += 1;
        match event {
            Event::Enter(region) => {
                open.push((time, region));
                starts[region] = time;
            }
            Event::Leave(_) => drop(open.pop()),
            Event::Inst(escape) => {
                let value = module.inst(escape).operands()[0];
                let defined = module.home(value).map_or(0, |home| starts[home]).max(1);
                let around = open.partition_point(|&(start, _)| start <= defined);
                reaches.insert(value, open[around - 1].1);
                escapes.push(escape);
            }
            Event::End(_) => {}
        }
    }
    (escapes, reaches)
}
