//! Miscompiles made on purpose, to show that the comparison catches them.

use anyhow::{Context, Result, ensure};
use spv2ir_backends::spirv::emit;
use spv2ir_ir::Module;

use crate::compare::{Pair, Verdict, compare};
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

/// Prints the verdict on each fault, and tells whether all were caught.
pub fn run(device: &Device) -> Result<bool> {
    let mut missed = 0;
    for &(text, faults) in SHADERS {
        let (text, module) = (text.replace('\r', ""), text.parse::<Module>()?);
        let (entry, original) =
            (module.entry_points.first().context("no entry point")?, emit(&module)?);
        let against = |rewritten: &[u32]| {
            compare(device, &Pair { module: &module, entry, original: &original, rewritten }, drop)
        };
        let unchanged = against(&original);
        ensure!(
            unchanged == Verdict::Same,
            "the {} shader against itself: {unchanged}",
            entry.stage
        );
        for (name, edits) in faults {
            let faulty = edits.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
            let verdict = against(&emit(&faulty.parse()?)?);
            println!("{name}: {verdict}");
            missed += usize::from(!matches!(verdict, Verdict::Differs(_)));
        }
    }
    let count: usize = SHADERS.iter().map(|shader| shader.1.len()).sum();
    println!("{} of {count} planted miscompiles caught on {}", count - missed, device.name);
    Ok(missed == 0)
}
