use super::check;

#[test]
fn unreached_blocks_and_loop_controls_keep_the_rules() {
    check(
        "",
        r#"valid: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c Unroll; OpBranch %c; %c = OpLabel
            OpBranch %h; %m = OpLabel
         DontUnroll excludes Unroll, PeelCount and PartialCount: OpBranch %h; %h = OpLabel
            OpLoopMerge %m %c !3; OpBranch %c; %c = OpLabel; OpBranch %h; %m = OpLabel
         IterationMultiple must be above 0: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c !64 0
            OpBranch %c; %c = OpLabel; OpBranch %h; %m = OpLabel
         valid: OpReturn; %h = OpLabel; OpBranchConditional %true %a %m; %a = OpLabel; OpBranch %m
            %m = OpLabel
         branch back only to a loop's header: OpReturn; %h = OpLabel; OpBranch %h; %a = OpLabel
            OpBranch %m; %m = OpLabel
         1.6 on its two targets must differ: OpReturn; %h = OpLabel
            OpBranchConditional %true %a %a; %a = OpLabel; OpBranch %m; %m = OpLabel
         valid: OpSelectionMerge %m None; OpBranchConditional %true %a %m; %a = OpLabel
            OpBranch %m; %h = OpLabel; OpBranch %a; %m = OpLabel
         is already another header's merge block: OpSelectionMerge %m None
            OpBranchConditional %true %a %m; %a = OpLabel; OpBranch %m; %h = OpLabel
            OpSelectionMerge %m None; OpBranchConditional %true %a %m; %m = OpLabel
         valid: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None; OpBranch %m; %c = OpLabel
            OpBranch %h; %m = OpLabel
         must branch back to this loop's header: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None
            OpBranch %m; %c = OpLabel; OpBranchConditional %true %h %d; %d = OpLabel; OpBranch %h
            %m = OpLabel
         it needs an OpSelectionMerge before it: OpBranch %h; %h = OpLabel; OpLoopMerge %m %c None
            OpBranch %m; %c = OpLabel; OpSwitch %u32_1 %h; %m = OpLabel
         valid: OpExtension "SPV_KHR_maximal_reconvergence"; OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main MaximallyReconvergesKHR; #Version: 1.5; OpSelectionMerge %m None
            OpBranchConditional %true %a %b; %a = OpLabel; OpBranch %m; %b = OpLabel; OpBranch %c
            %c = OpLabel; OpBranch %m; %m = OpLabel
         with MaximallyReconvergesKHR its two targets must differ: OpExtension "SPV_KHR_maximal_reconvergence"
            OpEntryPoint GLCompute %main "main"; OpExecutionMode %main MaximallyReconvergesKHR
            #Version: 1.5; OpSelectionMerge %m None; OpBranchConditional %true %a %a; %a = OpLabel
            OpBranch %c; %b = OpLabel; OpBranch %c; %c = OpLabel; OpBranch %m; %m = OpLabel
         can join only where a construct says: OpExtension "SPV_KHR_maximal_reconvergence"
            OpEntryPoint GLCompute %main "main"; OpExecutionMode %main MaximallyReconvergesKHR
            #Version: 1.5; OpSelectionMerge %m None; OpBranchConditional %true %a %b; %a = OpLabel
            OpBranch %c; %b = OpLabel; OpBranch %c; %c = OpLabel; OpBranch %m; %m = OpLabel
         come before a variable or an OpPhi: OpBranch %a; %a = OpLabel
            %ns = OpExtInstImport "NonSemantic.X"; %r = OpExtInst %void %ns 1
            %x = OpPhi %u32 %u32_1 %entry"#,
    );
}
