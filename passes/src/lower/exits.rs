//! Lowers jumps to those of C without `goto`.
//!
//! First, whatever is left early and is no loop or switch gets a loop around it that runs once.
//! Then a jump that crosses several loops and switches notes where it is going, and leaves them one
//! at a time: a test after each sends it on. The note and the jump's values travel in locals, which
//! are promoted at the end. Only one jump is under way at a time, so jumps to different goals share
//! those locals, and what a construct hands on does not grow with the number of goals around it.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Attr, Builder, Cursor, Destination, Event, Hints, Inst, InstRef, Module, Op, Owner, Region,
    Substitution, Type, Value, Values, Walk,
};

use crate::Error;
use crate::rewrite::Temporaries;
use crate::rewrite::edit::{make_exit, move_content};
use crate::rewrite::query::{bodies, pointee, require_specialized};

/// Leaves only jumps that hardware with plain `break` and `continue` has:
/// - an `exit` that ends an arm of its `if`, or leaves the innermost loop or switch;
/// - a `continue` of the innermost loop;
/// - a `fallthrough` that ends its case, and a `return` that ends its function.
///
/// No `scope` remains. [`simplify_control_flow`](crate::simplify_control_flow) can bring some back.
pub fn lower_exits(module: &mut Module) -> Result<bool, Error> {
    require_specialized(module, "lower-exits")?;
    let (temporaries, mut substitution) = (Temporaries::new(module), Substitution::new());
    let mut progress = false;
    for body in bodies(module) {
        progress |= add_loops(module, body, &mut substitution);
        let (open, cargo) = Default::default();
        let mut relay = Relay { body, temporaries: &temporaries, open, pending: None, cargo };
        relay.run(module)?;
        progress |= relay.pending.is_some();
    }
    if progress {
        temporaries.promote(module);
    }
    Ok(progress)
}

/// Where a jump leads, unless that is a loop or the end of a switch. The end of a function is
/// written as the start of its body.
fn goal(module: &Module, jump: InstRef<'_>, body: Region) -> Option<Destination> {
    match jump.op() {
        Op::Return => Some(Destination::Start(body)),
        Op::Exit if !matches!(module.inst(jump.target()?).op(), Op::If | Op::Scope) => None,
        Op::Exit | Op::Fallthrough => module.destination(jump, 0),
        _ => None,
    }
}

/// Makes every early jump lead to a loop or to the end of a switch, and dissolves all scopes.
fn add_loops(module: &mut Module, body: Region, substitution: &mut Substitution) -> bool {
    let (mut jumps, mut goals, mut left_early) = (Vec::new(), Vec::new(), HashSet::new());
    for inst in module.insts_in(body) {
        if inst.op() == Op::Scope {
            goals.push(Destination::End(inst.id()));
            let end = module.region(inst.regions()[0]).last();
            if end.and_then(|end| module.inst(end).target()) != Some(inst.id()) {
                left_early.insert(Destination::End(inst.id()));
            }
        }
        let Some(goal) = goal(module, inst, body) else { continue };
        jumps.push((inst.id(), goal));
        let is_early = module.region(inst.parent()).construct().map(InstRef::id) != inst.target();
        let is_scope = inst.target().is_some_and(|target| module.inst(target).op() == Op::Scope);
        if is_early && left_early.insert(goal) && !is_scope {
            goals.push(goal);
        }
    }
    let mut loops = HashMap::new();
    for &goal in &goals {
        let once = match goal {
            Destination::End(scope) if !left_early.contains(&goal) => {
                dissolve(module, scope, substitution);
                continue;
            }
            Destination::End(construct) => wrap_construct(module, construct, substitution),
            Destination::Start(region) => wrap_region(module, region),
        };
        loops.insert(goal, once);
    }
    for (jump, goal) in jumps {
        if let Some(&once) = loops.get(&goal) {
            make_exit(module, jump, once);
        }
    }
    for goal in &goals {
        if let &Destination::End(scope) = goal
            && module.inst(scope).op() == Op::Scope
        {
            module.remove(scope);
        }
    }
    if !goals.is_empty() {
        substitution.apply_in(module, body);
    }
    !goals.is_empty()
}

/// Moves the code of a scope that is not left early in front of it.
fn dissolve(module: &mut Module, scope: Inst, substitution: &mut Substitution) {
    let region = module.inst(scope).regions()[0];
    let Some(end) = module.region(region).last() else { return };
    move_content(module, region, Cursor::Before(scope));
    substitution.replace_all(module.inst(scope).results(), module.inst(end).operands());
    module.remove(end);
}

