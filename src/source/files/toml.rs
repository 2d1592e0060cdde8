//! A parsed TOML file. What its keys mean to cargo is in `cargo::manifest`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// A `Cargo.toml`, or another of cargo's TOML files.
pub(crate) struct Manifest {
    pub dir: PathBuf,
    pub file: Arc<SourceFile>,
    table: Table,
    /// A workspace's members, once they have been looked for.
    pub(in crate::source) members: OnceCell<Vec<PathBuf>>,
}

/// Parses a TOML file, with errors that point into it.
pub(crate) fn parse_toml<T: DeserializeOwned>(file: &Arc<SourceFile>) -> Result<T, Diagnostic> {
    toml::from_str(&file.text).map_err(|error: toml::de::Error| {
        Diagnostic::new(Code::Settings, error.message().trim().replace('\n', ": "))
            .at(&Span::new(file, error.span().unwrap_or(0..0)))
    })
}

impl Manifest {
    pub fn new(file: Arc<SourceFile>) -> Result<Self, Diagnostic> {
        let table = parse_toml(&file).map_err(|fault| fault.with_help("mend the TOML"))?;
        Ok(Self {
            dir: file.path.parent().unwrap_or(Path::new("")).to_owned(),
            file,
            table,
            members: OnceCell::new(),
        })
    }

    /// The file read as `T`, which may ignore most of it.
    pub fn read_as<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        parse_toml(&self.file)
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(self.table.get(*first)?, |value, key| value.get(key))
    }

    pub fn string(&self, path: &[&str]) -> Option<&str> {
        self.get(path)?.as_str()
    }
}
