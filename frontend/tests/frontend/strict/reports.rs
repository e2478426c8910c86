//! Which errors are reported, and of what kind.

use spv2ir_frontend::{Diagnostic, DiagnosticKind, limits, translate};

use super::{COMPUTE, VULKAN, module, options};

fn errors(flags: &str, text: &str) -> Vec<Diagnostic> {
    let error =
        translate(module(&format!("{COMPUTE}; {text}")).words(), &options(flags)).unwrap_err();
    error.diagnostics().cloned().collect()
}

fn function(name: &str, body: &str) -> String {
    format!(
        "%{name} = OpFunction %void None %main-type; %{name}-start = OpLabel; {body}; OpReturn; OpFunctionEnd"
    )
}

#[test]
fn independent_errors_are_all_reported() {
    let [f, g] =
        ["f", "g"].map(|name| function(name, &format!("%{name}-sum = OpFAdd %u32 %u32_0 %u32_0")));
    let errors =
        errors(VULKAN, &format!("{f}; {g}; OpMemoryBarrier %u32_2 %u32_0; %twin = OpTypeVoid"));
    let places: Vec<_> =
        errors.iter().map(|it| (it.function.as_deref(), it.vuid.as_deref())).collect();
    let barrier = (Some("main"), Some("VUID-StandaloneSpirv-MemorySemantics-10869"));
    assert_eq!(places, [(None, None), (Some("f"), None), (Some("g"), None), barrier]);
}

#[test]
fn errors_stop_at_their_limit() {
    let barriers = ["OpMemoryBarrier %u32_2 %u32_0"; 2 * limits::ERRORS].join("; ");
    assert_eq!(errors(VULKAN, &barriers).len(), limits::ERRORS);
}

#[test]
fn warnings_do_not_crowd_out_an_error() {
    let handles: String =
        (0..3 * limits::ERRORS).map(|it| format!("%handle{it} = OpUndef %t; ")).collect();
    assert_eq!(
        errors(VULKAN, &format!("%t = OpTypeSampler; {handles}OpMemoryBarrier %u32_2 %u32_0"))
            .len(),
        1
    );
}

#[test]
fn one_fault_draws_one_error_which_has_a_vuid_only_for_vulkan() {
    let vuids = |flags| -> Vec<_> {
        errors(flags, "OpMemoryBarrier %u32_2 %u32_0x106").into_iter().map(|it| it.vuid).collect()
    };
    assert_eq!(vuids(""), [None]);
    assert_eq!(vuids(VULKAN), [Some("VUID-StandaloneSpirv-MemorySemantics-10865".to_owned())]);
}

#[test]
fn an_undefined_operand_is_not_blamed_on_a_rule_for_its_type() {
    let errors = errors(VULKAN, "%r = OpBitCount %u32 %missing");
    assert!(errors.len() == 1 && errors[0].message.contains("not defined"), "{errors:?}");
}

#[test]
fn what_only_vulkan_forbids_is_otherwise_unsupported() {
    let recursive = function("f", "%again = OpFunctionCall %void %f");
    for text in [
        &format!("{recursive}; %call = OpFunctionCall %void %f"),
        "OpControlBarrier %u32_1 %u32_2 %u32_0",
        "OpCapability GroupNonUniform; %r = OpGroupNonUniformElect %bool %u32_2",
        "%s = OpTypeStruct %u32; OpDecorate %s Block; OpMemberDecorate %s 0 Offset 0; OpDecorate %v {DescriptorSet Binding} 0
         %v = OpVariable %Uniform.s Uniform; %p = OpAccessChain %Uniform.u32 %v %u32_0; OpStore %p %u32_0",
    ] {
        let kinds = ["", VULKAN].map(|flags| errors(flags, text)[0].kind);
        assert_eq!(kinds, [DiagnosticKind::Unsupported, DiagnosticKind::Invalid], "{text}");
    }
    assert_eq!(errors(VULKAN, &recursive)[0].kind, DiagnosticKind::Unsupported);
}
