//! The rules of structured control flow: the shape of constructs, and where jumps go with what.

use hashbrown::HashMap;

use super::dominators::{Dominators, Node};
use super::{Checked, require, require_types};
use crate::{Class, Inst, InstRef, Module, Op, Properties, RegionRef, Type, Value};

/// Whether an instruction with visible operands is right anywhere if its signature is. No rule in
/// this file may apply to such an op.
#[inline]
pub(super) fn is_free_of_place(op: Op) -> bool {
    let info = op.info();
    info.class != Class::Control
        && op != Op::Local
        && !info.properties.intersects(Properties::CONSTRUCT | Properties::TERMINATOR)
}

const SHALLOW: usize = 8;

/// A construct that the walk is inside. A node that is `None` has no reachable edge into it.
struct Frame<'m> {
    construct: InstRef<'m>,
    /// Which of its regions the walk is in.
    position: usize,
    /// The depth of the innermost loop, this one included, whose continuing region the walk is in.
    continuing: Option<usize>,
    /// Where the construct starts.
    before: Option<Node>,
    /// What dominates the jumps into its next region.
    next: Option<Node>,
    /// What dominates its exits.
    after: Option<Node>,
}

/// Where a walk stands in a function's control flow.
pub(super) struct Flow<'m> {
    module: &'m Module,
    results: &'m [Type],
    frames: Vec<Frame<'m>>,
    /// The depth of each construct past the first [`SHALLOW`], which are searched in turn.
    depths: HashMap<Inst, usize>,
    dominators: Dominators,
    here: Option<Node>,
}

impl<'m> Flow<'m> {
    pub fn new(module: &'m Module, results: &'m [Type]) -> Self {
        let (dominators, here) = (Dominators::new(), Some(Dominators::ROOT));
        Self { module, results, frames: Vec::new(), depths: HashMap::new(), dominators, here }
    }

    /// The current node, unless the code is unreachable.
    pub fn here(&self) -> Option<Node> {
        self.here
    }

    pub fn is_dominated_by(&self, earlier: Option<Node>) -> bool {
        self.here
            .is_none_or(|here| earlier.is_some_and(|node| self.dominators.dominates(node, here)))
    }

    pub fn enter(&mut self, region: RegionRef<'_>) {
        let depth = self.frames.len().saturating_sub(1);
        let Some(frame) = self.frames.last_mut() else { return };
        frame.position = region.position();
        let is_entered_directly = match frame.construct.op() {
            Op::Switch => region.is_default() || !region.cases().is_empty(),
            _ => !region.is_continuing(),
        };
        if region.is_continuing() {
            frame.continuing = Some(depth);
        }
        let parent =
            self.dominators.meet(frame.before.filter(|_| is_entered_directly), frame.next.take());
        self.here = parent.map(|parent| self.dominators.add(parent));
    }

    pub fn end(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        if self.frames.len() >= SHALLOW {
            self.depths.remove(&frame.construct.id());
        }
        self.here = frame.after.map(|parent| self.dominators.add(parent));
    }

    /// Checks the place of an instruction whose signature is right.
    #[inline]
    pub fn inst(&mut self, inst: InstRef<'m>) -> Checked {
        let is_free = is_free_of_place(inst.op()) && inst.regions().is_empty();
        if is_free { Ok(()) } else { self.placed(inst) }
    }

    fn placed(&mut self, inst: InstRef<'m>) -> Checked {
        if inst.op().is(Properties::CONSTRUCT) {
            self.construct(inst)?;
            let (continuing, before) = (self.continuing(), self.here);
            if self.frames.len() >= SHALLOW {
                self.depths.insert(inst.id(), self.frames.len());
            }
            self.frames.push(Frame {
                construct: inst,
                position: 0,
                continuing,
                before,
                next: None,
                after: None,
            });
            return Ok(());
        }
        require(inst.regions().is_empty(), "only a construct has regions")?;
        if inst.op().is(Properties::TERMINATOR) {
            return self.terminator(inst);
        }
        require(
            inst.op() != Op::Local || self.frames.is_empty(),
            "a local must stand in its function's outermost region",
        )
    }

    fn continuing(&self) -> Option<usize> {
        self.frames.last()?.continuing
    }

