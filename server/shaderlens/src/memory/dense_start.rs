//! mimalloc, except that the main thread's first megabytes are packed closely.
//!
//! mimalloc gives each size its own pages, so a small shader's 2 MB touch five huge pages, which the kernel must clear.
//! Packed, they touch one, and the command takes a tenth less time.
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use mimalloc::MiMalloc;
use rustix::mm::{Advice, madvise};

use super::pool::{self, Pool};

const HUGE_PAGE: usize = 2 << 20;
const REGION: Layout = match Layout::from_size_align(2 * HUGE_PAGE, HUGE_PAGE) {
    Ok(layout) => layout,
    Err(_) => panic!("a huge page's size is a power of two"),
};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
/// Set before any block of the region exists. Until then, no block has an address so high.
static REGION_START: AtomicUsize = AtomicUsize::new(usize::MAX - REGION.size());

thread_local! {
    /// Only that of the first thread to allocate is ever open, so the blocks that others free are not used again.
    static POOL: Pool = const { Pool::closed() };
}

pub struct DenseStart;

/// For the main thread of a process that will live long, since the region is never given back.
pub fn end() {
    POOL.with(Pool::close);
}

#[cold]
fn begin() {
    if HAS_BEGUN.swap(true, Relaxed) {
        return;
    }
    // SAFETY: the size is not zero.
    let Some(start) = NonNull::new(unsafe { System.alloc(REGION) }) else { return };
    REGION_START.store(start.addr().get(), Relaxed);
    // SAFETY: the region is ours and is never freed, and this advice changes no contents.
    unsafe {
        let _ = madvise(start.as_ptr().cast(), REGION.size(), Advice::LinuxHugepage);
        POOL.with(|pool| pool.open(start, REGION.size()));
    }
}

#[inline]
fn take(layout: Layout) -> Option<*mut u8> {
    if !HAS_BEGUN.load(Relaxed) {
        begin();
    }
    POOL.with(|pool| pool.take(layout)).map(NonNull::as_ptr)
}

#[inline]
fn in_region(block: *mut u8) -> Option<NonNull<u8>> {
    NonNull::new(block).filter(|_| block.addr().wrapping_sub(REGION_START.load(Relaxed)) < REGION.size())
}

// SAFETY: a block's address tells who made it, and only that one is given it back. A block of the pool always has the
// capacity for the size in its layout.
unsafe impl GlobalAlloc for DenseStart {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout).unwrap_or_else(|| unsafe { MiMalloc.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let cleared = take(layout).inspect(|block| unsafe { block.write_bytes(0, layout.size()) });
        cleared.unwrap_or_else(|| unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match in_region(block) {
            Some(block) => POOL.with(|pool| unsafe { pool.give_back(block, layout.size()) }),
            None => unsafe { MiMalloc.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if in_region(block).is_none() {
            return unsafe { MiMalloc.realloc(block, layout, size) };
        }
        if pool::capacity(size) == pool::capacity(layout.size()) {
            return block;
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
