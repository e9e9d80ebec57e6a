//! Ends the server when its client's process ends. Mostly the input closes then, but a child may have inherited it.

use std::sync::Arc;
use std::time::Duration;

use super::state::Shared;

const INTERVAL: Duration = Duration::from_millis(500);

pub fn exit_with(process: i64, shared: Arc<Shared>) {
    // A client outside our container cannot be seen, and must not count as dead.
    if !can_be_seen(process) {
        return;
    }
    // Without the thread, the end of the input still ends the server.
    let _ = super::spawn("parent", move || {
        while can_be_seen(process) {
            std::thread::sleep(INTERVAL);
        }
        shared.remove_files();
        std::process::exit(1);
    });
}

#[cfg(unix)]
fn can_be_seen(process: i64) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let pid = i32::try_from(process).ok().filter(|&id| id > 0).and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// A process that has ended can still be opened while anyone holds a handle to it.
#[cfg(windows)]
fn can_be_seen(process: i64) -> bool {
    let handle = i32::try_from(process).ok().and_then(|id| waitpid_any::WaitHandle::open(id).ok());
    handle.is_some_and(|mut handle| matches!(handle.wait_timeout(Duration::ZERO), Ok(None)))
}
