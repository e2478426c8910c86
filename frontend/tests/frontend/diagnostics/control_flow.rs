//! Branches, phis, and the rules of structured control flow.

use spv2ir_frontend::{Options, translate};

use super::pin;
use crate::translation::words;

#[test]
fn branches() {
    let cases = "
        not_a_block: OpBranch %u32
        first_block: OpBranch %entry
        condition: OpSelectionMerge %m None; OpBranchConditional %u32_1 %a %m; %a = OpLabel
            OpBranch %m; %m = OpLabel
        case_twice: OpSelectionMerge %m None; OpSwitch %u32_1 %m 1 %m 1 %m; %m = OpLabel
        same_targets: OpBranchConditional %true %m %m; %m = OpLabel
        merge_then_branch: OpSelectionMerge %m None; OpBranch %m; %m = OpLabel
        merge_then_code: OpSelectionMerge %m None; %x = OpNot %u32 %u32_1; OpBranch %m
            %m = OpLabel
        not_dominated: OpSelectionMerge %m None; OpBranchConditional %true %a %m; %a = OpLabel
            %x = OpNot %u32 %u32_1; OpBranch %m; %m = OpLabel; %y = OpNot %u32 %x
        block_order: OpBranch %a; %b = OpLabel; OpReturn; %a = OpLabel; OpBranch %b
        phi_in_first_block: %x = OpPhi %u32
        phi_late: OpBranch %m; %m = OpLabel; %x = OpNot %u32 %u32_1
            %y = OpPhi %u32 %u32_1 %entry
        phi_missing: OpSelectionMerge %m None; OpBranchConditional %true %a %m; %a = OpLabel
            OpBranch %m; %m = OpLabel; %x = OpPhi %u32 %u32_1 %a
        phi_stranger: OpBranch %m; %m = OpLabel; %x = OpPhi %u32 %u32_1 %m
        phi_two_values: OpBranch %m; %m = OpLabel; %x = OpPhi %u32 %u32_1 %entry %u32_2 %entry
        phi_type: OpBranch %m; %m = OpLabel; %x = OpPhi %u32 %f32_1 %entry
        unreachable_is_checked: OpReturn; %dead = OpLabel; %x = OpNot %u32 %f32_1";
    pin("branches", "", cases);
}

#[test]
fn structure() {
    let cases = "
        selection_without_merge: OpBranchConditional %true %a %m; %a = OpLabel; OpBranch %m
            %m = OpLabel
        switch_without_merge: OpSwitch %u32_1 %m; %m = OpLabel
        loop_without_merge: OpBranch %h; %h = OpLabel; OpBranchConditional %true %h %m
            %m = OpLabel
        loop_without_back_edge: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None; OpBranch %c
            %c = OpLabel; OpBranch %m; %m = OpLabel
        merge_is_continue: OpBranch %h; %h = OpLabel; OpLoopMerge %m %m None; OpBranch %m
            %m = OpLabel
        shared_merge: OpSelectionMerge %m None; OpBranchConditional %true %a %m; %a = OpLabel
            OpSelectionMerge %m None; OpBranchConditional %true %b %m; %b = OpLabel; OpBranch %m
            %m = OpLabel
        leaves_two_selections: OpSelectionMerge %m None; OpBranchConditional %true %a %m
            %a = OpLabel; OpSelectionMerge %n None; OpBranchConditional %true %b %n; %b = OpLabel
            OpBranch %m; %n = OpLabel; OpBranch %m; %m = OpLabel
        loop_leaves_selection: OpSelectionMerge %end None; OpBranchConditional %true %h %end
            %h = OpLabel; OpLoopMerge %m %c None; OpBranchConditional %true %end %c; %c = OpLabel
            OpBranch %h; %m = OpLabel; OpBranch %end; %end = OpLabel
        return_in_continue: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None; OpBranch %c
            %c = OpLabel; OpSelectionMerge %d None; OpBranchConditional %true %r %d; %r = OpLabel
            OpReturn; %d = OpLabel; OpBranch %h; %m = OpLabel
        break_in_continue: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None; OpBranch %c
            %c = OpLabel; OpBranchConditional %true %m %d; %d = OpLabel; OpBranch %h
            %m = OpLabel
        case_order: OpSelectionMerge %m None; OpSwitch %u32_1 %m 1 %b 2 %a; %a = OpLabel
            OpBranch %b; %b = OpLabel; OpBranch %m; %m = OpLabel
        cases_join: OpSelectionMerge %m None; OpSwitch %u32_1 %a 1 %b; %a = OpLabel; OpBranch %j
            %b = OpLabel; OpBranch %j; %j = OpLabel; OpBranch %m; %m = OpLabel";
    pin("structure", "", cases);
}

#[test]
fn kernel_merges() {
    let cases = "
        before_code: OpLoopMerge %m %h None; %x = OpNot %u32 %u32_1; OpBranchConditional %true %h %m
            %m = OpLabel
        before_return: OpSelectionMerge %h None; OpReturn; %m = OpLabel
        before_switch: OpLoopMerge %m %h None; OpSwitch %u32_1 %m 1 %h; %m = OpLabel
        own_merge: OpLoopMerge %h %m None; OpBranchConditional %true %h %m; %m = OpLabel
        merge_is_continue: OpLoopMerge %m %m None; OpBranchConditional %true %h %m; %m = OpLabel";
    pin("kernel_merges", "OpCapability Kernel; OpBranch %h; %h = OpLabel", cases);
}

#[test]
fn a_kernel_with_misplaced_merges_gives_the_code_that_it_gives_without_them() {
    let ir = |stray: &str| {
        let words = words(&format!(
            "OpCapability Kernel
            %out = OpFunctionParameter %CrossWorkgroup.u32
            OpBranch %head
            %head = OpLabel
            {stray}
            %i = OpPhi %u32 %u32_0 %entry %next %head
            %next = OpIAdd %u32 %i %u32_1
            {stray}
            %more = OpULessThan %bool %next %u32_9
            {stray}
            OpLoopMerge %end %head Unroll
            OpBranchConditional %more %head %end
            %end = OpLabel
            OpStore %out %next"
        ));
        translate(&words, &Options::default()).unwrap().module.to_string()
    };
    assert!(ir("").contains("hints=unroll"), "{}", ir(""));
    assert_eq!(ir("OpLoopMerge %end %head DontUnroll"), ir(""));
}
