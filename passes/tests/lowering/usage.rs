//! What an entry point uses.

use spv2ir_ir::Module;
use spv2ir_passes::analysis::{Usage, Uses};
use spv2ir_passes::lower::{Addresses, Descriptors, Io, SystemValues};

use crate::{named_values, parse};

const SHADER: &str = r#"
struct $Data block { items: [u32 stride=4] offset=0 }
struct $Out block {
  near: f32x4
  far: f64x4 location=9
}
var @source: storage $Data set=0 binding=0
var @left: storage $Data set=0 binding=1
var @right: storage $Data set=0 binding=2
var @unused: storage $Data set=0 binding=3
var @shadow: resource sampled_image<d2 f32 sampled> set=1 binding=0
var @target: resource image<d2 f32 rgba8 storage> set=1 binding=1
var @uv: input [4 x f32x2] location=2
var @transform: input matrix<3 x f32x3> location=10
var @facing: input bool builtin=front_facing
var @out: output $Out location=0
entry fragment "main" @main (@uv, @transform, @facing, @out)
fn @count(%counter: ptr<storage u32>) {
  %old = atomic %counter, i32 1 atomic=iadd memory_scope=device
}
fn @main() {
  %slot: ptr<function image<d2 f32 rgba8 storage>> = local
  %n: i32 = array_length @source index=0
  %front = load @facing
  %either = select %front, @left, @right
  %items: ptr<storage [u32 stride=4]> = member %either index=0
  %item: ptr<storage u32> = index %items, %n
  call @count(%item)
  %at: ptr<input f32x2> = index @uv, i32 1
  %place = load %at
  %column: ptr<input f32x3> = index @transform, %n
  %axis = load %column
  %texture = load @shadow
  %lit: f32 = tex_sample %texture, %place, compare: f32 0.5
  %image = load @target
  store %slot, %image
  %again = load %slot
  image_store %again, i32x2 0, %lit
  %far: ptr<output f64x4> = member @out index=1
  store %far, f64x4 0.0
}"#;

fn resources(module: &Module) -> Vec<(&str, Uses)> {
    let usage = Usage::of(module, &module.entry_points[0]);
    let defs = usage.variables().iter().map(|&(variable, uses)| (module.variable(variable), uses));
    let bound = defs.filter(|(def, _)| def.qualifiers.binding.is_some());
    bound.map(|(def, uses)| (module.text(def.name), uses)).collect()
}

fn interface(module: &Module) -> String {
    let usage = Usage::of(module, &module.entry_points[0]);
    let sets = [usage.inputs_read(), usage.outputs_written(), usage.outputs_read()];
    sets.map(|slots| format!("{:?} {:?}", slots.locations(), slots.builtins())).join(", ")
}

#[test]
fn uses_are_followed_through_selects_calls_and_memory() {
    let atomic = Uses::READ | Uses::WRITE | Uses::ATOMIC;
    let compare = Uses::READ | Uses::SAMPLE | Uses::COMPARE;
    assert_eq!(
        resources(&parse(SHADER)),
        [
            ("source", Uses::QUERY),
            ("left", atomic),
            ("right", atomic),
            ("shadow", compare),
            ("target", Uses::WRITE)
        ]
    );
}

#[test]
fn a_constant_index_narrows_the_locations_and_a_dynamic_one_does_not() {
    assert_eq!(interface(&parse(SHADER)), "[3..4, 10..13] [FrontFacing], [9..11] [], [] []");
}

#[test]
fn lowering_does_not_change_the_usage() {
    let (before, mut after) = (parse(SHADER), parse(SHADER));
    Descriptors::default().run(&mut after).unwrap();
    Addresses::default().run(&mut after).unwrap();
    Io::default().run(&mut after).unwrap();
    SystemValues::default().run(&mut after).unwrap();
    assert_eq!((resources(&after), interface(&after)), (resources(&before), interface(&before)));
}

#[test]
fn sibling_calls_share_scratch_and_unused_variables_take_nothing() {
    let module = parse(
        r#"var @byte: workgroup u8
        var @tile: workgroup [4 x f32x4]
        var @unused: workgroup [99 x f32]
        var @seed: private u32
        entry compute "main" @main workgroup_size=1x1x1
        fn @small() { %a: ptr<function f32> = local }
        fn @large() { %b: ptr<function [10 x f64]> = local }
        fn @main() {
          %c: ptr<function u32> = local
          lifetime_start @byte
          lifetime_start @tile
          copy %c, @seed
          call @small()
          call @large()
        }"#,
    );
    let usage = Usage::of(&module, &module.entry_points[0]);
    let memory = usage.memory();
    let offsets: Vec<_> =
        named_values(&module).iter().map(|&(_, it)| memory.offset(it).unwrap()).collect();
    assert_eq!((memory.shared_size(), memory.scratch_size(), offsets), (80, 88, vec![8, 8, 4]));
}

#[test]
fn an_initializer_writes_an_output_that_the_code_never_names() {
    let module = parse(
        r#"var @size: output f32 builtin=point_size = f32 1.0
        entry vertex "main" @main (@size)
        fn @main() { return }"#,
    );
    let usage = Usage::of(&module, &module.entry_points[0]);
    assert_eq!(usage.outputs_written().builtins(), [spv2ir_ir::BuiltIn::PointSize]);
}

#[test]
fn only_the_distances_that_are_written_are_counted() {
    let mut module = parse(
        r#"struct $PerVertex block {
          clip: [8 x f32] builtin=clip_distance
          cull: [1 x f32] builtin=cull_distance
        }
        var @out: output $PerVertex
        entry vertex "main" @main (@out)
        fn @main() {
          %clip = member @out index=0
          %last = index %clip, i32 7
          store %last, f32 1.0
        }"#,
    );
    spv2ir_passes::prepare(&mut module, &spv2ir_passes::Profile::named("minimal").unwrap())
        .unwrap();
    let info = module.entry_points[0].info;
    assert_eq!((info.clip_distances, info.cull_distances), (Some(8), Some(0)));
}
