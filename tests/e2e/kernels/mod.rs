//! OpenCL kernels, from SPIR-V to their results in each engine.

mod builtins;
mod constants;
mod launch;
mod memory;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// Makes a module of two tests from a function that checks a behaviour on an engine.
macro_rules! on_each_engine {
    ($($behaviour:ident)*) => {$(
        mod $behaviour {
            #[test]
            fn in_the_interpreter() {
                super::$behaviour(&["", "-O", "--passes lower-system-values", "--check-divergence"]);
            }

            #[test]
            #[ignore = "needs clang"]
            fn through_llvm() {
                super::$behaviour(&["--engine llvm", "--engine llvm -O"]);
            }
        }
    )*};
}
use on_each_engine;

/// The flags of each run.
type Engine<'a> = &'a [&'a str];

/// A kernel whose one argument, `%out`, points to 64-bit words. `PUT n %value` stores one.
#[derive(Default)]
struct Kernel<'a> {
    decorations: &'a str,
    declarations: &'a str,
    body: &'a str,
    /// The fields of its job, beside the module and the buffer.
    job: Option<Value>,
}

impl Kernel<'_> {
    fn source(&self) -> String {
        let Self { decorations, declarations, .. } = self;
        let variables = declarations.lines().filter_map(|line| line.split_once("= OpVariable"));
        let interface: String = variables.map(|(name, _)| name).collect();
        let numbers: String = (0..=32).map(|n| format!("%c{n} = OpConstant %u64 {n}\n")).collect();
        let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["PUT", at, value] => {
                let index = if at.starts_with('%') { at.into() } else { format!("%c{at}") };
                format!(
                    "{index}_at = OpPtrAccessChain %to_u64 %out {index}\nOpStore {index}_at {value}\n"
                )
            }
            _ => format!("{line}\n"),
        };
        let body: String = self.body.lines().map(line).collect();
        format!(
            r#"OpCapability Kernel
            OpCapability Addresses
            OpCapability GenericPointer
            OpCapability Int8
            OpCapability Int64
            OpCapability UntypedPointersKHR
            OpExtension "SPV_KHR_untyped_pointers"
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %main "main" {interface}
            {decorations}
            %void = OpTypeVoid
            %bool = OpTypeBool
            %u8 = OpTypeInt 8 0
            %u32 = OpTypeInt 32 0
            %u64 = OpTypeInt 64 0
            %u64x3 = OpTypeVector %u64 3
            %to_u8 = OpTypePointer CrossWorkgroup %u8
            %to_u64 = OpTypePointer CrossWorkgroup %u64
            %signature = OpTypeFunction %void %to_u64
            {numbers}
            {declarations}
            %main = OpFunction %void None %signature
            %out = OpFunctionParameter %to_u64
            %start = OpLabel
            {body}
            OpReturn
            OpFunctionEnd"#
        )
    }

    fn run(&self, flags: &str, expect: &[u64]) -> Run {
        let mut job = self.job.clone().unwrap_or(json!({"local": [1]}));
        job["module"] = json!("k.spvasm");
        job["buffers"] =
            json!([{"arg": 0, "type": "u64", "data": vec![99; expect.len()], "expect": expect}]);
        let sandbox = Sandbox::new().with("k.spvasm", self.source());
        sandbox.with("job.json", job.to_string()).run(&format!("run {flags} job.json"))
    }

    #[track_caller]
    fn gives(&self, engine: Engine<'_>, expect: &[u64]) {
        for flags in engine {
            let run = self.run(flags, expect);
            assert_eq!(run.status, 0, "with {flags:?}: {}", run.stderr);
        }
    }

    fn refusal(&self, flags: &str) -> String {
        self.run(flags, &[0]).failure(1)
    }
}
