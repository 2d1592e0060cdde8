//! Turns the committed copies that crdgen is to keep current into outputs.
//!
//! Each is updated in place, so no byte changes. A folder is preferred to its files, since a new
//! kind then finds its way there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde_json::{Value, json};

use super::copies::{CommittedCopy, lacks_descriptions};
use super::draft::Table;
use crate::model::KindVersion;
use crate::output::GroupKind;
use crate::output::committed::CommittedFile;
use crate::settings::{FileName, Format};

pub(super) struct Place {
    /// From the manifest's folder.
    pub path: String,
    pub kinds: BTreeSet<GroupKind>,
    /// Such as `file-name`.
    pub settings: Table,
}

/// `base` is the manifest's folder.
pub(super) fn of_copies(
    managed: &[&CommittedCopy<'_>],
    committed: &[CommittedFile],
    base: &Path,
) -> Vec<Place> {
    let mut by_folder: BTreeMap<&Path, Vec<&CommittedCopy<'_>>> = BTreeMap::new();
    for copy in managed {
        by_folder.entry(copy.file.path.parent().unwrap_or(base)).or_default().push(copy);
    }
    let mut places = Vec::new();
    for (folder, copies) in by_folder {
        if let Some(settings) =
            folder_settings(folder, &copies, committed).filter(|_| !base.starts_with(folder))
        {
            places.push(Place { path: relative(folder, base), kinds: kinds_of(&copies), settings });
            continue;
        }
        for in_file in copies.chunk_by(|a, b| a.file.path == b.file.path) {
            let file = in_file[0].file;
            places.push(Place {
                path: relative(&file.path, base),
                kinds: kinds_of(in_file),
                settings: description_settings(file),
            });
        }
    }
    places
}

fn kinds_of(copies: &[&CommittedCopy<'_>]) -> BTreeSet<GroupKind> {
    copies.iter().map(|copy| copy.kind.clone()).collect()
}

fn description_settings(file: &CommittedFile) -> Table {
    if lacks_descriptions(file) { vec![("max-desc-len", 0.into())] } else { Vec::new() }
}

/// `None` unless the folder has a file for each kind, all alike, and no other CRD of their groups.
fn folder_settings(
    folder: &Path,
    copies: &[&CommittedCopy<'_>],
    committed: &[CommittedFile],
) -> Option<Table> {
    let first = copies.first()?.file;
    let is_alike = |copy: &&CommittedCopy<'_>| {
        copy.file.crds.len() == 1
            && Format::of_path(&copy.file.path) == Format::of_path(&first.path)
            && lacks_descriptions(copy.file) == lacks_descriptions(first)
    };
    let is_in_the_way = |file: &CommittedFile| {
        let is_other =
            file.path.starts_with(folder) && copies.iter().all(|copy| copy.file.path != file.path);
        let is_named = |copy: &&CommittedCopy<'_>| {
            copy.crd["metadata"]["name"].as_str().is_some_and(|name| file.text.contains(name))
        };
        let has_copy = copies.iter().any(is_named) && (file.is_broken || !file.crds.is_empty());
        // `--check` would take a CRD that no kind gives for one that is left over.
        let is_of_group =
            |crd: &Value| copies.iter().any(|copy| crd["spec"]["group"] == copy.kind.group);
        is_other && (has_copy || file.crds.iter().any(is_of_group))
    };
    let template = file_name(copies);
    if !copies.iter().all(is_alike)
        || committed.iter().any(is_in_the_way)
        || (template.is_none() && copies.len() == 1)
    {
        return None;
    }
    let mut settings = Table::new();
    match template {
        Some(template) if template == "{group}_{plural}.yaml" => {}
        Some(template) => settings.push(("file-name", template.into())),
        None if Format::of_path(&first.path) == Some(Format::Json) => {
            settings.push(("format", "json".into()))
        }
        None => {}
    }
    if first.template.is_some() {
        let is_shared =
            |lines: &Value| copies.iter().all(|copy| helm_lines(copy.file).as_ref() == Some(lines));
        settings.push(("helm", helm_lines(first).filter(is_shared).unwrap_or_else(|| json!({}))));
    }
    settings.extend(description_settings(first));
    Some(settings)
}

/// The `file-name` that gives each copy's file its name.
fn file_name(copies: &[&CommittedCopy<'_>]) -> Option<String> {
    let name_of = |copy: &CommittedCopy<'_>| Some(copy.file.path.file_name()?.to_str()?.to_owned());
    let guess = |copy: &&CommittedCopy<'_>| {
        let KindVersion { group, plural, singular, kind, .. } = KindVersion::names_of(copy.crd);
        let name = name_of(copy)?.replacen(&group, "{group}", 1);
        let names = [(plural, "{plural}"), (singular, "{singular}"), (kind, "{kind}")];
        let (word, placeholder) =
            names.into_iter().find(|(word, _)| !word.is_empty() && name.contains(word))?;
        Some(name.replacen(&word, placeholder, 1))
    };
    let fits_all = |template: &String| {
        FileName::try_from(template.clone()).is_ok_and(|template| {
            copies.iter().all(|copy| name_of(copy) == Some(template.of_crd(copy.crd, Format::Yaml)))
        })
    };
    copies.iter().filter_map(guess).find(fits_all)
}

/// The `helm` setting that puts a new file inside the condition that is around this one.
fn helm_lines(file: &CommittedFile) -> Option<Value> {
    let mut lines = file
        .text
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && *line != "---");
    let (header, footer) = (lines.next()?, lines.next_back()?);
    let word = |line: &str| {
        line.strip_prefix("{{")?
            .trim_start_matches('-')
            .split_whitespace()
            .next()
            .map(str::to_owned)
    };
    // Trimming would join the line with the `---` that follows it in a new file.
    let untrimmed = |line: &str| line.ends_with("}}").then(|| line.replace("-}}", "}}"));
    let is_condition = word(header)? == "if" && word(footer)? == "end";
    let (header, footer) = (untrimmed(header)?, untrimmed(footer)?);
    is_condition.then(|| json!({ "header": header, "footer": footer }))
}

/// With `/`, as a manifest that is committed needs on every system.
pub(super) fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let parts =
        up.chain(path.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
    Vec::from_iter(parts).join("/")
}
