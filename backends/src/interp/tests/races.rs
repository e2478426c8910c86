use super::{ErrorKind, Test, shader};

/// Invocation 0 writes `%data` and then does `release`. All do `both`. Then invocation 1 does
/// `acquire` and reads. `%flag` is another word.
fn handover(data: &str, release: &str, both: &str, acquire: &str, groups: u32) -> Test {
    let body = format!(
        "%flag: ptr<storage u32> = index %words, i32 0
        %buffered: ptr<storage u32> = index %words, i32 1
        %writes = ieq %i, 0
        if %writes {{
          store {data}, i32 7
          {release}
        }}
        {both}
        if %writes {{
        }} else {{
          {acquire}
          %r = load {data}
        }}"
    );
    let test = shader(2 / groups as usize, "var @shared: workgroup u32", &body).groups(groups);
    test.with(super::binding(0, 0), &[0, 0]).options(|options| options.check_races(true))
}

const RACE: &str = "this read is not ordered with the write by invocation 0,0,0 in `store";

#[test]
fn lockstep_orders_nothing() {
    handover("@shared", "", "", "", 1).fails(ErrorKind::Race, RACE);
    handover("@shared", "", "memory_barrier memory_scope=workgroup semantics=workgroup", "", 1)
        .fails(ErrorKind::Race, RACE);
}

#[test]
fn a_barrier_orders_the_memory_that_it_covers() {
    let (plain, fence) =
        ("barrier scope=workgroup", "memory_barrier memory_scope=device semantics=buffer");
    handover("@shared", "", plain, "", 1).output();
    handover("%buffered", "", plain, "", 1).fails(ErrorKind::Race, RACE);
    handover("%buffered", fence, plain, "", 1).output();
    handover("%buffered", "", "barrier scope=workgroup semantics=buffer", "", 1).output();
}

#[test]
fn a_barrier_orders_only_its_own_scope() {
    let subgroup = "barrier scope=subgroup";
    handover("@shared", "", subgroup, "", 1).output();
    handover("@shared", "", subgroup, "", 1).subgroups_of(1).fails(ErrorKind::Race, RACE);
    handover("%buffered", "", "barrier scope=workgroup semantics=buffer", "", 2)
        .fails(ErrorKind::Race, RACE);
}

#[test]
fn workgroups_do_not_share_workgroup_memory() {
    handover("@shared", "", "", "", 2).output();
}

#[test]
fn a_release_and_an_acquire_order_workgroups() {
    let (set, get) = (
        "atomic_store %flag, i32 1 memory_scope=device",
        "%f = atomic_load %flag memory_scope=device",
    );
    let fence = "memory_barrier memory_scope=device semantics=acquire|release|buffer";
    let (release, acquire) =
        (format!("{set} semantics=release|buffer"), format!("{get} semantics=acquire|buffer"));
    handover("%buffered", &release, "", &acquire, 2).output();
    handover("%buffered", &format!("{fence}\n{set}"), "", &format!("{get}\n{fence}"), 2).output();
    handover("%buffered", set, "", &acquire, 2).fails(ErrorKind::Race, RACE);
    handover("%buffered", &release, "", get, 2).fails(ErrorKind::Race, RACE);
}

#[test]
fn only_accesses_that_conflict_race() {
    let test = |body: &str| {
        let body = format!("%byte: ptr<workgroup u8> = index @bytes, %i\n{body}");
        let declarations = "var @bytes: workgroup [4 x u8]\nvar @word: workgroup u32";
        shader(4, declarations, &body).options(|options| options.check_races(true))
    };
    let add = "%old = atomic @word, %i atomic=iadd memory_scope=workgroup";
    test("store %byte, i8 1").output();
    test("%r = load @word").output();
    test(add).output();
    test("store @word, i32 1").fails(ErrorKind::Race, "this write is not ordered with the write");
    test(&format!("{add}\n%r = load @word")).fails(ErrorKind::Race, "with the atomic write");
    let late = "%r = load @word\n%last = ieq %i, 3\nif %last { store @word, %r }";
    test(late)
        .fails(ErrorKind::Race, "invocation 3,0,0: data race at offset 0 of @word: this write");
}
