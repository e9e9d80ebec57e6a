//! Packs blocks of all sizes into one stretch of memory, for one thread.
#![expect(unsafe_code, reason = "a free block holds the link to the next")]

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

/// Every block's address and size are multiples of it.
const GRAIN: usize = 16;
const LARGEST_BLOCK: usize = 256 << 10;
const CLASSES: usize = class_of(LARGEST_BLOCK).0 + 1;

type Block = NonNull<u8>;

pub struct Pool {
    /// The part that was never handed out: its start, and its length.
    fresh: Cell<Option<(Block, usize)>>,
    free: [Cell<Option<Block>>; CLASSES],
}

/// The class's number, and the size of its blocks. There are four classes to each doubling.
const fn class_of(size: usize) -> (usize, usize) {
    let last = size.saturating_sub(1);
    let shift = (last | (4 * GRAIN)).ilog2() - 2;
    (4 * (shift - GRAIN.ilog2()) as usize + (last >> shift), ((last >> shift) + 1) << shift)
}

/// How far a block that was taken for `size` bytes can grow in place.
pub fn capacity(size: usize) -> usize {
    class_of(size).1
}

impl Pool {
    pub const fn closed() -> Pool {
        Pool { fresh: Cell::new(None), free: [const { Cell::new(None) }; CLASSES] }
    }

    /// # Safety
    /// The `length` bytes at `start` must be writable, and left to the pool for good.
    pub unsafe fn open(&self, start: Block, length: usize) {
        self.fresh.set(Some((start, length)));
    }

    /// It hands out nothing more. The blocks in use stay valid.
    pub fn close(&self) {
        self.fresh.set(None);
    }

    #[inline]
    pub fn take(&self, layout: Layout) -> Option<Block> {
        let (start, length) = self.fresh.get().filter(|_| layout.size() <= LARGEST_BLOCK)?;
        let (class, size) = class_of(layout.size());
        if let Some(block) = self.free[class].get().filter(|_| layout.align() <= GRAIN) {
            // SAFETY: `give_back` wrote the link, and nobody has had the block since.
            self.free[class].set(unsafe { block.cast().read() });
            return Some(block);
        }
        let padding = start.addr().get().wrapping_neg() & (layout.align().max(GRAIN) - 1);
        let rest = length.checked_sub(padding + size)?;
        // SAFETY: both lie within the fresh part, or at its end.
        let (block, end) = unsafe { (start.add(padding), start.add(padding + size)) };
        self.fresh.set(Some((end, rest)));
        Some(block)
    }

    /// # Safety
    /// `block` must come from any pool, have the [`capacity`] for `size` bytes, and not be used again.
    #[inline]
    pub unsafe fn give_back(&self, block: Block, size: usize) {
        // SAFETY: it is ours now, and a grain holds and aligns a pointer.
        unsafe { block.cast().write(self.free[class_of(size).0].replace(Some(block))) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pool(length: usize) -> Pool {
        let pool = Pool::closed();
        unsafe { pool.open(NonNull::from(vec![0u8; length].leak()).cast(), length) };
        pool
    }

    fn layout(size: usize, align: usize) -> Layout {
        Layout::from_size_align(size, align).unwrap()
    }

    #[test]
    fn each_class_has_one_size_that_holds_its_requests() {
        let mut earlier = class_of(1);
        assert_eq!(earlier, (0, GRAIN));
        for size in 1..=LARGEST_BLOCK {
            let (class, held) = class_of(size);
            assert!(held >= size && held % GRAIN == 0 && held - size < GRAIN.max(size / 4 + 1), "{size}");
            assert!((class, held) == earlier || (class, size) == (earlier.0 + 1, earlier.1 + 1), "{size}");
            earlier = (class, held);
        }
    }

    #[test]
    fn blocks_in_use_are_aligned_and_never_overlap() {
        let (pool, mut random, mut used) = (pool(1 << 20), fastrand::Rng::with_seed(1), Vec::<(Block, usize)>::new());
        for _ in 0..5000 {
            let (size, align) = (random.usize(1..2000), 1 << random.usize(0..8));
            if used.len() > 50 {
                let (block, size) = used.swap_remove(random.usize(0..used.len()));
                unsafe { pool.give_back(block, size) };
            }
            let Some(block) = pool.take(layout(size, align)) else { continue };
            let span = |block: Block, size| block.addr().get()..block.addr().get() + capacity(size);
            let (own, mut others) = (span(block, size), used.iter().map(|&(block, size)| span(block, size)));
            assert!(own.start % align == 0 && others.all(|other| other.end <= own.start || own.end <= other.start));
            used.push((block, size));
        }
    }

    #[test]
    fn a_full_pool_has_only_what_is_given_back_and_a_closed_one_nothing() {
        let (pool, small) = (pool(10 * 64 + GRAIN), layout(60, 8));
        let blocks: Vec<_> = std::iter::from_fn(|| pool.take(small)).collect();
        assert_eq!(blocks.len(), 10);
        blocks[..2].iter().for_each(|&block| unsafe { pool.give_back(block, 60) });
        assert_eq!((pool.take(layout(65, 8)), pool.take(small)), (None, Some(blocks[1])));
        pool.close();
        assert_eq!(pool.take(small), None);
    }
}
