//! The runner of passes, and its observer.

use spv2ir::ir::{Module, Op};
use spv2ir::passes::{Error, Pass, Runner, Step};

const CASE: &str = include_str!("../files/opt/optimize.ir");

fn parse(text: &str) -> Module {
    text.parse().unwrap()
}

#[test]
fn the_observer_sees_each_pass_of_the_pipeline() {
    let mut changed = Vec::new();
    let mut observer = |step: Step<'_>| changed.extend(step.progress.then_some(step.pass));
    assert_eq!(Runner::observed(&mut observer).optimize(&mut parse(CASE)), Ok(true));
    assert_eq!(changed[..3], ["inline", "localize-variables", "split-variables"]);
    assert_eq!(changed[3..6], ["promote-variables", "simplify", "dead-code"]);
}

#[test]
fn an_observer_does_not_change_the_outcome() {
    for case in [CASE, include_str!("../files/opt/promote-variables.ir")] {
        let (mut observed, mut alone) = (parse(case), parse(case));
        let mut verify = |step: Step<'_>| step.module.verify().unwrap();
        assert_eq!(Runner::observed(&mut verify).optimize(&mut observed), Ok(true));
        assert_eq!(Runner::new().optimize(&mut alone), Ok(true));
        assert_eq!(observed.to_string(), alone.to_string());
        assert_eq!(observed.memory_used(), alone.memory_used());
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_pass_that_breaks_the_module_is_named() {
    let drop_loads = |module: &mut Module| {
        let loads: Vec<_> =
            module.insts().filter(|it| it.op() == Op::Load).map(|it| it.id()).collect();
        loads.into_iter().for_each(|load| module.remove(load));
        Ok(true)
    };
    let outcome = Runner::new().run(&mut parse(CASE), Pass::new("drop-loads", "", drop_loads));
    assert!(matches!(outcome, Err(Error::Invalid { pass: "drop-loads", .. })), "{outcome:?}");
}

#[test]
fn each_pass_has_a_name_of_its_own() {
    for pass in Pass::all() {
        assert_eq!(Pass::named(pass.name()).unwrap().summary(), pass.summary());
    }
}
