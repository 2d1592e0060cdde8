//! A parsed TOML file. What its keys mean to cargo is in `cargo::manifest`.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

/// A `Cargo.toml`, or another of cargo's TOML files.
pub(crate) struct CargoToml {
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

impl CargoToml {
    pub fn new(file: Arc<SourceFile>) -> Result<Self, Diagnostic> {
        let table = parse_toml(&file).map_err(|fault| fault.with_help("fix the TOML"))?;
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

    /// Where `word` first stands as a key or a string, at any depth below the key `path`.
    pub fn find_under(&self, path: &[&str], word: &str) -> Option<Span> {
        // Only errors ask, so the places are not kept from the first parse.
        let root = DeValue::Table(DeTable::parse(&self.file.text).ok()?.into_inner());
        let below = path.iter().try_fold(&root, |value, key| Some(value.get(*key)?.get_ref()))?;
        let mut places = Vec::new();
        collect_places(below, word, &mut places);
        let place = places.into_iter().min_by_key(|place| place.start)?;

        // Point between the quotes, if the word stands there without escapes.
        let place = match self.file.text[place.clone()].find(word) {
            Some(offset) => place.start + offset..place.start + offset + word.len(),
            None => place,
        };
        Some(Span::new(&self.file, place))
    }
}

fn collect_places(container: &DeValue<'_>, word: &str, places: &mut Vec<Range<usize>>) {
    let mut children =
        Vec::from_iter(container.as_array().into_iter().flat_map(|array| array.iter()));
    for (key, value) in container.as_table().into_iter().flatten() {
        if key.get_ref() == word {
            places.push(key.span());
        }
        children.push(value);
    }
    for child in children {
        if child.get_ref().as_str() == Some(word) {
            places.push(child.span());
        }
        collect_places(child.get_ref(), word, places);
    }
}
