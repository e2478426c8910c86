//! Stages that run alone, as written and again with their inputs and outputs lowered.

use spv2ir_ir::{BuiltIn, Module, Scalar};

use super::draws::lowered;
use super::{bytes, floats};
use crate::dispatch::{Buffer, Dispatch, Place};
use crate::draw::{Port, Shader, StageInput, StageOutput, Varyings};
use crate::interp::{self, Error, ErrorKind, Options};

const FIRST: Port = Port::Location(0);

/// An input whose vertices have these floats at location 0.
fn primitive(values: &[f32]) -> StageInput {
    let vertices = values.iter().map(|&value| Varyings::default().with_floats(FIRST, &[value]));
    StageInput { vertices: vertices.collect(), ..StageInput::default() }
}

fn firsts(records: &[Varyings]) -> Vec<f32> {
    records.iter().flat_map(|record| record.floats(FIRST)).collect()
}

fn run_with(
    text: &str,
    inputs: &[StageInput],
    dispatch: &mut Dispatch,
) -> Result<Vec<StageOutput>, Error> {
    let module: Module = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (options, mut copy) =
        (Options::default().check_races(true).check_divergence(true), dispatch.clone());
    let run = |module, dispatch| {
        interp::run_stage(
            Shader::new(module, None),
            inputs,
            dispatch,
            &options,
            &mut std::io::sink(),
        )
    };
    let lowered = lowered(&module);
    let (plain, other) = (run(&module, dispatch), run(&lowered, &mut copy));
    assert_eq!(plain.as_ref().map_err(Error::kind), other.as_ref().map_err(Error::kind));
    assert!(dispatch.buffers.iter().zip(&copy.buffers).all(|(a, b)| a.bytes == b.bytes));
    plain
}

fn run(text: &str, inputs: &[StageInput]) -> Result<Vec<StageOutput>, Error> {
    run_with(text, inputs, &mut Dispatch::default())
}

/// Each invocation passes its vertex on, and the first then reads what the second wrote.
const CONTROL: &str = r#"
    var @in: input [32 x f32] location=0
    var @id: input u32 builtin=invocation_id
    var @out: output [2 x f32] location=0
    var @outer: output [4 x f32] builtin=tess_level_outer patch
    entry tess_control "main" @main (@in, @id, @out, @outer) output_vertices=2
    fn @main() {
      %id = load @id
      %next = iadd %id, 1
      %from = index @in, %next
      %to = index @out, %id
      copy %to, %from
      barrier scope=workgroup
      %second = index @out, i32 1
      %level = index @outer, i32 2
      copy %level, %second
    }"#;

#[test]
fn a_patch_shares_its_outputs_across_a_barrier() {
    let outputs =
        run(CONTROL, &[primitive(&[1.0, 2.0, 3.0]), primitive(&[4.0, 5.0, 6.0])]).unwrap();
    assert_eq!([0, 1].map(|n| firsts(&outputs[n].vertices)), [[2.0, 3.0], [5.0, 6.0]]);
    assert_eq!(outputs[1].values.floats(Port::BuiltIn(BuiltIn::TessLevelOuter)), [0.0, 0.0, 6.0]);
}

#[test]
fn a_shared_output_races_without_the_barrier() {
    let error =
        run(&CONTROL.replace("barrier scope=workgroup", ""), &[primitive(&[1.0, 2.0, 3.0])])
            .unwrap_err();
    assert!(error.message().contains("data race at location 0 of output number 1"), "{error}");
}

