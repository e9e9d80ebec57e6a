//! Notices changes to the files that were read from the disk, or looked for there.
//!
//! An include may have any name and lie outside the workspace, and some editors watch nothing. So we
//! do not rely on the client: the files in question are usually few, and they are polled.

use std::time::{Duration, Instant};

use ide::{Input, Stamp, stamp};
use rustc_hash::FxHashMap;

use super::state::Shared;
use super::tasks::contain_panic;

const INTERVAL: Duration = Duration::from_millis(500);
/// A search of the workspace can make the files many. They are then polled less often.
const REST_FOR_WORK: u32 = 50;
const LONGEST_ROUND_COUNTED: Duration = Duration::from_millis(100);

pub fn poll_forever(shared: &Shared) {
    let mut stamps = FxHashMap::<Input, Stamp>::default();
    let mut last_round = Duration::ZERO;
    loop {
        std::thread::sleep(INTERVAL.max(last_round * REST_FOR_WORK));
        let started = Instant::now();
        let inputs = shared.state.lock().host.inputs();
        for (input, path) in inputs {
            let now = stamp(&path);
            // A file that is new to us may have changed since it was read. Reloading compares the text.
            if stamps.insert(input, now) != Some(now)
                && let Err(panic) = contain_panic(|| shared.change(|state| state.reload(input)))
            {
                shared.client.log_error(&panic.message);
            }
        }
        last_round = started.elapsed().min(LONGEST_ROUND_COUNTED);
    }
}
