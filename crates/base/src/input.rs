//! Reads a file's exact text, and finds the files in a folder.

use std::io::Read;
use std::path::Path;

use crate::boundary::Boundary;
use crate::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span, shown};
use crate::limits;
use crate::paths::canonical;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What reports call it.
pub fn name(path: &Path) -> &Path {
    if is_standard(path) { "<stdin>".as_ref() } else { path }
}

/// The byte order mark that a text starts with, if any, and the rest.
pub fn split_bom(text: &str) -> (&str, &str) {
    const BOM: char = '\u{feff}';
    text.split_at(if text.starts_with(BOM) { BOM.len_utf8() } else { 0 })
}

pub(crate) fn without_bom(mut text: String) -> String {
    text.drain(..split_bom(&text).0.len());
    text
}

pub fn read_source(path: &Path) -> Result<String, Diagnostic> {
    read_up_to(path, limits::SOURCE_BYTES)
}

/// `-` is standard input.
pub fn read_manifest(path: &Path) -> Result<String, Diagnostic> {
    read_up_to(path, limits::MANIFEST_BYTES)
}

pub fn read_up_to(path: &Path, bytes: usize) -> Result<String, Diagnostic> {
    read(path, bytes).map(without_bom)
}

/// With its byte order mark, which an edit must put back.
pub fn read_for_editing(path: &Path) -> Result<String, Diagnostic> {
    read(path, limits::MANIFEST_BYTES)
}

fn read(path: &Path, limit: usize) -> Result<String, Diagnostic> {
    let unreadable = |error| {
        Diagnostic::io("read", name(path), &error).with_help("name a file that can be read")
    };
    let too_large = || {
        let message =
            format!("`{}` is larger than {} MiB", shown(name(path)).display(), limit >> 20);
        Diagnostic::new(Code::TooLarge, message).with_help("split it")
    };
    let mut bytes = Vec::new();
    let reader: Box<dyn Read> = if is_standard(path) {
        Box::new(std::io::stdin())
    } else {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        if length > limit as u64 {
            return Err(too_large());
        }
        bytes.reserve(length as usize + 1);
        Box::new(file)
    };
    reader.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limit {
        return Err(too_large());
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let file = SourceFile::new(
            name(path).to_owned(),
            String::from_utf8_lossy(error.as_bytes()).into(),
        );
        Diagnostic::new(Code::Parse, "this file is not UTF-8")
            .at(&Span::new(&file, at..at))
            .with_help(
                "save it as UTF-8, not as Latin-1 or as the UTF-16 of Windows PowerShell's `>`",
            )
    })
}

/// Whether a folder is cargo's, and not one that only has its name, as for the target of a migration.
pub fn is_build_folder(dir: &Path) -> bool {
    dir.ends_with("target")
        && (dir.with_file_name("Cargo.toml").exists() || dir.join("CACHEDIR.TAG").exists())
}

/// The files at or under a path that `is_wanted` chooses, and a fault for each that cannot be had.
/// Hidden folders and cargo's `target` are left out.
pub fn files_under(
    root: &Path,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<Result<std::path::PathBuf, Diagnostic>> {
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || is_build_folder(entry.path()))
    });
    let mut found = Vec::new();
    for entry in walk {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                found.push(Err(Diagnostic::walk(error)));
                continue;
            }
        };
        let path = entry.path();
        let skipped = |cause: &str, help: &str| {
            let message = format!("`{}` is skipped: {cause}", shown(path).display());
            Err(Diagnostic::new(Code::SkippedFile, message).with_help(help))
        };
        found.push(match path.metadata() {
            // Following it could lead round in a circle, or out of the project.
            Ok(target) if target.is_dir() && entry.path_is_symlink() && entry.depth() > 0 => {
                skipped("it is a link to a folder", "name it too, if it holds manifests")
            }
            Ok(target) if target.is_dir() => continue,
            _ if !is_wanted(path) => continue,
            _ if entry.path_is_symlink()
                && entry.depth() > 0
                && let Err(fault) = Boundary::around(root).require_readable(&canonical(path)) =>
            {
                let note = format!("`{}` is a link to it", shown(path).display());
                Err(fault.with_note(note).with_help("remove the link, and name that file itself"))
            }
            Ok(target) if target.is_file() => Ok(path.to_owned()),
            Ok(_) => skipped("it is a pipe or a device", "name it, to have it read"),
            Err(error) => {
                Err(Diagnostic::io("read", path, &error).with_help("fix the link, or remove it"))
            }
        });
    }
    found
}

/// The text of a file that a search of a folder found, if it has one of `words` in it.
///
/// A file that cannot be read is an error if it may have such a word, and else a warning.
pub fn read_if_it_names(path: &Path, words: &[&str]) -> Result<Option<String>, Diagnostic> {
    let has_word = |text: &str| words.iter().any(|word| text.contains(word));
    match read_manifest(path) {
        Ok(text) if has_word(&text) || text.contains('\0') => Ok(Some(text)),
        Ok(_) => Ok(None),
        Err(fault)
            if fault.span().is_some_and(|span| !has_word(&span.file.text.replace('\0', ""))) =>
        {
            Err(fault.into_skipped())
        }
        Err(fault) => Err(fault),
    }
}
