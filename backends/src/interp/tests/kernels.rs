use super::{ErrorKind, kernel};
use crate::dispatch::Place;

#[test]
fn pointers_survive_memory_and_integers_at_both_widths() {
    for bits in [32, 64] {
        let declarations = "
            var @table: constant [3 x i32] = [3 x i32] {i32 5, i32 6, i32 7}
            var @second: constant ptr<constant i32> = ptr<constant i32> address(@table, 4)";
        let body = format!(
            "%p = load @second
            %address: i{bits} = ptr_to_int %p
            %step = shl %wide, i32 2
            %moved = iadd %address, %step
            %q: ptr<constant i32> = int_to_ptr %moved
            %x = load %q
            %back: i32 = ptr_diff %p, %q stride=4
            %r = iadd %x, %back
            store %out, %r"
        );
        assert_eq!(kernel(bits, 2, declarations, "", &body).output(), [6, 6]);
        kernel(bits, 3, declarations, "", &body)
            .fails(ErrorKind::OutOfBounds, "offset 12 of @table");
    }
}

#[test]
fn a_generic_pointer_knows_its_space() {
    let body = "
        %a: ptr<generic i32> = cast %out
        %b: ptr<generic i32> = cast @shared
        %first = ieq %i, 0
        %p: ptr<generic i32> = select %first, %a, %b
        %global: ptr<global i32> = try_cast %p
        %is_null = ptr_eq %global, ptr<global i32> null
        %r: i32 = select %is_null, i32 1, i32 2
        store %out, %r";
    assert_eq!(kernel(32, 2, "var @shared: workgroup i32", "", body).output(), [2, 1]);
}

#[test]
fn each_invocation_and_each_call_has_its_own_copy_of_a_value() {
    let declarations = "
        fn @bump(%p: ptr<function i32> by_value) -> i32 {
          %x = load %p
          %y = iadd %x, 100
          store %p, %y
          return %y
        }";
    let body = "
        %x = load %own
        %y = iadd %x, %i
        store %own, %y
        %first: i32 = call @bump(%own)
        %second: i32 = call @bump(%own)
        %v = extract %vector index=2
        %r = iadd %second, %v
        store %out, %r";
    let test =
        kernel(64, 2, declarations, ", %own: ptr<function i32> by_value, %vector: i32x3", body);
    let test =
        test.with(Place::ValueArgument(1), &[5]).with(Place::ValueArgument(2), &[0, 0, 1000]);
    assert_eq!(test.output(), [1105, 1106]);
}

#[test]
fn an_async_copy_strides_on_the_global_side() {
    let body = "
        %events: ptr<function event> = local
        %in: event = async_copy %tile, %words, i64 2, i64 2, event null scope=workgroup
        store %events, %in
        wait_events i32 1, %events scope=workgroup
        %odd = element %words, i32 1 stride=4
        %back: event = async_copy %odd, %tile, i64 2, i64 2, event null scope=workgroup
        wait_events i32 1, %events scope=workgroup";
    let test = kernel(64, 3, "", ", %tile: ptr<workgroup i32>", body).subgroups_of(2);
    let test = test
        .with(Place::Argument(0), &[1, 2, 3, 4])
        .with(Place::WorkgroupArgument { argument: 1, bytes: 8 }, &[]);
    assert_eq!(test.options(|options| options.check_races(true)).output(), [1, 1, 3, 3]);
}

#[test]
fn arguments_must_fit_the_parameters() {
    let test = || kernel(64, 1, "", ", %n: i32", "");
    test().fails(ErrorKind::Dispatch, "argument 1 is missing");
    test()
        .with(Place::Argument(1), &[0])
        .fails(ErrorKind::Dispatch, "argument 1 is i32, so it needs `by_value`");
    test()
        .with(Place::ValueArgument(1), &[0, 0])
        .fails(ErrorKind::Dispatch, "takes 4 bytes, but it is given 8");
    test()
        .with(Place::ValueArgument(0), &[0])
        .fails(ErrorKind::Dispatch, "argument 0 is given twice");
    test().with(Place::Argument(2), &[0]).fails(ErrorKind::Dispatch, "there is no argument 2");
    let mut sizeless = test();
    sizeless.dispatch.local = None;
    sizeless.fails(ErrorKind::Dispatch, "`local`");
}

#[test]
fn a_module_with_an_initializer_or_a_finalizer_is_refused() {
    for mode in ["initializer", "finalizer"] {
        let declarations = format!("entry kernel \"once\" @once {mode}\nfn @once() {{}}");
        let mut test = kernel(64, 1, &declarations, "", "");
        test.dispatch.entry = Some("main".into());
        test.fails(ErrorKind::Unsupported, &format!("cannot run the {mode} kernel \"once\""));
    }
}

#[test]
fn a_kernel_gets_the_number_of_subgroups_that_it_requires() {
    let test = |size| {
        let mut test = kernel(64, 6, "", "", "").subgroups_of(size);
        test.module.entry_points[0].info.subgroups = Some(2);
        test
    };
    assert_eq!(test(4).output(), [0; 6]);
    test(2).fails(ErrorKind::Dispatch, "number of subgroups is 2, not 3");
}
