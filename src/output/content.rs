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
    pub format: Format,
    header: String,
    helm: Option<Helm>,
    pub crates: BTreeSet<String>,
    pub objects: Vec<Manifest>,
}

pub(crate) enum Manifest {
    Object(Value),
    /// One that is bound for a YAML file, and has been written already.
    Yaml(String),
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

    pub fn render(self) -> Result<String, Diagnostic> {
        let unwritable = |cause| {
            Diagnostic::new(Code::TooLarge, format!("cannot write the CRD as text: {cause}"))
                .with_help("simplify its schema")
        };
        if self.format == Format::Json {
            let objects = self.objects.into_iter().filter_map(|manifest| {
                if let Manifest::Object(object) = manifest { Some(object) } else { None }
            });
            let whole = <[Value; 1]>::try_from(Vec::from_iter(objects)).map_or_else(
                |all| json!({ "apiVersion": "v1", "kind": "List", "items": all }),
                |[only]| only,
            );
            return text::json(&whole).map_err(unwritable);
        }
        let top = self.header + &stamp(&self.crates);
        let mut out = if self.helm.is_some() { helm::escape(&top) } else { top };
        for manifest in self.objects {
            let document = match manifest {
                Manifest::Object(object) => text::yaml(&object).map_err(unwritable)?,
                Manifest::Yaml(text) => text,
            };
            match &self.helm {
                Some(helm) => out += &helm.wrap(&format!("---\n{document}"))?,
                None => out.extend(["---\n", &document]),
            }
        }
        Ok(out)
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
