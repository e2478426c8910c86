use super::{COMPUTE, check};

#[test]
fn an_environment_takes_only_its_versions_and_models() {
    check(
        "--target-env vulkan1.1",
        COMPUTE,
        "valid: #Version: 1.3
         takes SPIR-V up to 1.3: #Version: 1.4
         VUID-StandaloneSpirv-None-04635: #Version: 1.3
            OpCapability Addresses; OpMemoryModel Physical64 GLSL450",
    );
}
