//! Miscompiles made on purpose, to show that the comparison catches them.

use anyhow::{Result, ensure};
use spv2ir_backends::spirv::emit;
use spv2ir_ir::Module;

use crate::blocks::TRIALS;
use crate::checks::Case;
use crate::compare::Verdict;
use crate::interpreter::STEPS;
use crate::rewrites::Rewrite;
use crate::vulkan::Device;

/// What goes wrong, and the replacements in the shader's text that do it.
type Fault = (&'static str, &'static [(&'static str, &'static str)]);

const SHADERS: &[(&str, &[Fault])] = &[
    (
        include_str!("../planted/fragment.ir"),
        &[
            ("a dropped texel offset", &[(", offset: i32x2 (1, -1)", "")]),
            ("a dropped bias", &[(" bias: f32 1.5,", "")]),
            ("swapped gradient components", &[("ddx: f32x2 (0.2, 0.0)", "ddx: f32x2 (0.0, 0.2)")]),
            ("swapped derivatives", &[("ddx %fade", "ddy %fade")]),
            ("the wrong gathered component", &[("component: i32 1", "component: i32 2")]),
            ("the wrong depth reference", &[("compare: %fade", "compare: f32 0.5")]),
            ("a lost Flat", &[(" flat", "")]),
            ("a lost NoPerspective", &[(" no_perspective", "")]),
            ("a lost discard", &[("    discard\n", "")]),
        ],
    ),
    (
        include_str!("../planted/vertex.ir"),
        &[
            ("a transposed matrix", &[(" row_major", ""), ("strided<f32x2 stride=16>", "f32x2")]),
            ("a moved push constant", &[("offset=8", "offset=4")]),
            ("the wrong built-in", &[("instance_index", "vertex_index")]),
        ],
    ),
    (
        include_str!("../planted/control.ir"),
        &[
            ("another invocation's input", &[("@given, %own", "@given, i32 0")]),
            ("the wrong tessellation level", &[("%middle, f32 2.0", "%middle, f32 3.0")]),
        ],
    ),
    (
        include_str!("../planted/evaluation.ir"),
        &[("the wrong spacing", &[("fractional_odd", "equal")])],
    ),
    (
        include_str!("../planted/geometry.ir"),
        &[("a lost geometry invocation", &[("invocations=2", "invocations=1")])],
    ),
    (
        include_str!("../planted/compute.ir"),
        &[
            ("a shift that loses the sign", &[("sshr", "ushr")]),
            ("a transposed image store", &[("lanes=xy", "lanes=yx")]),
        ],
    ),
];

/// Faults in the text that `lower-io` and `lower-textures` leave.
const LOWERED: &[(&str, &[Fault])] = &[
    (
        include_str!("../planted/lowered.ir"),
        &[
            ("an input's lost component", &[("i32 0 location=0 component=2", "i32 0 location=0")]),
            ("an input's lost NoPerspective", &[(" qualifiers=no_perspective", "")]),
            ("a lost dynamic offset", &[("%index location=2", "i32 0 location=2")]),
            ("too few locations in reach", &[(" locations=2", "")]),
            ("the wrong output location", &[("%texel location=1", "%texel location=0")]),
            ("a projector that multiplies", &[("fdiv %uv", "fmul %uv")]),
            (
                "a depth reference that is not projected",
                &[("fdiv %fade, %q", "fdiv %fade, f32 1.0")],
            ),
            ("a texel offset that is subtracted", &[("iadd %at", "isub %at")]),
            ("a lost level", &[("lod: i32 1", "lod: i32 0")]),
        ],
    ),
    (
        include_str!("../planted/control.ir"),
        &[
            ("the wrong input vertex", &[("load_input %own", "load_input i32 0")]),
            ("the wrong output vertex", &[("store_output %own", "store_output i32 0")]),
            (
                "the wrong element of a built-in",
                &[("i32 0, f32 2.0 builtin", "i32 1, f32 2.0 builtin")],
            ),
        ],
    ),
];

/// Prints the verdict on each fault, and tells whether all were caught.
pub fn on_device(device: &Device) -> Result<bool> {
    let against = |case: &Case, module| case.against_binary(device, emit(&module)?, drop);
    run(SHADERS, |text| Ok(text.replace('\r', "")), against)
}

/// The same for faults in the lowerings, which the interpreter runs.
pub fn in_lowerings() -> Result<bool> {
    let lowered = |text: &str| {
        let mut program = [text.parse::<Module>()?];
        Rewrite::passes("lower-io,lower-textures").apply(&mut program)?;
        Ok(program[0].to_string())
    };
    run(LOWERED, lowered, Case::against_module)
}

/// `rewrite` gives the text that a shader's faults are planted in.
fn run(
    shaders: &[(&str, &[Fault])],
    rewrite: impl Fn(&str) -> Result<String>,
    against: impl Fn(&Case, Module) -> Result<Verdict>,
) -> Result<bool> {
    let mut missed = 0;
    for &(original, faults) in shaders {
        let (binaries, text) = (vec![emit(&original.parse()?)?], rewrite(original)?);
        let case = Case { binaries, entries: vec![0], trials: TRIALS.len(), steps: STEPS };
        let unchanged = against(&case, text.parse()?)?;
        ensure!(unchanged == Verdict::Same, "with no fault planted: {unchanged}\n{text}");
        for (name, edits) in faults {
            let faulty = edits.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
            ensure!(faulty != text, "{name} has no place in\n{text}");
            let module: Module = faulty.parse()?;
            module.verify()?;
            let verdict = against(&case, module)?;
            println!("{name}: {verdict}");
            missed += usize::from(!matches!(verdict, Verdict::Differs(_)));
        }
    }
    let count: usize = shaders.iter().map(|shader| shader.1.len()).sum();
    println!("{} of {count} planted miscompiles caught", count - missed);
    Ok(missed == 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn faults_in_the_lowerings_are_caught() {
        assert_eq!(super::in_lowerings().map_err(|error| error.to_string()), Ok(true));
    }
}
