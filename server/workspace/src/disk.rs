//! Reading users' files.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

const MAX_FILE_BYTES: u64 = 256 << 20;

const SPIRV_MAGIC_NUMBER: u32 = 0x0723_0203;

/// What a file holds.
pub(crate) struct Contents {
    pub text: String,
    /// A SPIR-V module.
    pub binary: Option<Arc<[u8]>>,
}

impl Contents {
    pub fn of(bytes: &[u8]) -> Contents {
        let magic_numbers = [SPIRV_MAGIC_NUMBER.to_le_bytes(), SPIRV_MAGIC_NUMBER.to_be_bytes()];
        if magic_numbers.iter().any(|magic| bytes.starts_with(magic)) {
            // Whoever reads it as text, such as an `#include`, gets one error rather than thousands or none.
            return Contents { text: char::REPLACEMENT_CHARACTER.into(), binary: Some(bytes.into()) };
        }
        Contents { text: decode(bytes), binary: None }
    }
}

/// UTF-8, whatever a byte-order mark says, or Shift-JIS. Other bytes become U+FFFD, which is harmless in comments.
fn decode(bytes: &[u8]) -> String {
    // The decoder asks the processor for its features, which is slow in a virtual machine.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // The second byte of many of its characters is that of `\`, which would join the next line to a comment.
    let may_be_shift_jis = is_malformed && encoding == encoding_rs::UTF_8 && !is_latin_1(bytes);
    let japanese =
        may_be_shift_jis.then(|| encoding_rs::SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes));
    japanese.flatten().unwrap_or(text).into_owned()
}

fn is_latin_1(bytes: &[u8]) -> bool {
    !bytes.iter().any(|byte| (0x80..0xa0).contains(byte))
}

pub(crate) fn read(path: &Path) -> Result<Contents, String> {
    read_bytes(path).map(|bytes| Contents::of(&bytes))
}

/// For a look at a file that is to stay out of the database.
pub fn read_text(path: &Path) -> Result<String, String> {
    read(path).map(|contents| contents.text)
}

/// Every read of a user's file goes through it. The error is a reason, in words.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let describe = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => NOT_FOUND.to_owned(),
        _ => error.to_string(),
    };
    let metadata = std::fs::metadata(path).map_err(describe)?;
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // No more than the stated length is read, since a file of `/proc` states 0 and may never end.
    let file = File::open(path).map_err(describe)?;
    let length = file.metadata().map_err(describe)?.len().min(MAX_FILE_BYTES);
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes).map_err(describe)?;
    Ok(bytes)
}

/// As [`read_bytes`], within the same limit.
pub fn read_standard_input() -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> String {
    format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)
}

pub(crate) const NOT_FOUND: &str = "there is no such file";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FolderEntry {
    pub name: OsString,
    pub is_folder: bool,
}

/// In order of names. A folder that cannot be read is empty.
pub(crate) fn list(folder: &Path) -> Vec<FolderEntry> {
    let describe = |entry: std::fs::DirEntry| {
        let is_folder =
            entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
        FolderEntry { name: entry.file_name(), is_folder }
    };
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(describe).collect();
    entries.sort();
    entries
}

/// It changes when a file does, or what a folder holds. `None` for one that is missing.
pub type Stamp = Option<(Option<SystemTime>, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}
