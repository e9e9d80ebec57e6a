//! A count of finished files, on a terminal's last line.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::output;

/// A run that is over sooner shows nothing.
const INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    total: usize,
    /// How many are done, and when that was last shown. `None` without a terminal.
    state: Option<Mutex<(usize, Instant)>>,
}

impl Progress {
    pub fn new(total: usize) -> Progress {
        let is_shown =
            total > 1 && std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
        Progress { total, state: is_shown.then(|| Mutex::new((0, Instant::now()))) }
    }

    pub fn advance(&self) {
        let Some(state) = &self.state else { return };
        let (done, shown) = &mut *state.lock();
        *done += 1;
        if shown.elapsed() >= INTERVAL {
            *shown = Instant::now();
            output::raw_to_stderr(&format!("{CLEAR_LINE}Checking {done}/{}", self.total));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.state.is_some() {
            output::raw_to_stderr(CLEAR_LINE);
        }
    }
}
