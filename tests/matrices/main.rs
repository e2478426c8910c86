//! Tests of the lowering of cooperative matrices. The interpreter runs each case before and after
//! it, and `.ci/checks/matrices` runs the same cases on lavapipe and through LLVM.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cases;
mod layouts;

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::interp;
use spv2ir::backends::llvm::{self, Options, Target};
use spv2ir::ir::{Class, Module, Op, Scalar, Space};
use spv2ir::passes::analysis::Usage;
use spv2ir::passes::lower::{Addresses, Matrices, MatrixUnit};
use spv2ir::passes::{Profile, prepare};

const BUFFERS: [&str; 4] = ["a", "b", "c", "out"];

struct Case {
    name: String,
    /// The element type of each buffer.
    types: &'static str,
    /// How many scalars each holds.
    length: u32,
    declarations: String,
    /// In it, `<16 8 f16 a>` is short for a matrix type, and the use `c` for an accumulator.
    code: String,
    lavapipe: bool,
}

impl Case {
    fn new(name: String, types: &'static str, declarations: &str, code: &str) -> Self {
        let (declarations, code) = (declarations.into(), code.into());
        Self { name, types, length: 1024, declarations, code, lavapipe: false }
    }

    /// The scalar and the number of components of each buffer's elements.
    fn elements(&self) -> impl Iterator<Item = (Scalar, u32)> {
        self.types.split(' ').map(|ty| {
            let (scalar, count) = ty.split_once('x').unwrap_or((ty, "1"));
            (Scalar::from_name(&scalar.replace(['u', 's'], "i")).unwrap(), count.parse().unwrap())
        })
    }

    fn text(&self, invocations: u32, scope: &str) -> String {
        let (mut text, mut pointers) =
            ("module shader memory_model=vulkan\n".to_owned(), String::new());
        let types = self.types.split(' ').zip(self.elements());
        for ((name, binding), (ty, (scalar, count))) in BUFFERS.iter().zip(0..).zip(types) {
            let array = format!("[{ty} stride={}]", scalar.bytes() * count);
            writeln!(text, "struct ${name} block {{ all: {array} offset=0 }}").unwrap();
            writeln!(text, "var @{name}: storage ${name} set=0 binding={binding}").unwrap();
            writeln!(pointers, "%{name}.all: ptr<storage {array}> = member @{name} index=0")
                .unwrap();
            writeln!(pointers, "%{name}: ptr<storage {ty}> = index %{name}.all, i32 0").unwrap();
        }
        let Self { declarations, code, .. } = self;
        let entry = format!("entry compute \"main\" @main workgroup_size={invocations}x1x1");
        let whole = format!("{text}{declarations}\n{entry}\nfn @main() {{\n{pointers}{code}\n}}\n");
        whole.split('<').map(|piece| spelt_out(piece, scope)).collect::<String>()[1..].into()
    }

    fn module(&self, invocations: u32, scope: &str) -> Module {
        let text = self.text(invocations, scope);
        text.parse().unwrap_or_else(|error| panic!("{}: {error}\n{text}", self.name))
    }

