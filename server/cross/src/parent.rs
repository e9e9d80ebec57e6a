//! The parent's side: starts the child, and waits for it or for a cancellation.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use codegen::Failure;
use codegen::targets::Target;

use crate::{CHILD_COMMAND, REFUSED};

const POLL: Duration = Duration::from_millis(5);

pub fn translate(module: &[u8], target: Target, cancelled: &AtomicBool) -> Result<String, Failure> {
    let mut command = Command::new(own_binary().map_err(cannot_run)?);
    run(command.args([CHILD_COMMAND, target.name()]), module, cancelled)
}

/// On Linux, the link still leads to the running binary after an upgrade has replaced its file.
fn own_binary() -> io::Result<std::path::PathBuf> {
    let link = std::path::Path::new("/proc/self/exe");
    if cfg!(target_os = "linux") && link.exists() { Ok(link.to_owned()) } else { std::env::current_exe() }
}

fn cannot_run(error: io::Error) -> Failure {
    Failure::Uncompilable(format!("cannot run SPIRV-Cross: {error}"))
}

fn run(command: &mut Command, input: &[u8], cancelled: &AtomicBool) -> Result<String, Failure> {
    // A server that an editor started has no console, and its child would open one.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x0800_0000);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(cannot_run)?;
    let output = exchange(&mut child, input, cancelled);
    let status = child.wait().map_err(cannot_run)?;
    verdict(status, String::from_utf8_lossy(&output.ok_or(Failure::Cancelled)?).into_owned())
}

/// `None` if the child was killed for a cancellation.
fn exchange(child: &mut Child, input: &[u8], cancelled: &AtomicBool) -> Option<Vec<u8>> {
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut output = Vec::new();
            // The child reads everything before it writes. If a pipe breaks, its exit status tells why.
            if let Some((mut to_child, mut from_child)) = pipes {
                let _ = to_child.write_all(input);
                drop(to_child);
                let _ = from_child.read_to_end(&mut output);
            }
            let _ = sender.send(output);
        });
        while !cancelled.load(Ordering::Relaxed) {
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Some(received.unwrap_or_default()),
            }
        }
        let _ = child.kill();
        None
    })
}

fn verdict(status: ExitStatus, text: String) -> Result<String, Failure> {
    match status.code() {
        Some(0) => Ok(text),
        Some(code) if code == i32::from(REFUSED) && !text.is_empty() => Err(Failure::Uncompilable(text)),
        _ => Err(Failure::Uncompilable(format!("SPIRV-Cross crashed on it ({status})"))),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, cancelled: bool) -> Result<String, Failure> {
        // More than a pipe holds, so that a child that stops reading would block a careless parent.
        run(Command::new("sh").args(["-c", script]), &vec![b'x'; 1 << 20], &AtomicBool::new(cancelled))
    }

    #[test]
    fn a_crash_is_a_message() {
        let Err(Failure::Uncompilable(message)) = shell("echo half a shader; kill -KILL $$", false) else { panic!() };
        assert!(message.starts_with("SPIRV-Cross crashed on it (signal: 9"), "{message}");
    }

    #[test]
    fn a_refusal_gives_its_reason() {
        assert_eq!(shell("printf no; exit 1", false), Err(Failure::Uncompilable("no".into())));
    }

    #[test]
    fn a_cancellation_ends_a_child_that_never_would() {
        assert_eq!(shell("while :; do :; done", true), Err(Failure::Cancelled));
    }
}