/// Adds a loop that runs once, and returns it with its empty body.
fn add_loop(module: &mut Module, at: Cursor, results: &[Type]) -> (Inst, Region) {
    let mut builder = Builder::new(module, at);
    let (once, [body, continuing]) = builder.construct(Op::Loop, &[], results);
    builder.cursor = Cursor::End(continuing);
    builder.effect(Op::Unreachable, &[], &[]);
    module.set_attrs(once, &[Attr::Hints(Hints::DONT_UNROLL)]);
    (once, body)
}

/// Puts an `if`, or the code of a scope, in a loop that takes over its results.
fn wrap_construct(module: &mut Module, construct: Inst, substitution: &mut Substitution) -> Inst {
    let types = module.types_of(module.inst(construct).results());
    let (once, body) = add_loop(module, Cursor::Before(construct), &types);
    substitution.replace_all(module.inst(construct).results(), module.inst(once).results());
    module.retain_results(construct, |_, _| false);
    if module.inst(construct).op() == Op::Scope {
        move_content(module, module.inst(construct).regions()[0], Cursor::End(body));
    } else {
        module.move_inst(construct, Cursor::End(body));
        Builder::new(module, Cursor::After(construct)).effect(Op::Unreachable, &[], &[]);
    }
    once
}

/// Puts the code of a function, or of the case before `goal`, in a loop that one jump follows.
fn wrap_region(module: &mut Module, goal: Region) -> Inst {
    let (region, op, target, types) = match module.region(goal).owner() {
        Owner::Function(function) => {
            (goal, Op::Return, None, module.function(function).split().results().into())
        }
        Owner::Construct(switch) => {
            let case = module.inst(switch).regions()[module.region(goal).position() - 1];
            (
                case,
                Op::Fallthrough,
                Some(Attr::Target(switch)),
                module.types_of(module.region(goal).params()),
            )
        }
    };
    let code: Vec<Inst> =
        module.region(region).insts().filter(|it| it.op() != Op::Local).map(InstRef::id).collect();
    let (once, body) = add_loop(module, Cursor::End(region), &types);
    code.into_iter().for_each(|inst| module.move_inst(inst, Cursor::End(body)));
    let results = Values::from_slice(module.inst(once).results());
    Builder::new(module, Cursor::End(region)).effect(op, &results, target.as_slice());
    once
}

/// The two jumps that can be relayed.
const JUMPS: [Op; 2] = [Op::Exit, Op::Continue];

/// An open loop or switch.
struct Breakable {
    construct: Inst,
    /// The depth of the innermost loop, which may be this one.
    loop_depth: Option<usize>,
    /// The least depth that a relayed jump from inside it leads to.
    reach: usize,
    /// For each of [`JUMPS`], the locals for its values while one is on its way here.
    awaited: [Option<Values>; 2],
}

struct Relay<'t> {
    body: Region,
    temporaries: &'t Temporaries,
    open: Vec<Breakable>,
    /// The local that holds the [`code`] of the jump under way, or 0.
    pending: Option<Value>,
    cargo: Cargo,
}

/// The locals for the values of jumps. They last until no open construct awaits a jump.
#[derive(Default)]
struct Cargo {
    locals: Vec<Value>,
    by_type: HashMap<Type, Values>,
    /// How many entries of [`Breakable::awaited`] use them.
    users: usize,
}

fn code(module: &mut Module, depth: usize, jump: usize) -> Value {
    module.splat(Type::I32, (depth * JUMPS.len() + jump + 1) as u64)
}

