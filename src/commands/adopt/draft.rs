//! The settings that `init` is about to add, and trials of them.
//!
//! A trial reads the very text that would be written, so it cannot differ from a later run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::plan::Plan;
use crdgen_base::{Error, input};
use serde_json::Value;

use crate::Generator;
use crate::pipeline::api::Loading;
use crate::source::{Disk, FileSystem, Files, Manifest, TreeCache};

/// Keys with their values, in the order in which they are written.
pub(super) type Table = Vec<(&'static str, Value)>;

#[derive(Clone, Default)]
pub(super) struct Draft {
    keys: Table,
    /// By kind.
    pub conversions: BTreeMap<String, Table>,
    pub outputs: Vec<Table>,
}

/// The `Cargo.toml` that gets the settings.
pub(super) struct CargoToml<'a> {
    pub generator: &'a Generator,
    pub manifest: Rc<Manifest>,
    /// `package` or `workspace`.
    pub section: &'static str,
    /// As it is on disk, with its own line ends.
    text: String,
}

impl Draft {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: &str) {
        self.keys.retain(|(known, _)| *known != key);
    }

    /// Sets a key, unless the manifest has it already: what a person wrote stays.
    pub fn set(&mut self, cargo_toml: &CargoToml<'_>, key: &'static str, value: impl Into<Value>) {
        if !cargo_toml.has(&[key]) {
            self.remove(key);
            self.keys.push((key, value.into()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.conversions.is_empty() && self.outputs.is_empty()
    }

    /// The tables below crdgen's own, each after a blank line.
    fn subtables(&self, table: &str) -> String {
        let mut text = String::new();
        for (kind, conversion) in &self.conversions {
            text += &format!("\n[{table}.conversion.{}]\n{}", toml_key(kind), lines(conversion));
        }
        for output in &self.outputs {
            text += &format!("\n[[{table}.outputs]]\n{}", lines(output));
        }
        text
    }

    /// All of it as TOML, from a blank line on.
    pub fn to_toml(&self, table: &str) -> String {
        let header = if self.keys.is_empty() { String::new() } else { format!("\n[{table}]\n") };
        header + &lines(&self.keys) + &self.subtables(table)
    }
}

fn lines(table: &Table) -> String {
    table.iter().map(|(key, value)| format!("{key} = {}\n", toml_value(value))).collect()
}

fn toml_key(key: &str) -> String {
    let is_bare = key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_bare { key.to_owned() } else { Value::from(key).to_string() }
}

/// JSON's scalars are TOML's too.
fn toml_value(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(toml_value)).join(", "))
        }
        Value::Object(entries) if !entries.is_empty() => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{} = {}", toml_key(key), toml_value(value)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        scalar => scalar.to_string(),
    }
}

impl<'a> CargoToml<'a> {
    pub fn new(generator: &'a Generator, dir: &Path) -> Result<Self, Diagnostic> {
        let files = Files::default();
        generator.request.boundary().require_writable(&dir.join("Cargo.toml"))?;
        let manifest = files.manifest(dir)?;
        let has_table = |section| manifest.get(&[section, "metadata", "crdgen"]).is_some();
        let is_shared = !manifest.is_package() || manifest.member_dirs(&files).len() > 1;
        let section = if has_table("workspace") || (is_shared && !has_table("package")) {
            "workspace"
        } else {
            "package"
        };
        Ok(Self { generator, text: input::read_source(&manifest.file.path)?, manifest, section })
    }

    pub fn table(&self) -> String {
        format!("{}.metadata.crdgen", self.section)
    }

    /// Whether the manifest's settings have this key.
    pub fn has(&self, key: &[&str]) -> bool {
        self.manifest.get(&[&[self.section, "metadata", "crdgen"], key].concat()).is_some()
    }

    /// The manifest's text with a draft's lines added, and no line changed.
    fn text_with(&self, draft: &Draft) -> Result<String, Diagnostic> {
        let (table, mut text) = (self.table(), self.text.clone());
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if !text.ends_with('\n') && !draft.is_empty() {
            text += newline;
        }
        let is_header = |line: &str| {
            line.split('#')
                .next()
                .is_some_and(|code| code.replace([' ', '\t'], "").trim() == format!("[{table}]"))
        };
        let above: Vec<&str> = text.split_inclusive('\n').collect();
        let header_end =
            above.iter().position(|line| is_header(line)).map(|at| above[..=at].concat().len());
        let appended = match header_end {
            Some(offset) => {
                text.insert_str(offset, &lines(&draft.keys).replace('\n', newline));
                draft.subtables(&table)
            }
            None => draft.to_toml(&table),
        };
        text += &appended.replace('\n', newline);
        // Inline tables and dotted keys cannot be added to from elsewhere.
        if let Err(error) = text.trim_start_matches('\u{feff}').parse::<toml::Table>() {
            let message = format!(
                "cannot add to the settings in `{}`: {}",
                shown(&self.manifest.file.path).display(),
                error.message()
            );
            return Err(Diagnostic::new(Code::Settings, message)
                .at(&self.manifest.setting_span("crdgen"))
                .with_help(format!(
                    "write them as a table of their own, `[{table}]`, and run again"
                )));
        }
        Ok(text)
    }

    /// The project's files, as they would be with a draft.
    pub fn files_with(&self, draft: &Draft) -> Result<Rc<Files>, Diagnostic> {
        let edited = Edited { path: self.manifest.file.path.clone(), text: self.text_with(draft)? };
        Ok(Rc::new(Files::on(TreeCache::new(Arc::new(edited)))))
    }

    /// The CRDs that a draft gives.
    pub fn trial(&self, draft: &Draft) -> Result<Loading, Error> {
        super::trial(self.generator, &self.files_with(draft)?)
    }

    pub fn write(&self, draft: &Draft) -> Result<(), Diagnostic> {
        let mut plan = Plan::default();
        plan.put(&self.manifest.file.path, Some(self.text.clone()), self.text_with(draft)?)?;
        plan.apply()
    }
}

/// The disk, but for the text of one file.
struct Edited {
    path: PathBuf,
    text: String,
}

impl FileSystem for Edited {
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        if path == self.path { Ok(self.text.clone()) } else { Disk.read(path) }
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        Disk.list(folder)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        Disk.canonical(path)
    }
}
