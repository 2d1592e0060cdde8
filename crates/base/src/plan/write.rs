//! Puts one text in one file, and leaves the file's links, permissions and owner as they are.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::diagnostic::{Diagnostic, DiagnosticExt};
use crate::paths::canonical;

/// What an output's path leads to.
pub(super) enum Destination {
    Missing,
    File,
    /// A pipe or a device.
    Stream,
}

/// A text that is ready to take a file's place.
pub(super) struct Staged<'a> {
    path: &'a Path,
    text: &'a str,
    method: Method,
}

enum Method {
    /// Atomic: the file is old or new, never a mix.
    Rename { from: TempPath, to: PathBuf },
    /// Renaming would replace a pipe or a device, or part a file from its other hard links.
    WriteThrough,
}

fn failed(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::io("write", path, error)
        .with_help("make its folder writable, or name another output")
}

impl Destination {
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        match path.metadata() {
            Ok(found) if found.is_dir() => Err(failed(path, &ErrorKind::IsADirectory.into())),
            Ok(found) if found.is_file() => Ok(Self::File),
            Ok(_) => Ok(Self::Stream),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Missing),
            Err(error) => Err(failed(path, &error)),
        }
    }
}

pub(super) fn stage<'a>(path: &'a Path, text: &'a str) -> Result<Staged<'a>, Diagnostic> {
    if let Destination::Stream = Destination::of(path)? {
        return Ok(Staged { path, text, method: Method::WriteThrough });
    }
    let to = canonical(path);
    // For a hard link too, since it shows that the text has room.
    let from = write_beside(&to, text).map_err(|error| failed(path, &error))?;
    let method = if shared_inode(&to).is_some() {
        Method::WriteThrough
    } else {
        Method::Rename { from, to }
    };
    Ok(Staged { path, text, method })
}

impl Staged<'_> {
    pub fn commit(self) -> Result<(), Diagnostic> {
        let outcome = match self.method {
            Method::Rename { from, to } => from.persist(to).map_err(|refused| refused.error),
            Method::WriteThrough => fs::write(self.path, self.text),
        };
        outcome.map_err(|error| failed(self.path, &error))
    }
}

pub(super) fn delete(path: &Path) -> Result<(), Diagnostic> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(Diagnostic::io("delete", path, &error).with_help("make its folder writable"))
        }
        _ => Ok(()),
    }
}

fn write_beside(path: &Path, text: &str) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".crdgen");
    // The umask then decides, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(old) = path.metadata() {
        // The owner first, for changing it clears some bits of the mode.
        copy_owner(&old, file.as_file());
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    Ok(file.into_temp_path())
}

/// Only root may give a file away, but any user may keep a group that they are in.
#[cfg(unix)]
fn copy_owner(old: &Metadata, new: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if fchown(new, Some(old.uid()), Some(old.gid())).is_err() {
        fchown(new, None, Some(old.gid())).ok();
    }
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) {}

/// The device and the inode of a file that has several hard links.
#[cfg(unix)]
pub(super) fn shared_inode(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let found = path.metadata().ok()?;
    (found.nlink() > 1).then(|| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
pub(super) fn shared_inode(_: &Path) -> Option<(u64, u64)> {
    None
}
