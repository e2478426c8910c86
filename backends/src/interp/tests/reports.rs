use super::{ErrorKind, Test, binding, kernel, shader};

#[test]
fn an_index_outside_its_array_is_reported_only_when_it_is_used() {
    let test = |access: &str| {
        let declarations = "struct $S { a: [2 x u32]\n b: u32 }\nvar @s: private $S";
        let body = format!(
            "%a: ptr<private [2 x u32]> = member @s index=0\n%p: ptr<private u32> = index %a, %i\n{access}"
        );
        shader(3, declarations, &body)
    };
    test("").output();
    let message =
        "invocation 2,0,0: access out of bounds: an index is outside its array, at offset 8 of @s";
    test("store %p, %i").fails(ErrorKind::OutOfBounds, message);
}

#[test]
fn an_index_in_a_buffer_need_only_stay_within_the_buffer() {
    let body = "%pair: ptr<storage u32x2> = cast %words\n%p: ptr<storage u32> = index %pair, %i\nstore %p, %i";
    assert_eq!(shader(3, "", body).output(), [0, 1, 2]);
}

#[test]
fn no_offset_reaches_another_object() {
    for index in ["-1", "0x4000000000", "0x8000000000", "0x7fffffffffffffff"] {
        let body = format!("%p = element %words, i64 {index} stride=4\nstore %p, %i");
        kernel(64, 1, "", "", &body).fails(ErrorKind::OutOfBounds, "of buffers[0] (argument 0)");
    }
    kernel(32, 1, "", "", "store ptr<global i32> null, %i")
        .fails(ErrorKind::OutOfBounds, "the pointer is null");
}

#[test]
fn a_fault_leaves_the_buffers_as_they_were() {
    let mut test = shader(2, "", "store %out, i32 9").with(binding(0, 0), &[1]);
    assert_eq!(test.run().unwrap_err().invocation(), Some([1, 0, 0]));
    assert_eq!(test.dispatch.buffers[0].bytes, [1, 0, 0, 0]);
}

#[test]
fn a_barrier_names_an_invocation_that_does_not_come() {
    let skipped = "%last = ieq %i, 3\nif %last { return }\nbarrier scope=workgroup";
    let apart =
        "%low = ult %i, 3\nif %low { barrier scope=workgroup } else { barrier scope=workgroup }";
    let called = "%low = ult %i, 3\nif %low { call @wait() } else { call @wait() }";
    for body in [skipped, apart, called] {
        for size in [1, 4] {
            let test = shader(4, "fn @wait() { barrier scope=workgroup }", body).subgroups_of(size);
            test.fails(
                ErrorKind::Barrier,
                "not all invocations reach this barrier: 3,0,0 does not",
            );
        }
    }
}

#[test]
fn broken_promises_are_reported() {
    let reached = "%last = ieq %i, 1\nif %last { unreachable }";
    shader(2, "", reached)
        .fails(ErrorKind::Undefined, "invocation 1,0,0: an invocation reached code");
    shader(2, "", "%first = ieq %i, 0\nassume %first").fails(ErrorKind::Undefined, "an assumption");
    shader(2, "", "%r = load %out align=8").fails(ErrorKind::Misaligned, "offset 4 of buffers[0]");
}

#[test]
fn the_step_limit_bounds_loops_grids_and_copies() {
    let limited = |test: Test| {
        test.options(|options| options.max_steps(10_000)).fails(ErrorKind::StepLimit, "of 10000")
    };
    limited(shader(1, "", "loop {\n}\nunreachable"));
    limited(shader(1, "", "").groups(u32::MAX));
    let empty = "struct $E {}\nvar @a: workgroup [1000000 x [1000000 x $E]]\nvar @b: private [1000000 x [1000000 x $E]]";
    limited(shader(1, empty, "copy @a, @b"));
}

#[test]
fn the_memory_limit_names_what_is_too_large() {
    let test =
        shader(1024, "var @big: private [1000000 x u32]", "%p: ptr<private u32> = index @big, %i");
    test.fails(ErrorKind::MemoryLimit, "@big takes the run past its memory limit");
    let test = shader(64, "", "%m: cmat<60000 x 60000 x f32 subgroup a> = cmat_splat f32 0.0");
    test.fails(ErrorKind::MemoryLimit, "values");
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    let cases = [
        (
            "",
            "%q: ptr<function ray_query> = local\n%more = ray_query_proceed %q",
            "`ray_query_proceed`",
        ),
        ("", "%d = ddx f32 1.0", "`ddx`"),
        ("var @coord: input u32 builtin=sample_id", "%c = load @coord", "the built-in `sample_id`"),
        (
            "var @scene: resource acceleration_structure set=1 binding=0",
            "%scene = load @scene",
            "@scene, which is no image or sampler",
        ),
        ("fn @f() import=\"_Z1f\"", "call @f()", "the import \"_Z1f\""),
        ("intrinsic @magic() -> i32 pure", "%m: i32 = intrinsic @magic()", "`magic`"),
    ];
    for (declarations, body, name) in cases {
        shader(1, declarations, body).fails(ErrorKind::Unsupported, name);
    }
    Test::new("entry vertex \"v\" @v\nfn @v() {}")
        .fails(ErrorKind::Dispatch, "\"v\" is a vertex shader");
}

#[test]
fn the_divergence_check_catches_a_value_that_is_wrongly_called_uniform() {
    // No sound analysis can be made to fail, so this breaks the rule that the lanes agree on an id.
    let body = "%r = subgroup_broadcast %i, %i";
    shader(2, "", body).fails(
        ErrorKind::Divergence,
        "calls %r uniform, but it is 1 here and 0 in invocation 0,0,0",
    );
}
