//! `shaderlens fmt`.

use std::path::{Path, PathBuf};

use ide::format::{self, Edit};
use ide::{Encoding, Host, Language, Source, SourceOptions};

use super::arguments::Fmt;
use super::{Fault, Status, folders, output};

pub fn run(arguments: &Fmt) -> Result<Status, Fault> {
    let host = Host::new(SourceOptions::default());
    let mut status = Status::Success;
    for path in &arguments.paths {
        let files = if path != "-" && path.is_dir() { sources_in(path, &host) } else { vec![Ok(path.clone())] };
        for file in files {
            status =
                status.max(file.and_then(|file| format_file(&file, arguments, &host)).unwrap_or_else(Fault::report));
        }
    }
    Ok(status)
}

fn sources_in(folder: &Path, host: &Host) -> Vec<Result<PathBuf, Fault>> {
    // A link may lead out of the folder, to a file that the user did not mean to change.
    let is_source = |(path, language): &(PathBuf, Language)| format::can_format(*language) && !path.is_symlink();
    let mut found = folders::shaders_in(folder, host);
    found.retain(|file| file.as_ref().map_or(true, is_source));
    if found.is_empty() {
        found.push(Err(Fault::bad_call(format!("there are no shaders to format in {}", folder.display()))));
    }
    found.into_iter().map(|file| file.map(|(path, _)| path)).collect()
}

fn format_file(path: &Path, arguments: &Fmt, host: &Host) -> Result<Status, Fault> {
    let is_stdin = path == "-";
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if is_stdin { ide::read_standard_input() } else { ide::read_bytes(path) };
    let bytes = bytes.map_err(|reason| Fault::bad_call(format!("cannot read {name}: {reason}")))?;
    let refusal = |reason: &str| Fault::bad_call(format!("cannot format {name}: {reason}"));
    let language =
        match arguments.language.or_else(|| host.language_of_path(&ide::normalise(&std::path::absolute(path).ok()?))) {
            Some(language) => language,
            None if is_stdin => language_of_contents(&bytes),
            // `fmt *` must not rewrite a Makefile.
            None => return Err(refusal("it is not named as a shader; give its language with --language")),
        };
    if !format::can_format(language) {
        return Err(refusal("SPIR-V has no formatter"));
    }
    let edits = |text: &str| {
        warn_of_unbalanced(&name, text, language);
        format::format_document(
            text,
            language,
            arguments.indent.unwrap_or_else(|| format::detect_indent(text, language)),
        )
    };
    let formatted = edited(&bytes, edits).ok_or_else(|| refusal("it is not text, as it has a NUL or broken UTF-16"))?;
    if arguments.check && formatted != bytes {
        output::to_stdout(format!("{name}\n").as_bytes())?;
        return Ok(Status::Failure);
    }
    if is_stdin && !arguments.check {
        output::to_stdout(&formatted)?;
    } else if formatted != bytes {
        if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(refusal("it is read-only"));
        }
        output::to_file(path, &formatted)?;
    }
    Ok(Status::Success)
}

fn warn_of_unbalanced(name: &str, text: &str, language: Language) {
    let parts = format::unbalanced_parts(text, language);
    if parts.is_empty() {
        return;
    }
    let source = Source::new(text);
    for part in parts {
        let [first, last] = [part.start, part.end].map(|offset| source.position(offset, Encoding::Utf8).line + 1);
        output::to_stderr(&format!("{name}: left lines {first} to {last} alone, as their brackets do not balance\n"));
    }
}

fn language_of_contents(bytes: &[u8]) -> Language {
    let mut host = Host::new(SourceOptions::default());
    let file = host.set_bytes(Path::new("<stdin>"), bytes);
    host.language(file)
}

/// The bytes with the edits for their text, in the same encoding. `None` if they are not text.
fn edited(bytes: &[u8], edits: impl Fn(&str) -> Vec<Edit>) -> Option<Vec<u8>> {
    match bytes {
        [0xff, 0xfe, ..] => edited_utf16(bytes, edits, u16::from_le_bytes, u16::to_le_bytes),
        [0xfe, 0xff, ..] => edited_utf16(bytes, edits, u16::from_be_bytes, u16::to_be_bytes),
        _ if bytes.contains(&0) => None,
        _ => {
            // Each byte of another encoding is read as one letter, so the edits fit the bytes as they are.
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().map(|_| '_'));
            }
            Some(format::apply(bytes, &edits(&text)))
        }
    }
}

fn edited_utf16(
    bytes: &[u8],
    edits: impl Fn(&str) -> Vec<Edit>,
    decode: fn([u8; 2]) -> u16,
    encode: fn(u16) -> [u8; 2],
) -> Option<Vec<u8>> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    let text: String = char::decode_utf16(pairs.iter().copied().map(decode)).collect::<Result<_, _>>().ok()?;
    if text.contains('\0') {
        return None;
    }
    let formatted = String::from_utf8(format::apply(text.as_bytes(), &edits(&text))).ok()?;
    Some(formatted.encode_utf16().flat_map(encode).collect())
}
