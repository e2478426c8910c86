//! Fewer branches: a small `if` becomes selects, and neighbouring tests become one.
//!
//! Each runs some instructions where they did not run before, up to the goal's budget. They only
//! move outwards and earlier, so what was visible stays so.

use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, Class, Cursor, Def, Destination, Event, Hints, Inst, InstRef, Module, Op, Properties,
    Region, Space, Value,
};

use super::Simplifier;
use super::cse::is_repeatable;
use crate::opt::expressions::are_equal;
use crate::rewrite::edit::speculate;

/// How far back from a branch, or into an arm, instructions are looked at. Some cost nothing.
const MAX_LOOK: usize = 64;

type Run = SmallVec<[Inst; 16]>;

/// About how many scalar ops it takes to run an instruction needlessly, if that is allowed.
fn speculation_cost(module: &Module, inst: InstRef<'_>) -> Option<u32> {
    use Op::*;
    let is_constant = |&operand: &Value| module.as_bits(operand).is_some();
    let lanes = || inst.operands().iter().map(|&it| module.type_of(it).count()).max();
    match inst.op() {
        Vector | Splat | Swizzle | Extract | Insert | Bitcast | FNeg | FAbs => Some(0),
        LoadInput | SystemValue => {
            let is_plain = inst.qualifiers().is_none() && is_repeatable(module, inst);
            (is_plain && inst.operands().iter().all(is_constant)).then_some(0)
        }
        Load => match module.def(inst.operands()[0]) {
            Def::Variable(it) if module.variable(it).space() == Space::Input => {
                is_repeatable(module, inst).then_some(0)
            }
            _ => None,
        },
        op if op.info().class != Class::Alu || !op.is(Properties::SPECULATABLE) => None,
        _ if !module.type_of(inst.result()).is_numeric() => None,
        IAdd | ISub | INeg | IMul | IAbs | Not | And | Or | Xor | Shl | UShr | SShr | UMin
        | UMax | SMin | SMax | IEq | INe | ULt | ULe | SLt | SLe | FAdd | FSub | FMul | Fma
        | FMin | FMax | NMin | NMax | FEq | FNeU | FLt | FLe | Floor | Ceil | Trunc | Select
        | UConvert | SConvert | FConvert | UToF | SToF | FToU | FToS | Any | All => lanes(),
        FDiv | Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos | Dot | FClamp | NClamp | Fract | FNe
        | FEqU | FLtU | FLeU => Some(2 * lanes()?),
        _ => Some(8 * lanes()?),
    }
}

/// The instructions from `first` on that may run needlessly, and the one after them.
fn cheap_run(module: &Module, first: Option<Inst>, budget: &mut u32) -> Option<(Run, Inst)> {
    let (mut run, mut inst) = (Run::new(), module.inst(first?));
    while let Some(cost) = speculation_cost(module, inst) {
        *budget = budget.checked_sub(cost).filter(|_| run.len() < MAX_LOOK)?;
        run.push(inst.id());
        inst = module.inst(inst.next()?);
    }
    Some((run, inst.id()))
}

fn leaves(module: &Module, jump: Inst, construct: Inst) -> bool {
    module.inst(jump).op() == Op::Exit && module.inst(jump).target() == Some(construct)
}

/// The arm of an `if` that does something, when the other just goes on with no results.
fn only_arm(module: &Module, branch: InstRef<'_>) -> Option<(Region, bool)> {
    let keeps = branch.hints().is_some_and(|hints| hints.contains(Hints::DONT_FLATTEN));
    (branch.op() == Op::If && branch.results().is_empty() && !keeps).then_some(())?;
    let is_empty =
        |arm| module.region(arm).first().is_some_and(|it| leaves(module, it, branch.id()));
    let &[then, otherwise] = branch.regions() else { return None };
    match (is_empty(then), is_empty(otherwise)) {
        (false, true) => Some((then, true)),
        (true, false) => Some((otherwise, false)),
        _ => None,
    }
}

/// The op by which an `if` drops the fragment, if it does nothing else, and when it does so.
fn lone_discard(module: &Module, branch: InstRef<'_>) -> Option<(Op, bool)> {
    let (arm, when) = only_arm(module, branch)?;
    let effect = module.inst(module.region(arm).first()?);
    let is_lone = match effect.op() {
        Op::Discard | Op::Terminate => true,
        Op::Demote => leaves(module, effect.next()?, branch.id()),
        _ => false,
    };
    is_lone.then_some((effect.op(), when))
}

