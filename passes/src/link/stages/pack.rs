//! Moves the components that still pass between two stages together, and declares them afresh.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use spv2ir_ir::{Array, Module, Sign, Type, TypeKind, Variable};

use super::interface::{Cell, Declared, Interface, Side};
use crate::Error;
use crate::analysis::slots::{components_per_scalar, is_arrayed};

pub(super) struct Layout {
    /// The cells whose variables stay as they are, in both stages.
    pinned: BTreeSet<Cell>,
    /// Where each other cell that is in use goes.
    places: BTreeMap<Cell, Cell>,
}

/// Only scalars of one class share a location.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    is_patch: bool,
    /// The bits of [`Side::manner`], or `None` for what only the earlier stage reads.
    manner: Option<u32>,
    bits: u32,
}

impl Layout {
    pub fn of(interface: &Interface, packs: bool) -> Self {
        let (pinned, mut classes) = (pinned(interface), BTreeMap::new());
        for (side, is_input) in [(&interface.outputs, false), (&interface.inputs, true)] {
            for &access in side.accesses.iter().filter(|it| !pinned.contains(&it.first)) {
                let manner = is_input.then(|| side.manner(access).bits());
                let bits = access.ty.element().map_or(32, |it| it.bits());
                classes
                    .insert(access.first, Class { is_patch: access.first.is_patch, manner, bits });
            }
        }
        let end = |places: &BTreeMap<Cell, Cell>| places.values().map(|it| it.location).max();
        let unmoved = classes.keys().map(|&cell| (cell, cell)).collect();
        let packed = packs.then(|| pack(&classes, &pinned)).filter(|it| end(it) <= end(&unmoved));
        Self { places: packed.unwrap_or(unmoved), pinned }
    }

    /// Moves one side's accesses, and gives it a variable for each scalar that moved.
    pub fn apply(&self, module: &mut Module, side: &Side) -> Result<bool, Error> {
        let mut used = BTreeMap::new();
        for access in &side.accesses {
            if let Some(&place) = self.places.get(&access.first) {
                access.move_to(module, place);
                used.extend(side.declared.get(&access.first).map(|&it| (place, (it, access.ty))));
            }
        }
        for (&place, &(old, ty)) in &used {
            let new = declare(module, side, place, old, ty)?;
            module.entry_points[0].interface.push(new);
        }
        let loose = side.declared.iter().filter(|(cell, _)| !self.pinned.contains(cell));
        let old: HashSet<Variable> = loose.map(|(_, it)| it.variable).collect();
        module.entry_points[0].interface.retain(|it| !old.contains(it));
        // Removing them in a fixed order keeps the order of the variables that take their slots.
        let removed: BTreeSet<Variable> = old.into_iter().collect();
        removed.iter().for_each(|&variable| module.remove_variable(variable));
        Ok(!removed.is_empty() || !self.places.is_empty())
    }
}

/// A variable stays when it is fixed or indexed dynamically, or shares a cell with one that stays.
fn pinned(interface: &Interface) -> BTreeSet<Cell> {
    let sides = [&interface.outputs, &interface.inputs];
    let dynamic = sides.iter().flat_map(|side| &side.accesses).filter(|it| it.reach.is_some());
    let mut pinned: BTreeSet<Cell> = dynamic.flat_map(|it| it.cells()).collect();
    let mut variables = sides.map(|side| side.fixed.clone());
    loop {
        let before = pinned.len();
        for (side, variables) in sides.iter().zip(&mut variables) {
            variables
                .extend(pinned.iter().filter_map(|cell| Some(side.declared.get(cell)?.variable)));
            let cells = side.declared.iter().filter(|(_, it)| variables.contains(&it.variable));
            pinned.extend(cells.map(|(&cell, _)| cell));
        }
        if pinned.len() == before {
            return pinned;
        }
    }
}

/// Fills the free locations in turn, class by class, keeping the order within each.
fn pack(classes: &BTreeMap<Cell, Class>, pinned: &BTreeSet<Cell>) -> BTreeMap<Cell, Cell> {
    let taken: HashSet<u32> = pinned.iter().map(|it| it.location).collect();
    let mut free = (0..).filter(|location| !taken.contains(location));
    let mut cells: Vec<(Class, Cell)> =
        classes.iter().map(|(&cell, &class)| (class, cell)).collect();
    cells.sort_unstable();
    let mut places = BTreeMap::new();
    for class in cells.chunk_by(|a, b| a.0 == b.0) {
        let width = class[0].0.bits.div_ceil(32);
        for (row, location) in class.chunks(4 / width as usize).zip(&mut free) {
            for (&(_, cell), at) in row.iter().zip(0..) {
                places.insert(cell, Cell { location, component: at * width, ..cell });
            }
        }
    }
    places
}

fn declare(
    module: &mut Module,
    side: &Side,
    place: Cell,
    old: Declared,
    accessed: Type,
) -> Result<Variable, Error> {
    // The code may pass it at another width than it was declared with.
    let sign =
        old.ty.sign().filter(|_| components_per_scalar(old.ty) == components_per_scalar(accessed));
    let mut ty = accessed.with_sign(sign.unwrap_or(Sign::Unsigned));
    let def = module.variable(old.variable).clone();
    if let Some(whole) = def.ty().filter(|_| is_arrayed(&module.types, &def, side.stage)) {
        let array = Array::new(ty, module.types.child_count(whole), None);
        ty = module.types.intern(TypeKind::Array(array))?;
    }
    let variable = module.add_variable(side.space, Some(ty))?;
    let new = module.variable_mut(variable);
    new.name = def.name;
    new.qualifiers.flags = old.flags;
    new.qualifiers.location = Some(place.location);
    new.qualifiers.component = Some(place.component).filter(|&it| it > 0);
    Ok(variable)
}
