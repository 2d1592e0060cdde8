//! Decides which object goes in which file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::content::{Content, Manifest};
use super::drift::Folder;
use super::{Format, Output};
use crate::diagnostic::{Code, Diagnostic, shown};
use crate::model::KindFacts;
use crate::settings::Settings;
use crate::source::Files;
use crate::{Artifact, Error, Generator};

pub(crate) struct Plan<'a> {
    generator: &'a Generator,
    sources: &'a Files,
    /// The crates of the run, with or without kinds.
    crates: BTreeSet<String>,
    /// Under `None` is what has no output.
    files: BTreeMap<Option<PathBuf>, Content>,
    pages: BTreeMap<Option<PathBuf>, String>,
    folders: Vec<Folder>,
    /// The files of generators that found nothing, and whether to prune each.
    vacated: Vec<(PathBuf, bool)>,
    #[cfg(feature = "yaml")]
    existing: super::in_place::Existing,
}

/// Whether an output is one file for all, and not a folder.
pub(crate) fn names_file(output: &Path) -> bool {
    Format::of_path(output).is_some() && !output.as_os_str().as_encoded_bytes().ends_with(b"/")
}

/// The format that the name of the CRDs' file, or files, stands for.
fn named_format(settings: &Settings) -> Option<Format> {
    let output = settings.output_of(Artifact::Crd)?;
    if names_file(output) { Format::of_path(output) } else { settings.file_name.as_ref()?.format() }
}

/// Whether nothing but their YAML is needed of the CRDs.
pub(crate) fn writes_crds_as_yaml(settings: &Settings) -> bool {
    named_format(settings).or(settings.format).unwrap_or_default() == Format::Yaml
        && settings.in_place != Some(true)
}

fn usage(cause: String, help: &str) -> Error {
    Diagnostic::new(Code::Usage, cause).with_help(help).into()
}

impl<'a> Plan<'a> {
    pub fn new(generator: &'a Generator, sources: &'a Files, crates: BTreeSet<String>) -> Self {
        let (files, pages, folders, vacated) = Default::default();
        Self {
            generator,
            sources,
            crates,
            files,
            pages,
            folders,
            vacated,
            #[cfg(feature = "yaml")]
            existing: Default::default(),
        }
    }

    fn format(&self, by_name: Option<Format>, settings: &Settings) -> Result<Format, Error> {
        let format = by_name.or(settings.format).unwrap_or_default();
        if let Some(asked) = self.generator.settings.format.filter(|asked| *asked != format) {
            let cause = format!(
                "{} is asked for, but the output's name ends in `.{}`",
                asked.extension(),
                format.extension()
            );
            return Err(usage(cause, "make them agree, or leave out the format"));
        }
        if settings.helm.is_some() && (format == Format::Json || settings.in_place == Some(true)) {
            return Err(usage(
                "a Helm template can be neither JSON nor updated in place".into(),
                "leave out one of the two",
            ));
        }
        Ok(format)
    }

    pub fn add(
        &mut self,
        names: &KindFacts,
        crd: Manifest,
        origin: &str,
        settings: &Settings,
    ) -> Result<(), Error> {
        let output = settings.output_of(Artifact::Crd);
        let template = settings.file_name.clone().unwrap_or_default();
        let format = self.format(named_format(settings), settings)?;
        let path = match output {
            Some(dir) if !names_file(dir) => {
                let index =
                    self.folders.iter().position(|folder| folder.dir == dir).unwrap_or_else(|| {
                        let (prune, crates) =
                            (settings.prune.unwrap_or(false), self.crates.clone());
                        self.folders.push(Folder {
                            dir: dir.to_owned(),
                            template: template.clone(),
                            prune,
                            crates,
                            groups: BTreeSet::new(),
                        });
                        self.folders.len() - 1
                    });
                self.folders[index].groups.insert(names.group.clone());
                Some(dir.join(template.fill(names, format)))
            }
            file => file.map(Path::to_owned),
        };
        #[cfg(feature = "yaml")]
        if settings.in_place == Some(true)
            && let Manifest::Object(object) = &crd
            && let Some((output, path)) = output.zip(path.as_deref())
            && (self.existing.update(
                self.generator.patched.as_deref().unwrap_or(output),
                output,
                object,
            )? || self.existing.append(path, object)?)
        {
            return Ok(());
        }
        self.put(path, format, vec![crd], &[origin], settings)
    }

