use super::{COMPUTE, check};

const VULKAN: &str = "--target-env vulkan1.3";

/// A block `%S`, whose first member is at offset 0, and a binding for `%b`.
const BLOCK: &str = "OpDecorate %S Block; OpMemberDecorate %S 0 Offset 0
    OpDecorate %b {Binding DescriptorSet} 0";

fn compute(more: &str) -> String {
    format!("{COMPUTE}\n{more}")
}

#[test]
fn a_logical_pointer_is_opaque() {
    check(
        "",
        &compute("%{v w} = OpVariable %Workgroup.u32 Workgroup; %p = OpVariable %Private.u32 Private"),
        "valid: %u = OpUndef %Private.u32; %c = OpCopyObject %Private.u32 %p
         valid: OpCapability VariablePointers; %cell = OpVariable %Function.Workgroup.u32 Function
            %s = OpSelect %Workgroup.u32 %true %v %w; OpStore %cell %s
         not to Private: OpCapability VariablePointers; %s = OpSelect %Private.u32 %true %p %p
         not to Private: %n = OpConstantNull %Private.u32
         not to Private: OpCapability VariablePointers; %s = OpPtrAccessChain %Private.u32 %p %u32_0
         not to Private: %cell = OpVariable %Function.Private.u32 Function
         VariablePointers to give: %n = OpConstantNull %Workgroup.u32
         VariablePointers to hold: %cell = OpVariable %Function.Workgroup.u32 Function
         only in Function or Private: OpCapability VariablePointers
            %cell = OpVariable %Workgroup.Workgroup.u32 Workgroup
         cannot take a logical pointer: %c = OpBitcast %Private.u32 %p
         cannot be bitcast: %c = OpBitcast %Private.a9u32 %p
         cannot take a logical pointer: OpCapability VariablePointers
            %S = OpTypeStruct %Workgroup.u32; %c = OpCompositeConstruct %S %w
         cannot give a logical pointer: OpCapability VariablePointers
            %S = OpTypeStruct %Workgroup.u32; %u = OpUndef %S; %c = OpCompositeExtract %Workgroup.u32 %u 0",
    );
}

