//! Stores: what they give to later loads, and how a later store replaces one or takes it in.

use std::ops::Range;

use smallvec::SmallVec;
use spv2ir_ir::{Attr, Builder, Cursor, Space, Value, Values};

use super::access::{Access, Bytes, Guard, MAX_LANES, Moment};
use super::{MemoryParts, Walker};
use crate::analysis::aliases::{Address, Reach};

/// How many stores an access is compared with.
const MAX_STORES: usize = 32;

struct Store {
    access: Access,
    moment: Moment,
    /// The bytes that still hold what it wrote.
    held: Bytes,
    may_be_read: bool,
}

/// The visible stores, with the latest last.
#[derive(Default)]
pub(super) struct Stores(Vec<Store>);

impl Stores {
    pub fn note_read(&mut self, load: &Address) {
        for store in self.0.iter_mut().filter(|it| !it.may_be_read) {
            store.may_be_read = store.access.address.may_alias(load);
        }
    }

    pub fn note_reads(&mut self, reach: Reach) {
        self.0
            .iter_mut()
            .for_each(|it| it.may_be_read |= reach.includes(it.access.address.space()));
    }

    pub fn forget(&mut self, reach: Reach) {
        self.0.retain(|it| !reach.includes(it.access.address.space()));
    }

    pub fn leave(&mut self, depth: u32) {
        while self.0.last().is_some_and(|it| it.moment.depth > depth) {
            self.0.pop();
        }
    }
}

impl Store {
    /// Whether it could as well happen now, or not at all if it is overwritten.
    fn is_pending(&self, now: Moment) -> bool {
        !self.may_be_read && self.moment == now
    }
}