#[test]
fn evaluation_takes_a_coordinate_with_its_patch() {
    let text = r#"
        var @in: input [32 x f32] location=0
        var @scale: input f32 location=1 patch
        var @at: input f32x3 builtin=tess_coord
        var @count: input u32 builtin=patch_vertices
        var @out: output f32 location=0
        entry tess_eval "main" @main (@in, @scale, @at, @count, @out)
        fn @main() {
          %count = load @count
          %last = isub %count, 1
          %vertex = index @in, %last
          %value = load %vertex
          %at = load @at
          %v = extract %at index=1
          %scale = load @scale
          %sum = fma %v, %scale, %value
          store @out, %sum
        }"#;
    let point = |n: u8| {
        let values = Varyings::default().with_floats(Port::Location(1), &[2.0]);
        let values = values.with_floats(Port::BuiltIn(BuiltIn::TessCoord), &[0.0, n.into(), 0.0]);
        StageInput { values, ..primitive(&[9.0, 100.0]) }
    };
    let outputs = run(text, &(0..40).map(point).collect::<Vec<_>>()).unwrap();
    let sums: Vec<_> = outputs.iter().flat_map(|output| output.values.floats(FIRST)).collect();
    assert_eq!(sums, (0..40u8).map(|n| 100.0 + 2.0 * f32::from(n)).collect::<Vec<_>>());

    let error = run(text, &[primitive(&[1.0])]).unwrap_err();
    assert_eq!(error.message(), "invocation 0,0,0: no input gives the built-in `tess_coord`");
}

/// Each invocation emits four vertices to stream 0, and one to stream 1.
const GEOMETRY: &str = r#"
    var @in: input [1 x f32] location=0
    var @id: input u32 builtin=invocation_id
    var @out: output f32 location=0 offset=4 xfb_buffer=0 xfb_stride=8
    var @other: output u32 location=1 stream=1
    entry geometry "main" @main (@in, @id, @out, @other) invocations=2 output_primitive=triangle_strip output_vertices=5 transform_feedback
    fn @main() {
      %id = load @id
      store @other, %id
      %first = index @in, i32 0
      %start = load %first
      loop (%v: f32 = %start, %n: i32 = i32 1) {
        store @out, %v
        emit_vertex
      } continuing {
        %w = fadd %v, f32 1.0
        %m = iadd %n, 1
        %more = ult %n, 4
        repeat_if %more, %w, %m
      }
      end_primitive
      emit_vertex stream=1
    }"#;

#[test]
fn a_geometry_shader_gives_strips_by_invocation_and_stream() {
    let output = run(GEOMETRY, &[primitive(&[1.0])]).unwrap().remove(0);
    let strips: Vec<_> = output.strips.iter().map(|it| (it.stream, it.vertices.clone())).collect();
    assert_eq!(strips, [(0, 0..4), (1, 4..5), (0, 5..9), (1, 9..10)]);
    assert_eq!(firsts(&output.vertices), [1.0, 2.0, 3.0, 4.0].repeat(2));
    assert_eq!(
        output.vertices[9].iter().collect::<Vec<_>>(),
        [(Port::Location(1), 0, Scalar::I32, 1)]
    );

    let error =
        run(&GEOMETRY.replace("vertices=5", "vertices=4"), &[primitive(&[1.0])]).unwrap_err();
    assert!(error.message().contains("more vertices than the 4"), "{error}");
}

fn captured(text: &str, inputs: &[StageInput], words: usize) -> Vec<u8> {
    let mut dispatch = Dispatch::default();
    dispatch.buffers.push(Buffer::new(Place::Feedback(0), vec![0; 4 * words]));
    run_with(text, inputs, &mut dispatch).unwrap();
    dispatch.buffers.remove(0).bytes
}

#[test]
fn feedback_takes_the_whole_triangles_of_a_strip_that_fit() {
    let vertices = [1.0, 2.0, 3.0, 2.0, 4.0, 3.0, 0.0, 0.0].map(|value| [0.0, value]);
    assert_eq!(
        captured(GEOMETRY, &[primitive(&[1.0])], 16),
        bytes(&floats(vertices.as_flattened()))
    );
}

#[test]
fn feedback_packs_a_block_more_tightly_than_memory_does() {
    let text = r#"
        struct $Out block {
          a: [2 x f32x3] offset=0
          b: f32 offset=24
          c: f64 offset=32
        }
        const &0 = [2 x f32x3] {f32x3 (1.0, 2.0, 3.0), f32x3 (4.0, 5.0, 6.0)}
        const &1 = $Out {&0, f32 7.0, f64 2.0}
        var @out: output $Out location=0 xfb_buffer=0 xfb_stride=40 = &1
        entry vertex "main" @main (@out) transform_feedback
        fn @main() {}"#;
    let want = floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.0, 0.0, 2.0]);
    assert_eq!(captured(text, &[StageInput::default()], 10), bytes(&want));
}

