//! A debug instruction's position lies inside the source text, where the module has that.

use hashbrown::{HashMap, HashSet};
use spirv::NonsemanticShaderDebuginfo100Op as Debug;
use spirv::NonsemanticShaderDebuginfo100Op::*;

use super::debug_info::SHADER;
use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    let entries = || s.each(&[Spv::ExtInst]).filter(|inst| s.is_from_set(inst, SHADER));
    // For each DebugSource with a text, the length of each line in bytes.
    let (mut sources, mut latest) = (HashMap::<Id, Vec<u32>>::new(), 0);
    let mut measured = HashSet::new();
    for inst in entries() {
        let text = match inst.arg(1) {
            number if number == DebugSource as u32 => {
                latest = inst.id;
                s.def(inst.arg(3))
            }
            number if number == DebugSourceContinued as u32 => s.def(inst.arg(2)),
            _ => continue,
        };
        if !measured.insert(text.id) {
            // A string that is used again and again could make a text far longer than the module.
            sources.remove(&std::mem::take(&mut latest));
        } else if text.op == Spv::String {
            let lines = sources.entry(latest).or_default();
            text.text(0).with_bytes(|bytes| {
                let (start, first) = (lines.len().saturating_sub(1), lines.pop().unwrap_or(0));
                lines.extend(bytes.split(|&byte| byte == b'\n').map(|line| line.len() as u32));
                lines[start] += first;
            });
        }
    }
    for inst in entries() {
        let number = |place: usize| s.constant(inst.arg(2 + place));
        let (source, end) = match Debug::from_u32(inst.arg(1)) {
            Some(DebugLine) => {
                let (start, end) = ((number(1), number(3)), (number(2), number(4)));
                require!(s, inst, start.0 != Some(0), "lines are numbered from 1");
                require!(s, inst, start <= end, "it cannot end before it starts");
                (0, end)
            }
            Some(DebugLexicalBlock) => (0, (number(1), number(2))),
            Some(
                DebugTypedef
                | DebugTypeEnum
                | DebugTypeComposite
                | DebugTypeMember
                | DebugFunction
                | DebugFunctionDeclaration
                | DebugGlobalVariable
                | DebugLocalVariable,
            ) => (2, (number(3), number(4))),
            Some(DebugTypeTemplateParameter) => (3, (number(4), number(5))),
            _ => continue,
        };
        if let (Some(lines), (Some(line @ 1..), Some(column))) =
            (sources.get(&inst.arg(2 + source)), end)
        {
            let is_inside = lines
                .get((line - 1) as usize)
                .is_some_and(|&length| column <= u64::from(length) + 1);
            require!(s, inst, is_inside, "{line}:{column} is outside the source text");
        }
    }
}
