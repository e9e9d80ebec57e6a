//! The allocator, and when it gives memory back.

#[cfg(target_os = "linux")]
mod dense_start;
#[cfg(target_os = "linux")]
mod pool;

use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: dense_start::DenseStart = dense_start::DenseStart;

#[cfg(not(target_os = "linux"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages make a command faster, but they would double a server's resident memory.
pub fn keep_small() {
    #[cfg(target_os = "linux")]
    {
        let _ = rustix::thread::disable_transparent_huge_pages(true);
        dense_start::end();
    }
    // Otherwise it gives back only whole huge pages.
    mimalloc::option_set(mimalloc::sys::mi_option_allow_thp, 0);
}

/// The allocator keeps what a thread has freed. Long work frees much, and can afford to give it back.
pub fn release_after_work_since(start: Instant) {
    if start.elapsed() > Duration::from_millis(4) {
        mimalloc::collect(true);
    }
}
