//! Where the `Coherent` and `Volatile` of a declaration end up.

use spv2ir_frontend::translate;
use spv2ir_ir::{Access, Module, Op};

const NONE: Access = Access::empty();
const COHERENT: Access = Access::COHERENT;
const VOLATILE: Access = Access::VOLATILE;

/// `%flag` points to a coherent member, and `%plain` to one with no qualifier.
const BUFFER: &str = "
    OpCapability VariablePointers
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 0 Coherent
    OpMemberDecorate %block 1 Offset 4
    %block = OpTypeStruct %u32 %u32
    %cell = OpTypePointer StorageBuffer %u32
    %buffer = OpVariable %StorageBuffer.block StorageBuffer
    %local = OpVariable %Function.cell Function
    %flag = OpAccessChain %cell %buffer %u32_0
    %plain = OpAccessChain %cell %buffer %u32_1";

fn module(text: &str) -> Module {
    let module = translate(&super::words(text), &Default::default()).unwrap().module;
    module.verify().unwrap();
    module
}

/// The `access` of each instruction with this op.
fn accesses(text: &str, op: Op) -> Vec<Access> {
    let module = module(text);
    let insts = module.insts().filter(|inst| inst.op() == op);
    insts.map(|inst| inst.access().unwrap_or_default()).collect()
}

#[test]
fn a_pointer_stays_coherent_through_a_parameter_and_a_result() {
    let text = format!(
        "{BUFFER}
        %signature = OpTypeFunction %cell %cell %cell
        %pick = OpFunction %cell None %signature
        %{{first second}} = OpFunctionParameter %cell
        %start = OpLabel
        OpStore %{{first second}} %u32_1
        OpReturnValue %first
        OpFunctionEnd
        %picked = OpFunctionCall %cell %pick %flag %plain
        %seen = OpLoad %u32 %picked"
    );
    assert_eq!(accesses(&text, Op::Store), [COHERENT, NONE]);
    assert_eq!(accesses(&text, Op::Load), [COHERENT]);
}

#[test]
fn a_pointer_stays_coherent_through_the_back_edge_of_a_loop() {
    let text = format!(
        "{BUFFER}
        OpBranch %before
        %before = OpLabel
        OpBranch %header
        %header = OpLabel
        %either = OpPhi %cell %plain %before %flag %header
        %*_seen = OpLoad %u32 %{{either plain}}
        %same = OpIEqual %bool %either_seen %plain_seen
        OpLoopMerge %end %header None
        OpBranchConditional %same %header %end
        %end = OpLabel"
    );
    assert_eq!(accesses(&text, Op::Load), [COHERENT, NONE]);
}

#[test]
fn a_pointer_stays_coherent_through_a_local_that_does_not_become_so() {
    let text = format!(
        "{BUFFER}
        OpStore %local %flag
        %kept = OpLoad %cell %local
        %seen = OpLoad %u32 %kept"
    );
    assert_eq!(accesses(&text, Op::Load), [NONE, COHERENT]);
}

#[test]
fn an_image_stays_volatile_through_a_parameter_and_a_local() {
    let text = "
        OpDecorate %variable Volatile
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %{variable other} = OpVariable %UniformConstant.image UniformConstant
        %signature = OpTypeFunction %void %UniformConstant.image
        %read = OpFunction %void None %signature
        %given = OpFunctionParameter %UniformConstant.image
        %start = OpLabel
        %local = OpVariable %Function.image Function
        %handle = OpLoad %image %given
        OpStore %local %handle
        %kept = OpLoad %image %local
        %plain = OpLoad %image %other
        %*_texel = OpImageRead %v4u32 %{handle kept plain} %v2u32_0_0
        OpReturn
        OpFunctionEnd
        %call = OpFunctionCall %void %read %variable";
    assert_eq!(accesses(text, Op::ImageLoad), [VOLATILE, VOLATILE, NONE]);
    assert_eq!(accesses(text, Op::Load), [NONE; 3]);
}

#[test]
fn each_side_of_a_copy_has_the_qualifiers_of_its_members() {
    let module = module(
        "
        OpMemberDecorate %inner 0 Volatile
        OpMemberDecorate %outer 1 Coherent
        %{inner bare_inner} = OpTypeStruct %u32
        %many = OpTypeArray %inner %u32_40
        %bare_many = OpTypeArray %bare_inner %u32_40
        %outer = OpTypeStruct %many %u32
        %bare = OpTypeStruct %bare_many %u32
        %{a b} = OpVariable %Workgroup.outer Workgroup
        %c = OpVariable %Workgroup.bare Workgroup
        OpCopyMemory %a %b
        %loaded = OpLoad %bare %c
        %converted = OpCopyLogical %outer %loaded
        OpStore %a %converted
        %again = OpLoad %outer %b",
    );
    let both = Some(COHERENT | VOLATILE);
    let copies = module.insts().filter(|inst| inst.op() == Op::Copy);
    let sides: Vec<_> = copies.map(|copy| (copy.access(), copy.source_access())).collect();
    assert_eq!(sides[..2], [(both, both), (None, None)]);
    assert!(matches!(sides[2..], [.., (stored, _), (_, loaded)] if [stored, loaded] == [both; 2]));
}
