//! One spelling for each file, whether or not it exists yet.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// As many as Linux follows before it reports a loop.
const MOST_LINKS: usize = 40;

/// As URIs, `patch` and git have it, on Windows too.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The absolute path with no links, `.` or `..` in it. A link to a missing file gives that file.
pub fn canonical(path: &Path) -> PathBuf {
    resolve(path, &mut { MOST_LINKS })
}

fn resolve(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(existing) = path.canonicalize() {
        return if cfg!(windows) { without_verbatim_prefix(existing) } else { existing };
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let (Some(parent), Some(last)) = (absolute.parent(), absolute.components().next_back()) else {
        return absolute;
    };
    let mut folder = resolve(parent, links_left);
    if last == Component::ParentDir {
        folder.pop();
        return folder;
    }
    let entry = folder.join(last);
    match entry.read_link() {
        Ok(target) if *links_left > 0 => {
            *links_left -= 1;
            resolve(&folder.join(target), links_left)
        }
        _ => entry,
    }
}

/// Windows starts a canonical path with `\\?\`, after which `/` and `..` lose their meaning, and which
/// git, editors and patterns do not know. std puts it back where a path is long.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else { return path };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if rest.get(1..2) == Some(":") => rest.into(),
        None => path,
    }
}

#[test]
fn a_canonical_path_of_windows_has_its_usual_form() {
    let usual = |path: &str| without_verbatim_prefix(path.into());
    assert_eq!(usual(r"\\?\C:\a"), Path::new(r"C:\a"));
    assert_eq!(usual(r"\\?\UNC\host\share\a"), Path::new(r"\\host\share\a"));
    assert_eq!(usual(r"\\?\Volume{1}\a"), Path::new(r"\\?\Volume{1}\a"));
}
