//! The binary form.

use spv2ir_ir::{BINARY_VERSION, BinaryError, Cursor, Module, NewInst, Op, Origin, seal_binary};
use spv2ir_ir::{PrintOptions, Printer, Type};

use crate::{TOUR, parse};

/// Most of its instructions repeat an earlier one's form, so the verifier passes over them.
const REPEATS: &str = "
    fn @f(%a: i32, %b: f32, %c: bool) -> i32 {
      %0 = iadd %a, %a
      %1 = iadd %0, 7
      %2 = fmul %b, %b
      %3 = fmul %2, %b
      if %c {
        %4 = iadd %1, %0
        %5 = iadd %4, %0
        %6 = fmul %3, %2
      } else {
        %7 = iadd %1, %1
        return %7
      }
      %8 = escape %5
      %9 = iadd %8, %8
      %10: f32 = system_value i32 0 builtin=point_size
      %11: f32 = system_value i32 0 builtin=point_size
      return %9
    }
    fn @g(%a: i32) -> i32 {
      %0 = iadd %a, 1
      return %0
    }";

fn samples() -> [Module; 3] {
    [TOUR, include_str!("open.ir"), REPEATS].map(parse)
}

fn text(module: &Module) -> String {
    Printer::with_options(module, PrintOptions::default().origins(true)).to_string()
}

#[track_caller]
fn assert_round_trip(module: &Module) {
    let bytes = module.to_binary();
    let loaded = Module::from_binary(&bytes).unwrap_or_else(|error| panic!("{error}\n{module}"));
    loaded.verify().unwrap();
    assert_eq!(text(&loaded), text(module));
    assert!(loaded.to_binary() == bytes);
}

/// A chain of sums that all use the first one, with word offsets that jump about.
fn chain(length: u32) -> Module {
    let mut module = parse("fn @f(%a: i32) { }");
    let body = module.functions().next().unwrap().1.body().unwrap();
    let (first, end) = (module.region(body).params()[0], module.region(body).last().unwrap());
    (0..length).fold(first, |last, step| {
        let mut origin = Origin::default();
        origin.word = if step % 7 == 0 { step.wrapping_mul(0x9e37_79b9) } else { step };
        let operands = [last, first];
        let sum = NewInst::new(Op::IAdd, &operands, &[Type::I32]);
        let inst = module.insert(Cursor::Before(end), sum, origin);
        module.inst(inst).result()
    });
    module
}

#[test]
fn a_module_loads_with_the_same_text_and_stores_as_the_same_bytes() {
    samples().iter().for_each(assert_round_trip);
}

#[test]
fn operands_and_word_offsets_may_take_more_than_16_bits() {
    assert_round_trip(&chain(66_000));
}

#[test]
fn any_changed_or_missing_byte_is_an_error() {
    let bytes = parse(REPEATS).to_binary();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        let errors = [&changed, &bytes[..at]].map(|it| Module::from_binary(it).unwrap_err());
        assert!(at < 12 || errors == [BinaryError::Damaged, BinaryError::Damaged], "{errors:?}");
    }
}

#[test]
fn a_newer_version_and_an_unknown_op_are_named() {
    let mut bytes = parse(REPEATS).to_binary();
    bytes[8] += 1;
    let error = Module::from_binary(&bytes).unwrap_err();
    assert_eq!(error, BinaryError::NewerVersion(BINARY_VERSION + 1));
    let op = bytes.windows(4).position(|it| it == b"fmul").unwrap();
    bytes[op] = b'q';
    seal_binary(&mut bytes);
    assert_eq!(Module::from_binary(&bytes).unwrap_err(), BinaryError::UnknownWord("qmul".into()));
}

#[test]
fn loading_keeps_to_the_memory_limit() {
    let module = chain(2_000);
    let (bytes, needed) = (module.to_binary(), module.memory_used());
    let error = Module::from_binary_within(&bytes, needed / 2).unwrap_err();
    assert!(matches!(error, BinaryError::Memory(_)), "{error}");
    let roomy = needed + needed / 10;
    assert_eq!(Module::from_binary_within(&bytes, roomy).unwrap().memory_limit(), roomy);
}

/// Loading checks less than `verify` does, so it must refuse all that that would.
#[test]
fn damage_behind_a_right_checksum_gives_an_error_or_a_module_that_verifies() {
    for module in samples() {
        let (bytes, mut loaded_count) = (module.to_binary(), 0);
        for (at, step) in (20..bytes.len()).flat_map(|at| [1, 2, 255].map(|it| (at, it))) {
            let mut changed = bytes.clone();
            changed[at] = changed[at].wrapping_add(step);
            seal_binary(&mut changed);
            if let Ok(loaded) = Module::from_binary(&changed) {
                loaded.verify().unwrap_or_else(|error| panic!("byte {at} + {step}: {error}"));
                if step == 1 && at % 4 == 0 {
                    assert_round_trip(&loaded);
                }
                loaded_count += 1;
            }
        }
        assert!(loaded_count > 50, "{loaded_count}");
    }
}
