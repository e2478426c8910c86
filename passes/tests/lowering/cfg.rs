//! The basic-block view, and liveness over it.

use std::fmt::Write;

use spv2ir_ir::{Module, Value};
use spv2ir_passes::analysis::{Cfg, LiveRanges, Liveness, Move, order_copies};

use crate::machine::call;
use crate::{function, named_values, parse};

const TANGLE: &str = "
fn @f(%n: i32, %step: i32) -> i32 {
  %sum: i32 = loop ^0 (%i: i32 = i32 0, %total: i32 = i32 0) {
    %low = and %i, 3
    %term: i32 = switch %low, i32 10 {
    case 0:
      fallthrough i32 20
    case 1 (%base: i32):
      exit %base
    case 2:
      continue ^0 %total
    default:
      %big = ult i32 100, %total
      if %big { exit ^0 i32 -1 }
      exit i32 1
    }
    %more = iadd %total, %term
    continue %more
  } continuing (%kept: i32) {
    %next = iadd %i, %step
    %again = ult %next, %n
    repeat_if %again, %next, %kept, %kept
  }
  %last = escape %low
  %result = iadd %sum, %last
  scope { return %result }
  %dead = iadd %n, 1
  return %dead
}";

fn names(module: &Module, values: impl Iterator<Item = Value>) -> String {
    let name = |value| match module.as_scalar(value) {
        Some(bits) => (bits as i32).to_string(),
        None => module.text(module.value_name(value)).into(),
    };
    values.map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn blocks_have_phis_dominators_depths_and_live_values() {
    let module = parse(TANGLE);
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    let (liveness, mut text) = (Liveness::of(&cfg), String::new());
    for block in cfg.blocks() {
        let (id, depth) = (block.id(), block.loop_depth());
        let dominator = block.immediate_dominator().map_or("none".into(), |it| it.to_string());
        let live = names(&module, liveness.live_in(id).iter().copied());
        writeln!(text, "{id}: dominator {dominator}, depth {depth}, live [{live}]").unwrap();
        for phi in block.phis() {
            let incoming = phi
                .incoming()
                .map(|(from, it)| format!("{from} {}", names(&module, [it].into_iter())));
            let result = names(&module, [phi.result()].into_iter());
            writeln!(text, "  {result} = phi {}", incoming.collect::<Vec<_>>().join(", ")).unwrap();
        }
        let defined = names(&module, block.insts().iter().map(|inst| inst.result()));
        let successors: Vec<_> = block.successors().iter().map(ToString::to_string).collect();
        writeln!(text, "  [{defined}] -> [{}]", successors.join(" ")).unwrap();
    }
    insta::assert_snapshot!(text);
}

#[test]
fn no_edge_is_critical() {
    let module = parse(TANGLE);
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    for block in cfg.blocks().filter(|block| block.successors().len() > 1) {
        assert!(block.successors().iter().all(|&to| cfg.block(to).predecessors().len() == 1));
    }
}

#[test]
fn the_predecessors_of_a_block_meet_at_its_dominator() {
    let module = parse(TANGLE);
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    for block in cfg.blocks() {
        let common = block.predecessors().reduce(|a, b| cfg.common_dominator(a, b));
        assert_eq!(common, block.immediate_dominator());
    }
}

#[test]
fn running_the_blocks_gives_the_function_s_result() {
    let module = parse(TANGLE);
    let run = |n| call(&module, function(&module, "f"), &[vec![n], vec![1]])[0];
    assert_eq!([run(1), run(2), run(3), run(4), run(99)], [20, 31, 32, 34, 2]);
}

#[test]
fn a_live_range_covers_each_block_in_which_its_value_is_live() {
    let module = parse(TANGLE);
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    let (liveness, ranges) = (Liveness::of(&cfg), LiveRanges::of(&cfg));
    for block in cfg.blocks().map(|block| block.id()) {
        for &value in liveness.live_in(block).iter().chain(liveness.live_out(block)) {
            assert!(ranges.range(value).unwrap().contains(&block));
        }
    }
    let (_, big) = named_values(&module).into_iter().find(|(name, _)| *name == "big").unwrap();
    let range = ranges.range(big).unwrap();
    assert_eq!(range.start(), range.end());
}

#[test]
fn deep_nesting_with_far_exits_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let (open, close) = ("if %c { if %c { exit ^0 }\n".repeat(DEPTH), "}\n".repeat(DEPTH));
    let module = parse(&format!("fn @f(%c: bool) {{ scope ^0 {{ {open} {close} }}\n }}"));
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    let (entry, end) = (cfg.blocks().next().unwrap().id(), cfg.blocks().next_back().unwrap());
    assert_eq!((end.predecessors().len(), end.immediate_dominator()), (DEPTH + 1, Some(entry)));
    assert!(
        end.predecessors().all(|from| cfg.dominates(entry, from) && !cfg.dominates(from, end.id()))
    );
}

#[test]
fn ordered_copies_do_what_each_parallel_copy_of_five_registers_does() {
    for choice in 0..5_usize.pow(5) {
        let sources = [1, 5, 25, 125, 625].map(|place| choice / place % 5);
        let (mut registers, mut temporary) = ([0, 1, 2, 3, 4], None);
        let moves = order_copies(sources.into_iter().enumerate());
        for &step in &moves {
            match step {
                Move::Copy { to, from } => registers[to] = registers[from],
                Move::Save(from) => assert_eq!(temporary.replace(registers[from]), None),
                Move::Restore(to) => registers[to] = temporary.take().unwrap(),
            }
        }
        assert_eq!(registers, sources);
        let writes = moves.iter().filter(|step| !matches!(step, Move::Save(_))).count();
        assert_eq!(writes, (0..5).filter(|&to| sources[to] != to).count());
    }
}

#[test]
fn a_loop_that_swaps_its_phis_leaves_ssa_with_its_result() {
    let module = parse(
        "fn @f(%n: i32) -> i32 {
          %last: i32 = loop (%i: i32 = i32 0, %a: i32 = i32 3, %b: i32 = i32 5) {
          } continuing {
            %next = iadd %i, 1
            %goes_on = ult %next, %n
            repeat_if %goes_on, %next, %b, %a, %a
          }
          return %last
        }",
    );
    let run = |n| call(&module, function(&module, "f"), &[vec![n]])[0];
    assert_eq!([1, 2, 3, 4].map(run), [3, 5, 3, 5]);
}

#[test]
fn the_copy_of_a_loops_only_result_comes_after_its_branch() {
    let module = parse(
        "fn @f(%n: i32) -> i32 {
          %last: i32 = loop (%i: i32 = i32 0) {
            continue
          } continuing {
            %next = iadd %i, i32 1
            %again = ult %next, %n
            repeat_if %again, %next, %i
          }
          return %last
        }",
    );
    let cfg = Cfg::of(&module, function(&module, "f")).unwrap();
    let copying: Vec<_> = cfg.blocks().filter(|it| it.parallel_copies().next().is_some()).collect();
    assert_eq!(copying.len(), 3);
    assert!(copying.iter().all(|it| it.successors().len() == 1));
}
