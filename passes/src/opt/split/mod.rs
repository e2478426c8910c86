//! Splits aggregate locals into one local for each part.
//!
//! The parts that constant indices reach form a tree, which is built only where the code goes, so
//! an array's length costs nothing. A part stays whole when it is indexed at run time, or when its
//! pointer is used for anything but a deref or a copy. Its siblings are still split off.

mod coalesce;

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Cursor, Inst, InstRef, Module, Name, Op, Region, Space, Substitution, Type,
    Value,
};

use super::locals::Locals;
use crate::Error;
use crate::rewrite::query::{bodies, is_observable, is_undef, pointee, signed_index};
use crate::rewrite::walk::for_each_non_arithmetic;
use crate::rewrite::{SideTable, copy};
use coalesce::{coalesce, is_large};

/// The most leaves that one copy is expanded into.
const MAX_COPY_LEAVES: u32 = 1024;
/// The most leaves that all copies of large aggregates are expanded into.
const COPY_BUDGET: u32 = 1 << 16;
/// Enough parts for most modules.
const FIRST_ROOM: usize = 28;

/// Replaces each struct, matrix or array local that constants index by locals for its parts, and
/// expands the copies to and from it. First, a large local that ends in a copy to a new one becomes
/// one with it.
pub fn split_variables(module: &mut Module) -> Result<bool, Error> {
    Ok(Locals::of(module).may_split && run(module, &mut Substitution::new())?)
}

pub(super) fn run(module: &mut Module, substitution: &mut Substitution) -> Result<bool, Error> {
    let mut splitter = Splitter {
        parts: Vec::with_capacity(FIRST_ROOM),
        children: HashMap::with_capacity(FIRST_ROOM),
        part_of: SideTable::with_len(module.value_count()),
        substitution,
        involved: Vec::with_capacity(4 * FIRST_ROOM),
        budget: COPY_BUDGET,
        copies_much: false,
        progress: false,
    };
    for body in bodies(module) {
        let budget = splitter.budget;
        let mut may_rewrite = splitter.survey(module, body);
        if splitter.copies_much && coalesce(module, body, splitter.substitution) {
            (splitter.budget, splitter.progress) = (budget, true);
            may_rewrite = splitter.survey(module, body);
        }
        if may_rewrite {
            splitter.rewrite(module)?;
        }
    }
    Ok(splitter.progress)
}

/// A local, or a member or element of another part.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    name: Name,
    parent: Option<u32>,
    /// The local that it belongs to.
    root: Inst,
    /// Its children take its place.
    is_split: bool,
    /// The local that holds it, once it has one.
    local: Option<Value>,
}

/// One side of a copy.
#[derive(Clone, Copy)]
enum Side {
    Split(u32),
    Memory(copy::Part),
}

struct Splitter<'s> {
    parts: Vec<Part>,
    children: HashMap<(u32, u32), u32>,
    part_of: SideTable<Value, Option<u32>>,
    substitution: &'s mut Substitution,
    /// The aggregate locals, the uses of their parts and the copies, in the order of the text.
    involved: Vec<Inst>,
    budget: u32,
    /// The function copies a large local to another.
    copies_much: bool,
    progress: bool,
}

