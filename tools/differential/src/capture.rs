//! Adds transform feedback to a binary, which shows a stage's outputs exactly and before clipping.
//!
//! It reads the words itself, so that what is captured does not depend on the code under test.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use spv2ir_ir::Stage;

use crate::blocks::Cell;

pub const HEADER_WORDS: usize = 5;

/// Names an output in any binary with the same interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    BuiltIn(u32),
    /// A location, a component, and a member of the block that starts there.
    Slot(u32, u32, u32),
}

/// A variable, or a member of a block.
struct Output {
    variable: u32,
    /// The block's type, and the member's position in it.
    member: Option<(u32, u32)>,
    ty: u32,
}

/// The layout of a captured vertex.
pub struct Capture {
    model: ExecutionModel,
    entry_name: String,
    offsets: BTreeMap<Key, u32>,
    pub cells: Vec<Cell>,
}

#[derive(Default)]
struct Binary<'a> {
    /// Each instruction's opcode and words.
    instructions: Vec<(Op, &'a [u32])>,
    /// The opcode and the operands after the result, for types, constants and variables.
    definitions: HashMap<u32, (Op, &'a [u32])>,
    variable_types: HashMap<u32, u32>,
    decorations: HashMap<(u32, Option<u32>, u32), u32>,
}

impl<'a> Binary<'a> {
    fn new(words: &'a [u32]) -> Result<Self> {
        let mut binary = Self::default();
        let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
        while let Some(&first) = rest.first() {
            let own;
            (own, rest) = rest
                .split_at_checked((first as usize >> 16).max(1))
                .context("the binary is cut short")?;
            binary.add(Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), own);
        }
        Ok(binary)
    }

    fn add(&mut self, op: Op, words: &'a [u32]) {
        self.instructions.push((op, words));
        let first = |rest: &[u32]| rest.first().copied().unwrap_or(0);
        match (op, &words[1..]) {
            (Op::Decorate, [id, kind, rest @ ..]) => {
                self.decorations.insert((*id, None, *kind), first(rest));
            }
            (Op::MemberDecorate, [id, member, kind, rest @ ..]) => {
                self.decorations.insert((*id, Some(*member), *kind), first(rest));
            }
            (Op::Constant | Op::SpecConstant | Op::Variable, [ty, id, rest @ ..]) => {
                self.variable_types.insert(*id, *ty);
                self.definitions.insert(*id, (op, rest));
            }
            (_, [id, rest @ ..])
                if (Op::TypeInt as u32..=Op::TypePointer as u32).contains(&(op as u32)) =>
            {
                self.definitions.insert(*id, (op, rest));
            }
            _ => {}
        }
    }

    fn definition(&self, id: u32) -> (Op, &'a [u32]) {
        self.definitions.get(&id).copied().unwrap_or((Op::Nop, &[]))
    }

    fn decoration(&self, id: u32, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, kind as u32)).copied()
    }

    /// The function and the interface of an entry point.
    fn entry_point(&self, model: ExecutionModel, name: &str) -> Result<(u32, &'a [u32])> {
        for (_, words) in self.instructions.iter().filter(|(op, _)| *op == Op::EntryPoint) {
            let bytes = words.iter().skip(3).flat_map(|word| word.to_le_bytes());
            if words.get(1) == Some(&(model as u32))
                && bytes.take_while(|&byte| byte != 0).eq(name.bytes())
            {
                return Ok((words[2], words.get(4 + name.len() / 4..).unwrap_or_default()));
            }
        }
        bail!("the entry point is missing")
    }

    fn key(&self, variable: u32, member: Option<(u32, u32)>) -> Option<Key> {
        let of_member =
            |kind| member.and_then(|(block, at)| self.decoration(block, Some(at), kind));
        let find = |kind| of_member(kind).or(self.decoration(variable, None, kind));
        let position = member.map_or(0, |member| member.1);
        let slot =
            |location| Key::Slot(location, find(Decoration::Component).unwrap_or(0), position);
        find(Decoration::BuiltIn).map(Key::BuiltIn).or(find(Decoration::Location).map(slot))
    }

    fn outputs(&self, interface: &[u32]) -> BTreeMap<Key, Output> {
        let mut outputs = Vec::new();
        for &variable in interface {
            let pointer = self.definition(self.variable_types.get(&variable).copied().unwrap_or(0));
            let (Op::TypePointer, &[class, ty]) = pointer else { continue };
            if class != StorageClass::Output as u32 {
                continue;
            }
            if self.decoration(ty, None, Decoration::Block).is_none() {
                outputs.push(Output { variable, member: None, ty });
                continue;
            }
            let members = (0..).zip(self.definition(ty).1);
            outputs.extend(members.map(|(at, &own)| Output {
                variable,
                member: Some((ty, at)),
                ty: own,
            }));
        }
        outputs
            .into_iter()
            .filter_map(|output| Some((self.key(output.variable, output.member)?, output)))
            .collect()
    }

    /// The variables that are initialized, written to or indexed, each with its first index if that is constant.
    fn touched(&self) -> HashSet<(u32, Option<u32>)> {
        let mut touched = HashSet::new();
        for (op, words) in &self.instructions {
            match (op, &words[1..]) {
                (Op::Store | Op::CopyMemory, [variable, ..])
                | (Op::Variable, [_, variable, _, _]) => touched.extend([(*variable, None)]),
                (Op::FunctionCall, [_, _, _, arguments @ ..]) => {
                    touched.extend(arguments.iter().map(|&id| (id, None)))
                }
                (Op::AccessChain | Op::InBoundsAccessChain, [_, _, variable, index, ..]) => {
                    touched.insert((*variable, self.definition(*index).1.first().copied()));
                }
                _ => {}
            }
        }
        touched
    }

    fn cells(&self, ty: u32, cells: &mut Vec<Cell>) -> Result<()> {
        ensure!(cells.len() <= 512, "the outputs are too large to capture");
        let (part, count) = match self.definition(ty) {
            (op @ (Op::TypeFloat | Op::TypeInt), [32, ..]) => {
                cells.push(if op == Op::TypeFloat { Cell::Float(4) } else { Cell::Int(4) });
                return Ok(());
            }
            (Op::TypeStruct, members) => {
                return members.iter().try_for_each(|&member| self.cells(member, cells));
            }
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => (part, count),
            (Op::TypeArray, &[part, length]) => {
                (part, self.definition(length).1.first().copied().unwrap_or(1))
            }
            _ => bail!("an output's components do not have 32 bits"),
        };
        (0..count).try_for_each(|_| self.cells(part, cells))
    }
}

