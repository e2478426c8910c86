//! Where non-semantic instructions may stand, and what they may refer to.

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    for inst in s.each(&[Spv::ExtInst, Spv::ExtInstWithForwardRefsKHR]) {
        let is_non_semantic = s.is_from_set(inst, "NonSemantic.");
        let later =
            inst.args_from(2).iter().find(|&&id| is_non_semantic && s.def(id).at >= inst.at);
        if inst.op == Spv::ExtInstWithForwardRefsKHR {
            require!(s, inst, later.is_some(), "it must be non-semantic, and refer to a later id");
        } else if let Some(id) = later {
            require!(s, inst, false, "%{id} comes later, which needs OpExtInstWithForwardRefsKHR");
        }
        if is_non_semantic
            && inst.is_in_function()
            && !s.is_from_set(inst, super::debug_info::SHADER)
        {
            let next = s.after(inst).iter().find(|it| !matches!(it.op, Spv::Line | Spv::NoLine));
            let is_early = next.is_some_and(|it| it.op == Spv::Phi || it.is_variable());
            require!(s, inst, !is_early, "it cannot come before a variable or an OpPhi");
        }
    }
    for pair in s.insts.windows(2).take_while(|pair| pair[0].ty == 0) {
        if let [before, text] = pair
            && text.op == Spv::SourceContinued
        {
            let continues = matches!(before.op, Spv::Source | Spv::SourceContinued);
            require!(s, text, continues, "it must follow an OpSource");
        }
    }
}
