//! Jumps that SPIR-V's structured rules have no branch for.

use std::fmt::Write;

use fastrand::Rng;
use spv2ir::backends::spirv::{Error, emit};

use super::{assembly, compute, run, written_back};

/// A construct that is being written.
#[derive(Default)]
struct Open {
    label: usize,
    /// The jump to its next region, if there is one.
    onward: Option<&'static str>,
    /// No jump may name it or anything around it.
    is_sealed: bool,
    is_named: bool,
}

/// Writes random IR in which each construct passes on a hash of the way taken, and of the number
/// of invocations that took it together.
struct Author {
    random: Rng,
    text: String,
    names: usize,
    open: Vec<Open>,
}

impl Author {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, ty: &str, rest: &str) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{name}: {ty} = {rest}"));
        name
    }

    fn mix(&mut self, hash: &str, with: &str) -> String {
        let sum = self.define("i32", &format!("iadd {hash}, {with}"));
        let product = self.define("i32", &format!("imul {sum}, i32 0x2545f491"));
        let high = self.define("i32", &format!("ushr {product}, i32 15"));
        self.define("i32", &format!("xor {product}, {high}"))
    }

    fn begin(&mut self, op: &str, rest: &str, onward: Option<&'static str>) -> String {
        let label = self.names;
        self.open.push(Open { label, onward, ..Open::default() });
        self.define("i32", &format!("{op} ^{label} {rest} {{"))
    }

    /// Writes a region. Gives a value of it that dominates each jump to its construct.
    fn region(&mut self, hash: &str, may_jump: bool) -> (String, String) {
        let company = self.define("i32", "subgroup_reduce i32 1 alu=iadd");
        let mut hash = self.mix(hash, &company);
        let mut dominating = hash.clone();
        for _ in 0..self.random.usize(..=(5 - self.open.len().min(5)).min(2)) {
            hash = self.construct(&hash);
            if self.open.last().is_some_and(|own| !own.is_named) {
                dominating = hash.clone();
            }
        }
        if may_jump {
            let first = self.open.iter().rposition(|open| open.is_sealed).map_or(0, |at| at + 1);
            let last = self.open.len() - 1;
            let target = if self.random.bool() { last } else { self.random.usize(first..=last) };
            let target = &mut self.open[target];
            target.is_named = true;
            let op = target.onward.filter(|_| self.random.bool()).unwrap_or("exit");
            let line = format!("{op} ^{} {hash}", target.label);
            self.line(&line);
        }
        (hash, dominating)
    }

    fn construct(&mut self, hash: &str) -> String {
        let bits = self.define("i32", &format!("and {hash}, i32 3"));
        let (result, escaping) = match self.random.u32(..5) {
            0 => (self.begin("scope", "", None), Some(self.region(hash, true).1)),
            1 => (self.switch(hash, &bits), None),
            2 => self.repetition(hash),
            _ => {
                let condition = self.define("bool", &format!("ult {bits}, i32 2"));
                let result = self.begin("if", &condition, None);
                self.region(hash, true);
                self.line("} else {");
                self.region(hash, true);
                (result, None)
            }
        };
        self.line("}");
        self.open.pop();
        let escaped = escaping.map(|value| self.define("i32", &format!("escape {value}")));
        self.mix(&result, escaped.as_deref().unwrap_or("i32 1"))
    }

    fn switch(&mut self, hash: &str, selector: &str) -> String {
        let result = self.begin("switch", &format!("{selector}, {hash}, {hash}, {hash}"), None);
        for (position, cases) in ["0", "1, default", "2"].into_iter().enumerate() {
            self.open.last_mut().unwrap().onward = (position < 2).then_some("fallthrough");
            let param = format!("{result}_{position}");
            self.line(&format!("case {cases} ({param}: i32):"));
            self.region(&param, true);
        }
        result
    }

    fn repetition(&mut self, hash: &str) -> (String, Option<String>) {
        let [count, before, after] =
            ["count", "before", "after"].map(|name| format!("%{name}{}", self.names));
        let params = format!("({count}: i32 = i32 0, {before}: i32 = {hash})");
        let result = self.begin("loop", &params, Some("continue"));
        let (_, dominating) = self.region(&before, true);
        self.line(&format!("}} continuing ({after}: i32) {{"));
        self.open.last_mut().unwrap().is_sealed = true;
        let escaped = self.define("i32", &format!("escape {dominating}"));
        let mixed = self.mix(&after, &escaped);
        let (hash, _) = self.region(&mixed, false);
        let next = self.define("i32", &format!("iadd {count}, i32 1"));
        let goes_on = self.define("bool", &format!("ult {next}, i32 3"));
        self.line(&format!("repeat_if {goes_on}, {next}, {hash}, {hash}"));
        (result, Some(dominating))
    }
}

#[test]
fn jumps_to_any_construct_keep_their_values_and_their_reconvergence() {
    let mut relayed = 0;
    for seed in 0..100 {
        let mut author = Author {
            random: Rng::with_seed(seed),
            text: String::new(),
            names: 0,
            open: Vec::new(),
        };
        let hash = author.construct("%word");
        let module = compute("", &format!("{}store %own, {hash}", author.text));
        let input = [(); 8].map(|()| author.random.u32(..));
        assert_eq!(
            run(&written_back(&module), &[&input]),
            run(&module, &[&input]),
            "seed {seed}\n{module}"
        );
        relayed += usize::from(assembly(&module).contains("OpIEqual"));
    }
    assert!(relayed > 20, "only {relayed} programs relay a jump");
}

#[test]
fn a_break_and_a_continue_of_the_innermost_loop_are_plain_branches() {
    let body = "loop ^0 (%i: i32 = i32 0) {
          switch %i {
          case 1:
            exit ^0
          case default:
            continue ^0
          }
          unreachable
        } continuing {
          repeat %word
        }";
    let text = assembly(&compute("", body));
    assert_eq!((text.matches("OpSwitch").count(), text.matches("OpPhi").count()), (1, 1), "{text}");
    assert!(!text.contains("OpBranchConditional"), "{text}");
}

#[test]
fn a_dead_end_in_a_continuing_region_still_leads_to_the_back_edge() {
    let body = "loop {
          continue
        } continuing {
          %never: bool = ieq %word, i32 9
          if %never {
            unreachable
          }
          repeat_if %never
        }
        store %own, i32 7";
    let module = compute("", body);
    assert!(!assembly(&module).contains("OpUnreachable"));
    assert_eq!(run(&written_back(&module), &[&[0; 8]])[0], [7; 8]);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let body = format!("{}{}", "if bool true {\n".repeat(1100), "}\n".repeat(1100));
    assert_eq!(emit(&compute("", &body)), Err(Error::Limit("the nesting of control flow")));
}