impl Simplifier {
    fn budget(&self, branch: InstRef<'_>) -> u32 {
        let hints = branch.hints().unwrap_or_default();
        self.goal.flatten.saturating_mul(if hints.contains(Hints::FLATTEN) { 4 } else { 1 })
    }

    /// Writes `op` of two outcomes, and makes `branch` take its arm `when` on that.
    fn retest(
        &mut self,
        module: &mut Module,
        branch: Inst,
        when: bool,
        op: Op,
        other: (Value, bool),
    ) {
        let own = module.inst(branch).operands()[0];
        let mut b = Builder::new(module, Cursor::Before(branch));
        let other = if other.1 == when { other.0 } else { b.not(other.0) };
        // The test is on the negations when the arm is the `else`.
        let op = if when == (op == Op::And) { Op::And } else { Op::Or };
        let condition = b.alu(op, &[other, own]);
        module.operands_mut(branch)[0] = condition;
        self.outcome.unsettled = true;
    }

    /// Empties both arms of an `if` into the code before it, if they are cheap.
    pub(super) fn hoist_arms(&mut self, module: &mut Module, branch: Inst) -> Option<()> {
        let view = module.inst(branch);
        (!view.hints().is_some_and(|it| it.contains(Hints::DONT_FLATTEN))).then_some(())?;
        let mut budget = self.budget(view);
        let mut arm = |position: usize| {
            let first = module.region(view.regions()[position]).first();
            cheap_run(module, first, &mut budget).filter(|it| leaves(module, it.1, branch))
        };
        let ((then, _), (otherwise, _)) = (arm(0)?, arm(1)?);
        // Each result takes a select too, and the branch that goes pays for about two.
        let selects = view.results().iter().map(|&it| module.type_of(it));
        selects.clone().all(|ty| ty.is_numeric()).then_some(())?;
        (selects.map(|ty| ty.count()).sum::<u32>() <= budget + 2).then_some(())?;
        then.iter().chain(&otherwise).for_each(|&inst| speculate(module, inst));
        then.iter().for_each(|&inst| module.move_inst(inst, Cursor::Before(branch)));
        for inst in otherwise {
            module.move_inst(inst, Cursor::Before(branch));
            self.substitution.apply(module, inst);
            // The twin stays, since the table of expressions may hold it.
            if let Some(&twin) = then.iter().find(|&&it| are_equal(module, it, inst, |it| it)) {
                self.replace(module, module.inst(inst).result(), module.inst(twin).result());
            }
        }
        let exit = module.region(module.inst(branch).regions()[1]).first()?;
        self.substitution.apply(module, exit);
        self.outcome.progress = true;
        Some(())
    }

    /// Turns `if a { if b { … } }` into `if a && b { … }`.
    pub(super) fn merge_nested(&mut self, module: &mut Module, outer: Inst) -> Option<Event> {
        let view = module.inst(outer);
        let (arm, when) = only_arm(module, view)?;
        let (run, inner) = cheap_run(module, module.region(arm).first(), &mut self.budget(view))?;
        let (_, inner_when) = only_arm(module, module.inst(inner))?;
        leaves(module, module.inst(inner).next()?, outer).then_some(())?;
        (self.arrivals.at(module, Destination::End(outer)).count() == 2).then_some(())?;
        let (condition, next) = (view.operands()[0], view.next()?);
        run.iter().for_each(|&inst| speculate(module, inst));
        module.move_run(run.first().copied().unwrap_or(inner), inner, Cursor::Before(outer));
        module.remove(outer);
        self.retest(module, inner, inner_when, Op::And, (condition, when));
        self.merge_with_earlier(module, inner);
        Some(Event::Inst(next))
    }

    /// Turns `if a { discard } if b { discard }` into `if a || b { discard }`.
    pub(super) fn merge_with_earlier(&mut self, module: &mut Module, later: Inst) -> Option<()> {
        let view = module.inst(later);
        let (effect, when) = lone_discard(module, view)?;
        let (mut budget, mut earlier) = (self.budget(view), module.inst(view.prev()?));
        let mut between = Run::new();
        for _ in 0..MAX_LOOK {
            let Some(cost) = speculation_cost(module, earlier) else { break };
            between.push(earlier.id());
            (budget, earlier) = (budget.checked_sub(cost)?, module.inst(earlier.prev()?));
        }
        let (_, other_when) = lone_discard(module, earlier).filter(|it| it.0 == effect)?;
        let other = (earlier.operands()[0], other_when);
        module.remove(earlier.id());
        between.into_iter().for_each(|inst| speculate(module, inst));
        self.retest(module, later, when, Op::Or, other);
        self.outcome.progress = true;
        Some(())
    }
}
