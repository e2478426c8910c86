//! What `prepare` makes of descriptors, addresses and bounds, by running it.

use spv2ir::backends::interp::{self, Options};
use spv2ir::backends::job::Job;
use spv2ir::ir::{Attr, Builder, Module, Op, Type, Value};
use spv2ir::passes::analysis::{Usage, Uses};
use spv2ir::passes::lower::{AddressFormat, Binding, Descriptor, Layout, Predicates};
use spv2ir::passes::{Prepare, Profile, prepare};

/// `output[to] = input[which].pairs[from].x + .y`, with the three indices in the push constants.
const COPY: &str = r#"
struct $Pair {
  x: u32 offset=0
  y: u32 offset=4
}
struct $Input block { pairs: [$Pair stride=8] offset=0 }
struct $Output block { words: [u32 stride=4] offset=0 }
struct $Push block { indices: u32x3 offset=0 }
var @input: storage [2 x $Input] set=0 binding=3
var @output: storage $Output set=1 binding=0
var @push: push_constant $Push
entry compute "main" @main workgroup_size=1x1x1
fn @main() {
  %0 = member @push index=0
  %indices = load %0
  %which = extract %indices index=0
  %from = extract %indices index=1
  %to = extract %indices index=2
  %buffer = index @input, %which
  %pairs = member %buffer index=0
  %pair = index %pairs, %from
  %1 = member %pair index=0
  %2 = member %pair index=1
  %x = load %1
  %y = load %2
  %sum = iadd %x, %y
  %words = member @output index=0
  %word = index %words, %to
  store %word, %sum
}"#;

const FORMATS: [AddressFormat; 3] =
    [AddressFormat::IndexOffset, AddressFormat::Address, AddressFormat::BoundedAddress];

fn prepared(text: &str, profile: &Profile) -> Module {
    let mut module = text.parse().unwrap();
    prepare(&mut module, profile).unwrap();
    module
}

#[track_caller]
fn assert_runs(module: &Module, job: &str) {
    let mut job = Job::parse(&format!(r#"{{"module": "", {job}}}"#), "".as_ref()).unwrap();
    let options = Options::default().check_alignment(true);
    let outcome = interp::run(module, &mut job.dispatch, &options, &mut std::io::sink());
    outcome.unwrap_or_else(|error| panic!("{error}\n{module}"));
    job.check().unwrap_or_else(|error| panic!("{error}\n{module}"));
}

/// Runs [`COPY`], whose second input ends in the middle of its third pair.
#[track_caller]
fn assert_copies(module: &Module, push: &[u32], expected: [u32; 2]) {
    let job = format!(
        r#""push": {{"type": "u32", "data": {push:?}}}, "buffers": [
        {{"set": 0, "binding": 3, "index": 0, "type": "u32", "data": []}},
        {{"set": 0, "binding": 3, "index": 1, "type": "u32", "data": [1, 2, 10, 20, 100]}},
        {{"set": 1, "binding": 0, "type": "u32", "data": [7, 7], "expect": {expected:?}}}]"#
    );
    assert_runs(module, &job);
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op() == op).count()
}

fn robust(format: AddressFormat, predicates: Predicates) -> Profile {
    let mut profile = Profile::default();
    (profile.memory.storage_format, profile.memory.predicates) = (format, predicates);
    profile.robustness.check_everything();
    profile
}

fn each_robust_profile() -> impl Iterator<Item = Profile> {
    let predicates = [Predicates::Native, Predicates::Clamp, Predicates::Branch];
    FORMATS.into_iter().flat_map(move |format| predicates.map(|it| robust(format, it)))
}

#[test]
fn reads_out_of_bounds_give_zero_and_writes_do_nothing() {
    for profile in each_robust_profile() {
        let module = prepared(COPY, &profile);
        assert_copies(&module, &[1, 1, 1], [7, 30]);
        assert_copies(&module, &[1, 2, 0], [100, 7]);
        assert_copies(&module, &[1, 3, 0], [0, 7]);
        assert_copies(&module, &[1, 1, 2], [7, 7]);
        // A null descriptor has no bytes.
        assert_copies(&module, &[0, 0, 0], [0, 7]);
        // These offsets would wrap to the start.
        assert_copies(&module, &[1, 1 << 29, 0], [0, 7]);
        assert_copies(&module, &[1, 0, 1 << 30], [7, 7]);
        // There is no such descriptor.
        assert_copies(&module, &[9, 0, 0], [3, 7]);
    }
}

#[test]
fn predicates_take_no_branch_and_a_clamp_takes_one_only_to_store() {
    let branches = |format, predicates| count(&prepared(COPY, &robust(format, predicates)), Op::If);
    assert_eq!(branches(AddressFormat::IndexOffset, Predicates::Native), 0);
    assert_eq!(branches(AddressFormat::Address, Predicates::Clamp), 1);
    assert_eq!(branches(AddressFormat::Address, Predicates::Branch), 3);
}

