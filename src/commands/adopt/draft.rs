//! The settings that `init` is about to add, and trials of them.
//!
//! A trial reads the very text that would be written, so it cannot differ from a later run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::plan::Plan;
use crdgen_base::{Error, input};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::Generator;
use crate::commands::verify::trial::trial;
use crate::pipeline::Readings;
use crate::pipeline::loading::Loading;
use crate::pool::locked;
use crate::source::{CargoToml, Disk, FileSystem, Files, TreeCache};

/// Keys with their values, in the order in which they are written.
pub(super) type Table = Vec<(&'static str, Value)>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Draft {
    keys: Table,
    /// By kind.
    pub conversions: BTreeMap<String, Table>,
    pub outputs: Vec<Table>,
}

/// The `Cargo.toml` that gets the settings.
pub(super) struct SettingsFile<'a> {
    pub generator: &'a Generator,
    pub manifest: Rc<CargoToml>,
    /// `package` or `workspace`.
    pub section: &'static str,
    /// As it is on disk, with its own line ends.
    text: String,
    edited: Arc<Edited>,
    /// A draft changes no Rust file, so all trials share these.
    readings: Readings,
}

impl Draft {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: &str) {
        self.keys.retain(|(known, _)| *known != key);
    }

    /// Sets a key, unless the manifest has it already: what a person wrote stays.
    pub fn set(
        &mut self,
        settings_file: &SettingsFile<'_>,
        key: &'static str,
        value: impl Into<Value>,
    ) {
        if !settings_file.has(&[key]) {
            self.remove(key);
            self.keys.push((key, value.into()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.conversions.is_empty() && self.outputs.is_empty()
    }

    /// All of it as TOML, from a blank line on.
    pub fn to_toml(&self, section: &str) -> String {
        let mut document = DocumentMut::new();
        self.add_to(&mut document, section);
        document.to_string()
    }

    /// New tables go to the end of the document. `None` if something else stands where a table should.
    fn add_to(&self, document: &mut DocumentMut, section: &str) -> Option<()> {
        // The comments that end the file belong to the table above them, so the first new one takes them over.
        let mut comments = document.trailing().as_str().unwrap_or_default().to_owned();
        let mut new_table = |keys: &Table| {
            let entries = keys.iter().map(|(key, value)| (*key, toml_value(value)));
            let mut table = toml_edit::Table::from_iter(entries);
            table.set_position(Some(isize::MAX));
            table.decor_mut().set_prefix(std::mem::take(&mut comments) + "\n");
            table
        };

        let metadata = table_at(document.as_item_mut(), &[section, "metadata"])?;
        if let Some(settings) = metadata.get_mut("crdgen") {
            let settings = settings.as_table_like_mut()?;
            for (key, value) in &self.keys {
                settings.insert(key, toml_value(value).into());
            }
        } else if !self.keys.is_empty() {
            metadata.insert("crdgen", new_table(&self.keys).into());
        }
        for (kind, conversion) in &self.conversions {
            let all =
                table_at(document.as_item_mut(), &[section, "metadata", "crdgen", "conversion"])?;
            all.insert(kind, new_table(conversion).into());
        }
        if !self.outputs.is_empty() {
            let settings = table_at(document.as_item_mut(), &[section, "metadata", "crdgen"])?;
            let outputs = self.outputs.iter().map(&mut new_table);
            match settings.get_mut("outputs") {
                None => drop(settings.insert("outputs", Item::ArrayOfTables(outputs.collect()))),
                Some(Item::ArrayOfTables(known)) => known.extend(outputs),
                Some(known) => {
                    known.as_array_mut()?.extend(outputs.map(|it| it.into_inline_table()))
                }
            }
        }
        document.set_trailing(comments);
        Some(())
    }
}

/// Makes the tables on the way that are not there, with no headers of their own.
fn table_at<'a>(item: &'a mut Item, path: &[&str]) -> Option<&'a mut dyn TableLike> {
    let table = item.as_table_like_mut()?;
    let Some((key, rest)) = path.split_first() else { return Some(table) };
    if !table.contains_key(key) {
        let mut implicit = toml_edit::Table::new();
        implicit.set_implicit(true);
        table.insert(key, implicit.into());
    }
    table_at(table.get_mut(key)?, rest)
}

fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(toml_value).collect(),
        Value::Object(entries) => entries.iter().map(|(key, it)| (key, toml_value(it))).collect(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if let Some(integer) = number.as_i64() => integer.into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().into(),
        // No setting is null.
        Value::String(_) | Value::Null => value.as_str().unwrap_or_default().into(),
    }
}

impl<'a> SettingsFile<'a> {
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
        let edited = Arc::new(Edited { path: manifest.file.path.clone(), text: Mutex::default() });
        Ok(Self {
            generator,
            readings: Readings::for_many_runs(Rc::new(Files::on(TreeCache::new(edited.clone())))),
            edited,
            text: input::read_for_editing(&manifest.file.path)?,
            manifest,
            section,
        })
    }

    /// Whether the manifest's settings have this key.
    pub fn has(&self, key: &[&str]) -> bool {
        self.manifest.get(&[&[self.section, "metadata", "crdgen"], key].concat()).is_some()
    }

    /// The manifest's text with a draft added.
    fn text_with(&self, draft: &Draft) -> Result<String, Diagnostic> {
        if draft.is_empty() {
            return Ok(self.text.clone());
        }
        let refusal = || {
            let message = format!(
                "cannot add to the settings in `{}`",
                shown(&self.manifest.file.path).display()
            );
            Diagnostic::new(Code::Settings, message)
                .at(&self.manifest.setting_span("crdgen"))
                .with_help(format!(
                    "make `{}.metadata.crdgen` a table, and run again",
                    self.section
                ))
        };
        // toml_edit puts dotted keys together and has one sort of line end, so it rewrites only
        // a file that has no room at its end.
        let ends_in_crlf =
            self.text.lines().next().is_some_and(|line| self.text[line.len()..].starts_with('\r'));
        let newline = if ends_in_crlf { "\r\n" } else { "\n" };
        let last_break = if self.text.ends_with('\n') { "" } else { "\n" };
        let added = format!("{last_break}{}", draft.to_toml(self.section));
        if format!("{}{added}", self.manifest.file.text).parse::<DocumentMut>().is_ok() {
            return Ok(self.text.clone() + &added.replace('\n', newline));
        }

        let mut document: DocumentMut = self.manifest.file.text.parse().map_err(|_| refusal())?;
        draft.add_to(&mut document, self.section).ok_or_else(refusal)?;

        // The parsed text has neither the file's byte order mark nor its line ends.
        let (bom, _) = input::split_bom(&self.text);
        Ok(bom.to_owned() + &document.to_string().replace('\n', newline))
    }

    /// The project, as it would be with a draft, until the next call.
    pub fn with(&self, draft: &Draft) -> Result<&Readings, Diagnostic> {
        *locked(&self.edited.text) = self.text_with(draft)?;
        self.readings.files.forget_cargo_file(&self.edited.path);
        Ok(&self.readings)
    }

    /// The CRDs that a draft gives.
    pub fn trial(&self, draft: &Draft) -> Result<Loading, Error> {
        trial(self.generator, self.with(draft)?)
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
    text: Mutex<String>,
}

impl FileSystem for Edited {
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        if path == self.path { Ok(locked(&self.text).clone()) } else { Disk.read(path) }
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }
}
