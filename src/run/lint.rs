//! Checks CRDs that are YAML or JSON already, and hands Rust source on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::on_large_stack;
use super::report::Report;
use crate::check::{self, Origins};
use crate::diagnostic::{Code, Diagnostic, SourceFile, Span};
use crate::input::{self, files_under};
use crate::model::Step;
use crate::settings::Settings;
use crate::source::{Files, Manifest, canonical};
use crate::yaml::{self, Content, Node};
use crate::{Error, Format, Generator};

impl Origins for Node {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        vec![self.locate(path)]
    }

    fn is_approximate(&self) -> bool {
        false
    }
}

pub(crate) fn lint(generator: &Generator) -> Result<Vec<Diagnostic>, Error> {
    if !generator.faults.is_empty() {
        return Err(Error::new(generator.faults.clone()));
    }
    let mut rust = Generator { paths: Vec::new(), ..generator.clone() }.output("-");
    let mut manifests = Vec::new();
    let here = [PathBuf::from(".")];
    for path in if generator.paths.is_empty() { &here[..] } else { &generator.paths } {
        let found = manifests_at(path);
        let has_rust = found.is_empty()
            || (path.is_dir()
                && files_under(path).any(|file| file.extension().is_some_and(|own| own == "rs")));
        rust.paths.extend(has_rust.then(|| path.clone()));
        manifests.extend(found);
    }
    let mut found = match (!rust.paths.is_empty()).then(|| super::generate(&rust)) {
        Some(Ok(output)) => output.warnings().to_vec(),
        Some(Err(error)) => error.diagnostics().to_vec(),
        None => Vec::new(),
    };
    on_large_stack(|| {
        let (mut report, mut count) = (Report::default(), 0);
        for path in &manifests {
            let settings = settings_for(path)?.under(&generator.settings);
            let findings =
                lint_file(path, &settings, &mut count).unwrap_or_else(|fault| vec![fault]);
            report.judge(findings, &settings);
        }
        if count > 0 {
            found.retain(|fault| {
                fault.code() != Code::NoKinds || generator.settings.kinds.is_some()
            });
        } else if rust.paths.is_empty() && !report.has_errors() {
            found.push(
                Diagnostic::new(Code::NoKinds, "no CRD was found")
                    .with_help("name files that hold a `CustomResourceDefinition`"),
            );
        }
        report.judge(found, &Settings::default());
        report.into_warnings()
    })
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

fn read(path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
    let text = input::read(path)?.replace("\r\n", "\n");
    Ok(SourceFile::new(
        input::name(path).to_owned(),
        text.trim_start_matches('\u{feff}').to_owned(),
    ))
}

fn lint_file(
    path: &Path,
    settings: &Settings,
    count: &mut usize,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let documents = yaml::documents(&read(path)?)?;
    let listed = documents
        .iter()
        .filter_map(|document| document.entry("items"))
        .flat_map(|items| items.value.items());
    let is_crd = |node: &&Node| {
        node.entry("kind").is_some_and(|kind| kind.value.to_json() == "CustomResourceDefinition")
    };
    let mut found = Vec::new();
    for crd in documents.iter().chain(listed).filter(is_crd) {
        *count += 1;
        found.extend(check::check(
            &crd.to_json(),
            crd,
            settings.kubernetes_version.unwrap_or_default(),
        ));
        misread(crd, &mut found);
    }
    Ok(found)
}

/// Warns of the bare words that were surely meant as strings: keys, and the values of a string's `enum`.
fn misread(node: &Node, found: &mut Vec<Diagnostic>) {
    let warn = |span: &Span, read: &dyn std::fmt::Display| {
        Diagnostic::new(Code::MisreadScalar, format!("kubectl reads `{}` as `{read}`", span.text()))
            .at(span)
            .with_help("quote it")
    };
    node.items().iter().for_each(|item| misread(item, found));
    let Content::Map(entries) = &node.content else { return };
    for entry in entries {
        let written = entry.key_span.text();
        if written != entry.key
            && written.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !written.contains(char::is_whitespace)
        {
            found.push(warn(&entry.key_span, &entry.key));
        }
        misread(&entry.value, found);
    }
    let is_string = node.entry("type").is_some_and(|own| own.value.span.text() == "string");
    for item in
        node.entry("enum").iter().filter(|_| is_string).flat_map(|listed| listed.value.items())
    {
        if let Content::Scalar(read @ (Value::Bool(_) | Value::Number(_))) = &item.content {
            found.push(warn(&item.span, read).with_note("no string is equal to that"));
        }
    }
}
