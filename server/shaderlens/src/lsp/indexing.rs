//! Keeps the index of the workspace in step with the disk, on a thread of its own.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ide::Index;
use serde_json::{Value, json};

use super::state::Shared;
use crate::memory::release_after_work_since;

const INTERVAL: Duration = Duration::from_millis(500);
/// A large workspace is looked at less often.
const REST_FOR_WORK: u32 = 50;

pub fn index_forever(shared: &Shared) {
    // The database keeps an older index for as long as the newest tells the same.
    let (mut given, mut newest) = (Arc::<Index>::default(), Arc::<Index>::default());
    let mut rest = INTERVAL;
    loop {
        let mut state = shared.state.lock();
        if !state.is_index_due || !state.is_initialised {
            shared.index_due.wait_for(&mut state, rest);
        }
        if !state.is_initialised {
            continue;
        }
        state.is_index_due = false;
        let (current, shows_progress) = (state.index.clone(), state.abilities.progress);
        drop(state);
        let started = Instant::now();
        if !Arc::ptr_eq(&current, &given) {
            first_scan(shared, &current, shows_progress && !current.roots().is_empty());
            (given, newest) = (current.clone(), current);
            release_after_work_since(started);
            continue;
        }
        if newest.is_stale() {
            let fresh = Arc::new(Index::new(newest.roots().to_vec()));
            fresh.scan(Some(&newest), &|_, _| {});
            if !fresh.tells_the_same_as(&newest) {
                shared.change(|state| {
                    // The folders may have changed meanwhile.
                    if Arc::ptr_eq(&state.index, &given) {
                        given = fresh.clone();
                        state.set_index(fresh.clone());
                    }
                });
            }
            newest = fresh;
            release_after_work_since(started);
        }
        rest = INTERVAL.max(started.elapsed() * REST_FOR_WORK);
    }
}

fn first_scan(shared: &Shared, index: &Index, shows_progress: bool) {
    if !shows_progress {
        return index.scan(None, &|_, _| {});
    }
    let id = shared.state.lock().next_request_id();
    let token = format!("shaderlens/indexing/{}", json!(id));
    shared.client.request(&id, "window/workDoneProgress/create", Some(json!({ "token": token })));
    let report = |value: Value| shared.client.notify("$/progress", json!({ "token": token, "value": value }));
    report(json!({ "kind": "begin", "title": "Indexing shaders", "percentage": 0 }));
    let shown = Cell::new(0);
    index.scan(None, &|done, total| {
        let percentage = 100 * done / total;
        if percentage >= shown.get() + 5 {
            shown.set(percentage);
            report(json!({ "kind": "report", "message": format!("{done}/{total}"), "percentage": percentage }));
        }
    });
    report(json!({ "kind": "end" }));
}