pub fn encode(out: &mut Vec<u32>, op: Op, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | op as u32);
    out.extend(operands);
}

impl Capture {
    /// Lays out the outputs that an entry point of `original` may write.
    pub fn of(original: &[u32], stage: Stage, entry_name: &str) -> Result<Self> {
        let model = match stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::Geometry => ExecutionModel::Geometry,
            _ => ExecutionModel::TessellationEvaluation,
        };
        let binary = Binary::new(original)?;
        let has_own = binary.decorations.keys().any(|key| key.2 == Decoration::XfbBuffer as u32);
        ensure!(!has_own, "it declares transform feedback of its own");
        let mut capture = Self {
            model,
            entry_name: entry_name.into(),
            offsets: BTreeMap::new(),
            cells: Vec::new(),
        };
        let touched = binary.touched();
        for (key, output) in binary.outputs(binary.entry_point(model, entry_name)?.1) {
            let may_cover = |index: Option<u32>| {
                index.zip(output.member).is_none_or(|(index, (_, at))| index == at)
            };
            if touched
                .iter()
                .any(|&(variable, index)| variable == output.variable && may_cover(index))
            {
                capture.offsets.insert(key, 4 * capture.cells.len() as u32);
                binary.cells(output.ty, &mut capture.cells)?;
            }
        }
        Ok(capture)
    }

    /// A binary, with its outputs captured in this layout.
    pub fn add_to(&self, words: &[u32]) -> Result<Vec<u32>> {
        let binary = Binary::new(words)?;
        let (function, interface) = binary.entry_point(self.model, &self.entry_name)?;
        let mut decorations = self.decorations(&binary.outputs(interface))?;
        let mut out = words[..HEADER_WORDS].to_vec();
        encode(&mut out, Op::Capability, &[Capability::TransformFeedback as u32]);
        let mut previous = Op::Nop;
        for &(op, words) in &binary.instructions {
            if previous == Op::EntryPoint && op != Op::EntryPoint {
                encode(&mut out, Op::ExecutionMode, &[function, ExecutionMode::Xfb as u32]);
            }
            if matches!(op, Op::Decorate | Op::MemberDecorate) {
                out.append(&mut decorations);
            }
            out.extend(words);
            previous = op;
        }
        Ok(out)
    }

    fn decorations(&self, outputs: &BTreeMap<Key, Output>) -> Result<Vec<u32>> {
        let (mut out, mut variables) = (Vec::new(), HashSet::new());
        for (key, &offset) in &self.offsets {
            let Output { variable, member, .. } =
                *outputs.get(key).with_context(|| format!("the output {key:?} is missing"))?;
            let mut decorate = |op, target: &[u32], decoration: Decoration, number: u32| {
                encode(&mut out, op, &[target, &[decoration as u32, number]].concat());
            };
            if variables.insert(variable) {
                decorate(Op::Decorate, &[variable], Decoration::XfbBuffer, 0);
                decorate(
                    Op::Decorate,
                    &[variable],
                    Decoration::XfbStride,
                    4 * self.cells.len() as u32,
                );
            }
            match member {
                Some((block, at)) => {
                    decorate(Op::MemberDecorate, &[block, at], Decoration::Offset, offset)
                }
                None => decorate(Op::Decorate, &[variable], Decoration::Offset, offset),
            }
        }
        Ok(out)
    }
}
