//! Paths as URIs, and back, by RFC 8089.

use std::path::{Path, PathBuf};

use crdgen_base::paths::with_slashes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A relative path gives a relative URI.
pub fn of(path: &Path) -> String {
    let encoded = utf8_percent_encode(&with_slashes(path), ESCAPED).to_string();
    match encoded.strip_prefix("//") {
        _ if !path.is_absolute() => encoded,
        Some(on_share) if cfg!(windows) => format!("file://{on_share}"),
        // Not every editor takes a drive whose colon is escaped.
        _ if cfg!(windows) => format!("file:///{}", encoded.replacen("%3A", ":", 1)),
        _ => format!("file:///{}", encoded.trim_start_matches('/')),
    }
}

/// `None` for what is no file of this machine, such as a buffer with no name.
pub fn path(uri: &str) -> Option<PathBuf> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest.split(['?', '#']).next()?).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    if !cfg!(windows) {
        return (is_local && path.starts_with('/')).then(|| path.into());
    }
    let path = match path {
        _ if !is_local => format!("//{host}{path}"),
        // As in `file:////host/share`.
        _ if path.starts_with("//") => format!("//{}", path.trim_start_matches('/')),
        _ => path.trim_start_matches('/').to_owned(),
    };
    Some(path.replace('/', r"\").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first URI of each path is the one that is written.
    #[cfg(unix)]
    const FORMS: &[(&str, &[&str])] = &[
        ("/a b/é#.rs", &["file:///a%20b/%C3%A9%23.rs", "file:/a%20b/é%23.rs#L3"]),
        ("/a", &["file:///a", "FILE://localhost/a"]),
    ];
    #[cfg(windows)]
    const FORMS: &[(&str, &[&str])] = &[
        (r"c:\a b\x.rs", &["file:///c:/a%20b/x.rs", "file:///c%3A/a%20b/x.rs", "file:c:/a b/x.rs"]),
        (r"\\host\share\x", &["file://host/share/x", "file:////host/share/x"]),
    ];

    #[test]
    fn each_form_of_a_uri_names_its_file() {
        for (file, uris) in FORMS {
            assert_eq!(of(Path::new(file)), uris[0]);
            for uri in *uris {
                assert_eq!(path(uri), Some(file.into()), "{uri}");
            }
        }
        assert_eq!(path("untitled:Untitled-1"), None);
        assert_eq!(path("file://host/a").is_some(), cfg!(windows));
    }
}
