//! Requests in progress. Each gets exactly one response, whether it ends, panics or is cancelled.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;

use super::rpc::{self, Error, ErrorCode, Id, Reply};
use super::transport::Client;

/// One try at a request. `None` means that a change got in the way, and that it should be tried again.
pub type Attempt = Box<dyn FnMut() -> Option<Reply> + Send>;

/// For what is more urgent than the work in hand. It bounds the delay that slow work there can cause.
pub const LONGEST_GIVING_WAY: Duration = Duration::from_millis(5);

/// A message needs the client's thread, often after the writer's, and long work that starts meanwhile may take their core.
pub const TIME_TO_DELIVER: Duration = Duration::from_micros(500);

/// A thread that takes requests in turn.
pub struct Lane {
    client: Client,
    queue: Sender<(Id, Attempt)>,
    unanswered: Arc<Unanswered>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
pub struct Unanswered {
    ids: Mutex<FxHashSet<Id>>,
    none_left: Condvar,
    last_taken: Mutex<Option<Instant>>,
}

impl Unanswered {
    /// Returns whether it was there, in which case the caller must answer it.
    fn take(&self, id: &Id) -> bool {
        let mut ids = self.ids.lock();
        let was_there = ids.remove(id);
        if was_there {
            *self.last_taken.lock() = Some(Instant::now());
        }
        if ids.is_empty() {
            self.none_left.notify_all();
        }
        was_there
    }

    /// Leaves the cores to these requests for a moment.
    pub fn give_way(&self) {
        self.none_left.wait_while_for(&mut self.ids.lock(), |ids| !ids.is_empty(), LONGEST_GIVING_WAY);
        let last_taken = *self.last_taken.lock();
        if let Some(rest) = last_taken.and_then(|last| TIME_TO_DELIVER.checked_sub(last.elapsed())) {
            std::thread::sleep(rest);
        }
    }
}

impl Lane {
    pub fn start(name: &str, client: Client, unanswered: Arc<Unanswered>) -> io::Result<Lane> {
        let (queue, tasks) = mpsc::channel::<(Id, Attempt)>();
        let thread = super::spawn(name, {
            let (client, unanswered) = (client.clone(), unanswered.clone());
            move || {
                for (id, mut attempt) in tasks {
                    let start = Instant::now();
                    while unanswered.ids.lock().contains(&id) {
                        let Some(reply) = contain_panic(&mut attempt).unwrap_or_else(|error| Some(Err(error))) else {
                            continue;
                        };
                        // After the response, it would hold up the request that follows.
                        crate::memory::release_after_work_since(start);
                        if unanswered.take(&id) {
                            client.send_directly(rpc::response(Some(&id), reply));
                        }
                    }
                }
            }
        })?;
        Ok(Lane { client, queue, unanswered, thread })
    }

    pub fn push(&self, id: Id, attempt: Attempt) {
        self.unanswered.ids.lock().insert(id.clone());
        // The thread lives as long as the queue.
        let _ = self.queue.send((id, attempt));
    }

    /// Answers at once. Returns whether the request was ours and still unanswered.
    pub fn cancel(&self, id: &Id) -> bool {
        let was_unanswered = self.unanswered.take(id);
        if was_unanswered {
            self.client.respond(Some(id), Err(ErrorCode::Cancelled.with("the request was cancelled")));
        }
        was_unanswered
    }

    pub fn cancel_all(&self) {
        let ids: Vec<Id> = self.unanswered.ids.lock().iter().cloned().collect();
        ids.iter().for_each(|id| _ = self.cancel(id));
    }

    /// Waits for the requests that are queued.
    pub fn finish(self) {
        drop(self.queue);
        let _ = self.thread.join();
    }
}

/// The panic's place and backtrace have gone to standard error, which editors keep as a log.
pub fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        ErrorCode::Internal.with(format!("internal error in shaderlens: {}", text.unwrap_or("a panic")))
    })
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use serde_json::{Value, json};

    use super::*;
    use crate::lsp::transport;

    /// All that the client receives from a lane that is used like this.
    fn responses(usage: impl FnOnce(&Lane)) -> Vec<Value> {
        let (reader, pipe) = io::pipe().unwrap();
        let (client, _writer) = transport::start_writer(pipe).unwrap();
        let lane = Lane::start("test", client.clone(), Arc::default()).unwrap();
        usage(&lane);
        lane.finish();
        client.close();
        let mut reader = BufReader::new(reader);
        let frames = std::iter::from_fn(|| transport::read_frame(&mut reader));
        frames.map(|frame| serde_json::from_slice(&frame.unwrap()).unwrap()).collect()
    }

    #[test]
    fn a_panic_fails_one_request() {
        let responses = responses(|lane| {
            lane.push(Id::Number(1), Box::new(|| panic!("out of step")));
            lane.push(Id::Number(2), Box::new(|| Some(rpc::reply("fine"))));
        });
        let error = json!({ "code": -32603, "message": "internal error in shaderlens: out of step" });
        assert_eq!(
            responses,
            [
                json!({ "jsonrpc": "2.0", "id": 1, "error": error }),
                json!({ "jsonrpc": "2.0", "id": 2, "result": "fine" })
            ]
        );
    }

    #[test]
    fn cancelling_ends_the_attempts_and_answers_once() {
        let responses = responses(|lane| {
            lane.push(Id::Number(1), Box::new(|| None));
            assert!(lane.cancel(&Id::Number(1)));
            assert!(!lane.cancel(&Id::Number(1)));
        });
        assert_eq!(responses.iter().map(|response| &response["error"]["code"]).collect::<Vec<_>>(), [-32800]);
    }
}
