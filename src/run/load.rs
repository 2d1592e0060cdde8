//! CRDs from paths that may be Rust source, or YAML or JSON.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::input::files_under;
use crdgen_base::paths::canonical;
use crdgen_base::{Error, Step};
use crdgen_check::json::text;
use crdgen_check::{Cleared, Origins};
use crdgen_krm::manifest::{self, ManifestSource};
use serde_json::Value;

use super::catalog::Catalog;
use super::find::Owner;
use super::manifest_files::{self, CrdFile};
use super::read::{GeneratedCrd, Purpose, Reader};
use super::report::Report;
use super::selection::{Seen, is_named};
use super::{passes, unit};
use crate::model::KindVersion;
use crate::output::{self, Survey};
use crate::schema::RepairedField;
use crate::settings::Settings;
use crate::source::{Files, Manifest};
use crate::{Artifact, Generator};

pub(super) struct Loaded {
    pub object: Value,
    pub origins: Box<dyn Origins + Send + Sync>,
    /// Where it departs from its reference to agree with serde, by version.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub repairs: Vec<Vec<RepairedField>>,
    pub settings: Settings,
    /// The generators whose output the caller chose.
    #[cfg_attr(not(feature = "docs"), expect(dead_code))]
    pub redirected: Vec<Artifact>,
}

impl Loaded {
    pub fn of((made, Owner { unit, .. }): (GeneratedCrd, Owner<'_>)) -> Option<Self> {
        let output::CrdContent::Object(object) = made.manifest else { return None };
        let mut origins = made.origins?;
        let repairs =
            origins.0.iter_mut().map(|version| std::mem::take(&mut version.schema.repairs));
        Some(Self {
            object,
            repairs: repairs.collect(),
            origins: Box::new(origins),
            settings: unit.settings.clone(),
            redirected: unit.redirected.clone(),
        })
    }
}

/// The origins of a CRD that was read from YAML or JSON.
struct FileOrigins(ManifestSource);

impl Origins for FileOrigins {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        vec![self.0.locate(path)]
    }

    fn is_approximate(&self) -> bool {
        false
    }
}

pub(super) struct Loading {
    pub crds: Vec<Loaded>,
    /// The kinds of the Rust source, also those that have no CRD.
    #[cfg_attr(not(feature = "validate"), expect(dead_code))]
    pub seen: Vec<Seen>,
    pub report: Report,
    #[cfg_attr(not(any(feature = "docs", feature = "validate")), expect(dead_code))]
    pub survey: Survey,
}

pub(super) fn load(
    generator: &Generator,
    files: &Rc<Files>,
    purpose: Purpose,
) -> Result<Loading, Error> {
    generator.review(Vec::new())?;
    files.boundary().extend(generator.boundary());
    let (mut rust, mut manifests) =
        (Generator { paths: Vec::new(), ..generator.clone() }, Vec::new());
    let here = [generator
        .build_script
        .as_ref()
        .map_or_else(|| PathBuf::from("."), |script| script.package_dir.clone())];
    for path in if generator.paths.is_empty() { &here[..] } else { &generator.paths } {
        let found = if manifest_files::is_source(path) {
            Vec::new()
        } else {
            manifest_files::read(path, files)
        };
        let holds_rust =
            || path.is_dir() && files_under(path, super::is_rust_file).iter().any(Result::is_ok);
        if found.is_empty() || holds_rust() {
            rust.paths.push(path.clone());
        }
        manifests.extend(found);
    }
    // Files say nothing of a project round them, so they stand for all that there is.
    let survey =
        Survey { covers_workspace: generator.settings.kinds.is_none(), ..Survey::default() };
    let mut loading =
        Loading { crds: Vec::new(), seen: Vec::new(), report: Report::default(), survey };
    if !rust.paths.is_empty() {
        loading = load_source(&rust, files, purpose)?;
    }
    let from_rust = loading.crds.len();
    for file in manifests {
        loading.add_file(file, generator, files, purpose)?;
    }
    if loading.crds.len() > from_rust {
        loading.report.retain(|fault| fault.code() != Code::NoKinds);
    }
    Ok(loading)
}

