//! What is reported of OpenCL kernels.

use spv2ir::backends::reflect::{Access, ArgumentKind};
use spv2ir::ir::Space;

use super::{KERNEL, reflect};

#[test]
fn arguments_have_kinds_sizes_and_access() {
    use ArgumentKind::*;
    let reflection = reflect(KERNEL);
    let arguments = &reflection.entry_points[0].arguments;
    let found: Vec<_> = (arguments.iter())
        .map(|it| (&*it.name, it.kind, it.space, it.size, it.align, it.pointee_align, it.access))
        .collect();
    let expected = [
        ("in", Buffer, Some(Space::Global), 4, 4, Some(16), Access::Read),
        ("table", Buffer, Some(Space::Constant), 4, 4, Some(2), Access::Read),
        ("shared", Local, Some(Space::Workgroup), 4, 4, Some(32), Access::ReadWrite),
        ("v", Value, None, 16, 16, None, Access::Read),
        ("pair", Value, None, 16, 8, None, Access::Read),
        ("out", Image, None, 4, 4, None, Access::Write),
        ("how", Sampler, None, 4, 4, None, Access::Read),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_wrapper_takes_the_names_of_the_function_that_it_wraps() {
    let reflection = reflect(
        "module kernel64 memory_model=opencl
        entry kernel \"k\" @wrapper
        fn @k(%count: i32) { return }
        fn @wrapper(%0: i32) {\n call @k(%0)\n return }",
    );
    assert_eq!(reflection.entry_points[0].arguments[0].name, "count");
}

#[test]
fn an_initializer_and_a_finalizer_are_marked() {
    let reflection = reflect(
        r#"module kernel64 memory_model=opencl
        entry kernel "first" @k initializer
        entry kernel "work" @k
        entry kernel "last" @k finalizer
        fn @k() { return }"#,
    );
    let marks: Vec<_> =
        reflection.entry_points.iter().map(|it| (it.initializer, it.finalizer)).collect();
    assert_eq!(marks, [(true, false), (false, false), (false, true)]);
}

fn formats(code: &str) -> Vec<String> {
    let text = format!(
        "module kernel64 memory_model=opencl
        var @a: constant [6 x i8] = [6 x i8] \"a: %s\\0\"
        var @b: constant [2 x i8] = [2 x i8] \"b\\0\"
        var @unused: constant [2 x i8] = [2 x i8] \"c\\0\"
        entry kernel \"k\" @k
        fn @k(%n: i32) {{\n %a = index @a, i32 0\n %b = index @b, i32 0\n {code}\n return }}"
    );
    reflect(&text).entry_points.remove(0).printf_formats
}

#[test]
fn each_printf_format_is_listed_once() {
    let code = "%0 = printf %a, %b
        %1 = printf %a, %b
        %tail = element %a, i32 3 stride=1
        %2 = printf %tail, %b";
    assert_eq!(formats(code), ["a: %s", "%s"]);
}

#[test]
fn a_computed_format_may_be_any_string_that_is_used() {
    let code = "%c = ieq %n, 0\n %format = select %c, %a, %b\n %0 = printf %format, %b";
    assert_eq!(formats(code), ["a: %s", "b"]);
}

#[test]
fn kernels_that_share_nothing_are_not_charged_for_each_other() {
    let kernel = |n| {
        format!(
            "entry kernel \"k{n}\" @k{n}
            fn @k{n}(%p: ptr<global i32>) {{ store %p, i32 {n} }}\n"
        )
    };
    let kernels: String = (0..20_000).map(kernel).collect();
    let reflection = reflect(&format!("module kernel64\n{kernels}"));
    assert_eq!(reflection.entry_points.len(), 20_000);
    assert_eq!(reflection.entry_points[19_999].arguments.len(), 1);
}
