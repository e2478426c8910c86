//! The rules of instructions that need no target environment.

mod accesses;
mod blocks;
mod debug_info;
mod declarations;
mod extended_sets;
mod functions;
mod modes;
mod narrow_types;
mod operand_types;
mod stage_operations;
mod synchronization;

#[track_caller]
fn check(common: &str, cases: &str) {
    super::check("", common, cases);
}
