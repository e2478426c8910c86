//! The outside tools.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use spv2ir_backends::dispatch::Dispatch;
use spv2ir_backends::llvm::{Engine, RunError, Target};
use spv2ir_ir::Module;

/// The first buffer after a run on this CPU, and what the program printed.
pub fn run(
    module: &Module,
    dispatch: &Dispatch,
    seconds: u32,
) -> Result<(Vec<u64>, String), RunError> {
    let (mut dispatch, scratch) = (dispatch.clone(), tempfile::tempdir().unwrap());
    let printed =
        Engine::new("clang-19").max_seconds(seconds).run(module, &mut dispatch, scratch.path())?;
    Ok((crate::output(&dispatch), printed))
}

pub fn run_natively(module: &Module, dispatch: &Dispatch) -> Vec<u64> {
    run(module, dispatch, 60).unwrap().0
}

/// The assembly for a GPU. NVIDIA's has also been through `ptxas`, which finds what is undefined.
pub fn assembly(module: &Module, target: Target) -> String {
    compile(&crate::emit(module, target), target)
}

/// The same after LLVM's optimizer.
pub fn optimized_assembly(text: &str, target: Target) -> String {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("in.ll"), text).unwrap();
    let cpu = if target == Target::Amdgpu { "-mcpu=gfx1100" } else { "-mcpu=sm_90" };
    call(scratch.path(), "opt-19", &["-O3", cpu, "-S", "-o", "out.ll", "in.ll"]);
    compile(&fs::read_to_string(scratch.path().join("out.ll")).unwrap(), target)
}

fn compile(text: &str, target: Target) -> String {
    let (scratch, tools) = (tempfile::tempdir().unwrap(), env::var("SPV2IR_GPU_TOOLS").unwrap());
    let folder = scratch.path();
    fs::write(folder.join("in.ll"), text).unwrap();
    if target == Target::Amdgpu {
        let ocml = format!("{tools}/rocm/lib/amdgcn/bitcode/ocml.bc");
        call(
            folder,
            "llvm-link-19",
            &["--only-needed", "--internalize", "-S", "-o", "all.ll", "in.ll", &ocml],
        );
        let linked = fs::read_to_string(folder.join("all.ll")).unwrap();
        assert_eq!(
            linked.lines().find(|it| it.starts_with("declare") && it.contains("@__ocml")),
            None
        );
        call(folder, "llc-19", &["-mcpu=gfx1100", "-o", "out.s", "in.ll"]);
    } else {
        let libdevice = format!("{tools}/cuda/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc");
        call(
            folder,
            "llvm-link-19",
            &["--only-needed", "--internalize", "-o", "all.bc", "in.ll", &libdevice],
        );
        call(folder, "llc-19", &["-mcpu=sm_90", "-o", "out.s", "all.bc"]);
        call(
            folder,
            &format!("{tools}/cuda/nvidia/cuda_nvcc/bin/ptxas"),
            &["-arch=sm_90", "-O0", "out.s"],
        );
    }
    fs::read_to_string(folder.join("out.s")).unwrap()
}

pub fn compile_for_gpus(module: &Module) {
    assert!(assembly(module, Target::Amdgpu).contains("s_endpgm"));
    assert!(assembly(module, Target::Nvptx).contains(".entry"));
}

fn call(folder: &Path, program: &str, arguments: &[&str]) {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
}