impl Walker<'_> {
    /// Replaces a load, if earlier stores hold each of these components.
    pub(super) fn forward(&mut self, load: &Access, lanes: Range<i64>) -> bool {
        let space = load.address.space();
        let is_own = matches!(space, Space::Function | Space::Private);
        if self.stores.0.is_empty() || space.is_read_only() || self.has_helpers && !is_own {
            return false;
        }
        let size = load.lane_bytes();
        let mut sources = [None; MAX_LANES as usize];
        for store in &self.stores.0 {
            let guard = store.access.kind.guard;
            let has_happened = guard == Guard::None || guard == load.kind.guard;
            let Some(start) = store.access.lines_up_with(load).filter(|_| has_happened) else {
                continue;
            };
            let value = self.module.inst(store.access.inst).operands()[2];
            for lane in lanes.clone() {
                let at = start + lane * size;
                if store.held.has(at..at + size) {
                    sources[lane as usize] = Some((value, (at / size) as u32));
                }
            }
        }
        let is_whole = lanes.clone().all(|lane| sources[lane as usize].is_some());
        if !is_whole || load.kind.guard == Guard::Later {
            return false;
        }
        let b = &mut Builder::new(self.module, Cursor::Before(load.inst));
        let mut value = assemble(b, load, &sources[..load.ty.count() as usize]);
        if let Guard::If(condition) = load.kind.guard {
            let zero = b.module.zero(load.ty);
            value = b.select(condition, value, zero);
        }
        self.replace_load(load, value);
        true
    }

    pub(super) fn store(&mut self, mut store: Access) {
        let mut position = self.stores.0.len();
        while position > 0 {
            position -= 1;
            let earlier = &self.stores.0[position];
            if !earlier.is_pending(self.now) {
                continue;
            }
            let (is_intact, earlier) =
                (earlier.held.has(0..earlier.access.bytes()), earlier.access);
            if self.options.has(MemoryParts::DEAD_STORES) && overwrites(&store, &earlier) {
                self.drop_store(position);
            } else if let Some(joined) =
                is_intact.then(|| self.join_stores(&earlier, &store)).flatten()
            {
                self.drop_store(position);
                (store, position) = (joined, self.stores.0.len());
            }
        }
        self.loads.overwrite(&store.address);
        if Reach::Device.includes(store.address.space()) {
            self.samples.forget_texels();
        }
        let stores = &mut self.stores.0;
        stores.iter_mut().for_each(|it| it.held.overwrite(&it.access.address, &store.address));
        if stores.len() == MAX_STORES {
            stores.remove(0);
        }
        let held = Bytes::of(0..store.bytes());
        stores.push(Store { access: store, moment: self.now, held, may_be_read: false });
    }

    /// At a return, nothing can read what a function has just stored to its own locals.
    pub(super) fn drop_stores_to_locals(&mut self) {
        for position in (0..self.stores.0.len()).rev() {
            let store = &self.stores.0[position];
            let address = &store.access.address;
            let is_local = address.space() == Space::Function && address.is_in_object();
            if is_local && store.is_pending(self.now) && self.options.has(MemoryParts::DEAD_STORES)
            {
                self.drop_store(position);
            }
        }
    }

    fn drop_store(&mut self, position: usize) {
        self.module.remove(self.stores.0.remove(position).access.inst);
        self.progress = true;
    }

    /// Makes a store write an earlier one's components too, if they leave no gap.
    fn join_stores(&mut self, earlier: &Access, later: &Access) -> Option<Access> {
        let may_join = self.options.has(MemoryParts::JOIN) && later.kind.guard != Guard::Later;
        let at = later.lines_up_with(earlier).filter(|_| may_join && earlier.kind == later.kind)?;
        let (start, end) = (at.min(0), later.bytes().max(at + earlier.bytes()));
        (end - start <= later.bytes() + earlier.bytes()).then_some(())?;
        let lowest = if at < 0 { earlier } else { later };
        let (ty, align) = (later.resized(end - start)?, lowest.address.align_at(0));
        self.options.sizes.is_single(later.address.space(), ty, align).then_some(())?;

        let (size, module) = (later.lane_bytes(), &*self.module);
        let source = |byte: i64| {
            let (store, at) =
                if (0..later.bytes()).contains(&byte) { (later, 0) } else { (earlier, at) };
            Some((module.inst(store.inst).operands()[2], ((byte - at) / size) as u32))
        };
        let sources: SmallVec<[_; 4]> = (start..end).step_by(size as usize).map(source).collect();
        let mut joined = module.inst(later.inst).to_buf();
        joined.operands_mut()[..2].copy_from_slice(&module.inst(lowest.inst).operands()[..2]);
        joined.set_attr(Attr::Align(align));
        let b = &mut Builder::new(self.module, Cursor::Before(later.inst));
        joined.operands_mut()[2] = assemble(b, &Access { ty, ..*later }, &sources);
        self.module.rewrite(later.inst, joined.op(), joined.operands(), joined.attrs());
        Access::of(self.module, self.module.inst(later.inst), &self.aliases, self.options)
    }
}

/// Whether a store writes all that an earlier one did, whenever that one did.
fn overwrites(later: &Access, earlier: &Access) -> bool {
    let Some(at) = later.address.distance_to(&earlier.address) else { return false };
    let happens = match later.kind.guard {
        Guard::None => true,
        Guard::Later => earlier.kind.guard == Guard::Later && earlier.bytes() == later.bytes(),
        guard => guard == earlier.kind.guard,
    };
    happens
        && later.kind.qualifiers == earlier.kind.qualifiers
        && (0..=later.bytes() - earlier.bytes()).contains(&at)
}

/// A value for an access, from a component of some value for each of its own that is used.
fn assemble(b: &mut Builder<'_>, access: &Access, sources: &[Option<(Value, u32)>]) -> Value {
    if let Some((value, _)) = sources[0]
        && b.module.type_of(value) == access.ty
        && (0..).zip(sources).all(|(lane, &it)| it == Some((value, lane)))
    {
        return value;
    }
    let scalar = access.ty.with_count(1);
    let component = |source: &Option<(Value, u32)>| match *source {
        Some((value, lane)) => {
            let bits = b.extract(value, lane);
            b.bitcast(bits, scalar)
        }
        None => b.module.undef(scalar),
    };
    let components: Values = sources.iter().map(component).collect();
    b.vector(&components)
}
