//! Joins scalar accesses to neighbouring components of a location.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Cursor, Inst, InstRef, Module, Op, Properties, Region, Substitution, Type,
    Values,
};

use crate::analysis::slots::{STORED, components_per_scalar, is_io};
use crate::rewrite::query::{accessed_type, bodies};

/// What the accesses that may be joined have in common.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    op: Op,
    ty: Type,
    region: Region,
    /// How many instructions come before it that an access to an output may not cross.
    stretch: u32,
    operands: Values,
    attrs: SmallVec<[Attr; 4]>,
}

/// By component, each access and its place in the text.
type Group = BTreeMap<u32, (usize, Inst)>;

pub(super) fn join(module: &mut Module) -> bool {
    let (mut substitution, mut progress) = (Substitution::new(), false);
    for group in groups(module) {
        let members: Vec<(u32, (usize, Inst))> = group.into_iter().collect();
        let width = components_per_scalar(accessed_type(module, module.inst(members[0].1.1)));
        for run in members.chunk_by(|a, b| a.0 + width == b.0).filter(|run| run.len() > 1) {
            let run: SmallVec<[(usize, Inst); 4]> = run.iter().map(|it| it.1).collect();
            join_run(module, &run, &mut substitution);
            progress = true;
        }
    }
    bodies(module).into_iter().for_each(|body| substitution.apply_in(module, body));
    progress
}

fn groups(module: &Module) -> Vec<Group> {
    let (mut groups, mut open, mut stretch) = (Vec::<Group>::new(), HashMap::new(), 0);
    // The latest store to each location, since a store may not cross another that could alias it.
    let mut latest = HashMap::new();
    let insts = bodies(module).into_iter().flat_map(|body| module.insts_in(body));
    for (position, inst) in insts.enumerate() {
        let Some(kind) = Kind::of(module, inst, stretch) else {
            let is_effect = Properties::CONSTRUCT | Properties::WRITES;
            stretch +=
                u32::from(inst.properties().intersects(is_effect) || inst.op() == Op::LoadOutput);
            continue;
        };
        let (component, is_store) = (inst.component().unwrap_or(0), kind.op == Op::StoreOutput);
        let at = open.entry(kind).or_insert(groups.len());
        let is_crossed = is_store && latest.get(&inst.location()).is_some_and(|it| it != at);
        if is_crossed || groups.get(*at).is_none_or(|group| group.contains_key(&component)) {
            *at = groups.len();
            groups.push(Group::new());
        }
        groups[*at].insert(component, (position, inst.id()));
        if is_store {
            latest.insert(inst.location(), *at);
        }
    }
    groups
}

impl Kind {
    fn of(module: &Module, inst: InstRef<'_>, stretch: u32) -> Option<Self> {
        let op = Some(inst.op()).filter(|&op| is_io(op) && op != Op::LoadOutput)?;
        let (ty, is_store) = (accessed_type(module, inst), op == Op::StoreOutput);
        let is_direct = module.as_scalar(inst.operands()[1]) == Some(0);
        (ty.is_scalar() && inst.location().is_some() && (is_direct || !is_store)).then_some(())?;
        let mut operands = Values::from_slice(inst.operands());
        if is_store {
            operands.remove(STORED);
        }
        let skipped = 4 * inst.component().unwrap_or(0);
        let attrs = inst.attrs().iter().filter_map(|&attr| match attr {
            Attr::Component(_) => None,
            Attr::XfbOffset(offset) => Some(Attr::XfbOffset(offset.wrapping_sub(skipped))),
            _ => Some(attr),
        });
        let stretch = if op.is(Properties::PURE) { 0 } else { stretch };
        Some(Self { op, ty, region: inst.parent(), stretch, operands, attrs: attrs.collect() })
    }
}

/// Loads join where the first is, and stores where the last is.
fn join_run(module: &mut Module, run: &[(usize, Inst)], substitution: &mut Substitution) {
    let mut new = module.inst(run[0].1).to_buf();
    let is_store = new.op() == Op::StoreOutput;
    let Some(&(_, place)) = (if is_store { run.iter().max() } else { run.iter().min() }) else {
        return;
    };
    let b = &mut Builder::new(module, Cursor::Before(place));
    if is_store {
        let values: Values = run.iter().map(|it| b.module.inst(it.1).operands()[STORED]).collect();
        new.operands_mut()[STORED] = b.vector(&values);
        b.inst(new.as_new());
    } else {
        new.types_mut()[0] = new.ty().with_count(run.len() as u32);
        let whole = b.results(new.as_new())[0];
        for (index, &(_, old)) in (0..).zip(run) {
            substitution.replace(b.module.inst(old).result(), b.extract(whole, index));
        }
    }
    run.iter().for_each(|&(_, old)| module.remove(old));
}
