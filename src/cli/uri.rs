//! Paths as URIs, and back.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn with_slashes(path: &Path) -> String {
    // Windows starts a canonical path with this.
    path.to_string_lossy().trim_start_matches(r"\\?\").replace(MAIN_SEPARATOR, "/")
}

/// A relative path gives a relative URI.
pub fn of(path: &Path) -> String {
    let encoded = utf8_percent_encode(&with_slashes(path), ESCAPED).to_string();
    if path.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}

/// `None` for what is no file of this machine, such as a buffer with no name.
pub fn path(uri: &str) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:///")?).decode_utf8().ok()?;
    Some(if cfg!(windows) { PathBuf::from(&*rest) } else { Path::new("/").join(&*rest) })
}
