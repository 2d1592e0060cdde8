//! The text of one file of manifests.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::drift::stamp;
use super::{Format, Helm, helm, text};
use crate::diagnostic::{Code, Diagnostic, Span, shown};
use crate::settings::Settings;
use crate::source::Files;

pub(super) struct Content {
    format: Format,
    header: String,
    helm: Option<Helm>,
    pub crates: BTreeSet<String>,
    pub objects: Vec<Value>,
}

impl Content {
    pub fn new(format: Format, settings: &Settings, files: &Files) -> Result<Self, Diagnostic> {
        let header = settings
            .header_file
            .as_deref()
            .map(|path| header(path, files))
            .transpose()?
            .unwrap_or_default();
        let year = settings
            .header_year
            .iter()
            .map(|year| format!(" {}", year.replace(char::is_control, " ")));
        let header = year.fold(header, |header, year| header.replace(" YEAR", &year));
        Ok(Self {
            format,
            header,
            helm: settings.helm.clone(),
            crates: BTreeSet::new(),
            objects: Vec::new(),
        })
    }

    pub fn render(&self) -> Result<String, Diagnostic> {
        let unwritable = |cause| {
            Diagnostic::new(Code::TooLarge, format!("cannot write the CRD as text: {cause}"))
                .with_help("simplify its schema")
        };
        match (self.format, &self.objects[..]) {
            (Format::Json, [only]) => text::json(only).map_err(unwritable),
            (Format::Json, all) => {
                text::json(&json!({ "apiVersion": "v1", "kind": "List", "items": all }))
                    .map_err(unwritable)
            }
            (Format::Yaml, all) => {
                let top = format!("{}{}", self.header, stamp(&self.crates));
                all.iter().try_fold(
                    if self.helm.is_some() { helm::escape(&top) } else { top },
                    |text, object| {
                        let document = format!("---\n{}", text::yaml(object).map_err(unwritable)?);
                        Ok(text
                            + &self
                                .helm
                                .iter()
                                .try_fold(document, |document, helm| helm.wrap(&document))?)
                    },
                )
            }
        }
    }
}

fn header(path: &Path, files: &Files) -> Result<String, Diagnostic> {
    let file = files.read(path).map_err(|fault| fault.with_help("mend `header-file`"))?;
    let mut start = 0;
    for line in file.text.split('\n') {
        if !line.trim().is_empty() && !line.trim_start_matches(' ').starts_with('#') {
            return Err(Diagnostic::new(
                Code::Settings,
                format!("the header `{}` holds more than comments", shown(path).display()),
            )
            .at(&Span::new(&file, start..start + line.len()))
            .with_help("start each line with `#`"));
        }
        start += line.len() + 1;
    }
    Ok(file.text.lines().flat_map(|line| [line, "\n"]).collect())
}
