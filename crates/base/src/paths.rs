//! One spelling for each file, whether or not it exists yet.

use std::path::{Component, Path, PathBuf};

/// As many as Linux follows before it reports a loop.
const MOST_LINKS: usize = 40;

/// The absolute path with no links, `.` or `..` in it. A link to a missing file gives that file.
pub fn canonical(path: &Path) -> PathBuf {
    resolve(path, &mut { MOST_LINKS })
}

fn resolve(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(existing) = path.canonicalize() {
        return existing;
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
