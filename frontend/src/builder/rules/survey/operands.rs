//! Which operands are ids, and where each id is used.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::prelude::*;
use crate::decode::Operands;
use crate::grammar;

/// For each instruction's result, a run of `users`.
pub struct Uses {
    starts: Vec<u32>,
    /// The place of an instruction, and of the id among its operands.
    users: Vec<(u32, u32)>,
}

impl<'w> Survey<'w> {
    /// Visits the kind of each of [`Inst::args`], and its place. A string is visited once.
    pub fn for_each_operand(&self, inst: &Inst<'w>, mut visit: impl FnMut(OperandKind, usize)) {
        let skip_result = |opcode: u16| {
            let info = grammar::opcode(opcode)?;
            info.operands.get(usize::from(info.has_type) + usize::from(info.has_result)..)
        };
        let (expected, mut place) = match inst.op {
            Spv::SpecConstantOp => (skip_result(inst.arg(0) as u16), 1),
            _ => (skip_result(inst.opcode), 0),
        };
        self.visit_operands(inst, expected.unwrap_or_default(), &mut place, &mut visit);
    }

    /// It recurses only as deep as the grammar's enumerants have parameters.
    fn visit_operands(
        &self,
        inst: &Inst<'w>,
        expected: &[LogicalOperand],
        place: &mut usize,
        visit: &mut impl FnMut(OperandKind, usize),
    ) {
        use OperandKind::*;
        for operand in expected {
            while let Some(&word) = inst.args.get(*place) {
                let mut take = |kind, words: usize| {
                    if *place < inst.args.len() {
                        visit(kind, *place);
                    }
                    *place += words;
                };
                match operand.kind {
                    IdRef => take(IdRef, 1),
                    PairIdRefIdRef => [IdRef, IdRef].into_iter().for_each(|kind| take(kind, 1)),
                    PairIdRefLiteralInteger => {
                        [IdRef, LiteralInteger].into_iter().for_each(|kind| take(kind, 1))
                    }
                    PairLiteralIntegerIdRef => {
                        take(
                            LiteralInteger,
                            if self.type_of(inst.arg(0)).is_int(64) { 2 } else { 1 },
                        );
                        take(IdRef, 1);
                    }
                    LiteralString => {
                        let mut rest = Operands::from(inst.args_from(*place));
                        let after = rest.string().map_or(0, |_| rest.len());
                        visit(LiteralString, std::mem::replace(place, inst.args.len() - after));
                    }
                    kind => {
                        take(kind, 1);
                        for enumerant in enumerants(kind, word) {
                            self.visit_operands(inst, enumerant.parameters, place, visit);
                        }
                    }
                }
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
    }

    /// Visits each id among [`Inst::args`], and its place.
    pub fn for_each_id(&self, inst: &Inst<'w>, mut visit: impl FnMut(Id, usize)) {
        if inst.op == Spv::ExtInst && !self.takes_only_ids(inst) {
            return visit(inst.arg(0), 0);
        }
        self.for_each_operand(inst, |kind, place| {
            if matches!(
                kind,
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics
            ) {
                visit(inst.arg(place), place);
            }
        });
    }

    /// Whether each id that the instruction at this offset uses is defined.
    pub fn has_its_operands(&self, at: u32) -> bool {
        let Ok(place) = self.insts.binary_search_by_key(&at, |inst| inst.at) else { return true };
        let inst = &self.insts[place];
        let mut has_all = inst.ty == 0 || self.def(inst.ty).id != 0;
        self.for_each_id(inst, |id, _| has_all &= self.def(id).id != 0);
        has_all
    }

    /// Whether the name of an extended instruction's set starts so.
    #[inline(always)]
    pub fn is_from_set(&self, ext_inst: &Inst<'w>, start: &str) -> bool {
        let (name, (whole, rest)) = (self.def(ext_inst.arg(0)).args, start.as_bytes().as_chunks());
        let Some((head, tail)) = name.split_at_checked(whole.len()) else { return false };
        head.iter().zip(whole).all(|(word, bytes)| word.to_le_bytes() == *bytes)
            && (rest.is_empty()
                || tail.first().is_some_and(|it| it.to_le_bytes().starts_with(rest)))
    }

    /// The instructions that may have a scope.
    pub fn scoped_instructions(&self) -> impl Iterator<Item = &Inst<'w>> {
        // Memory operands and image operands have scopes only in Vulkan's memory model.
        let has_model = self.has(Capability::VulkanMemoryModel);
        self.each_where(move |info| {
            info.operands.iter().any(|operand| match operand.kind {
                OperandKind::MemoryAccess | OperandKind::ImageOperands => has_model,
                kind => kind == OperandKind::IdScope,
            })
        })
    }

    /// OpenCL's sets and the older debug sets have literals among their operands.
    fn takes_only_ids(&self, ext_inst: &Inst<'w>) -> bool {
        !self.is_from_set(ext_inst, "Open") && !self.is_from_set(ext_inst, "Debu")
    }

    /// The instructions that have an id among their [`Inst::args`], each with its place there.
    /// Names, decorations and entry points count. The first call reads the whole module.
    pub fn uses(&self, id: Id) -> impl Iterator<Item = (&Inst<'w>, usize)> {
        let Uses { starts, users } = self.uses.get_or_init(|| self.find_uses());
        let run = match starts.get(self.place_of(id) as usize..) {
            Some(&[start, end, ..]) => &users[start as usize..end as usize],
            _ => &[],
        };
        run.iter().map(|&(user, place)| (&self.insts[user as usize], place as usize))
    }

    fn find_uses(&self) -> Uses {
        let (mut starts, mut found) = (vec![0; self.insts.len() + 1], Vec::new());
        for (user, inst) in self.insts.iter().enumerate() {
            self.for_each_id(inst, |id, place| {
                let def = self.place_of(id);
                if let Some(count) = starts.get_mut(def as usize) {
                    *count += 1;
                    found.push((def, (user as u32, place as u32)));
                }
            });
        }
        (1..starts.len()).for_each(|def| starts[def] += starts[def - 1]);
        let mut users = vec![(0, 0); found.len()];
        for (def, user) in found.into_iter().rev() {
            starts[def as usize] -= 1;
            users[starts[def as usize] as usize] = user;
        }
        Uses { starts, users }
    }
}

/// What a word of this kind names: one enumerant, or one for each bit of a mask.
fn enumerants(kind: OperandKind, word: u32) -> impl Iterator<Item = &'static grammar::Enumerant> {
    let enumeration = grammar::enumeration(kind);
    let mut rest = Some(word);
    std::iter::from_fn(move || {
        let (enumeration, word) = (enumeration?, rest?);
        let value = if enumeration.is_mask() { word & word.wrapping_neg() } else { word };
        rest = Some(word - value).filter(|&rest| rest != 0);
        enumeration.get(value)
    })
}
