//! Atomic writes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::diagnostic::Diagnostic;
use crate::source::canonical;

/// Writes every text beside its file before it replaces any, so a full disk changes nothing.
pub(crate) fn replace_all(files: &[(&Path, &str)]) -> Result<(), Diagnostic> {
    let failed = |path: &Path, error: &io::Error| {
        Diagnostic::io("write", path, error)
            .with_help("make its folder writable, or name another output")
    };
    let staged =
        files.iter().map(|(path, text)| stage(path, text).map_err(|error| failed(path, &error)));
    for (temporary, path) in staged.collect::<Result<Vec<_>, _>>()? {
        temporary.persist(&path).map_err(|refused| failed(&path, &refused.error))?;
    }
    Ok(())
}

fn stage(path: &Path, text: &str) -> io::Result<(TempPath, PathBuf)> {
    // A symbolic link stays one.
    let path = canonical(path);
    let dir = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(dir)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".crdgen");
    // The umask then decides, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(dir)?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file.into_temp_path(), path))
}
