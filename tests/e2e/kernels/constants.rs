//! Pointers that are constants.

use super::{Engine, Kernel, on_each_engine};
use crate::sandbox::Sandbox;

on_each_engine! {
    a_pointer_from_an_integer_or_from_null_keeps_its_address
    a_pointer_into_a_global_reaches_its_element
    an_address_as_an_integer_leads_back_to_its_variable
}

const TABLE: &str = "
    %Table = OpTypeArray %u64 %c4
    %to_table = OpTypePointer CrossWorkgroup %Table
    %primes = OpConstantComposite %Table %c2 %c3 %c5 %c7
    %table = OpVariable %to_table CrossWorkgroup %primes
    %start_of_table = OpSpecConstantOp %u64 ConvertPtrToU %table";

fn from_integers() -> Kernel<'static> {
    Kernel {
        declarations: "
            %second = OpConstant %u32 1
            %minus_one = OpConstant %u64 0xffffffffffffffff
            %Pair = OpTypeStruct %u8 %u64
            %to_pair = OpTypePointer CrossWorkgroup %Pair
            %generic = OpTypePointer Generic %u8
            %null = OpConstantNull %to_pair
            %one = OpSpecConstantOp %to_u8 ConvertUToPtr %c1
            %last = OpSpecConstantOp %to_u8 Bitcast %minus_one
            %member = OpSpecConstantOp %to_u64 PtrAccessChain %null %c2 %second
            %offset = OpSpecConstantOp %u64 ConvertPtrToU %member
            %four = OpSpecConstantOp %to_u8 InBoundsPtrAccessChain %one %c3
            %anywhere = OpSpecConstantOp %generic PtrCastToGeneric %four
            %again = OpSpecConstantOp %to_u8 GenericCastToPtr %anywhere
            %Two = OpTypeArray %to_u8 %c2
            %Nest = OpTypeStruct %u8 %Two
            %to_nest = OpTypePointer CrossWorkgroup %Nest
            %to_pointer = OpTypePointer CrossWorkgroup %to_u8
            %byte = OpConstant %u8 9
            %two = OpConstantComposite %Two %one %last
            %content = OpConstantComposite %Nest %byte %two
            %nest = OpVariable %to_nest CrossWorkgroup %content",
        body: "
            %p0 = OpAccessChain %to_pointer %nest %second %c0
            %p1 = OpAccessChain %to_pointer %nest %second %c1
            %l0 = OpLoad %to_u8 %p0
            %l1 = OpLoad %to_u8 %p1
            %a0 = OpConvertPtrToU %u64 %l0
            %a1 = OpConvertPtrToU %u64 %l1
            %a2 = OpConvertPtrToU %u64 %again
            %same = OpPtrEqual %bool %l1 %last
            %is_same = OpSelect %u64 %same %c1 %c0
            PUT 0 %a0
            PUT 1 %a1
            PUT 2 %a2
            PUT 3 %offset
            PUT 4 %is_same",
        ..Kernel::default()
    }
}

fn a_pointer_from_an_integer_or_from_null_keeps_its_address(engine: Engine<'_>) {
    from_integers().gives(engine, &[1, u64::MAX, 4, 40, 1]);
}

#[test]
fn a_pointer_from_an_integer_reads_back_from_text() {
    let sandbox = Sandbox::new().with("k.spvasm", from_integers().source());
    let text = sandbox.run("--print k.spvasm").success();
    assert!(text.contains("absolute(0xffffffffffffffff)"), "{text}");
    assert_eq!(sandbox.with("k.ir", &text).run("--print k.ir").success(), text);
}

fn a_pointer_into_a_global_reaches_its_element(engine: Engine<'_>) {
    let declarations = format!(
        "{TABLE}
        %uncast = OpSpecConstantOp %to_u8 InBoundsPtrAccessChain %table %c16
        %typed = OpSpecConstantOp %to_u64 InBoundsPtrAccessChain %table %c0 %c3
        %to_pointer = OpTypePointer CrossWorkgroup %to_u8
        %holder = OpVariable %to_pointer CrossWorkgroup %uncast"
    );
    let body = "
        %bytes = OpLoad %to_u8 %holder
        %words = OpBitcast %to_u64 %bytes
        %a = OpLoad %u64 %words
        %b = OpLoad %u64 %typed
        PUT 0 %a
        PUT 1 %b";
    Kernel { declarations: &declarations, body, ..Kernel::default() }.gives(engine, &[5, 7]);
}

fn an_address_as_an_integer_leads_back_to_its_variable(engine: Engine<'_>) {
    let declarations = format!(
        "{TABLE}
        %sum = OpSpecConstantOp %u64 IAdd %c16 %start_of_table
        %third = OpSpecConstantOp %to_u64 ConvertUToPtr %sum
        %distance = OpSpecConstantOp %u64 ISub %sum %start_of_table
        %holder = OpVariable %to_u64 CrossWorkgroup %sum"
    );
    let body = "
        %held = OpLoad %u64 %holder
        %from_memory = OpConvertUToPtr %to_u64 %held
        %end = OpIAdd %u64 %sum %c8
        %from_code = OpConvertUToPtr %to_u64 %end
        %a = OpLoad %u64 %third
        %b = OpLoad %u64 %from_memory
        %c = OpLoad %u64 %from_code
        PUT 0 %a
        PUT 1 %b
        PUT 2 %c
        PUT 3 %distance";
    Kernel { declarations: &declarations, body, ..Kernel::default() }.gives(engine, &[5, 5, 7, 16]);
}

#[test]
fn a_constant_that_only_a_device_could_work_out_is_refused() {
    for constant in [
        "OpSpecConstantOp %u64 IMul %start_of_table %c2",
        "OpSpecConstantComposite %u64x3 %start_of_table %c0 %c0",
    ] {
        let declarations = format!("{TABLE}\n%bad = {constant}");
        let refusal = Kernel { declarations: &declarations, ..Kernel::default() }.refusal("");
        assert!(refusal.contains("is not known before the program runs"), "{refusal}");
    }
}
