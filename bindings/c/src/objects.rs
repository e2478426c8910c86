//! The table of the objects that C holds. A handle is a number that is never used twice, so a stale
//! one finds nothing. Each object has its own lock, for which no call waits.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError,
    TryLockResult,
};

use crate::status::*;

type Entries = BTreeMap<u64, Arc<dyn Any + Send + Sync>>;

/// A part of the table with a cache line of its own, so that threads seldom meet.
#[repr(align(64))]
struct Shard(Mutex<Entries>);

const SHARD_BITS: u32 = 8;

fn shard(id: u64) -> MutexGuard<'static, Entries> {
    static TABLE: [Shard; 1 << SHARD_BITS] =
        [const { Shard(Mutex::new(BTreeMap::new())) }; 1 << SHARD_BITS];
    TABLE[(id >> (u64::BITS - SHARD_BITS)) as usize]
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Spreads numbers over all 64 bits. The factor is odd, so different numbers stay different.
pub fn scatter(number: u64) -> u64 {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A number that is not 0, and that the process has not had before.
pub fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    scatter(NEXT.fetch_add(1, Ordering::Relaxed))
}

/// An object, or nothing once it has been destroyed under a call that had already found it.
pub struct Cell<T>(RwLock<Option<T>>);

fn without_waiting<G>(attempt: TryLockResult<G>) -> Result<G> {
    match attempt {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(SPV2IR_ERROR_BUSY),
    }
}

impl<T> Cell<T> {
    pub fn shared(&self) -> Result<RwLockReadGuard<'_, Option<T>>> {
        without_waiting(self.0.try_read())
    }

    pub fn exclusive(&self) -> Result<RwLockWriteGuard<'_, Option<T>>> {
        without_waiting(self.0.try_write())
    }
}

/// The handle of something that lives in the table.
pub trait Object: Copy {
    type Target: Any + Send + Sync;

    fn id(self) -> u64;

    fn from_id(id: u64) -> Self;

    fn create(target: Self::Target) -> Self {
        let (id, cell) = (unique_number(), Arc::new(Cell(RwLock::new(Some(target)))));
        shard(id).insert(id, cell);
        Self::from_id(id)
    }

    fn cell(self) -> Result<Arc<Cell<Self::Target>>> {
        if self.id() == 0 {
            return Err(SPV2IR_ERROR_NULL);
        }
        let entry = shard(self.id()).get(&self.id()).cloned();
        entry.and_then(|it| it.downcast().ok()).ok_or(SPV2IR_ERROR_HANDLE)
    }

    fn read<R>(self, work: impl FnOnce(&Self::Target) -> Result<R>) -> Result<R> {
        work(self.cell()?.shared()?.as_ref().ok_or(SPV2IR_ERROR_HANDLE)?)
    }

    fn write<R>(self, work: impl FnOnce(&mut Self::Target) -> Result<R>) -> Result<R> {
        work(self.cell()?.exclusive()?.as_mut().ok_or(SPV2IR_ERROR_HANDLE)?)
    }

    fn destroy(self) -> spv2ir_status {
        let destroy = || {
            let target = self.cell()?.exclusive()?.take();
            forget(self.id());
            target.map(drop).ok_or(SPV2IR_ERROR_HANDLE)
        };
        guard(destroy).into()
    }

    /// Takes back an object that C has only borrowed, once no thread is using it.
    fn revoke(self) -> Option<Self::Target> {
        let cell = self.cell().ok()?;
        forget(self.id());
        cell.0.write().unwrap_or_else(PoisonError::into_inner).take()
    }
}

fn forget(id: u64) {
    let mut entries = shard(id);
    entries.remove(&id);
    // An empty map keeps a node, which would leak when a driver is unloaded.
    if entries.is_empty() {
        *entries = Entries::new();
    }
}