    /// Floats are small and whole, so that sums are exact. Half of the integers are near a limit.
    fn inputs(&self) -> Vec<Vec<u8>> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = |scalar: Scalar| match random.u8(..4) {
            _ if scalar.is_float() => scalar.encode_float(random.i8(-3..=3).into()),
            0 => (scalar.mask() >> 1).wrapping_add_signed(random.i64(-99..99)),
            1 => random.i64(-99..99) as u64,
            _ => random.u64(..),
        };
        let buffers = self.elements().map(|(scalar, _)| {
            let bytes = |_| number(scalar).to_le_bytes().into_iter().take(scalar.bytes() as usize);
            (0..self.length).flat_map(bytes).collect()
        });
        buffers.collect()
    }

    /// The bytes of `%out` after a run.
    fn run(&self, module: &Module, lanes: u32) -> Vec<u8> {
        module.verify().unwrap_or_else(|error| panic!("{}: {error}", self.name));
        let mut dispatch = Dispatch::default();
        dispatch.subgroup_size = Some(lanes);
        for (bytes, binding) in self.inputs().into_iter().zip(0..) {
            dispatch
                .buffers
                .push(Buffer::new(Place::Descriptor { set: 0, binding, index: 0 }, bytes));
        }
        let shares = module.variables().any(|(_, def)| def.space() == Space::Workgroup);
        let options = interp::Options::default().check_alignment(true).check_races(shares);
        interp::run(module, &mut dispatch, &options, &mut std::io::sink())
            .unwrap_or_else(|error| panic!("{} in {lanes} lanes: {error}", self.name));
        dispatch.buffers.pop().unwrap().bytes
    }

    fn expected(&self) -> Vec<u8> {
        let output = self.run(&self.module(1, "subgroup"), 1);
        assert!(output != self.inputs()[3], "{} writes nothing", self.name);
        output
    }

    /// Checks that a lowering leaves no matrix, and gives the same result. Returns what it leaves.
    fn check(&self, mut module: Module, lanes: u32, lower: impl Fn(&mut Module)) -> Module {
        lower(&mut module);
        assert!(!module.to_string().contains("cmat"), "{}:\n{module}", self.name);
        assert!(
            self.run(&module, lanes) == self.expected(),
            "{} differs in {lanes} lanes",
            self.name
        );
        module
    }
}

/// What follows a `<`, with that and with a short matrix type in full.
fn spelt_out(piece: &str, scope: &str) -> String {
    let (inside, rest) = piece.split_once('>').unwrap_or_default();
    match Vec::from_iter(inside.split(' '))[..] {
        [rows, columns, ty, usage] if rows.parse::<u32>().is_ok() => {
            let usage = if usage == "c" { "accumulator" } else { usage };
            format!("cmat<{rows} x {columns} x {ty} {scope} {usage}>{rest}")
        }
        _ => format!("<{piece}"),
    }
}

fn case(name: &str) -> Case {
    cases::all().into_iter().find(|case| case.name == name).unwrap()
}

fn run(matrices: Matrices) -> impl Fn(&mut Module) {
    move |module| assert!(matrices.run(module).unwrap() && !matrices.run(module).unwrap())
}

fn profile(unit: MatrixUnit) -> Profile {
    let mut profile = Profile::default();
    (profile.matrices.opaque, profile.matrices.instructions) = (false, unit.instructions());
    profile
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op() == op).count()
}

#[test]
fn each_case_keeps_its_result_in_any_subgroup() {
    for (case, other) in cases::all().iter().zip([1, 4, 8, 64, 128].into_iter().cycle()) {
        for lanes in [32, other] {
            case.check(case.module(lanes, "subgroup"), lanes, run(Matrices::new(lanes)));
        }
    }
}

fn check_unit(unit: MatrixUnit) {
    for case in cases::all().iter().filter(|case| {
        case.code.contains("<16 ") || case.code.contains("<32 ") || case.code.contains("<64 ")
    }) {
        let matrices = Matrices::new(32).instructions(unit.instructions());
        case.check(case.module(32, "subgroup"), 32, run(matrices));
    }
}

#[test]
fn each_case_keeps_its_result_in_nvidias_layouts() {
    check_unit(MatrixUnit::Sm80);
}

#[test]
fn each_case_keeps_its_result_in_amds_layouts() {
    check_unit(MatrixUnit::Gfx11);
}

#[test]
fn a_workgroup_of_any_size_can_hold_a_matrix() {
    let cases =
        cases::all().into_iter().filter(|it| it.name.ends_with('6') || it.name.contains("3x5x7"));
    for (case, invocations) in cases.zip([64, 48, 128].into_iter().cycle()) {
        case.check(case.module(invocations, "workgroup"), 16, run(Matrices::new(16)));
    }
}

