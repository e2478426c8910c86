//! Branches, loops, switches and phis. The stores to `%trace` mark the blocks.

cases! {
    if_with_a_phi: "
        %c = OpFunctionParameter %bool
        OpSelectionMerge %merge Flatten
        OpBranchConditional %c %then %merge 3 1
        %then = OpLabel
        %sum = OpIAdd %u32 %u32_1 %u32_2
        OpBranch %merge
        %merge = OpLabel
        %joined = OpPhi %u32 %sum %then %u32_9 %entry
        %used = OpNot %u32 %joined"

    loop_with_swapping_phis_and_hints: "
        OpBranch %header
        %header = OpLabel
        %a = OpPhi %u32 %u32_1 %entry %b %next
        %b = OpPhi %u32 %u32_2 %entry %a %next
        %more = OpULessThan %bool %a %b
        OpLoopMerge %merge %next Unroll|DependencyLength|MinIterations|MaxIterations|IterationMultiple|PeelCount|PartialCount 1 2 3 4 5 6
        OpBranchConditional %more %next %merge
        %next = OpLabel
        OpBranch %header
        %merge = OpLabel
        %used = OpISub %u32 %a %b"

    loop_of_one_block: "
        OpBranch %header
        %header = OpLabel
        %n = OpPhi %u32 %u32_0 %entry %next %header
        %next = OpIAdd %u32 %n %u32_1
        %done = OpIEqual %bool %next %u32_9
        OpLoopMerge %merge %header DontUnroll|DependencyInfinite
        OpBranchConditional %done %merge %header
        %merge = OpLabel
        %used = OpNot %u32 %next"

    branching_continue_construct: "
        %trace = OpVariable %Private.u32 Private
        %{skip odd again} = OpFunctionParameter %bool
        OpBranch %header
        %header = OpLabel
        %seen = OpLoad %u32 %trace
        OpLoopMerge %merge %next None
        OpBranchConditional %skip %next %body
        %body = OpLabel
        OpStore %trace %u32_1
        OpBranch %next
        %next = OpLabel
        OpSelectionMerge %latch DontFlatten
        OpBranchConditional %odd %extra %latch
        %extra = OpLabel
        OpStore %trace %seen
        OpBranch %latch
        %latch = OpLabel
        OpBranchConditional %again %header %merge
        %merge = OpLabel"

    switch_with_fallthrough_through_the_default: "
        %n = OpFunctionParameter %u64
        OpSelectionMerge %merge None
        OpSwitch %n %default 1 %one 0x100000000 %one 2 %two 3 %merge
        %one = OpLabel
        OpBranch %default
        %default = OpLabel
        %came = OpPhi %u32 %u32_0 %entry %u32_1 %one
        OpBranch %two
        %two = OpLabel
        %went = OpPhi %u32 %u32_2 %entry %came %default
        OpBranch %merge
        %merge = OpLabel
        %result = OpPhi %u32 %u32_3 %entry %went %two
        %used = OpNot %u32 %result"

    exits_from_several_constructs: "
        %trace = OpVariable %Private.u32 Private
        %n = OpFunctionParameter %i32
        %c = OpFunctionParameter %bool
        OpBranch %header
        %header = OpLabel
        OpLoopMerge %merge %next None
        OpBranch %body
        %body = OpLabel
        OpSelectionMerge %after None
        OpSwitch %n %after -1 %case 2 %leave
        %case = OpLabel
        OpSelectionMerge %rest None
        OpBranchConditional %c %break %rest
        %break = OpLabel
        OpBranch %merge
        %rest = OpLabel
        OpBranchConditional %c %next %after
        %leave = OpLabel
        OpReturn
        %after = OpLabel
        OpStore %trace %u32_1
        OpBranch %next
        %next = OpLabel
        OpStore %trace %u32_2
        OpBranch %header
        %merge = OpLabel
        OpStore %trace %u32_3"

    unreachable_blocks: "
        %trace = OpVariable %Private.u32 Private
        OpBranch %header
        %header = OpLabel
        OpLoopMerge %merge %next None
        OpBranch %body
        %body = OpLabel
        OpStore %trace %u32_1
        OpReturn
        %next = OpLabel
        OpStore %trace %u32_2
        OpBranch %header
        %merge = OpLabel
        OpUnreachable"

    values_and_derefs_outlive_their_regions: "
        %table = OpVariable %Private.a4u32 Private
        %c = OpFunctionParameter %bool
        OpSelectionMerge %merge None
        OpBranchConditional %c %then %else
        %then = OpLabel
        %n = OpIAdd %u32 %u32_1 %u32_2
        %cell = OpAccessChain %Private.u32 %table %n
        OpBranch %merge
        %else = OpLabel
        OpUnreachable
        %merge = OpLabel
        OpStore %cell %n"

    phis_of_aggregates: "
        %{small large} = OpTypeStruct %u32 %f32
        %zeros = OpConstantNull %a40u32
        %pair = OpFunctionParameter %small
        %array = OpFunctionParameter %a40u32
        %c = OpFunctionParameter %bool
        %nothing = OpUndef %small
        OpBranch %header
        %header = OpLabel
        %split = OpPhi %small %nothing %entry %pair %header
        %a = OpPhi %a40u32 %array %entry %b %header
        %b = OpPhi %a40u32 %zeros %entry %a %header
        OpLoopMerge %merge %header None
        OpBranchConditional %c %header %merge
        %merge = OpLabel
        %used = OpCompositeExtract %u32 %a 0"

    unstructured_graph: "
        OpCapability Kernel
        %trace = OpFunctionParameter %CrossWorkgroup.u32
        %{a b} = OpFunctionParameter %bool
        OpBranchConditional %a %second %shared
        %second = OpLabel
        OpStore %trace %u32_1
        OpBranchConditional %b %shared %end
        %shared = OpLabel
        OpStore %trace %u32_2
        OpBranch %end
        %end = OpLabel
        OpStore %trace %u32_3"

    irreducible_graph: "
        OpCapability Kernel
        %trace = OpFunctionParameter %CrossWorkgroup.u32
        %{a b} = OpFunctionParameter %bool
        OpBranchConditional %a %left %right
        %left = OpLabel
        %n = OpPhi %u32 %u32_1 %entry %u32_2 %right
        OpStore %trace %n
        OpBranch %right
        %right = OpLabel
        OpStore %trace %u32_3
        OpBranchConditional %b %left %end
        %end = OpLabel"

    abort_lays_out_its_message: "
        OpCapability AbortKHR
        OpExtension \"SPV_KHR_abort\"
        OpMemberDecorate %sent 0 Offset 0
        OpMemberDecorate %sent 1 Offset 16
        %{made sent} = OpTypeStruct %u32 %f32
        %message = OpFunctionParameter %made
        %c = OpFunctionParameter %bool
        OpSelectionMerge %merge None
        OpBranchConditional %c %fail %merge
        %fail = OpLabel
        OpAbortKHR %sent %message
        %merge = OpLabel"
}
