//! Joins the versions of a kind into one CRD.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use serde_json::{Map, Value, json};

use super::{Conversion, Locator};
use crate::model::{Conventions, KindVersion};
use crate::schema::SchemaOrigins;

pub(crate) struct Version {
    pub kind_version: KindVersion,
    pub conventions: Conventions,
    pub schema: Value,
    pub origins: SchemaOrigins,
    /// For a version that was read from a file, and so has no origins in Rust.
    pub locator: Option<Locator>,
    /// Whether no stand-in takes the place of an unknown part, so that the schema can be judged.
    pub is_whole: bool,
}

/// The source of one entry of a CRD's `versions`.
#[derive(Clone)]
pub(crate) struct VersionOrigins {
    pub kind: Option<Span>,
    pub schema: SchemaOrigins,
    pub locator: Option<Locator>,
}

pub(crate) struct Crd {
    /// The names and scope that all its versions share.
    pub names: KindVersion,
    pub object: Value,
}

impl Crd {
    /// The fault of sharing its group and plural with another kind.
    pub fn clash(&self, other: &KindVersion) -> Diagnostic {
        let message = format!(
            "`{}` and `{}` have the same plural, `{}`",
            self.names.kind, other.kind, other.plural
        );
        pair(Code::DuplicateKind, message, &self.names, other)
            .with_help("give one of them another plural")
    }
}

fn pair(code: Code, message: String, version: &KindVersion, other: &KindVersion) -> Diagnostic {
    let fault = Diagnostic::new(code, message).or_at(version.span.as_ref());
    other.span.iter().fold(fault, |fault, span| fault.also(span, "the other one"))
}

/// `versions` is not empty. `storage` overrides what they say of themselves.
pub(crate) fn crd(
    mut versions: Vec<Version>,
    storage: Option<&str>,
    conversion: Option<&Conversion>,
) -> Result<(Crd, Vec<VersionOrigins>), Vec<Diagnostic>> {
    versions.sort_by(|a, b| a.kind_version.version.cmp(&b.kind_version.version));
    let duplicates = duplicates(&versions);
    if !duplicates.is_empty() {
        return Err(duplicates);
    }
    let stored = storage_version(&versions, storage);
    let names = shared_names(&versions, *stored.as_ref().unwrap_or(&0));
    let (stored, names) = match (stored, names) {
        (Ok(stored), Ok(names)) => (stored, names),
        (stored, names) => return Err(stored.err().into_iter().chain(names.err()).collect()),
    };
    // kube puts the storage version first.
    let first = if versions[stored].conventions.is_kube() { stored } else { 0 };
    let take_origins = |version: &mut Version| VersionOrigins {
        kind: version.kind_version.span.clone(),
        schema: std::mem::take(&mut version.origins),
        locator: version.locator.take(),
    };
    let mut origins: Vec<VersionOrigins> = versions.iter_mut().map(take_origins).collect();
    origins[..=first].rotate_right(1);
    let mut entries: Vec<Value> = versions
        .into_iter()
        .enumerate()
        .map(|(at, version)| entry(version, at == stored))
        .collect();
    entries[..=first].rotate_right(1);

    let mut spec = names.spec_entries.clone();
    spec.extend(conversion.map(|conversion| ("conversion".to_owned(), conversion.0.clone())));
    spec.insert("group".into(), names.group.as_str().into());
    spec.insert("scope".into(), scope(&names).into());
    spec.insert("versions".into(), entries.into());
    let spelt = json!({
        "kind": names.kind, "listKind": names.list_kind, "plural": names.plural, "singular": names.singular,
        "shortNames": names.short_names, "categories": names.categories,
    });
    spec.insert("names".into(), without_empty(spelt));
    let metadata = json!({
        "name": format!("{}.{}", names.plural, names.group), "annotations": names.annotations, "labels": names.labels,
    });
    let mut object =
        json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition" });
    object["metadata"] = without_empty(metadata);
    object["spec"] = spec.into();
    Ok((Crd { names, object }, origins))
}

/// The server drops empty lists, and tools that compare with it then report drift for ever.
fn without_empty(mut object: Value) -> Value {
    let is_empty = |value: &Value| {
        value.is_null()
            || value == ""
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(Map::is_empty)
    };
    object
        .as_object_mut()
        .into_iter()
        .for_each(|entries| entries.retain(|_, value| !is_empty(value)));
    object
}