#[test]
fn neighbours_share_a_check_within_the_size_alignment() {
    let mut profile = robust(AddressFormat::IndexOffset, Predicates::Branch);
    profile.robustness.storage_size_align = 8;
    let module = prepared(COPY, &profile);
    assert_eq!(count(&module, Op::If), 2, "{module}");
    assert_copies(&module, &[1, 1, 1], [7, 30]);
    assert_copies(&module, &[1, 3, 1], [7, 0]);
}

#[test]
fn a_bounded_address_is_checked_without_robustness() {
    let mut profile = Profile::default();
    profile.memory.storage_format = AddressFormat::BoundedAddress;
    let module = prepared(COPY, &profile);
    assert_copies(&module, &[1, 2, 0], [100, 7]);
    assert_copies(&module, &[1, 1, 2], [7, 7]);
}

#[test]
fn a_matrix_is_not_let_past_the_bound_that_a_callback_gives() {
    let outcome = |profile: &Profile| {
        let mut module = include_str!("../files/prepare/bounded-matrix.ir").parse().unwrap();
        let bounded = spv2ir::ir::Type::vector(spv2ir::ir::Scalar::I32, 3);
        Prepare::new(profile).descriptors(|b, _| Some(b.module.splat(bounded, 16))).run(&mut module)
    };
    let mut profile = Profile::default();
    let refusal = outcome(&profile).unwrap_err().to_string();
    assert!(refusal.contains("a cooperative matrix in a buffer with a bound"), "{refusal}");
    profile.robustness.check_everything();
    assert_eq!(outcome(&profile), Ok(true));
}

fn layout() -> Layout {
    let mut input = Binding::new(0, 3, 64);
    (input.count, input.stride, input.dynamic) = (Some(2), 16, Some(1));
    let mut layout = Layout::new([input, Binding::new(1, 0, 32)]);
    layout.dynamic_offsets_at = 12;
    layout
}

#[test]
fn a_dynamic_offset_moves_its_buffer_and_brings_its_range() {
    for mut profile in each_robust_profile() {
        (profile.descriptors.layout, profile.memory.buffer_align) = (Some(layout()), 4);
        let module = prepared(COPY, &profile);
        let push = |from, range| [1, from, 0, 0, 0, 0, 0, 4, range];
        assert_copies(&module, &push(0, 16), [12, 7]);
        assert_copies(&module, &push(1, 16), [120, 7]);
        assert_copies(&module, &push(1, 12), [20, 7]);
    }
}

#[test]
fn a_layout_in_a_profile_gives_each_descriptor_its_place() {
    let profile = Profile::from_json(
        r#"{"descriptors": {"layout": {"bindings": [
            {"set": 0, "binding": 3, "count": 2, "offset": 64, "stride": 16},
            {"set": 1, "offset": 32}]}}}"#,
    );
    let module = prepared(COPY, &profile.unwrap());
    let places: Vec<_> = module.insts().filter_map(|it| it.offset().zip(it.stride())).collect();
    assert_eq!(places, [(64, 16), (32, 1)]);
    assert_copies(&module, &[1, 0, 1], [7, 3]);
}

#[test]
fn a_layout_that_does_not_fit_is_refused_by_its_binding() {
    let refusal = |bindings: &[Binding]| {
        let mut profile = Profile::default();
        profile.descriptors.layout = Some(Layout::new(bindings.iter().copied()));
        prepare(&mut COPY.parse().unwrap(), &profile).unwrap_err().to_string()
    };
    let input = Binding::new(0, 3, 0);
    assert_eq!(refusal(&[input]), "lower-bindings: set 1, binding 0 is not in the layout");
    assert_eq!(refusal(&[input, input]), "lower-bindings: the layout has set 0, binding 3 twice");
}

fn address(b: &mut Builder<'_>, descriptor: &Descriptor) -> Value {
    let start = descriptor.load(b);
    b.buffer_address(start, Type::I64)
}

/// An address with a bound of 12 bytes.
fn bounded(b: &mut Builder<'_>, descriptor: &Descriptor) -> Value {
    let address = address(b, descriptor);
    let halves = b.bitcast(address, Type::I32.with_count(2));
    let (low, high, size) = (b.extract(halves, 0), b.extract(halves, 1), b.int(Type::I32, 12));
    b.vector(&[low, high, size])
}

