//! The number of work dimensions, and the global offset.

use serde_json::{Value, json};

use super::{Engine, Kernel, on_each_engine};

on_each_engine! {
    the_job_gives_the_number_of_dimensions
    global_ids_start_at_the_offset_and_linear_ids_at_zero
}

fn kernel(body: &str, job: Value) -> Kernel<'_> {
    Kernel {
        decorations: "OpDecorate %dimensions BuiltIn WorkDim
            OpDecorate %id BuiltIn GlobalInvocationId
            OpDecorate %offset BuiltIn GlobalOffset
            OpDecorate %linear BuiltIn GlobalLinearId",
        declarations: "%in_u32 = OpTypePointer Input %u32
            %in_u64 = OpTypePointer Input %u64
            %in_triple = OpTypePointer Input %u64x3
            %dimensions = OpVariable %in_u32 Input
            %id = OpVariable %in_triple Input
            %offset = OpVariable %in_triple Input
            %linear = OpVariable %in_u64 Input",
        body,
        job: Some(job),
    }
}

fn the_job_gives_the_number_of_dimensions(engine: Engine<'_>) {
    let body = "%narrow = OpLoad %u32 %dimensions
        %wide = OpUConvert %u64 %narrow
        PUT 0 %wide";
    for (job, dimensions) in [
        (json!({"local": [1], "groups": [4]}), 1),
        (json!({"local": [1], "groups": [4, 1]}), 2),
        (json!({"local": [1], "groups": [4, 1, 1], "dimensions": 3}), 3),
        (json!({"local": [1, 1, 1], "groups": [4, 1, 1]}), 1),
        (json!({"local": [1, 2, 1]}), 2),
    ] {
        kernel(body, job).gives(engine, &[dimensions]);
    }
}

fn global_ids_start_at_the_offset_and_linear_ids_at_zero(engine: Engine<'_>) {
    let body = "%place = OpLoad %u64 %linear
        %ids = OpLoad %u64x3 %id
        %offsets = OpLoad %u64x3 %offset
        %x = OpCompositeExtract %u64 %ids 0
        %y = OpCompositeExtract %u64 %offsets 1
        %sum = OpIAdd %u64 %x %y
        PUT %place %sum";
    let start = 1_u64 << 40;
    let job = json!({"local": [2], "groups": [2, 1], "global_offset": [start, 100]});
    kernel(body, job).gives(engine, &[100, 101, 102, 103].map(|it| start + it));
}

#[test]
fn a_range_that_does_not_fit_is_refused() {
    for (job, cause) in [
        (json!({"local": [1, 2], "groups": [4]}), "need 2 dimensions, but the launch has 1"),
        (json!({"local": [1], "dimensions": 4}), "`dimensions` is 4"),
        (json!({"local": [2], "global_offset": [u64::MAX]}), "ids past 64 bits"),
        (json!({"local": [1], "groups": []}), "groups: it needs one to three numbers"),
    ] {
        let refusal = kernel("", job).refusal("");
        assert!(refusal.contains(cause), "{refusal}");
    }
}