#[test]
fn a_task_shader_gives_a_grid_and_a_payload_for_each_workgroup() {
    let text = r#"
        var @payload: task_payload [2 x u32]
        var @group: input u32x3 builtin=workgroup_id
        var @id: input u32 builtin=local_invocation_index
        entry task "main" @main (@payload, @group, @id) workgroup_size=2x1x1
        fn @main() {
          %id = load @id
          %group = load @group
          %x = extract %group index=0
          %sum = iadd %x, %id
          %word = index @payload, %id
          store %word, %sum
          emit_mesh_tasks %x, i32 2, i32 1, payload: @payload
        }"#;
    let mut dispatch = Dispatch { groups: [2, 1, 1], ..Dispatch::default() };
    let outputs = run_with(text, &[], &mut dispatch).unwrap();
    let made: Vec<_> = outputs.into_iter().map(|it| (it.mesh_groups, it.payload)).collect();
    assert_eq!(made, [(Some([0, 2, 1]), bytes(&[0, 1])), (Some([1, 2, 1]), bytes(&[1, 2]))]);
}

const MESH: &str = r#"
    var @payload: task_payload [3 x f32]
    var @id: input u32 builtin=local_invocation_index
    var @out: output [4 x f32] location=0
    var @indices: output [2 x u32x3] builtin=primitive_triangle_indices
    var @tint: output [2 x f32] location=1 per_primitive
    entry mesh "main" @main (@payload, @id, @out, @indices, @tint) workgroup_size=3x1x1 output_vertices=4 output_primitives=2
    fn @main() {
      set_mesh_outputs i32 3, i32 1
      %id = load @id
      %from = index @payload, %id
      %to = index @out, %id
      copy %to, %from
      %triangle = index @indices, i32 0
      %corner = index %triangle, %id
      %reversed = isub i32 2, %id
      store %corner, %reversed
      %tint = index @tint, i32 0
      store %tint, f32 0.5
    }"#;

#[test]
fn a_mesh_shader_gives_as_many_vertices_and_primitives_as_it_sets() {
    let input = [StageInput { payload: bytes(&floats(&[5.0, 6.0])), ..StageInput::default() }];
    for subgroup_size in [Some(1), None] {
        let mut dispatch = Dispatch { subgroup_size, ..Dispatch::default() };
        let mesh = run_with(MESH, &input, &mut dispatch).unwrap().remove(0);
        assert_eq!((mesh.vertices.len(), firsts(&mesh.vertices)), (3, vec![5.0, 6.0, 0.0]));
        let [primitive] = &mesh.primitives[..] else { panic!("{mesh:?}") };
        let bits: Vec<_> = primitive.iter().map(|(.., bits)| bits).collect();
        assert_eq!(bits, [2, 1, 0, 0.5f32.to_bits().into()]);
    }
}

#[test]
fn a_mesh_larger_than_its_declaration_is_reported() {
    let kind = |from, to| run(&MESH.replace(from, to), &[]).unwrap_err().kind();
    assert_eq!(kind("i32 3, i32 1", "i32 5, i32 1"), ErrorKind::Undefined);
    assert_eq!(kind("index @tint, i32 0", "index @tint, %id"), ErrorKind::OutOfBounds);
    assert_eq!(kind("output_vertices=4", "output_vertices=4000000000"), ErrorKind::MemoryLimit);
}

#[test]
fn an_interface_of_very_many_parts_is_refused_at_once() {
    let text = r#"
        struct $Empty {}
        struct $Out {
          padding: [4000000000 x $Empty]
          value: f32
        }
        var @out: output $Out location=0
        entry vertex "main" @main (@out)
        fn @main() {}"#;
    let (module, options) = (text.parse().unwrap(), Options::default());
    let (shader, mut dispatch) = (Shader::new(&module, None), Dispatch::default());
    let error =
        interp::run_stage(shader, &[], &mut dispatch, &options, &mut std::io::sink()).unwrap_err();
    assert_eq!(error.message(), "the interpreter cannot run @out, which no interface has room for");
}