#[test]
fn a_callback_may_return_each_format_and_usage_still_knows_the_bindings() {
    type Callback = fn(&mut Builder<'_>, &Descriptor) -> Value;
    let cases: [(Callback, _); 3] = [(|_, it| it.index, 30), (address, 30), (bounded, 10)];
    for (callback, expected) in cases {
        let (mut module, profile) = (COPY.parse().unwrap(), Profile::default());
        Prepare::new(&profile).descriptors(|b, it| Some(callback(b, it))).run(&mut module).unwrap();
        assert_copies(&module, &[1, 1, 0], [expected, 7]);
        assert_eq!(bindings_used(&module), [(3, Uses::READ), (0, Uses::WRITE)]);
    }
}

fn bindings_used(module: &Module) -> Vec<(u32, Uses)> {
    let usage = Usage::of(module, &module.entry_points[0]);
    let binding = |&(it, uses)| Some((module.variable(it).qualifiers.binding?, uses - Uses::QUERY));
    usage.variables().iter().filter_map(binding).collect()
}

#[test]
fn usage_knows_the_bindings_in_each_format() {
    for profile in each_robust_profile() {
        assert_eq!(bindings_used(&prepared(COPY, &profile)), [(3, Uses::READ), (0, Uses::WRITE)]);
    }
}

#[test]
fn a_variable_pointer_leaves_no_pointer_op_in_any_format() {
    let text = COPY.replace(
        "%y = load %2",
        "%all = member @output index=0\n %other = index %all, i32 1\n %is_first = ieq %to, 0
         %chosen = select %is_first, %2, %other\n %back = element %chosen, i32 -1 stride=4\n %y = load %back",
    );
    let shipped = Profile::SHIPPED.into_iter().filter_map(Profile::named);
    for profile in each_robust_profile().chain(shipped) {
        let module = prepared(&text, &profile);
        let abstract_ops = [Op::PointerAt, Op::BufferStart, Op::PtrDiff, Op::PtrEq, Op::Element];
        assert_eq!(abstract_ops.map(|op| count(&module, op)), [0; 5]);
        assert_copies(&module, &[1, 1, 0], [20, 7]);
        assert_copies(&module, &[1, 1, 1], [7, 17]);
    }
}

#[test]
fn an_image_that_may_be_null_is_touched_only_behind_a_branch() {
    let text = r#"
        struct $Output block { color: f32x4 offset=0 }
        var @output: storage $Output set=0 binding=0
        var @texture: resource sampled_image<d2 f32 sampled> set=0 binding=1
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          %texture = load @texture
          %image: image<d2 f32 sampled> = image_of %texture
          %sampled: f32x4 = tex_sample_lod %texture, f32x2 0.5, lod: f32 0.0
          %outside: f32x4 = tex_fetch %image, i32x2 1, lod: i32 0
          %sum = fadd %sampled, %outside
          %color = member @output index=0
          store %color, %sum
        }"#;
    let mut profile = robust(AddressFormat::IndexOffset, Predicates::Native);
    profile.robustness.null_images = true;
    let module = prepared(text, &profile);
    let reads =
        module.insts().filter(|it| it.attrs().iter().any(|it| matches!(it, Attr::Access(_))));
    let guarded = reads.filter(|it| module.region(it.parent()).construct().is_some());
    assert_eq!(guarded.count(), 2, "{module}");
    let job = r#""buffers": [
        {"set": 0, "binding": 0, "type": "f32", "data": [9, 9, 9, 9], "expect": [5, 0, 0, 2]},
        {"set": 0, "binding": 1, "image": {"format": "r32f", "size": [1, 1]}, "sampler": {"addressing": "repeat", "normalized": true, "linear": false},
         "type": "f32", "data": [5]}]"#;
    assert_runs(&module, job);
}

#[test]
fn a_loop_keeps_its_descriptor_uniform_through_every_later_step() {
    let text = r#"
        struct $Output block { words: [u32 stride=4] offset=0 }
        var @id: input u32 builtin=local_invocation_index
        var @output: storage $Output set=0 binding=0
        var @rows: resource [2 x image<d1 u32 sampled>] set=0 binding=1
        entry compute "main" @main (@id) workgroup_size=2x1x1
        fn @main() {
          %i = load @id
          %pointer = index @rows, %i non_uniform
          %row = load %pointer non_uniform
          %texel: i32 = tex_fetch %row, i32 0, lod: i32 0 non_uniform
          %words = member @output index=0
          %word = index %words, %i
          store %word, %texel
        }"#;
    let job = r#""buffers": [
        {"set": 0, "binding": 0, "type": "u32", "data": [0, 0], "expect": [5, 6]},
        {"set": 0, "binding": 1, "image": {"format": "r32ui", "size": [1]}, "type": "u32", "data": [5]},
        {"set": 0, "binding": 1, "index": 1, "image": {"format": "r32ui", "size": [1]}, "type": "u32", "data": [6]}]"#;
    for profile in [Profile::minimal(), Profile::vector()] {
        let module = prepared(text, &profile);
        let row = module.insts().find(|it| it.op() == Op::Descriptor && it.binding() == Some(1));
        let index = module.producer(row.unwrap().operands()[0]).unwrap().op();
        assert!(matches!(index, Op::SubgroupFirst | Op::SubgroupShuffle), "{module}");
        assert_runs(&module, job);
    }
}
