//! Counts what each thread allocates, which measures cost where a clock could not.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static BYTES: Cell<usize> = const { Cell::new(0) });

// SAFETY: each call goes on to the system's allocator unchanged, and the count allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.set(BYTES.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The result of `work`, and the bytes of all its allocations, freed or not.
pub fn bytes_allocated_by<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = BYTES.get();
    (work(), BYTES.get() - before)
}