impl Relay<'_> {
    fn run(&mut self, module: &mut Module) -> Result<(), Error> {
        let (mut walk, mut depths) = (Walk::new(self.body), HashMap::new());
        while let Some(event) = walk.step(module) {
            let (Event::Inst(inst) | Event::End(inst)) = event else { continue };
            let (view, depth) = (module.inst(inst), self.open.len());
            match (event, view.op()) {
                (Event::Inst(_), op @ (Op::Loop | Op::Switch)) => {
                    let outer = self.open.last().and_then(|outer| outer.loop_depth);
                    let loop_depth = if op == Op::Loop { Some(depth) } else { outer };
                    self.open.push(Breakable {
                        construct: inst,
                        loop_depth,
                        reach: depth,
                        awaited: [None, None],
                    });
                    depths.insert(inst, depth);
                }
                (_, Op::Loop | Op::Switch) => self.send_on(module, inst),
                (_, op @ (Op::Exit | Op::Continue)) => {
                    let Some(&target) = view.target().and_then(|target| depths.get(&target)) else {
                        continue;
                    };
                    let plain = if op == Op::Exit {
                        Some(depth - 1)
                    } else {
                        self.open[depth - 1].loop_depth
                    };
                    if plain != Some(target) {
                        self.start(module, inst, target)?;
                    }
                }
                _ => {}
            }
        }
        if self.pending.is_some() {
            self.temporaries.hold_escapes(module, self.body)?;
        }
        Ok(())
    }

    /// Makes a jump note its goal and its values, and leave only the innermost loop or switch.
    fn start(&mut self, module: &mut Module, jump: Inst, target: usize) -> Result<(), Error> {
        let kind = usize::from(module.inst(jump).op() == JUMPS[1]);
        let values = Values::from_slice(module.inst(jump).operands());
        let locals = match self.open[target].awaited[kind].take() {
            Some(locals) => locals,
            None => self.cargo_for(module, &values)?,
        };
        let pending =
            self.pending.map_or_else(|| self.temporaries.add(module, self.body, Type::I32), Ok)?;
        let note = (*self.pending.insert(pending), code(module, target, kind));
        let mut builder = Builder::new(module, Cursor::Before(jump));
        for (local, value) in locals.iter().copied().zip(values).chain([note]) {
            builder.store(local, value);
        }
        self.open[target].awaited[kind] = Some(locals);
        self.leave_innermost(&mut builder, target);
        module.remove(jump);
        Ok(())
    }

    /// A different local for each value.
    fn cargo_for(&mut self, module: &mut Module, values: &[Value]) -> Result<Values, Error> {
        let (mut locals, mut taken) = (Values::new(), HashMap::<Type, usize>::new());
        for ty in module.types_of(values) {
            let (alike, taken) =
                (self.cargo.by_type.entry(ty).or_default(), taken.entry(ty).or_default());
            if *taken == alike.len() {
                alike.push(self.temporaries.add(module, self.body, ty)?);
                self.cargo.locals.push(alike[*taken]);
            }
            locals.push(alike[*taken]);
            *taken += 1;
        }
        self.cargo.users += 1;
        Ok(locals)
    }

    /// Writes a `break` for a jump that goes as far as the depth `reach`.
    fn leave_innermost(&mut self, builder: &mut Builder<'_>, reach: usize) {
        let Some(innermost) = self.open.last_mut() else { return };
        innermost.reach = innermost.reach.min(reach);
        let types = builder.module.types_of(builder.module.inst(innermost.construct).results());
        let unused: Values = types.into_iter().map(|ty| builder.module.undef(ty)).collect();
        builder.exit(innermost.construct, &unused);
    }

    /// After a loop or switch, delivers the jumps to the one around it and passes on the others.
    fn send_on(&mut self, module: &mut Module, construct: Inst) {
        let crossed = self.open.pop().filter(|left| left.reach < self.open.len());
        let (Some(left), Some(pending)) = (crossed, self.pending) else { return };
        let (depth, none) = (self.open.len() - 1, module.zero(Type::I32));
        // Setting the locals on the way in keeps the loops further out from carrying them.
        Builder::new(module, Cursor::Before(construct)).store(pending, none);
        self.cargo.users -= self.open[depth].awaited.iter().flatten().count();
        let finished =
            if self.cargo.users == 0 { std::mem::take(&mut self.cargo).locals } else { Vec::new() };
        for local in finished {
            let unset = module.undef(pointee(module, local).unwrap_or(Type::I32));
            Builder::new(module, Cursor::Before(construct)).store(local, unset);
        }
        let mut builder = Builder::new(module, Cursor::After(construct));
        let under_way = builder.load(pending);
        for (kind, op) in JUMPS.into_iter().enumerate() {
            let Some(locals) = self.open[depth].awaited[kind].take() else { continue };
            let expected = code(builder.module, depth, kind);
            let has_arrived = builder.ieq(under_way, expected);
            let test = builder.begin_if(has_arrived);
            builder.store(pending, none);
            let values: Values = locals.iter().map(|&local| builder.load(local)).collect();
            builder.effect(op, &values, &[Attr::Target(self.open[depth].construct)]);
            builder.end_if(test, &[]);
        }
        if left.reach < depth {
            let goes_further = builder.ine(under_way, none);
            let test = builder.begin_if(goes_further);
            self.leave_innermost(&mut builder, left.reach);
            builder.end_if(test, &[]);
        }
    }
}
