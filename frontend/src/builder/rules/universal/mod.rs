//! The rules of instructions that every module must keep, and that do not change its meaning.

mod accesses;
mod blocks;
mod constants;
mod debug_info;
mod decoration_targets;
mod extended_sets;
mod functions;
mod interface_blocks;
mod modes;
mod narrow_types;
mod non_semantic;
mod operand_types;
mod pointers;
mod source_lines;
mod stage_operations;
mod storage_classes;
mod synchronization;
mod variables;

use super::survey::Survey;

pub fn check(s: &Survey<'_>) {
    accesses::check(s);
    blocks::check(s);
    constants::check(s);
    debug_info::check(s);
    decoration_targets::check(s);
    extended_sets::check(s);
    functions::check(s);
    interface_blocks::check(s);
    modes::check(s);
    narrow_types::check(s);
    non_semantic::check(s);
    operand_types::check(s);
    pointers::check(s);
    source_lines::check(s);
    stage_operations::check(s);
    storage_classes::check(s);
    synchronization::check(s);
    variables::check(s);
}
