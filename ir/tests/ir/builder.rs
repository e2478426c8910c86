//! The builder's methods for ops and constructs.

use spv2ir_ir::{Builder, Cursor, Flags, Module, Op, Roles, Scalar, Type, Value};

use crate::{find, parse, round_trip};

/// The lines that `write` adds to a function with these parameters, which must then verify.
#[track_caller]
fn written(params: &str, write: impl FnOnce(&mut Builder<'_>, &[Value])) -> String {
    let mut module = parse(&format!("fn @f({params}) {{\n return\n}}"));
    let end = find(&module, Op::Return);
    let params = module.region(module.inst(end).parent()).params().to_vec();
    write(&mut Builder::new(&mut module, Cursor::Before(end)), &params);
    body(&module)
}

#[track_caller]
fn body(module: &Module) -> String {
    module.verify().unwrap_or_else(|error| panic!("{error}\n{module}"));
    let text = round_trip(module);
    let lines = text.lines().skip_while(|line| !line.starts_with("fn ")).skip(1).map(str::trim);
    lines.take_while(|line| !line.starts_with("return")).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_number_takes_the_type_that_its_place_needs() {
    let text = written("%x: i64, %v: f16x2, %c: boolx2", |b, params| {
        let &[x, v, c] = params else { panic!() };
        b.iadd(x, -1);
        b.isub(7, x);
        b.fmul(v, 2);
        b.ldexp(v, 3);
        b.select(c, 1, 0);
        b.select(c, 0.5, v);
        b.insert(v, 1.5, 1);
    });
    assert_eq!(
        text,
        "%0: i64 = iadd %x, i64 -1; %1: i64 = isub i64 7, %x; %2: f16x2 = fmul %v, f16x2 2.0; \
         %3: f16x2 = ldexp %v, i32x2 3; %4: i32x2 = select %c, i32x2 1, i32x2 0; \
         %5: f16x2 = select %c, f16x2 0.5, %v; %6: f16x2 = insert %v, f16 1.5 index=1"
    );
}

#[test]
fn a_scalar_beside_a_vector_is_repeated_unless_the_op_takes_a_scalar() {
    let text = written("%s: i32, %v: i32x2, %c: bool", |b, params| {
        let &[s, v, c] = params else { panic!() };
        b.imul(s, v);
        b.shl(s, v);
        b.extract_dynamic(v, s);
        b.select(c, v, v);
    });
    assert_eq!(
        text,
        "%0: i32x2 = splat %s; %1: i32x2 = imul %0, %v; %2: i32x2 = splat %s; \
         %3: i32x2 = shl %2, %v; %4: i32 = extract_dynamic %v, %s; %5: i32x2 = select %c, %v, %v"
    );
}

#[test]
fn nothing_is_written_for_a_result_that_is_at_hand() {
    let text = written("%x: i32, %y: i32", |b, params| {
        let &[x, y] = params else { panic!() };
        assert_eq!([b.iadd(x, 0), b.imul(x, 1), b.uconvert(x, Scalar::I32)], [x; 3]);
        assert_eq!([b.vector(&[x]), b.extract(x, 0), b.select(1, x, y)], [x; 3]);
        assert_eq!(b.imul(6, 7), b.int(Type::I32, 42));
        assert_eq!(b.fdiv(1.0, 4.0), b.float(Type::F32, 0.25));
        let pair = b.vector(&[x, y]);
        assert_eq!(b.extract(pair, 1), y);
    });
    assert_eq!(text, "%0: i32x2 = vector %x, %y");
}

#[test]
fn a_replacement_is_as_precise_as_the_float_op_that_it_replaces() {
    let mut module = parse("fn @f(%x: f32, %n: i32) {\n %y = fmad %x, %x, %x exact\n return\n}");
    let old = module.inst(find(&module, Op::FMad)).to_buf();
    let n = module.region(module.inst(old.id()).parent()).params()[1];
    let mut b = Builder::replacing(&mut module, old.id());
    let made = [b.fmul(old.operands()[0], 3.0), b.iadd(n, n)];
    let flags = made.map(|value| module.producer(value).unwrap().flags());
    assert_eq!(flags, [Flags::EXACT, Flags::empty()]);
}

#[test]
fn an_arm_may_end_in_a_jump_of_its_own() {
    let text = written("%x: i32, %c: bool", |b, params| {
        let (head, carried) = b.begin_loop(&params[..1]);
        let choice = b.begin_if(params[1]);
        b.exit(head, &[]);
        b.begin_else(choice, &[]);
        let next = b.iadd(carried[0], 1);
        let next = b.end_if(choice, &[next]);
        assert!(b.end_loop(head, &next).is_empty());
    });
    assert!(text.contains("= if %c {; exit ^0; } else {"), "{text}");
}

#[test]
fn a_copy_of_an_instruction_keeps_its_optional_operands_in_order() {
    let module = parse(
        "fn @f(%image: image<d2 f32 sampled>, %at: i32x2, %level: i32) {
           %texel: f32x4 = tex_fetch %image, %at, offset: i32x2 1
           return
         }",
    );
    let mut fetch = module.inst(find(&module, Op::TexFetch)).to_buf();
    let level = module.region(module.inst(fetch.id()).parent()).params()[2];
    let offset = fetch.operand(Roles::OFFSET).unwrap();
    fetch.set_operand(Roles::LOD, Some(level));
    assert_eq!(fetch.operands()[2..], [level, offset]);
    fetch.set_operand(Roles::OFFSET, None);
    assert_eq!((&fetch.operands()[2..], fetch.roles()), (&[level][..], Some(Roles::LOD)));
}
