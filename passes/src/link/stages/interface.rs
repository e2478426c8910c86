//! What two neighbouring stages declare, write and read, by component.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, BuiltIn, Inst, InstRef, Modes, Module, Op, QualifierFlags, Space, Stage, Type, TypeKind,
    Variable,
};

use crate::LinkError;
use crate::analysis::slots::{Counts, Slot, components_per_scalar, is_io, reads_input};
use crate::lower::is_captured;
use crate::rewrite::query::{accessed_type, bodies};

/// More than any device has. It keeps the tables here small.
const MAX_LOCATIONS: u32 = 256;
/// The members and elements that one side may have. Those that take no location count too.
const MAX_PARTS: usize = 1 << 20;

/// One 32-bit component of one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cell {
    pub is_patch: bool,
    pub location: u32,
    pub component: u32,
}

/// What a variable says about a cell.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub variable: Variable,
    /// The scalar's memory type.
    pub ty: Type,
    pub flags: QualifierFlags,
}

/// An op on a scalar.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub inst: Inst,
    pub is_store: bool,
    pub ty: Type,
    pub flags: QualifierFlags,
    pub first: Cell,
    /// How many locations a dynamic offset can reach.
    pub reach: Option<u32>,
}

impl Access {
    fn of(module: &Module, inst: InstRef<'_>) -> Option<Self> {
        let (flags, count) = (inst.qualifiers().unwrap_or_default(), inst.locations().unwrap_or(1));
        let offset = module.as_scalar(inst.operands()[1]).filter(|&it| it < count.into());
        let first = Cell {
            is_patch: flags.contains(QualifierFlags::PATCH),
            location: inst.location()? + offset.unwrap_or(0) as u32,
            component: inst.component().unwrap_or(0),
        };
        let (is_store, ty) = (inst.op() == Op::StoreOutput, accessed_type(module, inst));
        Some(Self {
            inst: inst.id(),
            is_store,
            ty,
            flags,
            first,
            reach: offset.is_none().then_some(count),
        })
    }

    /// Where its scalar may start.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let locations = self.first.location..self.first.location + self.reach.unwrap_or(1);
        locations.map(move |location| Cell { location, ..self.first })
    }

    /// Makes one with a constant offset name another cell.
    pub fn move_to(self, module: &mut Module, cell: Cell) {
        let is_place =
            |it: &&Attr| matches!(it, Attr::Location(_) | Attr::Locations(_) | Attr::Component(_));
        let component = (cell.component > 0).then_some(Attr::Component(cell.component));
        let others = module.inst(self.inst).attrs().iter().filter(|it| !is_place(it)).copied();
        let attrs = [Attr::Location(cell.location)].into_iter().chain(component).chain(others);
        let attrs: SmallVec<[Attr; 8]> = attrs.collect();
        module.set_attrs(self.inst, &attrs);
        module.operands_mut(self.inst)[1] = module.zero(Type::I32);
    }
}

/// The outputs of one stage, or the inputs of the next.
pub(super) struct Side {
    pub stage: Stage,
    pub space: Space,
    pub declared: BTreeMap<Cell, Declared>,
    /// In the order of the text.
    pub accesses: Vec<Access>,
    /// The variables that transform feedback captures.
    captured: HashSet<Variable>,
    /// The variables that matter as they are declared, whatever the code does with them.
    pub fixed: HashSet<Variable>,
    /// The ops that name a built-in, and whether each is a store.
    builtins: Vec<(Inst, BuiltIn, bool)>,
    /// The members and elements met so far.
    parts: usize,
}

impl Side {
    fn of(module: &Module, space: Space) -> Result<Self, LinkError> {
        let entry = &module.entry_points[0];
        let (declared, accesses, captured, fixed, builtins) = Default::default();
        let mut side = Self {
            stage: entry.stage,
            space,
            declared,
            accesses,
            captured,
            fixed,
            builtins,
            parts: 0,
        };
        let mut counts = Counts::default();
        for &variable in entry.interface.iter().filter(|&&it| module.variable(it).space() == space)
        {
            let Some(slot) = Slot::of(&module.types, module.variable(variable), entry.stage) else {
                continue;
            };
            let members = module.types.members(slot.ty).iter().map(|it| it.qualifiers);
            side.count_parts(members.len())?;
            if members.chain([slot.qualifiers]).all(|it| it.builtin.is_none()) {
                side.check_reach(slot.locations(&module.types, &mut counts))?;
                side.declare(module, variable, slot, &mut counts)?;
            }
            if is_captured(module, entry, variable) {
                side.captured.insert(variable);
                side.fixed.insert(variable);
            }
        }
        let insts = bodies(module).into_iter().flat_map(|body| module.insts_in(body));
        for inst in
            insts.filter(|it| is_io(it.op()) && reads_input(it.op()) == (space == Space::Input))
        {
            side.builtins
                .extend(inst.builtin().map(|it| (inst.id(), it, inst.op() == Op::StoreOutput)));
            if let Some(access) = Access::of(module, inst) {
                side.check_reach(access.first.location + access.reach.unwrap_or(1))?;
                side.accesses.push(access);
            }
        }
        Ok(side)
    }

