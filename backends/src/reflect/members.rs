//! Which members of its blocks an entry point uses.

use hashbrown::HashMap;
use spv2ir_ir::{Def, InstRef, Module, Op, Value, Variable};
use spv2ir_passes::analysis::Usage;

use super::{Error, RECORD_COST, Reflector};

/// A variable, or a member in it. All the elements of an array count as one.
#[derive(Default)]
struct Part {
    members: Vec<(u32, usize)>,
    /// The code does more with it than take a member's address.
    is_used: bool,
}

/// The parts whose addresses the code takes.
#[derive(Default)]
pub(super) struct MemberUses {
    parts: Vec<Part>,
    roots: HashMap<Variable, usize>,
    children: HashMap<(usize, u32), usize>,
    pointers: HashMap<Value, usize>,
}

impl MemberUses {
    pub fn of(module: &Module, usage: &Usage) -> Self {
        let mut uses = Self::default();
        let bodies = usage.functions().iter().filter_map(|&it| module.function(it).body());
        bodies.flat_map(|body| module.insts_in(body)).for_each(|inst| uses.visit(module, inst));
        uses
    }

    fn visit(&mut self, module: &Module, inst: InstRef<'_>) {
        for &operand in inst.operands() {
            let Some(part) = self.part_at(module, operand) else { continue };
            match (inst.op(), inst.index()) {
                (Op::Member, Some(position)) => {
                    let member = self.member(part, position);
                    self.pointers.insert(inst.result(), member);
                }
                (Op::ArrayLength, Some(position)) => {
                    let member = self.member(part, position);
                    self.parts[member].is_used = true;
                }
                (Op::Index | Op::Escape, _) => drop(self.pointers.insert(inst.result(), part)),
                _ => self.parts[part].is_used = true,
            }
        }
    }

    fn part_at(&mut self, module: &Module, pointer: Value) -> Option<usize> {
        let Def::Variable(variable) = module.def(pointer) else {
            return self.pointers.get(&pointer).copied();
        };
        Some(*self.roots.entry(variable).or_insert_with(|| add(&mut self.parts)))
    }

    fn member(&mut self, holder: usize, position: u32) -> usize {
        *self.children.entry((holder, position)).or_insert_with(|| {
            let member = add(&mut self.parts);
            self.parts[holder].members.push((position, member));
            member
        })
    }
}

fn add(parts: &mut Vec<Part>) -> usize {
    parts.push(Part::default());
    parts.len() - 1
}

impl Reflector<'_> {
    /// The paths to the members that are used, sorted, of a variable that the code names.
    pub(super) fn used_members(
        &mut self,
        uses: &MemberUses,
        variable: Variable,
    ) -> Result<Vec<Vec<u32>>, Error> {
        let (types, mut paths) = (&self.module.types, Vec::new());
        let root = uses.roots.get(&variable).filter(|&&root| !uses.parts[root].is_used);
        let Some(&root) = root else {
            let ty = self.module.variable(variable).ty();
            let count = ty.map_or(0, |ty| types.members(types.innermost(ty)).len());
            self.spend(RECORD_COST * count)?;
            return Ok((0..count as u32).map(|position| vec![position]).collect());
        };
        let mut pending = vec![(Vec::new(), root)];
        while let Some((path, part)) = pending.pop() {
            self.spend(RECORD_COST + size_of_val(path.as_slice()))?;
            if uses.parts[part].is_used {
                paths.push(path);
                continue;
            }
            let members = uses.parts[part].members.iter();
            pending.extend(members.map(|&(at, member)| ([&path[..], &[at]].concat(), member)));
        }
        paths.sort_unstable();
        Ok(paths)
    }
}
