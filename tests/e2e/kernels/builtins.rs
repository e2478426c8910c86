//! Built-ins in each storage class, and through each kind of pointer.

use serde_json::json;

use super::{Engine, Kernel, on_each_engine};

on_each_engine! {
    a_cast_reads_the_bytes_of_a_built_in
    a_built_in_s_address_may_go_anywhere
    a_pointer_may_be_to_a_built_in_or_to_real_memory
}

const ID: u64 = 0x0102_0304_0506_0708;

/// Runs a body in one invocation whose `%id` is `ID`, 20, 30, and whose `%size` is all ones.
fn check(engine: Engine<'_>, class: &str, body: &str, expect: &[u64]) {
    let declarations = format!(
        "%to_triple = OpTypePointer {class} %u64x3
        %to_word = OpTypePointer {class} %u64
        %to_half = OpTypePointer {class} %u32
        %to_byte = OpTypePointer {class} %u8
        %to_slot = OpTypePointer Function %to_triple
        %id = OpVariable %to_triple {class}
        %size = OpVariable %to_triple {class}
        %id_y = OpSpecConstantOp %to_word AccessChain %id %c1
        %Reader = OpTypeFunction %u64 %to_triple
        %read_z = OpFunction %u64 DontInline %Reader
        %given = OpFunctionParameter %to_triple
        %entry = OpLabel
        %at_z = OpAccessChain %to_word %given %c2
        %z = OpLoad %u64 %at_z
        OpReturnValue %z
        OpFunctionEnd"
    );
    let decorations = "OpDecorate %id BuiltIn GlobalInvocationId
        OpDecorate %size BuiltIn GlobalSize";
    let job = Some(json!({"local": [1], "global_offset": [ID, 20, 30]}));
    Kernel { decorations, declarations: &declarations, body, job }.gives(engine, expect);
}

fn a_cast_reads_the_bytes_of_a_built_in(engine: Engine<'_>) {
    let body = "
        %given_99 = OpLoad %u64 %out
        %one = OpBitwiseAnd %u64 %given_99 %c1
        %halves = OpBitcast %to_half %id
        %at_high = OpPtrAccessChain %to_half %halves %one
        %high = OpLoad %u32 %at_high
        %wide = OpUConvert %u64 %high
        %bytes = OpBitcast %to_byte %id
        %at_odd = OpPtrAccessChain %to_byte %bytes %one
        %odd = OpBitcast %to_word %at_odd
        %unaligned = OpLoad %u64 %odd Aligned 1
        %y = OpLoad %u64 %id_y
        PUT 1 %wide
        PUT 2 %unaligned
        PUT 3 %y
        OpCopyMemorySized %out %id %c8";
    for class in ["Input", "CrossWorkgroup", "UniformConstant"] {
        check(engine, class, body, &[ID, ID >> 32, ID >> 8 | 20 << 56, 20]);
    }
}

fn a_built_in_s_address_may_go_anywhere(engine: Engine<'_>) {
    let body = "
        %slot = OpVariable %to_slot Function
        %given_99 = OpLoad %u64 %out
        %yes = OpINotEqual %bool %given_99 %c0
        %selected = OpSelect %to_triple %yes %id %size
        OpStore %slot %selected
        OpBranchConditional %yes %then %join
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %merged = OpPhi %to_triple %size %then %id %start
        %stored = OpLoad %to_triple %slot
        %whole = OpLoad %u64x3 %stored
        %a = OpCompositeExtract %u64 %whole 1
        %b = OpFunctionCall %u64 %read_z %merged
        %c = OpFunctionCall %u64 %read_z %selected
        PUT 0 %a
        PUT 1 %b
        PUT 2 %c";
    for class in ["Input", "CrossWorkgroup", "UniformConstant"] {
        check(engine, class, body, &[20, 1, 30]);
    }
}

fn a_pointer_may_be_to_a_built_in_or_to_real_memory(engine: Engine<'_>) {
    let body = "
        %given_99 = OpLoad %u64 %out
        %yes = OpINotEqual %bool %given_99 %c0
        %words = OpBitcast %to_u64 %id
        %built_in = OpSelect %to_u64 %yes %words %out
        %real = OpSelect %to_u64 %yes %out %words
        %a = OpLoad %u64 %built_in
        %b = OpLoad %u64 %real
        PUT 0 %a
        PUT 1 %b";
    check(engine, "CrossWorkgroup", body, &[ID, 99]);
}
