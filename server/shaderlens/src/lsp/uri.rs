//! URIs to paths and back. Editors differ in what they escape, so any spelling is taken.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode};

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path of a `file:` URI.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let bytes = path_bytes(uri, cfg!(windows))?;
    // There, a name need not be UTF-8.
    #[cfg(unix)]
    let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes);
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(&bytes).into_owned();
    Some(ide::normalise(Path::new(&path)))
}

/// The path by which the database knows a document. One that is not a file, such as an unsaved
/// buffer, stands in the workspace's root, so that its includes are looked for there.
pub fn to_document_path(uri: &str, root: &Path) -> PathBuf {
    to_path(uri).unwrap_or_else(|| {
        let name = uri.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\', ':']).next());
        root.join(format!("{} {}", utf8_percent_encode(uri, NON_ALPHANUMERIC), name.unwrap_or_default()))
    })
}

/// Starts the name of the folder that holds the pages of built-ins.
pub const PAGES_PREFIX: &str = "shaderlens-builtins-";

/// Whether we made a document: it is a client's copy of what `shaderlens/compile` gave, or a built-in's page.
pub fn is_listing(uri: &str) -> bool {
    uri.starts_with("shaderlens:") || uri.rsplit('/').nth(1).is_some_and(|folder| folder.starts_with(PAGES_PREFIX))
}

pub fn from_path(path: &Path) -> String {
    uri_text(path.as_os_str().as_encoded_bytes(), cfg!(windows))
}

fn path_bytes(uri: &str, is_windows: bool) -> Option<Vec<u8>> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let path = Vec::from_iter(percent_decode_str(path));
    Some(match (host, &path[..]) {
        // VS Code writes `c%3A`, and others `C:`.
        ("" | "localhost", [b'/', drive, b':', ..]) if is_windows => {
            [&[drive.to_ascii_uppercase()], &path[2..]].concat()
        }
        ("" | "localhost", _) => path,
        _ => [b"//", host.as_bytes(), &path].concat(),
    })
}

fn uri_text(path: &[u8], is_windows: bool) -> String {
    let path = Vec::from_iter(path.iter().map(|&byte| if is_windows && byte == b'\\' { b'/' } else { byte }));
    let lead = match path[..] {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{lead}{}", percent_encode(&path, ESCAPED_IN_PATHS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_windows_path_is_one_file() {
        for uri in ["file:///c%3A/a%20b/%C3%A9.frag", "file:///C:/a b/é.frag", "FILE:/c:/a%20b/é.frag"] {
            assert_eq!(path_bytes(uri, true), Some("C:/a b/é.frag".into()));
        }
        assert_eq!(uri_text(r"C:\a b\é.frag".as_bytes(), true), "file:///C:/a%20b/%C3%A9.frag");
    }

    #[test]
    fn a_network_share_keeps_its_host() {
        assert_eq!(path_bytes("file://nas/art/a.frag", true), Some("//nas/art/a.frag".into()));
        assert_eq!(uri_text(br"\\nas\art\a.frag", true), "file://nas/art/a.frag");
    }

    #[cfg(unix)]
    #[test]
    fn a_name_that_is_not_utf_8_keeps_its_bytes() {
        let path = to_path("file:///caf%e9/a.frag").unwrap();
        assert_eq!(path.as_os_str().as_encoded_bytes(), b"/caf\xe9/a.frag");
        assert_eq!(from_path(&path), "file:///caf%E9/a.frag");
    }

    #[test]
    fn other_schemes_keep_their_extension_and_stay_apart() {
        let [old, new] =
            ["git:/a/sky.frag?ref=1.0", "git:/a/sky.frag?ref=2.0"].map(|uri| to_document_path(uri, Path::new("root")));
        assert_ne!(old, new);
        assert_eq!((old.parent(), old.extension()), (Some(Path::new("root")), Some("frag".as_ref())));
    }
}