    fn check_reach(&self, end: u32) -> Result<(), LinkError> {
        let problem = || {
            format!(
                "the {} shader's {}s go beyond location {}",
                self.stage,
                self.space,
                MAX_LOCATIONS - 1
            )
        };
        if end <= MAX_LOCATIONS { Ok(()) } else { Err(LinkError::Pipeline(problem())) }
    }

    fn count_parts(&mut self, more: usize) -> Result<(), LinkError> {
        self.parts += more;
        let Self { stage, space, .. } = *self;
        let problem = || format!("the {stage} shader's {space}s have more than {MAX_PARTS} parts");
        if self.parts <= MAX_PARTS { Ok(()) } else { Err(LinkError::Pipeline(problem())) }
    }

    fn declare(
        &mut self,
        module: &Module,
        variable: Variable,
        slot: Slot,
        counts: &mut Counts,
    ) -> Result<(), LinkError> {
        let (types, qualifiers) = (&module.types, slot.qualifiers);
        let parts: Vec<Slot> = match types.kind(slot.ty) {
            _ if slot.locations(types, counts) == 0 => return Ok(()),
            TypeKind::Struct(_) => slot.members(types, counts).collect(),
            TypeKind::Array(_) | TypeKind::Matrix(_) => {
                let length =
                    types.child_count(slot.ty).filter(|_| !slot.is_over_views()).unwrap_or(1);
                (0..length).filter_map(|index| slot.element(types, index, counts)).collect()
            }
            _ => {
                let Some(first) = qualifiers.location else { return Ok(()) };
                self.check_reach(first.saturating_add(slot.locations(types, counts)))?;
                let value =
                    types.value_type(slot.ty).filter(|ty| ty.is_numeric()).unwrap_or(Type::I64);
                let ty = if slot.ty.is_numeric() { slot.ty } else { value }.with_count(1);
                let (flags, start) = (qualifiers.flags, qualifiers.component.unwrap_or(0));
                for word in start..start + value.count() * components_per_scalar(value) {
                    let is_patch = flags.contains(QualifierFlags::PATCH);
                    let cell = Cell { is_patch, location: first + word / 4, component: word % 4 };
                    self.declared.insert(cell, Declared { variable, ty, flags });
                }
                // To declare a `sample` input is to ask for sample shading.
                let is_by_sample =
                    self.stage == Stage::Fragment && flags.contains(QualifierFlags::SAMPLE);
                if is_by_sample
                    || flags.contains(QualifierFlags::PER_VIEW)
                    || qualifiers.stream > Some(0)
                {
                    self.fixed.insert(variable);
                }
                return Ok(());
            }
        };
        self.count_parts(parts.len())?;
        parts.into_iter().try_for_each(|part| self.declare(module, variable, part, counts))
    }

    /// The qualifiers of the cell that an access names.
    pub fn flags(&self, access: Access) -> QualifierFlags {
        self.declared.get(&access.first).map_or(access.flags, |it| it.flags)
    }

    /// Those of them that say how an input is filled in. A location has only one way.
    pub fn manner(&self, access: Access) -> QualifierFlags {
        use QualifierFlags as Flags;
        let interpolation = Flags::FLAT | Flags::NO_PERSPECTIVE | Flags::CENTROID | Flags::SAMPLE;
        self.flags(access)
            & match self.stage {
                Stage::Fragment => {
                    interpolation
                        | Flags::PER_VERTEX
                        | Flags::EXPLICIT_INTERPOLATION
                        | Flags::PER_PRIMITIVE
                }
                _ => Flags::PATCH,
            }
    }
}

