//! A debug instruction's position lies inside the source text, where the module has that.

use hashbrown::HashMap;
use spirv::NonsemanticShaderDebuginfo100Op as Debug;
use spirv::NonsemanticShaderDebuginfo100Op::*;

use super::debug_info::SHADER;
use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    let entries = || s.each(&[Spv::ExtInst]).filter(|inst| s.is_from_set(inst, SHADER));
    // For each DebugSource with a text, the length of each line in bytes.
    let (mut sources, mut latest) = (HashMap::<Id, Vec<u64>>::new(), 0);
    for inst in entries() {
        let text = match inst.arg(1) {
            number if number == DebugSource as u32 => {
                latest = inst.id;
                s.def(inst.arg(3))
            }
            number if number == DebugSourceContinued as u32 => s.def(inst.arg(2)),
            _ => continue,
        };
        if text.op == Spv::String && s.spend(text.args.len() / 4) {
            let lines = sources.entry(latest).or_default();
            text.text(0).with_bytes(|bytes| {
                let (start, first) = (lines.len().saturating_sub(1), lines.pop().unwrap_or(0));
                lines.extend(bytes.split(|&byte| byte == b'\n').map(|line| line.len() as u64));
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
            let is_inside =
                lines.get((line - 1) as usize).is_some_and(|length| column <= length + 1);
            require!(s, inst, is_inside, "{line}:{column} is outside the source text");
        }
    }
}
