//! Builds the CRDs of selections. One that several outputs want alike is built once.

use std::collections::BTreeMap;

use super::config::PackageConfig;
use super::crd::{Crd, Shared, Use};
use super::merged::Merged;
use super::origins::SourceOrigins;
use super::reader::Reader;
use super::readings::Root;
use super::report::Report;
use super::select::{SelectedKind, SelectedVersion, Selection, is_named};
use crate::manifest::{self, Version};
use crate::model::{Kind, KindVersion};
use crate::output::GroupKind;
use crate::schema::{Builder, Options};

/// A kind whose CRD is yet to be built.
type Wanted<'a> = Shared<'a, &'a SelectedKind<'a>>;

/// Gives the CRDs one by one, so that the next stage can work on one while another is built.
pub(crate) fn build<'a>(
    reader: &'a Reader<'a>,
    selections: &'a [Selection<'a>],
    options_of: fn(&PackageConfig) -> Options,
    report: &'a Report,
) -> impl Iterator<Item = Shared<'a, Crd>> {
    let all_wanted = distinct_kinds(selections, options_of);
    let mut crd_builder =
        CrdBuilder { reader, report, options_of, builders: Vec::new(), by_plural: BTreeMap::new() };
    all_wanted.into_iter().filter_map(move |wanted| crd_builder.crd(wanted))
}

/// In the order of the kinds, which is that of a generated file.
fn distinct_kinds<'a>(
    selections: &'a [Selection<'a>],
    options_of: fn(&PackageConfig) -> Options,
) -> Vec<Wanted<'a>> {
    let gives_same_crd = |wanted: &Wanted<'_>, kind: &SelectedKind<'_>| {
        let [known, new] = [wanted.owner().package, kind.owner.package];
        // A policy sees all the CRDs of its output at once.
        let has_overrides = [known, new].iter().any(|it| !it.settings.overrides.is_empty());
        known.number == new.number
            && !has_overrides
            && options_of(known) == options_of(new)
            && wanted.crd.has_versions_of(kind)
    };

    let mut by_kind: BTreeMap<&GroupKind, Vec<Wanted<'a>>> = BTreeMap::new();
    for (output, selection) in selections.iter().enumerate() {
        for (name, kind) in &selection.kinds {
            let (all_wanted, usage) =
                (by_kind.entry(name).or_default(), Use { output, owner: kind.owner });
            match all_wanted.iter_mut().find(|wanted| gives_same_crd(wanted, kind)) {
                Some(wanted) => wanted.uses.push(usage),
                None => all_wanted.push(Wanted { crd: kind, uses: vec![usage] }),
            }
        }
    }
    by_kind.into_values().flatten().collect()
}

struct CrdBuilder<'a> {
    reader: &'a Reader<'a>,
    report: &'a Report,
    options_of: fn(&PackageConfig) -> Options,
    /// Kinds that are read alike share a builder, and so the schemas of their types. Each has the
    /// number of its cargo build.
    builders: Vec<(usize, Builder<'a>)>,
    /// The kinds so far, by their output, group and plural.
    by_plural: BTreeMap<(usize, String, String), KindVersion>,
}

impl<'a> CrdBuilder<'a> {
    fn crd(&mut self, wanted: Wanted<'a>) -> Option<Shared<'a, Crd>> {
        let package = wanted.owner().package;
        let settings = &package.settings;
        let versions = wanted.crd.versions.iter();
        let versions = Vec::from_iter(versions.map(|version| self.version(version, package)));

        let storage = self.storage_version(&versions, package).map(str::to_owned);
        let merged =
            if storage.is_none() { Merged::of(self.reader, &versions) } else { Merged::default() };
        let storage = storage.or_else(|| merged.storage_version(&versions));
        let conversion = for_kind(&settings.conversion, &versions[0].kind_version);
        let is_whole = versions.iter().all(|version| version.is_whole);
        let (mut crd, origins) = match manifest::crd(versions, storage.as_deref(), conversion) {
            Ok(made) => made,
            Err(errors) => {
                self.report.extend(errors.into_iter().map(|error| merged.explain(error)), package);
                return None;
            }
        };
        if settings.explicit_pruning == Some(true) {
            crd.object["spec"]["preserveUnknownFields"] = false.into();
        }

        for Use { output, .. } in &wanted.uses {
            let key = (*output, crd.names.group.clone(), crd.names.plural.clone());
            let other = self.by_plural.insert(key, crd.names.clone());
            self.report.extend(other.map(|other| crd.clash(&other)), package);
        }
        let origins = is_whole.then_some(SourceOrigins(origins));
        Some(Shared {
            crd: Crd { names: crd.names, object: crd.object, origins },
            uses: wanted.uses,
        })
    }

    fn version(&mut self, selected: &SelectedVersion<'a>, owner: &PackageConfig) -> Version {
        let (kind, package) = match selected {
            SelectedVersion::Source(kind, package) => (kind, package),
            SelectedVersion::Supplied(supplied) => {
                let (version, faults) = supplied.build(&(self.options_of)(owner));
                self.report.extend(faults, owner);
                return version;
            }
        };
        let reading = self.reader.reading(package);
        let Root { mut kind_version, schema, origins, faults } =
            reading.root(kind, (self.options_of)(package), || {
                let (mut kind_version, mut faults) = (kind.kind_version.clone(), Vec::new());
                let (schema, origins) =
                    self.builder_for(kind, package).root(kind, &mut kind_version, &mut faults);
                Root { kind_version, schema, origins, faults }
            });
        let errors = [kind.faults.clone(), faults].concat();
        if let Some(columns) = kind_version.entries.get_mut("additionalPrinterColumns") {
            (self.options_of)(package).replacements.in_columns(columns);
        }
        let is_whole = errors.iter().all(|error| error.code().can_be_allowed());
        self.report.extend(errors, package);
        Version {
            kind_version,
            conventions: kind.conventions,
            schema,
            origins,
            locator: None,
            is_whole,
        }
    }

    fn builder_for(&mut self, kind: &Kind, package: &PackageConfig) -> &Builder<'a> {
        let options = (self.options_of)(package);
        let serves = |(build, builder): &(usize, Builder<'_>)| {
            *build == package.build && builder.serves(kind.conventions, &options)
        };
        let index = self.builders.iter().position(serves).unwrap_or(self.builders.len());
        if index == self.builders.len() {
            let builder = self.reader.builder(kind, package, options);
            self.builders.push((package.build, builder));
        }
        &self.builders[index].1
    }

    /// The one that the caller or the settings choose. The caller's word for this kind comes first.
    fn storage_version(&self, versions: &[Version], package: &'a PackageConfig) -> Option<&'a str> {
        let (request, kind_version) = (self.reader.config.request, &versions[0].kind_version);
        let has =
            |name: &&String| versions.iter().any(|version| version.kind_version.version == **name);
        let chosen = for_kind(&request.settings.storage_versions, kind_version)
            .or_else(|| request.storage_versions.iter().rfind(has))
            .or_else(|| for_kind(&package.settings.storage_versions, kind_version));
        chosen.map(String::as_str)
    }
}

/// The entry of a table whose keys are `KIND` or `KIND.GROUP`.
fn for_kind<'t, T>(table: &'t BTreeMap<String, T>, kind_version: &KindVersion) -> Option<&'t T> {
    table.iter().rfind(|(name, _)| is_named(kind_version, name)).map(|(_, value)| value)
}
