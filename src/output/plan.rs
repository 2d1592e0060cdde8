//! Decides which CRD goes in which file, and makes each file's text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::drift::{Folder, stamp};
use super::{Format, Output, text};
use crate::diagnostic::{Code, Diagnostic, Span, shown};
use crate::manifest::Crd;
use crate::settings::Settings;
use crate::source::Files;
use crate::{Error, Generator};

pub(crate) struct Plan<'a> {
    generator: &'a Generator,
    /// The crates of the run, with or without kinds.
    crates: BTreeSet<String>,
    /// Under `None` is what has no output.
    files: BTreeMap<Option<PathBuf>, Content>,
    folders: Vec<Folder>,
    #[cfg(feature = "yaml")]
    existing: super::in_place::Existing,
}

struct Content {
    format: Format,
    header: String,
    crates: BTreeSet<String>,
    objects: Vec<Value>,
}

/// Whether an output is one file for all, and not a folder.
pub(crate) fn names_file(output: &Path) -> bool {
    Format::of_path(output).is_some() && !output.as_os_str().as_encoded_bytes().ends_with(b"/")
}

impl<'a> Plan<'a> {
    pub fn new(generator: &'a Generator, crates: BTreeSet<String>) -> Self {
        Self {
            generator,
            crates,
            files: BTreeMap::new(),
            folders: Vec::new(),
            #[cfg(feature = "yaml")]
            existing: Default::default(),
        }
    }

    pub fn add(
        &mut self,
        crd: Crd,
        origin: &str,
        settings: &Settings,
        files: &Files,
    ) -> Result<(), Error> {
        let output = settings.output.as_deref().filter(|output| output.as_os_str() != "-");
        let template = settings.file_name.clone().unwrap_or_default();
        let by_name = output.and_then(|output| {
            if names_file(output) { Format::of_path(output) } else { template.format() }
        });
        let format = by_name.or(settings.format).unwrap_or_default();
        if let Some(asked) = self.generator.settings.format.filter(|asked| *asked != format) {
            let message = format!(
                "{} is asked for, but the output's name ends in `.{}`",
                asked.extension(),
                format.extension()
            );
            return Err(Diagnostic::new(Code::Usage, message)
                .with_help("make them agree, or leave out the format")
                .into());
        }
        let path = match output {
            Some(dir) if !names_file(dir) => {
                let index =
                    self.folders.iter().position(|folder| folder.dir == dir).unwrap_or_else(|| {
                        let prune = settings.prune.unwrap_or(false);
                        let (crates, groups) = (self.crates.clone(), BTreeSet::new());
                        self.folders.push(Folder {
                            dir: dir.to_owned(),
                            template: template.clone(),
                            prune,
                            crates,
                            groups,
                        });
                        self.folders.len() - 1
                    });
                self.folders[index].groups.insert(crd.names.group.clone());
                Some(dir.join(template.fill(&crd.names, format)))
            }
            file => file.map(Path::to_owned),
        };
        #[cfg(feature = "yaml")]
        if settings.in_place == Some(true)
            && let Some((output, path)) = output.zip(path.as_deref())
            && (self.existing.update(output, &crd.object)?
                || self.existing.append(path, &crd.object)?)
        {
            return Ok(());
        }
        let header = settings
            .header_file
            .as_deref()
            .map(|path| header(path, files))
            .transpose()?
            .unwrap_or_default();
        let empty = Content { format, header, crates: BTreeSet::new(), objects: Vec::new() };
        let content = self.files.entry(path).or_insert(empty);
        content.crates.insert(origin.to_owned());
        content.objects.push(crd.object);
        Ok(())
    }

    pub fn finish(
        mut self,
        warnings: Vec<Diagnostic>,
        inputs: BTreeSet<PathBuf>,
    ) -> Result<Output, Error> {
        let unplaced = self.files.remove(&None);
        if let Some(unplaced) = unplaced.as_ref().filter(|_| !self.files.is_empty()) {
            let names = Vec::from_iter(unplaced.crates.clone()).join("`, `");
            let fault = Diagnostic::new(
                Code::Usage,
                format!("`{names}` has no `output` setting, and other crates have"),
            );
            return Err(fault
                .with_help("give it one, or name one output for all with `-o`")
                .into());
        }
        // The files of the kinds that were not asked for would pass as leftovers.
        if self.generator.settings.kinds.is_some() {
            self.folders.clear();
        }
        let files = self.files.into_iter().filter_map(|(path, content)| Some((path?, content)));
        let files = files.map(|(path, content)| Ok((path, content.render()?)));
        #[cfg(feature = "yaml")]
        let files = files.chain(self.existing.into_files().map(Ok));
        Ok(Output {
            files: files.collect::<Result<_, Diagnostic>>()?,
            text: unplaced.map(Content::render).transpose()?,
            folders: self.folders,
            warnings,
            inputs,
            depfile: self.generator.depfile.clone(),
            build_script: self.generator.build_script.clone(),
        })
    }
}

impl Content {
    fn render(self) -> Result<String, Diagnostic> {
        let rendered = match (self.format, &self.objects[..]) {
            (Format::Json, [only]) => text::json(only),
            (Format::Json, all) => {
                text::json(&json!({ "apiVersion": "v1", "kind": "List", "items": all }))
            }
            (Format::Yaml, all) => (all.iter())
                .try_fold(self.header + &stamp(&self.crates), |text, object| {
                    Ok(text + "---\n" + &text::yaml(object)?)
                }),
        };
        rendered.map_err(|cause| {
            Diagnostic::new(Code::TooLarge, format!("cannot write the CRD as text: {cause}"))
                .with_help("simplify its schema")
        })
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
