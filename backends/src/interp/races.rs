//! The race check.
//!
//! Each word of shared memory remembers two reads and two writes, stamped with the time. A new
//! access races with one of them unless a barrier, or a release and an acquire, came between. The
//! check keeps a few times for each invocation in place of vector clocks, and it errs towards
//! "ordered": it can miss a race, and what it reports is one.

use std::ops::Range;

use hashbrown::HashMap;
use spv2ir_ir::Semantics;

use super::error::{Error, ErrorKind, Result};
use super::memory::Home;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Access {
    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }

    pub fn name(self) -> &'static str {
        ["read", "write", "atomic read", "atomic write"][self as usize]
    }
}

/// It advances with each access, from 1.
type Time = u64;

/// An access that a word remembers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    /// Counted in the order in which they run.
    pub workgroup: u64,
    pub invocation: u16,
    pub step: u32,
    pub access: Access,
    time: Time,
    /// A bit for each byte of the word.
    bytes: u8,
}

/// Two reads, then two writes.
type Cell = [[Option<Stamp>; 2]; 2];

#[derive(Clone, Copy, Default)]
struct Clock {
    /// Its last fence.
    fenced: Time,
    /// Its last subgroup barrier, and which subgroup it is in.
    met: (Time, usize),
    /// The latest release that its atomics have read.
    seen: Time,
    /// What was released before this is ordered before its accesses.
    acquired: Time,
}

#[derive(Default)]
pub(super) struct Races {
    cells: HashMap<usize, Cell>,
    /// The latest release through each atomic, by position.
    signals: HashMap<usize, Time>,
    /// What an invocation did before this time has been released.
    released: HashMap<(u64, u16), Time>,
    /// The same for all invocations of a workgroup.
    released_by_group: HashMap<u64, Time>,
    clocks: Vec<Clock>,
    /// The last workgroup barrier that ordered device memory, and workgroup memory.
    barriers: [Time; 2],
    /// What fences have covered since the last workgroup barrier.
    fenced: Semantics,
    workgroup: u64,
    started: Time,
    now: Time,
    limit: u64,
}

