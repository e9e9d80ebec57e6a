//! The base protocol's framing. Nothing that a client sends can end it, short of closing the stream.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

const LENGTH_HEADER: &str = "content-length:";

/// The next message's body, or why there is none. `None` at the end of the input.
pub fn read_frame(input: &mut impl BufRead) -> Option<Result<Vec<u8>, &'static str>> {
    let (mut length, mut saw_header, mut line) = (None, false, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let header = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if header.is_empty() && saw_header {
            break;
        }
        saw_header |= !header.is_empty();
        // After a wrong length, the rest of that body stands in front of the next header.
        if let Some((_, value)) = header.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length else { return Some(Err("the message has no valid Content-Length header")) };
    // The length is not trusted with more than a modest allocation.
    let mut body = Vec::with_capacity(length.min(1 << 20) as usize);
    input.take(length).read_to_end(&mut body).ok()?;
    (body.len() as u64 == length).then_some(Ok(body))
}

/// The way to the client. Sending never blocks, so a client that is busy writing cannot deadlock us.
#[derive(Clone)]
pub struct Client {
    /// `None` ends the writer.
    bodies: Sender<Option<Vec<u8>>>,
}

impl Client {
    pub fn send(&self, body: Vec<u8>) {
        // If the client is gone, the reader will find out.
        let _ = self.bodies.send(Some(body));
    }

    /// The writer ends once it has sent all that came before.
    pub fn close(&self) {
        let _ = self.bodies.send(None);
    }
}

pub fn start_writer(mut output: impl Write + Send + 'static) -> io::Result<(Client, JoinHandle<()>)> {
    let (bodies, queue) = mpsc::channel::<Option<Vec<u8>>>();
    let writer = std::thread::Builder::new().name("writer".into()).spawn(move || {
        let _ = queue.into_iter().map_while(|body| body).try_for_each(|body| {
            write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
            output.write_all(&body)?;
            output.flush()
        });
    })?;
    Ok((Client { bodies }, writer))
}
