//! Makes two runs take turns at a folder.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A run holds a lock for a few renames. A longer one is another program's, such as `flock` around
/// this very run, and to wait for that would never end.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Locks the folders that hold these files, until the result is dropped.
///
/// The folder itself is locked, so no lock file is left behind. Where the system cannot do that,
/// the run goes on, and only the comparison with the old texts guards it.
pub(super) fn folders_of(files: impl Iterator<Item = PathBuf>) -> Vec<File> {
    // In one order, so that two runs cannot each wait for the other.
    let folders = BTreeSet::from_iter(files.filter_map(|file| Some(file.parent()?.to_owned())));
    let deadline = Instant::now() + LONGEST_WAIT;

    let mut locks = Vec::new();
    for folder in folders.iter().filter_map(|folder| File::open(folder).ok()) {
        while matches!(folder.try_lock(), Err(TryLockError::WouldBlock))
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(2));
        }
        locks.push(folder);
    }
    locks
}
