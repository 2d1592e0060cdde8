//! Reads a file's exact text.

use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, SourceFile, Span, shown};

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What reports call it.
pub(crate) fn name(path: &Path) -> &Path {
    if is_standard(path) { "<stdin>".as_ref() } else { path }
}

/// `-` is standard input.
pub(crate) fn read(path: &Path) -> Result<String, Diagnostic> {
    let limit = crate::limits::FILE_BYTES;
    let (most, mut bytes) = (limit as u64 + 1, Vec::new());
    let outcome = match is_standard(path) {
        true => std::io::stdin().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| {
            bytes.reserve(file.metadata()?.len().min(most) as usize + 1);
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    let path = name(path);
    outcome.map_err(|error| {
        Diagnostic::io("read", path, &error).with_help("name a file that can be read")
    })?;
    if bytes.len() > limit {
        let message = format!("`{}` is larger than {} MiB", shown(path).display(), limit >> 20);
        return Err(Diagnostic::new(Code::TooLarge, message).with_help("split it"));
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let file =
            SourceFile::new(path.to_owned(), String::from_utf8_lossy(error.as_bytes()).into());
        Diagnostic::new(Code::Parse, "this file is not UTF-8")
            .at(&Span::new(&file, at..at))
            .with_help("save it as UTF-8")
    })
}

/// Hidden folders and cargo's `target` are left out.
#[cfg(feature = "yaml")]
pub(crate) fn files_under(dir: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let walk = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        entry.depth() == 0
            || !(entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.file_name() == "target")
    });
    walk.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}
