//! The base protocol's framing. Nothing that a client sends can end it, short of closing the stream.

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use parking_lot::Mutex;

const LENGTH_HEADER: &str = "content-length:";
const LONGEST_HEADER: usize = 4 << 10;
/// Room for the largest file, with its escapes.
const LONGEST_BODY: u64 = 1 << 30;
const BYTES_WITH_HEADER: usize = 16 << 10;

/// The next message's body, or why there is none. `None` at the end of the input.
pub fn read_frame(input: &mut impl BufRead) -> Option<Result<Vec<u8>, &'static str>> {
    let (mut length, mut saw_header, mut line) = (None, false, Vec::new());
    loop {
        read_end_of_line(input, &mut line)?;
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
    if length > LONGEST_BODY {
        return Some(Err("the message's Content-Length is over the limit of 1 GiB"));
    }
    // The length is not trusted with more than a modest allocation.
    let mut body = Vec::with_capacity(length.min(1 << 20) as usize);
    input.take(length).read_to_end(&mut body).ok()?;
    (body.len() as u64 == length).then_some(Ok(body))
}

/// Of a long line it keeps only as much as can be a header.
fn read_end_of_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> Option<()> {
    line.clear();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(LONGEST_HEADER));
        input.take(LONGEST_HEADER as u64).read_until(b'\n', line).ok().filter(|&count| count > 0)?;
    }
    Some(())
}

/// The way to the client.
#[derive(Clone)]
pub struct Client {
    /// `None` ends the writer.
    bodies: Sender<Option<Vec<u8>>>,
    output: Arc<Output>,
}

struct Output {
    stream: Mutex<Box<dyn Write + Send>>,
    /// How many bodies the writer has yet to write.
    backlog: AtomicUsize,
}

impl Output {
    /// If the client is gone, the reader will find out.
    fn write(&self, body: &[u8]) {
        // Written alone, the header would wake the client for nothing.
        let (first, rest) = body.split_at(body.len().min(BYTES_WITH_HEADER));
        let start = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), first].concat();
        let mut stream = self.stream.lock();
        let _ = stream.write_all(&start).and_then(|()| stream.write_all(rest));
    }
}

impl Client {
    /// It never blocks, so a client that is busy writing cannot deadlock us.
    pub fn send(&self, body: Vec<u8>) {
        self.output.backlog.fetch_add(1, Ordering::SeqCst);
        let _ = self.bodies.send(Some(body));
    }

    /// Spares waking the writer, but may wait for the client. So the reader must not call it, nor wait for who does.
    pub fn send_directly(&self, body: Vec<u8>) {
        if self.output.backlog.load(Ordering::SeqCst) == 0 { self.output.write(&body) } else { self.send(body) }
    }

    /// The writer ends once it has sent all that came before.
    pub fn close(self) {
        let _ = self.bodies.send(None);
    }
}

/// Standard output without its buffer, which would split a message after the header's last line.
pub fn unbuffered_output() -> io::Result<File> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    copy.map(File::from)
}

/// The stream is never flushed, so it must have no buffer.
pub fn start_writer(stream: impl Write + Send + 'static) -> io::Result<(Client, JoinHandle<()>)> {
    let (bodies, queue) = mpsc::channel::<Option<Vec<u8>>>();
    let output = Arc::new(Output { stream: Mutex::new(Box::new(stream)), backlog: AtomicUsize::new(0) });
    let client = Client { bodies, output: output.clone() };
    let writer = std::thread::Builder::new().name("writer".into()).spawn(move || {
        for body in queue.into_iter().map_while(|body| body) {
            output.write(&body);
            output.backlog.fetch_sub(1, Ordering::SeqCst);
        }
    })?;
    Ok((client, writer))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_found_after_any_amount_of_rubbish_which_is_not_kept() {
        let after_rubbish =
            |count| io::BufReader::new(io::repeat(b'x').take(count).chain(&b"Content-Length: 2\n\n{}"[..]));
        for before_boundary in 0..20 {
            let mut input = after_rubbish(3 * LONGEST_HEADER as u64 - before_boundary);
            assert_eq!(read_frame(&mut input), Some(Ok(b"{}".to_vec())));
        }
        let mut line = Vec::new();
        assert_eq!(read_end_of_line(&mut after_rubbish(1 << 20), &mut line), Some(()));
        assert!(line.capacity() <= 4 * LONGEST_HEADER, "{}", line.capacity());
    }

    #[test]
    fn a_direct_message_neither_overtakes_nor_waits_for_those_that_are_queued() {
        let (reader, pipe) = io::pipe().unwrap();
        let (client, _writer) = start_writer(pipe).unwrap();
        // The second is more than a pipe holds, and nothing is read until all are sent.
        let bodies = [vec![b'a'], vec![b'b'; 1 << 22], vec![b'c'], vec![b'd']];
        client.send_directly(bodies[0].clone());
        client.send(bodies[1].clone());
        client.send(bodies[2].clone());
        client.send_directly(bodies[3].clone());
        let mut reader = io::BufReader::new(reader);
        assert!(bodies.into_iter().all(|body| read_frame(&mut reader) == Some(Ok(body))));
    }
}