#[test]
fn a_product_takes_the_instructions_that_fit_it() {
    // How many Turing, Ampere and RDNA 3 take.
    for (name, counts) in [
        ("product-16x8x8-f16-f16-f32-f32", [1, 1, 0]),
        ("product-16x16x16-f16-f16-f16-f16", [4, 2, 1]),
        ("product-16x16x16-bf16-bf16-f32-f32", [0, 2, 1]),
        ("product-16x16x16-e4m3-e5m2-f16-f32", [4, 2, 1]),
        ("product-16x16x64-s8-s8-s32-s32-saturating", [0, 4, 4]),
        ("product-32x32x32-f16-f16-f32-f32", [32, 16, 8]),
        ("product-16x16x16-f32-f32-f32-f32", [0, 0, 0]),
    ] {
        for (unit, expected) in MatrixUnit::ALL.into_iter().zip(counts) {
            let (case, matrices) =
                (case(name), Matrices::new(32).instructions(unit.instructions()));
            let module = case.check(case.module(32, "subgroup"), 32, run(matrices));
            assert_eq!(count(&module, Op::TileMulAdd), expected, "{name} on {unit:?}");
            assert_eq!(
                count(&module, Op::SubgroupShuffle) == 0,
                expected > 0,
                "{name} on {unit:?}"
            );
            if expected == 1 {
                case.check(module, 32, run(Matrices::new(32)));
            }
        }
    }
}

#[test]
fn prepare_keeps_small_matrices_in_registers() {
    let ampere = profile(MatrixUnit::Sm80);
    assert_eq!(Profile::from_json(&ampere.to_json()).as_ref(), Ok(&ampere));
    for name in ["tiled-product-16", "components-16", "coordinates-8", "change-of-use-16"] {
        let (case, prepared) = (case(name), |it: &mut Module| prepare(it, &ampere).unwrap());
        let module = case.check(case.module(32, "subgroup"), 32, prepared);
        assert_eq!(
            count(&module, Op::Local) + count(&module, Op::SubgroupShuffle) > 0,
            name == "change-of-use-16",
            "{module}"
        );
    }
}

#[test]
fn a_profile_is_left_only_the_matrix_ops_that_it_has() {
    let (case, minimal) = (case("tiled-product-16"), Profile::minimal());
    let mut module = case.module(32, "subgroup");
    prepare(&mut module, &Profile::default()).unwrap();
    assert_eq!(count(&module, Op::CmatMulAdd), 4);

    module = case.module(32, "subgroup");
    Matrices::new(32).instructions(MatrixUnit::Gfx11.instructions()).run(&mut module).unwrap();
    let module = case.check(module, 32, |it| prepare(it, &minimal).unwrap());
    assert!(module.insts().all(|inst| inst.info().class != Class::Matrix));
}

#[test]
fn matrices_keep_their_places_once_addresses_are_lowered() {
    for case in ["variables-and-calls-8", "components-8", "workgroup-memory-8"].map(case) {
        let mut module = case.module(32, "subgroup");
        Addresses::robust().run(&mut module).unwrap();
        case.check(module, 32, run(Matrices::new(32)));
    }
}

#[test]
fn code_does_not_grow_with_the_size_of_a_matrix() {
    let sizes = [256, 4096].map(|size| {
        let text =
            case("change-of-use-16").text(32, "subgroup").replace("16 x", &format!("{size} x"));
        let mut module: Module = text.parse().unwrap();
        Matrices::new(32).run(&mut module).unwrap();
        module.verify().unwrap();
        module.inst_count()
    });
    assert!(sizes[0] == sizes[1] && sizes[0] < 1000, "{sizes:?}");
}

#[test]
fn llvm_output_has_the_instructions_of_the_chosen_gpu() {
    let module = case("product-16x16x16-s8-u8-s32-s32").module(32, "subgroup");
    let text = |options: Options| llvm::emit(&module, &options).map(|program| program.text);
    let [nvidia, amd] = [Target::Nvptx, Target::Amdgpu].map(Options::new);
    let ampere = text(nvidia.clone()).unwrap();
    assert!(ampere.starts_with("; It has the matrix instructions of sm_80."), "{ampere}");
    assert!(ampere.contains("mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 "), "{ampere}");
    assert!(text(amd.clone()).unwrap().contains("wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 true, "));
    assert!(!text(nvidia.matrix_unit(None)).unwrap().contains("mma"));
    let error = text(amd.matrix_unit(Some(MatrixUnit::Sm80))).unwrap_err().to_string();
    assert!(error.ends_with("the matrix instructions of sm_80 on this target"), "{error}");
}