impl Splitter<'_> {
    /// Decides which parts are split, and returns whether there may be anything to rewrite.
    #[inline(never)]
    fn survey(&mut self, module: &Module, body: Region) -> bool {
        let first = self.parts.len();
        self.involved.clear();
        self.copies_much = false;
        for_each_non_arithmetic(module, body, |inst| {
            if matches!(inst.op(), Op::Local | Op::Copy) || self.part_of.has_any(inst.operands()) {
                self.note(module, inst.id());
            }
        });
        for part in first..self.parts.len() {
            if let Some(parent) = self.parts[part].parent {
                self.parts[part].is_split &= self.parts[parent as usize].is_split;
            }
        }
        self.parts[first..].iter().any(|part| part.is_split)
            || self.involved.iter().any(|&inst| module.inst(inst).op() == Op::Copy)
    }

    #[inline(never)]
    fn note(&mut self, module: &Module, inst: Inst) {
        let inst = module.inst(inst);
        if inst.op() == Op::Local && !self.declare(module, inst) {
            return;
        }
        for (position, &operand) in inst.operands().iter().enumerate() {
            if let Some(part) = self.part_of[operand] {
                self.note_use(module, inst, position, part);
            }
        }
        if inst.op() == Op::Copy {
            let is_large_part = |part: u32| is_large(module, self.parts[part as usize].ty);
            let mut sides = inst.operands().iter().map(|&side| self.part_of[side]);
            self.copies_much |= sides.all(|part| part.is_some_and(is_large_part));
        }
        self.involved.push(inst.id());
    }

    /// Notes a local, and returns whether it is an aggregate.
    fn declare(&mut self, module: &Module, local: InstRef<'_>) -> bool {
        let ty = pointee(module, local.result());
        let Some(ty) = ty.filter(|&ty| module.types.child_count(ty).is_some()) else {
            return false;
        };
        let name = module.value_name(local.result());
        self.part_of[local.result()] = Some(self.parts.len() as u32);
        self.parts.push(Part {
            ty,
            name,
            parent: None,
            root: local.id(),
            is_split: true,
            local: None,
        });
        true
    }

    fn note_use(&mut self, module: &Module, user: InstRef<'_>, position: usize, part: u32) {
        let Part { ty, root, .. } = self.parts[part as usize];
        if let Some(index) = constant_index(module, user, ty).filter(|_| position == 0) {
            self.part_of[user.result()] = Some(self.child(module, part, index));
            return;
        }
        match (user.op(), position) {
            (Op::Load | Op::Store | Op::LifetimeStart | Op::LifetimeEnd, 0) => {}
            (Op::Index, 0) if !module.types.is_aggregate(ty) => {
                self.part_of[user.result()] = Some(part);
            }
            (Op::Copy, _) if !is_observable(user) && self.affords_copy(module, ty) => {}
            // A kernel may compute the address of one part from that of another.
            _ if module.environment().is_kernel() => {
                let whole = self.part_of[module.inst(root).result()].unwrap_or(part);
                self.parts[whole as usize].is_split = false;
            }
            _ => self.parts[part as usize].is_split = false,
        }
    }

    fn affords_copy(&mut self, module: &Module, ty: Type) -> bool {
        let cost = if is_large(module, ty) { module.types.weight(ty) } else { 0 };
        let affords = cost <= self.budget.min(MAX_COPY_LEAVES);
        self.budget -= if affords { cost } else { 0 };
        affords
    }

    fn child(&mut self, module: &Module, parent: u32, index: u32) -> u32 {
        *self.children.entry((parent, index)).or_insert_with(|| {
            let whole = self.parts[parent as usize];
            let ty = module.types.child(whole.ty, index).map_or(whole.ty, |(ty, _)| ty);
            let member = module.types.members(whole.ty).get(index as usize);
            let name = member.map_or(whole.name, |member| member.name);
            let is_split = module.types.child_count(ty).is_some();
            self.parts.push(Part {
                ty,
                name,
                parent: Some(parent),
                is_split,
                local: None,
                ..whole
            });
            self.parts.len() as u32 - 1
        })
    }

    fn split_part(&self, pointer: Value) -> Option<u32> {
        self.part_of[pointer].filter(|&part| self.parts[part as usize].is_split)
    }

    #[inline(never)]
    fn rewrite(&mut self, module: &mut Module) -> Result<(), Error> {
        self.substitution.reserve(module);
        let mut obsolete = 0;
        for position in 0..self.involved.len() {
            let inst = self.involved[position];
            self.substitution.apply(module, inst);
            let view = module.inst(inst);
            let base = view.operands().first().and_then(|&base| self.split_part(base));
            match (view.op(), base) {
                (Op::Local, _) if self.split_part(view.result()).is_some() => {}
                (Op::Copy, _) if self.expands(module, view) => self.expand_copy(module, inst)?,
                (Op::Member | Op::Index, Some(parent)) => {
                    let result = view.result();
                    let child = self.part_of[result].unwrap_or(parent);
                    if let Side::Memory(local) = self.enter(module, child)? {
                        self.substitution.replace(result, local.pointer);
                    }
                }
                (Op::LifetimeStart | Op::LifetimeEnd, Some(_)) => {}
                _ => continue,
            }
            self.involved[obsolete] = inst;
            obsolete += 1;
        }
        self.progress |= obsolete > 0;
        self.involved[..obsolete].iter().for_each(|&inst| module.remove(inst));
        Ok(())
    }

    /// Goes to a child of a split part. One that is not split in turn gets its local here.
    fn enter(&mut self, module: &mut Module, child: u32) -> Result<Side, Error> {
        let Part { ty, name, root, is_split, local, .. } = self.parts[child as usize];
        if is_split {
            return Ok(Side::Split(child));
        }
        if let Some(local) = local {
            return Ok(Side::Memory(copy::Part::whole(local)));
        }
        let pointer = module.types.pointer(Space::Function, ty)?;
        let align = module.inst(root).align().map(Attr::Align);
        let mut b = Builder::new(module, Cursor::Before(root));
        let local = b.value(Op::Local, &[], align.as_slice(), pointer);
        module.set_value_name(local, name);
        self.parts[child as usize].local = Some(local);
        Ok(Side::Memory(copy::Part::whole(local)))
    }

    /// A copy of a single value is expanded too, so that a local on either side can be promoted.
    fn expands(&self, module: &Module, copy: InstRef<'_>) -> bool {
        copy.operands().iter().any(|&side| {
            self.split_part(side).is_some()
                || module.type_of(side).points_into(Space::Function)
                    && pointee(module, side).is_some_and(|ty| !module.types.is_aggregate(ty))
        })
    }

    fn expand_copy(&mut self, module: &mut Module, copy: Inst) -> Result<(), Error> {
        let sides = [0, 1].map(|position| {
            let pointer = module.inst(copy).operands()[position];
            self.split_part(pointer).map_or(Side::Memory(copy::Part::whole(pointer)), Side::Split)
        });
        self.copy_parts(module, copy, sides)
    }

    fn copy_parts(
        &mut self,
        module: &mut Module,
        copy: Inst,
        sides: [Side; 2],
    ) -> Result<(), Error> {
        let part = match sides {
            [Side::Split(part), _] | [_, Side::Split(part)] => self.parts[part as usize],
            [Side::Memory(to), Side::Memory(from)] => {
                copy::copy_part(&mut Builder::new(module, Cursor::Before(copy)), copy, to, from);
                return Ok(());
            }
        };
        module.check_room(0)?;
        for index in 0..module.types.child_count(part.ty).unwrap_or(0) {
            let [to, from] = sides.map(|side| match side {
                Side::Split(parent) => {
                    let child = self.child(module, parent, index);
                    self.enter(module, child)
                }
                Side::Memory(base) => base
                    .child(&mut Builder::new(module, Cursor::Before(copy)), index)
                    .map(Side::Memory),
            });
            self.copy_parts(module, copy, [to?, from?])?;
        }
        Ok(())
    }
}

/// The child of `whole` that a `member` or an `index` picks, when it is constant and exists. Undef
/// picks the first.
#[inline]
fn constant_index(module: &Module, deref: InstRef<'_>, whole: Type) -> Option<u32> {
    let index = match deref.op() {
        Op::Member => return deref.index(),
        Op::Index => deref.operands()[1],
        _ => return None,
    };
    let count = module.types.child_count(whole)?;
    if is_undef(module, index) {
        return Some(0);
    }
    signed_index(module, index).filter(|&index| index < count)
}
