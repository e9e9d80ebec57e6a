//! Writing to the terminal, to pipes and to files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Fault;

pub fn to_stdout(bytes: &[u8]) -> Result<(), Fault> {
    send(io::stdout().lock(), bytes)
}

/// Colour is kept for a terminal, subject to `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn styled_to_stdout(text: &str) -> Result<(), Fault> {
    send(anstream::stdout().lock(), text.as_bytes())
}

/// With colour as for [`styled_to_stdout`]. There is nowhere to report a failure.
pub fn to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// For a terminal's control codes, which are no colour.
pub fn raw_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn send(mut stream: impl Write, bytes: &[u8]) -> Result<(), Fault> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Fault::bad_call(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// A program that watches the file sees its old contents or its new ones, never a part.
pub fn to_file(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    replace(path, bytes).map_err(|error| Fault::bad_call(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Windows's `NUL` has no metadata, and shows what it is in its absolute path.
    let is_device = cfg!(windows) && std::path::absolute(path)?.to_string_lossy().starts_with(r"\\.\");
    if is_device || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // Renaming over a device or a pipe would remove it.
        return fs::write(path, bytes);
    }
    let target = path.canonicalize().or_else(|_| end_of_links(path))?;
    let folder = target.parent().unwrap_or(&target);
    // `make_in` gives the permissions of any new file; a plain temporary file is private.
    let mut temporary =
        tempfile::Builder::new().prefix(".shaderlens").make_in(folder, |path| File::create_new(path))?;
    temporary.write_all(bytes)?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.persist(&target).map(drop).map_err(|error| error.error)
}

/// For a file that is yet to be made. A link to it must stay a link.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let mut chain = std::iter::successors(Some(std::path::absolute(path)?), next).take(MOST_LINKS);
    chain.find(|path| !path.is_symlink()).ok_or_else(|| io::Error::other("its links form a loop"))
}
