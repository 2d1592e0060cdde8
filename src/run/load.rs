//! CRDs from paths that may be Rust source, or YAML or JSON.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::read::{Made, Purpose, read};
use super::report::Report;
use super::selection::is_named;
use super::unit::{self, Unit};
use crate::check::{self, Origins};
use crate::diagnostic::{Code, Diagnostic, SourceFile, Span};
use crate::input::{self, files_under};
use crate::model::{KindFacts, Step};
use crate::settings::Settings;
use crate::source::{Files, Manifest, canonical};
use crate::yaml::{self, Node};
use crate::{Error, Format, Generator, output};

pub(super) struct Loaded {
    pub object: Value,
    pub origins: Box<dyn Origins>,
    pub settings: Settings,
}

impl Loaded {
    pub fn of((made, unit): (Made, &Unit)) -> Option<Self> {
        let output::Manifest::Object(object) = made.manifest else { return None };
        Some(Self { object, origins: Box::new(made.origins?), settings: unit.settings.clone() })
    }
}

impl Origins for Node {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        vec![self.locate(path)]
    }

    fn is_approximate(&self) -> bool {
        false
    }
}

pub(super) fn load(
    generator: &Generator,
    files: &Rc<Files>,
    purpose: Purpose,
) -> Result<(Vec<Loaded>, Report), Error> {
    generator.review(Vec::new())?;
    let (mut rust, mut manifests) =
        (Generator { paths: Vec::new(), ..generator.clone() }, Vec::new());
    let here = [generator
        .build_script
        .as_ref()
        .map_or_else(|| PathBuf::from("."), |script| script.package_dir.clone())];
    for path in if generator.paths.is_empty() { &here[..] } else { &generator.paths } {
        let found = manifests_at(path);
        let has_rust = found.is_empty()
            || (path.is_dir()
                && files_under(path).any(|file| file.extension().is_some_and(|own| own == "rs")));
        rust.paths.extend(has_rust.then(|| path.clone()));
        manifests.extend(found);
    }
    let (mut crds, mut report) = (Vec::new(), Report::default());
    if !rust.paths.is_empty() {
        let batches = unit::batches(&rust, files)?;
        let read = read(&rust, &batches, files, purpose);
        (crds, report) = (read.crds.into_iter().filter_map(Loaded::of).collect(), read.report);
    }
    let from_rust = crds.len();
    for path in &manifests {
        let settings = settings_for(path)?.under(&generator.settings);
        let nodes = crds_in(path, files)
            .map_err(|fault| report.judge([fault], &settings))
            .unwrap_or_default();
        for (object, node) in nodes
            .into_iter()
            .map(|node| (node.to_json(), node))
            .filter(|(object, _)| is_selected(object, generator))
        {
            let mut found = Vec::new();
            if purpose.is_checked() {
                found =
                    check::check(&object, &node, settings.kubernetes_version.unwrap_or_default());
                yaml::misread(&node, &mut found);
            } else if object["apiVersion"] != "apiextensions.k8s.io/v1"
                || !object["spec"]["versions"].is_array()
            {
                let fault =
                    Diagnostic::new(Code::Parse, "this is no CRD of `apiextensions.k8s.io/v1`")
                        .at(&node.locate(&[Step::Key("apiVersion")]));
                // A kustomize patch in a folder is no fault.
                found.extend(
                    (object["spec"]["names"].is_object() || generator.paths.contains(path))
                        .then(|| fault.with_help("convert it to that version")),
                );
                report.judge(found, &settings);
                continue;
            }
            report.judge(found, &settings);
            crds.push(Loaded { object, origins: Box::new(node), settings: settings.clone() });
        }
    }
    if crds.len() > from_rust {
        report.retain(|fault| fault.code() != Code::NoKinds);
    }
    Ok((crds, report))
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

fn is_selected(crd: &Value, generator: &Generator) -> bool {
    let name =
        |pointer| crd.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    let facts = KindFacts {
        group: name("/spec/group"),
        kind: name("/spec/names/kind"),
        plural: name("/spec/names/plural"),
        ..KindFacts::default()
    };
    generator
        .settings
        .kinds
        .as_ref()
        .is_none_or(|kinds| kinds.iter().any(|kind| is_named(&facts, kind)))
}

/// A crate stands for its source alone. In another folder, every file that names a CRD counts.
fn manifests_at(path: &Path) -> Vec<PathBuf> {
    let names_crd = |file: &PathBuf| {
        Format::of_path(file).is_some()
            && std::fs::read_to_string(file)
                .is_ok_and(|text| text.contains("CustomResourceDefinition"))
    };
    match path.is_dir() {
        true if path.join("Cargo.toml").is_file() => Vec::new(),
        true => files_under(path).filter(names_crd).collect(),
        false
            if path.extension().is_some_and(|own| own == "rs") || path.ends_with("Cargo.toml") =>
        {
            Vec::new()
        }
        false => vec![path.to_owned()],
    }
}

/// Those of the crate that the file lies in, so that its CRDs are judged as its source is.
fn settings_for(path: &Path) -> Result<Settings, Diagnostic> {
    let (files, path) = (Files::default(), canonical(path));
    let Some(dir) = path.ancestors().skip(1).find(|dir| dir.join("Cargo.toml").is_file()) else {
        return Ok(Settings::default());
    };
    let package = files.manifest(dir)?;
    Ok(Settings::of_workspace(&*Manifest::workspace_of(&package, &files)?)?
        .under(&Settings::of_package(&package)?))
}

fn crds_in(path: &Path, files: &Files) -> Result<Vec<Node>, Diagnostic> {
    let file = match input::is_standard(path) {
        true => {
            SourceFile::new(input::name(path).to_owned(), input::read(path)?.replace("\r\n", "\n"))
        }
        false => files.read(path)?,
    };
    let kind =
        |node: &Node| node.entry("kind").map(|kind| kind.value.to_json()).unwrap_or_default();
    let mut crds = Vec::new();
    for document in yaml::documents(&file)? {
        match document.entry("items") {
            Some(list) => crds.extend(list.value.items().iter().cloned()),
            None => crds.push(document),
        }
    }
    crds.retain(|node| kind(node) == "CustomResourceDefinition");
    Ok(crds)
}
