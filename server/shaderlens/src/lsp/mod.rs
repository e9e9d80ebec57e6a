//! The language server.
//!
//! One thread reads messages and applies each change to the [`state`] in the order of arrival. Others
//! compute: pushed diagnostics, quick requests, the listing, and the other views, so none waits for another. They
//! take their snapshot only when they start, so that queued work never delays an edit.

mod capabilities;
mod compile;
mod completion;
mod context;
mod convert;
mod cost;
mod decorate;
mod describe;
mod diagnostics;
mod dispatch;
mod edits;
mod indexing;
mod layout;
mod navigate;
mod parent;
mod preview;
mod program;
mod question;
mod rpc;
mod settings;
mod state;
mod symbols;
mod tasks;
mod transport;
pub mod uri;
mod watch;

use std::io;
use std::thread::JoinHandle;

/// Serves one client. Returns whether it asked for a shutdown before it left.
pub fn serve() -> io::Result<bool> {
    crate::memory::keep_small();
    let (client, writer) = transport::start_writer(transport::unbuffered_output()?)?;
    let mut dispatcher = dispatch::Dispatcher::start(client.clone())?;
    let mut input = io::stdin().lock();
    while let Some(frame) = transport::read_frame(&mut input) {
        if dispatcher.receive(frame).is_break() {
            break;
        }
    }
    let was_orderly = dispatcher.finish();
    client.close();
    let _ = writer.join();
    Ok(was_orderly)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    std::thread::Builder::new().name(name.to_owned()).stack_size(ide::STACK_BYTES).spawn(work)
}
