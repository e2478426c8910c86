//! What modules compute that break a tolerated rule, or whose specialized sizes are 0.

use crate::compute::check;

#[test]
fn twin_aggregates_are_stored_loaded_and_copied_part_by_part() {
    // A small array is split into values, and a large one stays in memory.
    for length in [2, 40] {
        let decorations = format!(
            "OpDecorate %Spread ArrayStride 8
            OpDecorate %Dense ArrayStride 4
            OpMemberDecorate %Buffer 0 Offset 0
            OpMemberDecorate %Buffer 1 Offset {}",
            8 * length
        );
        let declarations = format!(
            "%Spread = OpTypeArray %word %c{length}
            %Dense = OpTypeArray %word %c{length}
            %Buffer = OpTypeStruct %Spread %Dense
            %to_spread = OpTypePointer StorageBuffer %Spread
            %to_dense = OpTypePointer StorageBuffer %Dense"
        );
        let data: Vec<u32> = (0..3 * length).collect();
        let expect: Vec<u32> = (0..2 * length).chain((0..2 * length).step_by(2)).collect();
        for copy in [
            "%v = OpLoad %Spread %from  OpStore %to %v",
            "%v = OpLoad %Dense %from  OpStore %to %v",
            "OpCopyMemory %to %from",
        ] {
            let body = format!(
                "%from = OpAccessChain %to_spread %buffer %c0
                %to = OpAccessChain %to_dense %buffer %c1
                {copy}"
            );
            let warnings = check(&decorations, &declarations, &body, [&data, &expect]);
            assert!(warnings.contains("must have the type"), "{warnings}");
        }
    }
}

#[test]
fn an_integer_stored_to_a_bool_is_loaded_as_0_or_1() {
    let declarations = "%pair = OpTypeVector %word 2
        %bool = OpTypeBool
        %bools = OpTypeVector %bool 2
        %Buffer = OpTypeStruct %pair
        %to_pair = OpTypePointer StorageBuffer %pair
        %to_bools = OpTypePointer Function %bools";
    let body = "%flags = OpVariable %to_bools Function
        %at = OpAccessChain %to_pair %buffer %c0
        %before = OpLoad %pair %at
        OpStore %flags %before
        %after = OpLoad %pair %flags
        OpStore %at %after";
    check("OpMemberDecorate %Buffer 0 Offset 0", declarations, body, [&[6, 0], &[1, 0]]);
}

#[test]
fn a_switch_on_64_bits_runs_without_its_capability() {
    let declarations = "%long = OpTypeInt 64 0  %Buffer = OpTypeStruct %word";
    let body = "%at = OpAccessChain %to_word %buffer %c0
        %x = OpLoad %word %at
        %wide = OpUConvert %long %x
        OpSelectionMerge %end None
        OpSwitch %wide %end 0x100000007 %end 7 %seven
        %seven = OpLabel
        OpStore %at %c9
        OpBranch %end
        %end = OpLabel";
    let warnings = check("OpMemberDecorate %Buffer 0 Offset 0", declarations, body, [&[7], &[9]]);
    assert!(warnings.contains("needs the capability Int64"), "{warnings}");
}

#[test]
fn every_index_into_an_empty_array_stays_inside_it() {
    let decorations = "OpDecorate %none SpecId 4  OpMemberDecorate %Buffer 0 Offset 0";
    let declarations = "%none = OpSpecConstant %word 0
        %Empty = OpTypeArray %word %none
        %Rows = OpTypeArray %Empty %none
        %row = OpSpecConstantComposite %Empty %c1 %c2 %c3
        %rows = OpSpecConstantComposite %Rows %row %row
        %Buffer = OpTypeStruct %word
        %to_rows = OpTypePointer Function %Rows
        %to_cell = OpTypePointer Function %word";
    let body = "%local = OpVariable %to_rows Function %rows
        %at = OpAccessChain %to_word %buffer %c0
        %far = OpLoad %word %at
        %built = OpCompositeConstruct %Rows %row %row
        OpStore %local %built
        %cell = OpAccessChain %to_cell %local %far %c7
        OpStore %cell %c5
        %back = OpLoad %word %cell
        OpStore %at %back";
    let warnings = check(decorations, declarations, body, [&[1000], &[5]]);
    assert!(warnings.contains("SpecId 4"), "{warnings}");
}

#[test]
fn a_copy_gives_an_empty_array_no_bytes() {
    // The empty array of each item lies where the next item starts, or past the buffer's end.
    let decorations = "OpDecorate %Empty ArrayStride 4
        OpMemberDecorate %Item 0 Offset 0
        OpMemberDecorate %Item 1 Offset 4
        OpMemberDecorate %Buffer 0 Offset 0
        OpMemberDecorate %Buffer 1 Offset 4
        OpMemberDecorate %Buffer 2 Offset 8";
    let declarations = "%none = OpSpecConstant %word 0
        %Empty = OpTypeArray %word %none
        %Item = OpTypeStruct %word %Empty
        %Buffer = OpTypeStruct %Item %Item %Item
        %to_item = OpTypePointer StorageBuffer %Item";
    for copy in ["%v = OpLoad %Item %from  OpStore %to %v", "OpCopyMemory %to %from"] {
        let body = format!(
            "%from = OpAccessChain %to_item %buffer %c2
            %to = OpAccessChain %to_item %buffer %c0
            {copy}"
        );
        check(decorations, declarations, &body, [&[1, 2, 3], &[3, 2, 3]]);
    }
}