#[test]
fn a_variable_pointer_avoids_matrices_and_arrays_of_blocks() {
    check(
        "",
        &compute(
            "OpCapability VariablePointers; %m = OpVariable %Workgroup.m2v2f32 Workgroup
            %c = OpAccessChain %Workgroup.v2f32 %m %u32_0",
        ),
        "to a matrix: %s = OpSelect %Workgroup.m2v2f32 %true %m %m
         to a matrix: %s = OpPtrAccessChain %Workgroup.v2f32 %c %u32_0
         to a matrix: %cell = OpVariable %Function.Workgroup.v2f32 Function
            OpStore %cell %c; %s = OpLoad %Workgroup.v2f32 %cell",
    );
    check(
        "",
        &compute(&format!("{BLOCK}; OpCapability VariablePointersStorageBuffer
            %R = OpTypeRuntimeArray %u32; OpDecorate %R ArrayStride 4; %S = OpTypeStruct %R
            %{{a b}} = OpVariable %StorageBuffer.S StorageBuffer")),
        "valid: OpCapability VariablePointers; %s = OpSelect %StorageBuffer.S %true %a %b
         between two variables: %s = OpSelect %StorageBuffer.S %true %a %b
         cannot take a variable pointer: %s = OpSelect %StorageBuffer.S %true %b %b; %n = OpArrayLength %u32 %s 0
         an array of blocks: %n = OpConstantNull %StorageBuffer.a2S",
    );
}

#[test]
fn blocks_have_no_stride_and_share_workgroup_memory() {
    check(
        "",
        &compute("OpDecorate %S Block; OpMemberDecorate %S 0 Offset 0"),
        "cannot have an ArrayStride: %S = OpTypeStruct %u32; OpDecorate %a2S ArrayStride 4
         needs the capability WorkgroupMemory: %S = OpTypeStruct %u32; %b = OpVariable %Workgroup.S Workgroup
         or none is: OpCapability WorkgroupMemoryExplicitLayoutKHR; %S = OpTypeStruct %u32
            %b = OpVariable %Workgroup.S Workgroup; %c = OpVariable %Workgroup.u32 Workgroup
         must be Aliased: OpCapability WorkgroupMemoryExplicitLayoutKHR; %S = OpTypeStruct %u32
            %{b c} = OpVariable %Workgroup.S Workgroup",
    );
}

#[test]
fn an_access_through_an_address_states_its_alignment() {
    check(
        VULKAN,
        &compute("OpCapability PhysicalStorageBufferAddresses; OpMemoryModel PhysicalStorageBuffer64 GLSL450
            %p = OpConvertUToPtr %PhysicalStorageBuffer.u32 %u64_8"),
        "valid: %x = OpLoad %u32 %p Aligned 4; OpCopyMemory %p %p Aligned 4
         VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708: OpStore %p %u32_0
         VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708: OpCopyMemory %p %p Aligned 4 None
         VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314: %x = OpLoad %u32 %p Aligned 2
         has no null: %n = OpConstantNull %PhysicalStorageBuffer.u32
         must have an ArrayStride: %q = OpConvertUToPtr %PhysicalStorageBuffer.a2u32 %u64_8",
    );
}

#[test]
fn a_runtime_array_ends_a_buffer_or_holds_descriptors() {
    check(
        VULKAN,
        &compute(&format!("{BLOCK}; %R = OpTypeRuntimeArray %u32; OpDecorate %R ArrayStride 16; %S = OpTypeStruct %R")),
        "valid: %b = OpVariable %StorageBuffer.S StorageBuffer; %n = OpArrayLength %u32 %b 0
         valid: OpCapability RuntimeDescriptorArray; %A = OpTypeRuntimeArray %S; %b = OpVariable %StorageBuffer.A StorageBuffer
         VUID-StandaloneSpirv-OpTypeRuntimeArray-04680: %A = OpTypeRuntimeArray %S; %b = OpVariable %StorageBuffer.A StorageBuffer
         VUID-StandaloneSpirv-OpTypeRuntimeArray-04680: %b = OpVariable %Uniform.S Uniform; %w = OpVariable %Workgroup.R Workgroup
         VUID-StandaloneSpirv-OpTypeRuntimeArray-04680: %b = OpVariable %Uniform.S Uniform; %w = OpVariable %PushConstant.S PushConstant
         VUID-StandaloneSpirv-OpTypeRuntimeArray-04680: %b = OpVariable %Uniform.S Uniform; %T = OpTypeStruct %R
         VUID-StandaloneSpirv-OpTypeRuntimeArray-04680: %b = OpVariable %Uniform.S Uniform; %T = OpTypeRuntimeArray %R
         VUID-StandaloneSpirv-OpArrayLength-11805: %b = OpVariable %Uniform.S Uniform; %n = OpArrayLength %u32 %b 0",
    );
}

#[test]
fn only_some_storage_classes_take_a_layout_or_a_step() {
    check(
        VULKAN,
        &compute("OpDecorate %a2u32 ArrayStride 4"),
        "valid: #Version: 1.4; %v = OpVariable %Function.a2u32 Function
         VUID-StandaloneSpirv-None-10684: %v = OpVariable %Function.a2u32 Function
         VUID-StandaloneSpirv-None-10684: #Version: 1.4; %v = OpVariable %Workgroup.a2u32 Workgroup
         VUID-StandaloneSpirv-None-10684: OpCapability WorkgroupMemoryExplicitLayoutKHR; %S = OpTypeStruct %u32
            OpDecorate %S Block; OpMemberDecorate %S 0 Offset 0; %v = OpVariable %Workgroup.a2S Workgroup
         VUID-StandaloneSpirv-Base-07650: OpCapability VariablePointers
            %v = OpVariable %Private.u32 Private; %p = OpPtrAccessChain %Private.u32 %v %u32_0
         VUID-StandaloneSpirv-Base-07651: OpCapability VariablePointersStorageBuffer
            %v = OpVariable %Workgroup.u32 Workgroup; %p = OpPtrAccessChain %Workgroup.u32 %v %u32_0
         VUID-StandaloneSpirv-Base-07652: OpCapability PhysicalStorageBufferAddresses
            %v = OpUndef %StorageBuffer.u32; %p = OpPtrAccessChain %StorageBuffer.u32 %v %u32_0
         an untyped Workgroup pointer: OpCapability UntypedPointersKHR; %t = OpTypeUntypedPointerKHR Workgroup",
    );
}

/// Layouts of a uniform buffer. Each is valid from one of [`LAYOUT_FLAGS`] on, and draws its
/// message under those before that.
const LAYOUTS: &[(usize, &str, &str)] = &[
    (0, "", "%S = OpTypeStruct %v3f32 %f32; OpMemberDecorate %S 1 Offset 12"),
    (1, "no multiple", "%S = OpTypeStruct %f32 %v2f32; OpMemberDecorate %S 1 Offset 4"),
    (2, "no multiple", "%S = OpTypeStruct %a2f32; OpDecorate %a2f32 ArrayStride 4"),
    (2, "ends at 32", "%S = OpTypeStruct %a2f32 %f32; OpDecorate %a2f32 ArrayStride 16; OpMemberDecorate %S 1 Offset 20"),
    (2, "no multiple", "%S = OpTypeStruct %m2v2f32; OpMemberDecorate %S 0 ColMajor; OpMemberDecorate %S 0 MatrixStride 8"),
    (3, "16", "%S = OpTypeStruct %f32 %v4f32; OpMemberDecorate %S 1 Offset 4"),
    (3, "no multiple", "%S = OpTypeStruct %a2v3f32; OpDecorate %a2v3f32 ArrayStride 12"),
    (3, "multiple", "%I = OpTypeStruct %f32 %v2f32; OpMemberDecorate %I 0 Offset 0; OpMemberDecorate %I 1 Offset 4
        %S = OpTypeStruct %a2I; OpDecorate %a2I ArrayStride 24"),
    (4, "no multiple", "%S = OpTypeStruct %f32 %f32; OpMemberDecorate %S 1 Offset 5"),
    (4, "ends at 4", "%S = OpTypeStruct %f32 %f32; OpMemberDecorate %S 1 Offset 0"),
    (4, "at least 32", "%S = OpTypeStruct %a2v4f64; OpDecorate %a2v4f64 ArrayStride 0"),
    (4, "RowMajor or ColMajor", "%S = OpTypeStruct %m2v4f32; OpMemberDecorate %S 0 MatrixStride 16"),
    (4, "a MatrixStride", "%S = OpTypeStruct %m2v4f32; OpMemberDecorate %S 0 RowMajor"),
    (4, "an ArrayStride", "%S = OpTypeStruct %a2v4f32"),
    (4, "an Offset", "%S = OpTypeStruct %f32 %f32"),
];

const LAYOUT_FLAGS: [&str; 5] = [
    "--target-env vulkan1.0",
    "--target-env vulkan1.0 --relax-block-layout",
    "--target-env vulkan1.1 --uniform-buffer-standard-layout",
    "--target-env vulkan1.0 --scalar-block-layout",
    "--target-env vulkan1.0 --skip-block-layout",
];

#[test]
fn each_layout_flag_allows_more() {
    for (level, flags) in LAYOUT_FLAGS.into_iter().enumerate() {
        for &(first_valid, message, layout) in LAYOUTS {
            let draws = if level < first_valid { message } else { "valid" };
            let case =
                format!("{draws}: #Version: 1.0; {layout}; %b = OpVariable %Uniform.S Uniform");
            check(flags, &compute(BLOCK), &case);
        }
    }
}

#[test]
fn workgroup_memory_has_a_scalar_layout_flag_of_its_own() {
    let block = compute(
        "OpCapability WorkgroupMemoryExplicitLayoutKHR; OpDecorate %S Block; %S = OpTypeStruct %v4f32
         OpMemberDecorate %S 0 Offset 4; %b = OpVariable %Workgroup.S Workgroup",
    );
    check("--target-env vulkan1.3 --scalar-block-layout", &block, "improperly straddles: #");
    check("--target-env vulkan1.3 --workgroup-scalar-block-layout", &block, "valid: #");
}