/// The alignment of each store to workgroup memory, and the offset of `@tile` there.
fn placement(profile: &Profile, declarations: &str, array: &str) -> (Vec<u32>, u64) {
    let code = format!(
        "%first: f16 = load %a\n store @before, %first access=volatile
        %array: ptr<workgroup [256 x f16]> = {array}
        %start: ptr<workgroup f16> = index %array, i32 0
        %x: <16 16 f16 a> = cmat_load %a, i32 16 order=row_major
        cmat_store %start, %x, i32 16 order=row_major access=volatile"
    );
    let declarations = format!("var @before: workgroup f16\n{declarations}");
    let case = Case::new("placement".into(), "f16 f16 f16 f16", &declarations, &code);
    let mut module = case.module(32, "subgroup");
    prepare(&mut module, profile).unwrap();
    let stores = module.insts().filter(|it| it.op() == Op::StoreAt);
    let (_, tile) = module.variables().find(|(_, it)| module.text(it.name) == "tile").unwrap();
    let offset = Usage::of(&module, &module.entry_points[0]).memory().offset(tile.pointer());
    (stores.filter_map(|it| it.align()).collect(), offset.unwrap())
}

#[test]
fn workgroup_memory_is_as_aligned_as_its_accesses_say() {
    let (plain, amd) = ("var @tile: workgroup [2 x [256 x f16]]", profile(MatrixUnit::Gfx11));
    let (aligns, offset) = placement(&amd, plain, "index @tile, i32 0");
    assert!(aligns.contains(&16) && offset == 16, "{aligns:?} at {offset}");
    assert_eq!(placement(&Profile::default(), plain, "index @tile, i32 0").1, 16);
    let inner = "struct $Tile {\n count: f16\n all: [256 x f16]\n}\nvar @tile: workgroup $Tile";
    let (aligns, _) = placement(&amd, inner, "member @tile index=1");
    assert_eq!(aligns.iter().max(), Some(&2));
}

#[test]
fn a_matrix_of_a_wider_scope_is_refused() {
    let error = Matrices::new(32).run(&mut case("phis-8").module(32, "device")).unwrap_err();
    assert_eq!(error.to_string(), "lower-matrices: it cannot lower a matrix of device scope");
}

/// Writes each case as IR text and a job. Those that lavapipe can run also go into a folder of
/// their own, with a workgroup of one of its subgroups.
#[test]
#[ignore = "it writes the files of .ci/checks/matrices"]
fn write_jobs() {
    let folder = PathBuf::from(env::var_os("MATRIX_CASES").unwrap());
    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    for unit in MatrixUnit::ALL {
        fs::write(folder.join(unit.name()).with_extension("profile"), profile(unit).to_json())
            .unwrap();
    }
    for case in cases::all() {
        let mut buffers: Vec<String> = (case.inputs().iter().zip(0..))
            .map(|(it, at)| {
                format!(r#"{{"set": 0, "binding": {at}, "type": "u32", "data": {:?}"#, words(it))
            })
            .collect();
        write!(buffers[3], r#", "expect": {:?}"#, words(&case.expected())).unwrap();
        let buffers = buffers.join("}, ");
        let forms = [
            (true, "all", case.name.clone(), case.text(32, "subgroup")),
            (
                case.name.starts_with("change"),
                "all",
                format!("{}-in-workgroup", case.name),
                case.text(96, "workgroup"),
            ),
            (case.lavapipe, "lavapipe", case.name.clone(), case.text(8, "subgroup")),
        ];
        for (_, group, name, text) in forms.into_iter().filter(|form| form.0) {
            let (path, format) =
                (folder.join(group).join(&name), if group == "all" { "ir" } else { "spv" });
            let job = format!(r#"{{"module": "{name}.{format}", "buffers": [{buffers}}}]}}"#);
            fs::create_dir_all(folder.join(group)).unwrap();
            fs::write(path.with_extension("ir"), text).unwrap();
            fs::write(path.with_extension("json"), job).unwrap();
        }
    }
}
