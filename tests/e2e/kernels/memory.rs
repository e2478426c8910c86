//! Workgroup memory: its initializers, and asynchronous copies.

use super::{Engine, Kernel, on_each_engine};

on_each_engine! {
    a_local_struct_may_start_undefined_in_whole_or_in_part
    an_untyped_copy_strides_by_bytes
}

fn a_local_struct_may_start_undefined_in_whole_or_in_part(engine: Engine<'_>) {
    let declarations = "
        %first = OpConstant %u32 0
        %Pair = OpTypeStruct %u64 %u8
        %to_pair = OpTypePointer Workgroup %Pair
        %to_word = OpTypePointer Workgroup %u64
        %any_word = OpUndef %u64
        %any_byte = OpUndef %u8
        %blank = OpConstantComposite %Pair %any_word %any_byte
        %half_blank = OpConstantComposite %Pair %c0 %any_byte
        %undefined = OpVariable %to_pair Workgroup %blank
        %zeroed = OpVariable %to_pair Workgroup %half_blank";
    let body = "
        %p = OpAccessChain %to_word %undefined %first
        %q = OpAccessChain %to_word %zeroed %first
        OpStore %p %c7
        %a = OpLoad %u64 %p
        %b = OpLoad %u64 %q
        PUT 0 %a
        PUT 1 %b";
    Kernel { declarations, body, ..Kernel::default() }.gives(engine, &[7, 0]);
}

fn an_untyped_copy_strides_by_bytes(engine: Engine<'_>) {
    let declarations = "
        %one = OpConstant %u32 1
        %workgroup = OpConstant %u32 2
        %letters = OpConstant %u64 0x0807060504030201
        %Event = OpTypeEvent
        %to_event = OpTypePointer Function %Event
        %none = OpConstantNull %Event
        %to_local = OpTypePointer Workgroup %u64
        %stage = OpVariable %to_local Workgroup";
    let body = "
        %slot = OpVariable %to_event Function
        PUT 0 %letters
        PUT 1 %c0
        %gather = OpUntypedGroupAsyncCopyKHR %Event %workgroup %stage %out %c2 %c3 %c3 %none
        OpStore %slot %gather
        OpGroupWaitEvents %workgroup %one %slot
        %scatter = OpUntypedGroupAsyncCopyKHR %Event %workgroup %c1_at %stage %c2 %c2 %c5 %none
        OpStore %slot %scatter
        OpGroupWaitEvents %workgroup %one %slot";
    let expect = [0x0807_0605_0403_0201, 0x0005_0400_0000_0201];
    Kernel { declarations, body, ..Kernel::default() }.gives(engine, &expect);
}