    fn types(&self, values: &'m [Value]) -> impl Iterator<Item = Type> + Clone + use<'m> {
        let module = self.module;
        values.iter().map(move |&value| module.type_of(value))
    }

    fn params(&self, construct: InstRef<'m>, position: usize) -> Option<&'m [Value]> {
        Some(self.module.region(*construct.regions().get(position)?).params())
    }

    fn construct(&self, inst: InstRef<'m>) -> Checked {
        let module = self.module;
        let regions = || inst.regions().iter().map(move |&region| module.region(region));
        if inst.op() == Op::Switch {
            cases(module.type_of(inst.operands()[0]), regions())?;
            let params = regions().flat_map(|region| self.types(region.params()));
            return require_types(
                module,
                "the arguments",
                self.types(&inst.operands()[1..]),
                params,
            );
        }
        match inst.op() {
            Op::Scope => require(inst.regions().len() == 1, "a scope has one region")?,
            _ => require(inst.regions().len() == 2, "an if or a loop has two regions")?,
        }
        require(
            regions().all(|region| region.cases().is_empty() && !region.is_default()),
            "only a switch has cases",
        )?;
        match self.params(inst, 0).filter(|_| inst.op() == Op::Loop) {
            Some(params) => require_types(
                module,
                "the arguments",
                self.types(inst.operands()),
                self.types(params),
            ),
            None => require(
                regions().all(|region| region.params().is_empty()),
                "the regions of a scope or an if have no parameters",
            ),
        }
    }

    fn terminator(&mut self, inst: InstRef<'m>) -> Checked {
        require(inst.next().is_none(), "a terminator must be the last instruction of its region")?;
        match (inst.op(), inst.target()) {
            (_, Some(target)) => self.jump(inst, target),
            (Op::Repeat | Op::RepeatIf, _) => self.repeat(inst),
            (Op::Unreachable, _) => Ok(()),
            _ if self.continuing().is_some() => {
                Err("a continuing region must not return or end the invocation".into())
            }
            (Op::Return, _) => require_types(
                self.module,
                "the values of `return`",
                self.types(inst.operands()),
                self.results.iter().copied(),
            ),
            _ => Ok(()),
        }
    }

    fn jump(&mut self, inst: InstRef<'m>, target: Inst) -> Checked {
        let shallow = self.frames.iter().take(SHALLOW).position(|it| it.construct.id() == target);
        let depth = (shallow.or_else(|| self.depths.get(&target).copied()))
            .ok_or("its target must be a construct that encloses it")?;
        require(
            self.continuing().is_none_or(|continuing| continuing < depth),
            "a jump must not leave a continuing region",
        )?;
        let Frame { construct, position, .. } = self.frames[depth];
        let receivers = match (inst.op(), construct.op()) {
            (Op::Exit, _) => construct.results(),
            (Op::Continue, Op::Loop) | (Op::Fallthrough, Op::Switch) => self
                .params(construct, position + 1)
                .ok_or("the last case has none to fall through to")?,
            (Op::Continue, _) => return Err("the target of `continue` must be a loop".into()),
            _ => return Err("the target of `fallthrough` must be a switch".into()),
        };
        let frame = &mut self.frames[depth];
        let meeting = if inst.op() == Op::Exit { &mut frame.after } else { &mut frame.next };
        *meeting = self.dominators.meet(*meeting, self.here);
        self.carries(inst, inst.operands(), self.types(receivers))
    }

    fn repeat(&mut self, inst: InstRef<'m>) -> Checked {
        let is_continuing =
            |frame: &&mut Frame<'_>| frame.construct.op() == Op::Loop && frame.position == 1;
        let frame = self
            .frames
            .last_mut()
            .filter(is_continuing)
            .ok_or("it must end a continuing region")?;
        let construct = frame.construct;
        let (values, results) = match inst.op() {
            Op::RepeatIf => {
                frame.after = self.dominators.meet(frame.after, self.here);
                (&inst.operands()[1..], construct.results())
            }
            _ => (inst.operands(), &[][..]),
        };
        let params = self.params(construct, 0).unwrap_or_default();
        self.carries(inst, values, self.types(params).chain(self.types(results)))
    }

    fn carries(
        &self,
        jump: InstRef<'_>,
        values: &'m [Value],
        expected: impl Iterator<Item = Type> + Clone,
    ) -> Checked {
        require_types(
            self.module,
            format_args!("the values of `{}`", jump.op()),
            self.types(values),
            expected,
        )
    }
}

fn cases<'m>(selector: Type, regions: impl Iterator<Item = RegionRef<'m>> + Clone) -> Checked {
    let defaults = regions.clone().filter(|region| region.is_default()).count();
    require(defaults == 1, "a switch must have exactly one default")?;
    let mut values: Vec<u64> = regions.flat_map(RegionRef::cases).copied().collect();
    values.sort_unstable();
    require(
        values.windows(2).all(|pair| pair[0] != pair[1]),
        "a switch must not list a value twice",
    )?;
    let mask = selector.element().map_or(0, |scalar| scalar.mask());
    require(
        values.last().is_none_or(|&greatest| greatest <= mask),
        "each case must fit the selector's type",
    )
}
