//! Runs a few lines of a compute shader on one buffer of words.

use crate::sandbox::Sandbox;

/// A compute shader whose `%buffer` holds a `%Buffer`, which `declarations` defines.
fn shader(decorations: &str, declarations: &str, body: &str) -> String {
    let constants: String = (0..50).map(|n| format!("%c{n} = OpConstant %word {n}\n")).collect();
    format!(
        r#"OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Buffer Block
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        {decorations}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %word = OpTypeInt 32 0
        %to_word = OpTypePointer StorageBuffer %word
        {constants}
        {declarations}
        %to_buffer = OpTypePointer StorageBuffer %Buffer
        %buffer = OpVariable %to_buffer StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    )
}

/// Checks the buffer after a run, as translated, optimized, and written back as SPIR-V. Returns the
/// warnings.
#[track_caller]
pub fn check(
    decorations: &str,
    declarations: &str,
    body: &str,
    [data, expect]: [&[u32]; 2],
) -> String {
    let job = |module: &str| {
        format!(
            r#"{{"module": "{module}", "buffers": [
                {{"set": 0, "binding": 0, "type": "u32", "data": {data:?}, "expect": {expect:?}}}]}}"#
        )
    };
    let sandbox = Sandbox::new()
        .with("m.spvasm", shader(decorations, declarations, body))
        .with("job.json", job("m.spvasm"))
        .with("again.json", job("again.spv"));
    let commands =
        ["run job.json", "run job.json -O", "--emit spirv -o again.spv m.spvasm", "run again.json"];
    let [first, ..] = commands.map(|command| {
        let run = sandbox.run(command);
        assert_eq!(run.status, 0, "{command}: {}{}", run.stdout, run.stderr);
        run.stderr
    });
    first
}