impl Races {
    pub fn new(invocations: usize, limit: u64) -> Self {
        let clocks = vec![Clock::default(); invocations];
        Self { clocks, workgroup: u64::MAX, now: 1, limit, ..Self::default() }
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub fn start_workgroup(&mut self) {
        (self.workgroup, self.started) = (self.workgroup.wrapping_add(1), self.tick());
        (self.barriers, self.fenced) = ([0; 2], Semantics::empty());
        self.clocks.fill(Clock::default());
    }

    /// Remembers an access, and gives an earlier one that it races with.
    pub fn record(
        &mut self,
        range: Range<usize>,
        home: Home,
        invocation: usize,
        step: u32,
        access: Access,
    ) -> Result<Option<Stamp>> {
        let (workgroup, time) = (self.workgroup, self.tick());
        for word in range.start / 4..range.end.div_ceil(4) {
            let bytes = (0..4)
                .filter(|byte| range.contains(&(4 * word + byte)))
                .map(|byte| 1 << byte)
                .sum();
            let new = Stamp { workgroup, invocation: invocation as u16, step, access, time, bytes };
            let mut cell = self.cells.get(&word).copied().unwrap_or_default();
            let conflicts = |old: &&Stamp| {
                old.bytes & bytes != 0
                    && (old.access.writes() || access.writes())
                    && !(old.access.is_atomic() && access.is_atomic())
            };
            let mut earlier = cell.iter().flatten().flatten().filter(conflicts);
            if let Some(&old) = earlier.find(|old| !self.is_ordered(old, &new, home)) {
                return Ok(Some(old));
            }
            // An access that this one does not supersede is worth keeping.
            let pair = &mut cell[usize::from(access.writes())];
            let keeps = pair[0]
                .is_some_and(|old| old.bytes & !bytes != 0 || !self.is_ordered(&old, &new, home));
            pair[usize::from(keeps)] = Some(new);
            self.cells.insert(word, cell);
            self.check_size()?;
        }
        Ok(None)
    }

    fn check_size(&self) -> Result {
        let bytes =
            self.cells.capacity() * size_of::<(usize, Cell)>() + self.released.capacity() * 48;
        if bytes as u64 <= self.limit {
            return Ok(());
        }
        let message =
            format!("the race check takes the run past its memory limit of {} bytes", self.limit);
        Err(Error::new(ErrorKind::MemoryLimit, message))
    }

    fn is_ordered(&self, old: &Stamp, new: &Stamp, home: Home) -> bool {
        let clock = self.clocks[usize::from(new.invocation)];
        if old.workgroup == new.workgroup {
            let (met, subgroup) = self.clocks[usize::from(old.invocation)].met;
            if old.invocation == new.invocation
                || old.time < self.barriers[usize::from(home == Home::Workgroup)]
                || subgroup == clock.met.1 && old.time < met.min(clock.met.0)
            {
                return true;
            }
        } else if home == Home::Workgroup {
            return true;
        }
        let precedes = |release: Option<&Time>| release.is_some_and(|&time| old.time < time);
        old.time < clock.acquired
            && (precedes(self.released.get(&(old.workgroup, old.invocation)))
                || precedes(self.released_by_group.get(&old.workgroup)))
    }

    /// Follows an atomic, which can release and acquire by itself or with a fence.
    pub fn synchronize(
        &mut self,
        invocation: usize,
        position: usize,
        reads: bool,
        writes: bool,
        semantics: Semantics,
    ) {
        let now = self.tick();
        let (clock, signal) =
            (&mut self.clocks[invocation], self.signals.entry(position).or_default());
        if reads {
            clock.seen = clock.seen.max(*signal);
        }
        if semantics.contains(Semantics::ACQUIRE) {
            clock.acquired = clock.acquired.max(clock.seen);
        }
        let release = if semantics.contains(Semantics::RELEASE) { now } else { clock.fenced };
        if writes && release > self.started {
            *signal = release.max(*signal);
            let own = self.released.entry((self.workgroup, invocation as u16)).or_default();
            *own = release.max(*own);
            // It passes on what barriers have ordered before it.
            let met = self.barriers[0].max(self.barriers[1]).max(clock.met.0);
            let group = self.released_by_group.entry(self.workgroup).or_default();
            *group = met.max(*group);
        }
    }

    pub fn fence(&mut self, invocation: usize, semantics: Semantics) {
        let now = self.tick();
        let clock = &mut self.clocks[invocation];
        (clock.fenced, clock.acquired) = (now, clock.acquired.max(clock.seen));
        self.fenced |= semantics;
    }

    /// A subgroup barrier.
    pub fn meet(&mut self, invocations: impl Iterator<Item = usize>, lanes: usize) {
        let (now, invocations) = (self.tick(), invocations.collect::<Vec<_>>());
        let acquired = invocations.iter().map(|&n| self.clocks[n].acquired).max().unwrap_or(0);
        for n in invocations {
            self.clocks[n] = Clock { met: (now, n / lanes), acquired, ..self.clocks[n] };
        }
    }

    /// A workgroup barrier. It orders the memory that it names, or that a fence before it did.
    pub fn barrier(&mut self, semantics: Semantics) {
        let (now, covered) = (self.tick(), semantics | std::mem::take(&mut self.fenced));
        let device = Semantics::BUFFER | Semantics::GLOBAL | Semantics::IMAGE;
        let shared = Semantics::WORKGROUP | Semantics::OUTPUT;
        for (barrier, classes) in self.barriers.iter_mut().zip([device, shared]) {
            *barrier = if covered.intersects(classes) { now } else { *barrier };
        }
        let acquired =
            self.clocks.iter().map(|clock| clock.acquired.max(clock.seen)).max().unwrap_or(0);
        for clock in &mut self.clocks {
            (clock.fenced, clock.acquired) = (now, acquired);
        }
    }
}