    /// All the roles, or all the webhook configurations, that share an output.
    pub fn add_all(
        &mut self,
        artifact: Artifact,
        objects: Vec<Value>,
        origins: &[&str],
        settings: &Settings,
    ) -> Result<(), Error> {
        let output = settings.output_of(artifact);
        let format = self.format(
            output.filter(|output| names_file(output)).and_then(Format::of_path),
            settings,
        )?;
        let name = Path::new(if artifact == Artifact::Rbac { "role" } else { "manifests" })
            .with_extension(format.extension());
        let path = output
            .map(|output| if names_file(output) { output.to_owned() } else { output.join(name) });
        if objects.is_empty() {
            self.vacated.extend(path.map(|path| (path, settings.prune.unwrap_or(false))));
            return Ok(());
        }
        self.put(
            path,
            format,
            objects.into_iter().map(Manifest::Object).collect(),
            origins,
            settings,
        )
    }

    fn put(
        &mut self,
        path: Option<PathBuf>,
        format: Format,
        objects: Vec<Manifest>,
        origins: &[&str],
        settings: &Settings,
    ) -> Result<(), Error> {
        let content =
            self.files.entry(path).or_insert(Content::new(format, settings, self.sources)?);
        if content.format != format {
            return Err(usage(
                "crates that share an output ask for different formats".into(),
                "make their `format` settings agree",
            ));
        }
        content.crates.extend(origins.iter().map(|origin| (*origin).to_owned()));
        content.objects.extend(objects);
        Ok(())
    }

    #[cfg(feature = "docs")]
    pub fn add_page(&mut self, path: Option<PathBuf>, text: String) {
        self.pages.insert(path, text);
    }

    pub fn finish(mut self, warnings: Vec<Diagnostic>) -> Result<Output, Error> {
        let mut texts = Vec::from_iter(self.pages);
        let unplaced = self
            .files
            .get(&None)
            .map(|content| Vec::from_iter(content.crates.clone()).join("`, `"));
        for (path, content) in self.files {
            texts.push((path, content.render()?));
        }
        #[cfg(feature = "yaml")]
        texts.extend(self.existing.into_files().map(|(path, text)| (Some(path), text)));
        if texts.len() > 1 && texts.iter().any(|(path, _)| path.is_none()) {
            let what =
                unplaced.map_or("the API reference".to_owned(), |names| format!("`{names}`"));
            return Err(usage(
                format!("{what} has no `output` setting, and other parts of the run have"),
                "give it one, or name one with `-o`",
            ));
        }
        let (mut files, mut text) = (BTreeMap::new(), None);
        for (path, content) in texts {
            match path {
                None => text = Some(content),
                Some(path) if files.contains_key(&path) => {
                    return Err(usage(
                        format!("`{}` is both written and edited", shown(&path).display()),
                        "give each generator an output of its own",
                    ));
                }
                Some(path) => drop(files.insert(path, content)),
            }
        }
        // The files of the kinds that were not asked for would pass as leftovers.
        if self.generator.settings.kinds.is_some() {
            self.folders.clear();
        }
        self.vacated.retain(|(path, _)| !files.contains_key(path));
        Ok(Output {
            files,
            text,
            folders: self.folders,
            vacated: self.vacated,
            warnings,
            inputs: self.sources.paths(),
            depfile: self.generator.depfile.clone(),
            build_script: self.generator.build_script.clone(),
        })
    }
}