pub(super) fn load_source(
    generator: &Generator,
    files: &Rc<Files>,
    purpose: Purpose,
) -> Result<Loading, Error> {
    let units = unit::find(generator, files)?;
    // A lint checks all that would be written. A diff or a page is of the API, wherever it goes.
    let passes = match purpose {
        Purpose::Lint => passes::divide(generator, &units.all)?,
        _ => vec![passes::Pass { units: units.all.clone() }],
    };
    let catalog = Catalog::new(&units, files);
    let mut reader = Reader::new(generator, &catalog, files);
    reader.report.only_warns_of_losses = !purpose.is_checked();
    let (mut crds, mut sightings) = (Vec::new(), BTreeMap::new());
    for pass in &passes {
        let read = reader.read(&pass.units, purpose);
        crds.extend(read.crds.into_iter().filter_map(Loaded::of));
        sightings.extend(read.sightings);
    }
    let survey = super::survey::survey(generator, &catalog, files, sightings);
    Ok(Loading { crds, seen: reader.review.seen.clone(), report: reader.finish(), survey })
}

impl Loading {
    fn add_file(
        &mut self,
        file: CrdFile,
        generator: &Generator,
        files: &Files,
        purpose: Purpose,
    ) -> Result<(), Diagnostic> {
        let configured = settings_for(&file.path, files)?;
        let settings = configured.clone().under(&generator.settings);
        let redirected = unit::redirected(&settings, &configured);
        self.report.judge(file.fault, &settings);
        let cleared = Cleared::default();
        for manifest::Manifest { value: object, source } in
            file.crds.into_iter().filter(|crd| is_selected(&crd.value, generator))
        {
            let origins = FileOrigins(source);
            let is_v1 = object["apiVersion"] == "apiextensions.k8s.io/v1"
                && object["spec"]["versions"].is_array();
            if purpose.is_checked() {
                let mut found = settings.checks().run(&object, &origins, &cleared);
                found.extend(origins.0.misread_scalars());
                self.report.judge(found, &settings);
            } else if !is_v1 {
                let fault =
                    Diagnostic::new(Code::Parse, "this is no CRD of `apiextensions.k8s.io/v1`")
                        .at(&origins.0.locate(&[Step::Key("apiVersion")]))
                        .with_help("convert it to that version");
                let may_be_patch =
                    !object["spec"]["names"].is_object() && !generator.paths.contains(&file.path);
                self.report
                    .judge([if may_be_patch { fault.into_skipped() } else { fault }], &settings);
                continue;
            }
            let (settings, redirected) = (settings.clone(), redirected.clone());
            self.crds.push(Loaded {
                object,
                origins: Box::new(origins),
                repairs: Vec::new(),
                settings,
                redirected,
            });
        }
        Ok(())
    }
}

/// The warnings, unless there are errors or nothing was found.
pub(super) fn require_some(
    crds: &[Loaded],
    mut report: Report,
    generator: &Generator,
) -> Result<Vec<Diagnostic>, Error> {
    if crds.is_empty() && !report.has_errors() && !report.has(Code::NothingFound) {
        let help = if generator.settings.kinds.is_some() {
            "name a kind that these files have"
        } else {
            "name files that hold a `CustomResourceDefinition`"
        };
        report.judge(
            [Diagnostic::new(Code::NoKinds, "no CRD was found").with_help(help)],
            &generator.settings,
        );
    }
    report.into_warnings()
}

/// Each CRD once. Two that differ under one name are a fault.
pub(super) fn require_distinct(crds: Vec<Loaded>) -> Result<Vec<Loaded>, Diagnostic> {
    let mut distinct: Vec<Loaded> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for crd in crds {
        let name = text(&crd.object["metadata"]["name"]);
        let Some(other) = distinct.get(*places.entry(name.to_owned()).or_insert(distinct.len()))
        else {
            distinct.push(crd);
            continue;
        };
        if other.object["spec"] != crd.object["spec"] {
            let fault = Diagnostic::new(
                Code::DuplicateKind,
                format!("there are two different CRDs named `{name}`"),
            )
            .or_at(crd.origins.spans(&[]).first())
            .with_help("name only one of them");
            return Err(other
                .origins
                .spans(&[])
                .iter()
                .take(1)
                .fold(fault, |fault, span| fault.also(span, "the other one")));
        }
    }
    Ok(distinct)
}

fn is_selected(crd: &Value, generator: &Generator) -> bool {
    let facts = KindVersion::names_of(crd);
    generator
        .settings
        .kinds
        .as_ref()
        .is_none_or(|kinds| kinds.iter().any(|kind| is_named(&facts, kind)))
}

/// Those of the crate that the file lies in, so that its CRDs are judged as its source is.
fn settings_for(path: &Path, files: &Files) -> Result<Settings, Diagnostic> {
    let path = canonical(path);
    let Some(dir) = path.ancestors().skip(1).find(|dir| dir.join("Cargo.toml").is_file()) else {
        return Ok(Settings::default());
    };
    let package = files.manifest(dir)?;
    Ok(Settings::of_workspace(&*Manifest::workspace_of(&package, files)?)?
        .under(&Settings::of_package(&package)?))
}