pub(super) struct Interface {
    pub outputs: Side,
    pub inputs: Side,
}

impl Interface {
    pub fn between(from: &Module, to: &Module) -> Result<Self, LinkError> {
        Ok(Self { outputs: Side::of(from, Space::Output)?, inputs: Side::of(to, Space::Input)? })
    }

    /// Compares each input that is read with its output. Shaders often declare more than they read.
    pub fn check(&self, to: &Module) -> Result<(), LinkError> {
        let stores = self.outputs.accesses.iter().filter(|it| it.is_store && it.reach.is_none());
        let stored: BTreeMap<Cell, Type> = stores.map(|it| (it.first, it.ty)).collect();
        for &read in &self.inputs.accesses {
            let input = self.inputs.declared.get(&read.first);
            let is_own = |cell: &Cell| {
                self.inputs.declared.get(cell).map(|it| it.variable) == input.map(|it| it.variable)
            };
            for cell in read.cells().filter(is_own) {
                let stored =
                    stored.get(&cell).filter(|_| read.reach.is_none()).map(|&ty| [ty, read.ty]);
                let Some(difference) = self.difference(to, cell, stored) else { continue };
                let name = input.map_or("", |it| to.text(to.variable(it.variable).name)).into();
                let (Cell { location, component, .. }, stage) = (cell, self.inputs.stage);
                return Err(LinkError::Interface { stage, name, location, component, difference });
            }
        }
        Ok(())
    }

    /// `accessed` has the types that the code of the two stages gives the cell.
    fn difference(
        &self,
        module: &Module,
        cell: Cell,
        accessed: Option<[Type; 2]>,
    ) -> Option<String> {
        let from = self.outputs.stage;
        let (output, input) = (self.outputs.declared.get(&cell), self.inputs.declared.get(&cell));
        if output.is_none() && accessed.is_none() {
            let other = Cell { is_patch: !cell.is_patch, ..cell };
            return Some(match self.outputs.declared.contains_key(&other) {
                true => format!("only one of it and the {from} shader's output belongs to a patch"),
                false => format!("the {from} shader has no output there"),
            });
        }
        let declared = output.zip(input);
        if declared
            .is_some_and(|(a, b)| (a.flags ^ b.flags).contains(QualifierFlags::PER_PRIMITIVE))
        {
            return Some(format!(
                "only one of it and the {from} shader's output belongs to a primitive"
            ));
        }
        let types = declared.map(|(a, b)| [a.ty.signless(), b.ty.signless()]);
        let [given, taken] = types.into_iter().chain(accessed).find(|[a, b]| a != b)?;
        let [given, taken] = [given, taken].map(|ty| module.display_type(ty));
        Some(format!("it is {taken}, and the {from} shader outputs {given}"))
    }

    /// Removes the stores that neither stage reads and nothing captures.
    pub fn remove_unread(&self, from: &mut Module) -> bool {
        let (outputs, before) = (&self.outputs, from.inst_count());
        let reads = self.inputs.accesses.iter().chain(&outputs.accesses).filter(|it| !it.is_store);
        let captured =
            outputs.declared.iter().filter(|(_, it)| outputs.captured.contains(&it.variable));
        let needed: BTreeSet<Cell> =
            reads.flat_map(|it| it.cells()).chain(captured.map(|it| *it.0)).collect();
        for store in outputs.accesses.iter().filter(|it| it.is_store) {
            if from.inst(store.inst).xfb_buffer().is_none()
                && !store.cells().any(|it| needed.contains(&it))
            {
                from.remove(store.inst);
            }
        }
        let captures = from.entry_points[0].info.modes.contains(Modes::TRANSFORM_FEEDBACK);
        if self.inputs.stage != Stage::Fragment && !captures {
            self.remove_unread_builtins(from);
        }
        from.inst_count() < before
    }

    /// Before the last stage, these built-ins are only a way to pass a value on.
    fn remove_unread_builtins(&self, from: &mut Module) {
        use BuiltIn::*;
        let all = self.inputs.builtins.iter().chain(&self.outputs.builtins);
        let read: BTreeSet<BuiltIn> = all.filter(|it| !it.2).map(|it| it.1).collect();
        for &(inst, builtin, _) in &self.outputs.builtins {
            if matches!(builtin, Position | PointSize | ClipDistance | CullDistance)
                && !read.contains(&builtin)
            {
                from.remove(inst);
            }
        }
    }
}