fn entry(version: Version, is_stored: bool) -> Value {
    let mut entry = without_empty(version.kind_version.entries.into());
    let columns = entry.get_mut("additionalPrinterColumns").and_then(Value::as_array_mut);
    for column in columns.into_iter().flatten().filter_map(Value::as_object_mut) {
        // The server drops these too.
        column.retain(|_, value| *value != 0 && *value != "");
    }
    entry["name"] = version.kind_version.version.into();
    entry["storage"] = is_stored.into();
    entry["schema"]["openAPIV3Schema"] = version.schema;
    entry
}

fn scope(kind_version: &KindVersion) -> &'static str {
    if kind_version.cluster_scoped { "Cluster" } else { "Namespaced" }
}

fn duplicates(versions: &[Version]) -> Vec<Diagnostic> {
    let pairs = versions.windows(2).map(|two| (&two[0].kind_version, &two[1].kind_version));
    let report = |(first, second): (&KindVersion, &KindVersion)| {
        let message =
            format!("`{}` is defined twice in `{}/{}`", first.kind, first.group, first.version);
        pair(Code::DuplicateKind, message, second, first)
            .with_help("remove one, or give it another version")
    };
    pairs.filter(|(first, second)| first.version == second.version).map(report).collect()
}

/// The index of the storage version.
fn storage_version(versions: &[Version], chosen: Option<&str>) -> Result<usize, Diagnostic> {
    let kind_version = |at: usize| &versions[at].kind_version;
    let all = |test: &dyn Fn(&KindVersion) -> bool| {
        (0..versions.len()).filter(|at| test(kind_version(*at))).collect::<Vec<_>>()
    };
    let kind = &kind_version(0).kind;
    let listed = versions
        .iter()
        .map(|version| version.kind_version.version.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    let fault = |message| {
        Diagnostic::new(Code::StorageVersion, message).or_at(kind_version(0).span.as_ref())
    };
    if let Some(chosen) = chosen {
        return all(&|kind_version| kind_version.version == chosen).pop().ok_or_else(|| {
            fault(format!("`{kind}` has no version `{chosen}` to store"))
                .with_help(format!("choose from {listed}"))
        });
    }
    match (&all(&|kind_version| kind_version.storage == Some(true))[..], &all(&|kind_version| kind_version.storage.is_none())[..]) {
        ([only], _) | ([], [only]) => Ok(*only),
        ([first, second, ..], _) => {
            let message = format!("`{kind}` has more than one storage version");
            Err(pair(Code::StorageVersion, message, kind_version(*second), kind_version(*first)).with_help("leave the mark on only one"))
        }
        ([], _) => Err(fault(format!("`{kind}` has no storage version")).with_note(format!("its versions are {listed}")).with_help(
            "mark one `+kubebuilder:storageversion`, or name it with `--storage-version` or the `storage-versions` setting, \
             which `crdgen init` takes from a committed CRD",
        )),
    }
}

fn shared_names(versions: &[Version], stored: usize) -> Result<KindVersion, Diagnostic> {
    let all =
        || [&versions[stored]].into_iter().chain(versions).map(|version| &version.kind_version);
    let stating = || all().filter(|kind_version| kind_version.states_names);
    let mut names = stating().next().unwrap_or(&versions[stored].kind_version).clone();
    for other in stating() {
        let pairs =
            [("plural", &*names.plural, &*other.plural), ("scope", scope(&names), scope(other))];
        if let Some((what, ours, theirs)) =
            pairs.into_iter().find(|(_, ours, theirs)| ours != theirs)
        {
            let message = format!(
                "the {what} of `{}` is `{theirs}` in {} and `{ours}` in {}",
                names.kind, other.version, names.version
            );
            return Err(pair(Code::KindConflict, message, other, &names)
                .with_help("all versions of a kind share it; make them agree"));
        }
    }
    for other in all() {
        for (ours, theirs) in [
            (&mut names.short_names, &other.short_names),
            (&mut names.categories, &other.categories),
        ] {
            let added: Vec<String> =
                theirs.iter().filter(|name| !ours.contains(name)).cloned().collect();
            ours.extend(added);
        }
        for (ours, theirs) in
            [(&mut names.annotations, &other.annotations), (&mut names.labels, &other.labels)]
        {
            *ours = theirs.clone().into_iter().chain(std::mem::take(ours)).collect();
        }
    }
    Ok(names)
}
