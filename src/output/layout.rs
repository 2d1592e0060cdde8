//! Decides which object goes in which file. Two spellings of a path are one file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, plan};
use serde_json::Value;

use super::helm::{self, ChartFolder};
#[cfg(feature = "yaml")]
use super::in_place::Site;
use super::leftovers::{Area, PruneArea};
use super::object::{ObjectId, ObjectSet};
use super::renew::{Body, Document, ManifestFile, OutputOwner};
use super::rust_module::RustModule;
use super::stored::StoredFile;
use super::style::{Style, crates_of_page};
use super::target::{Target, held_back};
use super::{Coverage, Run, text};
use crate::Artifact;
use crate::build_script::BuildScript;
use crate::model::KindVersion;
use crate::settings::{Format, Settings, names_file};
use crate::source::Files;

pub(crate) struct Layout<'a> {
    invocation: Invocation<'a>,
    pub(super) sources: &'a Files,
    pub(super) coverage: Coverage,
    /// By canonical path. Under `None` is what has no output.
    files: BTreeMap<Option<PathBuf>, ManifestFile>,
    /// By crate. Finding one takes a look at the folders above the output.
    crd_styles: BTreeMap<String, Style>,
    /// By canonical path too.
    modules: BTreeMap<Option<PathBuf>, RustModule>,
    pub(super) pages: Vec<Target>,
    /// Such a page, if it has no output.
    pub(super) printed_page: Option<String>,
    prune_areas: Vec<PruneArea>,
    notes: Vec<Diagnostic>,
    #[cfg_attr(not(feature = "yaml"), allow(dead_code))]
    others_places: BTreeSet<PathBuf>,
    #[cfg(feature = "yaml")]
    existing: super::in_place::Existing,
}

/// A layout with all its objects in their files.
pub(super) struct Finished {
    pub run: Run,
    /// The manifests that have no output.
    pub printed: Option<ManifestFile>,
    pub printed_page: Option<String>,
    pub notes: Vec<Diagnostic>,
}

/// What the caller said of the whole run, which no `Cargo.toml` can.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub format: Option<Format>,
    /// The folder whose files are edited in place of the output's.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code))]
    pub patch_from: Option<&'a Path>,
    pub depfile: Option<&'a Path>,
    pub build_script: Option<&'a BuildScript>,
}

pub(crate) enum CrdContent {
    Object(Value),
    /// One that is bound for a YAML file, and has been written already.
    Yaml(String),
}

/// A crate that objects come from, with the settings that say where they go.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub name: &'a str,
    pub settings: &'a Settings,
    /// The generators whose output the caller chose, so that it is not the one in the manifests.
    pub redirected: &'a [Artifact],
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
        // An override may change a CRD's names, which only the object then shows.
        && settings.overrides.is_empty()
        && !writes_crd_templates(settings)
}

/// The part of a chart that the CRDs' files are in.
fn chart_folder_of_crds(settings: &Settings) -> Option<ChartFolder> {
    let output = settings.output_of(Artifact::Crd)?;
    match &settings.file_name {
        Some(template) if !names_file(output) => ChartFolder::of(&output.join(template.as_path())),
        _ => ChartFolder::of(output),
    }
}

fn writes_crd_templates(settings: &Settings) -> bool {
    settings.helm.is_some() || chart_folder_of_crds(settings) == Some(ChartFolder::Templates)
}

/// The file of the roles, or of the webhook configurations.
pub(crate) fn file_of(artifact: Artifact, settings: &Settings) -> Option<PathBuf> {
    let output = settings.output_of(artifact)?;
    let stem = if artifact == Artifact::Rbac { "role" } else { "manifests" };
    let in_folder =
        || output.join(stem).with_extension(settings.format.unwrap_or_default().extension());
    Some(if names_file(output) { output.to_owned() } else { in_folder() })
}

/// Whether the roles are rendered by Helm, which can put a rule under a condition.
pub(crate) fn writes_role_templates(settings: &Settings) -> bool {
    let folder = settings.output_of(Artifact::Rbac).and_then(ChartFolder::of);
    settings.helm.is_some() || folder == Some(ChartFolder::Templates)
}

pub(super) fn usage(cause: String, help: &str) -> Error {
    Diagnostic::new(Code::Usage, cause).with_help(help).into()
}

impl Origin<'_> {
    fn owner(self, artifact: Artifact) -> OutputOwner {
        if self.redirected.contains(&artifact) {
            OutputOwner::Named
        } else {
            OutputOwner::Configured
        }
    }
}

impl<'a> Layout<'a> {
    pub fn new(invocation: Invocation<'a>, sources: &'a Files, coverage: Coverage) -> Self {
        Self {
            invocation,
            sources,
            coverage,
            files: BTreeMap::new(),
            crd_styles: BTreeMap::new(),
            modules: BTreeMap::new(),
            pages: Vec::new(),
            printed_page: None,
            prune_areas: Vec::new(),
            notes: Vec::new(),
            others_places: BTreeSet::new(),
            #[cfg(feature = "yaml")]
            existing: Default::default(),
        }
    }

    fn style(
        &self,
        by_name: Option<Format>,
        folder: Option<ChartFolder>,
        settings: &Settings,
    ) -> Result<Style, Error> {
        let format = by_name.or(settings.format).unwrap_or_default();
        if let Some(asked) = self.invocation.format.filter(|asked| *asked != format) {
            let cause = format!(
                "{} is asked for, but the output's name ends in `.{}`",
                asked.extension(),
                format.extension()
            );
            return Err(usage(cause, "make them agree, or leave out the format"));
        }
        if settings.helm.is_some() && format == Format::Json {
            return Err(usage("a Helm template cannot be JSON".into(), "leave out one of the two"));
        }
        Ok(Style::new(format, folder, settings, self.sources)?)
    }

    fn crd_style(&mut self, origin: Origin<'_>) -> Result<Style, Error> {
        if let Some(known) = self.crd_styles.get(origin.name) {
            return Ok(known.clone());
        }
        let settings = origin.settings;
        let style = self.style(named_format(settings), chart_folder_of_crds(settings), settings)?;
        self.crd_styles.insert(origin.name.to_owned(), style.clone());
        Ok(style)
    }

    /// Notes a crate's output folder as a place for leftovers, whether or not it has kinds left.
    pub fn prune_crds(&mut self, origin: Origin<'_>) -> Result<(), Error> {
        let settings = origin.settings;
        if let Some(folder) = settings.output_of(Artifact::Crd).filter(|output| !names_file(output))
        {
            let area =
                Area::Folder(canonical(folder), settings.file_name.clone().unwrap_or_default());
            let style = self.crd_style(origin)?;
            self.add_prune_area(area, style, settings, &[origin.name]);
        }
        Ok(())
    }

    pub(super) fn add_prune_area(
        &mut self,
        area: Area,
        style: Style,
        settings: &Settings,
        crates: &[&str],
    ) {
        let prune = settings.prune.unwrap_or(false);
        let crates = crates.iter().map(|name| (*name).to_owned());
        match self.prune_areas.iter_mut().find(|prune_area| {
            prune_area.area == area && prune_area.style == style && prune_area.prune == prune
        }) {
            Some(shared) => shared.crates.extend(crates),
            None => {
                self.prune_areas.push(PruneArea { area, style, prune, crates: crates.collect() })
            }
        }
    }

    pub fn add_crd(
        &mut self,
        names: &KindVersion,
        mut crd: CrdContent,
        origin: Origin<'_>,
    ) -> Result<(), Error> {
        let settings = origin.settings;
        let output = settings.output_of(Artifact::Crd);
        let style = self.crd_style(origin)?;
        let (path, owner) = match output {
            Some(folder) if !names_file(folder) => {
                let template = settings.file_name.clone().unwrap_or_default();
                (
                    Some(folder.join(template.fill(names, style.format))),
                    OutputOwner::InFolder(folder.to_owned(), template),
                )
            }
            file => (file.map(Path::to_owned), origin.owner(Artifact::Crd)),
        };
        let id = match &mut crd {
            CrdContent::Object(object) => {
                let place = output.zip(path.as_deref());
                // A template that is there keeps its own annotations.
                if self.update_in_place(object, place, settings)? {
                    return Ok(());
                }
                if writes_crd_templates(settings) {
                    helm::keep_on_uninstall(object);
                    require_no_action(object, style.format)?;
                }
                if self.append_in_place(object, place, settings)? {
                    return Ok(());
                }
                ObjectId::of(object).unwrap_or_default()
            }
            CrdContent::Yaml(_) => ObjectId::of_crd(names),
        };
        let file = self.file(path, style, owner, Artifact::Crd)?;
        file.crates.insert(origin.name.to_owned());
        file.push(id, crd)
    }

    /// Adds all the roles, or all the webhook configurations, that share an output.
    /// `marked` names the crates that have markers for them, and `sharing` all that write there.
    pub fn add_all(
        &mut self,
        artifact: Artifact,
        objects: Vec<Value>,
        origin: Origin<'_>,
        marked: &[&str],
        sharing: &[&str],
    ) -> Result<(), Error> {
        let settings = origin.settings;
        let output = settings.output_of(artifact);
        let by_name = output.filter(|output| names_file(output)).and_then(Format::of_path);
        let style = self.style(by_name, output.and_then(ChartFolder::of), settings)?;
        let path = file_of(artifact, settings);
        let owner = origin.owner(artifact);
        path.as_deref().map(|path| self.sources.boundary().require_writable(path)).transpose()?;
        let old = path.as_deref().map(plan::read).transpose()?.flatten();
        let stored = old.as_deref().map(|text| StoredFile::split(text, &style));

        if let (OutputOwner::Configured, Some(path)) = (&owner, &path)
            && let Some(reason) = self.reason_not_to_overwrite(stored.as_ref(), settings)
        {
            self.notes.push(held_back(path, &reason));
            return Ok(());
        }
        if objects.is_empty() {
            if let Some(path) = &path {
                if let Some(shared) = self.files.get_mut(&Some(canonical(path))) {
                    shared.artifacts.insert(artifact);
                }
                self.add_prune_area(
                    Area::Vacated(path.clone(), artifact),
                    style,
                    settings,
                    sharing,
                );
            }
            return Ok(());
        }

        // A file that is all crdgen's is renewed whole, so that it also loses the objects that are gone.
        let is_all_generated = stored.is_some_and(|file| {
            file.crates.is_some()
                && file.documents.iter().all(|document| {
                    document.objects.iter().all(|id| id.defines.is_none())
                        && document.as_generated(&style).is_some()
                })
        });
        for object in objects {
            let place = output.zip(path.as_deref()).filter(|_| !is_all_generated);
            if self.update_in_place(&object, place, settings)?
                || self.append_in_place(&object, place, settings)?
            {
                continue;
            }
            let file = self.file(path.clone(), style.clone(), owner.clone(), artifact)?;
            file.crates.extend(marked.iter().map(|name| (*name).to_owned()));
            file.push(ObjectId::of(&object).unwrap_or_default(), CrdContent::Object(object))?;
        }
        Ok(())
    }

    /// In place of `add_all`, writes just the rules of the roles, as the named templates of a chart.
    pub fn add_rule_templates(
        &mut self,
        name: &str,
        roles: &[Value],
        origin: Origin<'_>,
        marked: &[&str],
    ) -> Result<(), Error> {
        let settings = origin.settings;
        let output = settings.output_of(Artifact::Rbac).ok_or_else(|| {
            usage("`helm.define` needs a file to write to".into(), "set `rbac-output`")
        })?;
        let is_file = names_file(output) || output.extension().is_some_and(|it| it == "tpl");
        let is_shared =
            |other: Artifact| other != Artifact::Rbac && settings.output_of(other) == Some(output);
        if is_file && settings.artifacts().any(is_shared) {
            let cause =
                format!("with `helm.define`, `{}` can hold only rules", shown(output).display());
            return Err(usage(cause, "give the other generators an output of their own"));
        }
        let path = if is_file { output.to_owned() } else { output.join("_rules.tpl") };
        self.sources.boundary().require_writable(&path)?;

        let style = self.style(Some(Format::Yaml), ChartFolder::of(&path), settings)?;
        let old = plan::read(&path)?;
        let stored = old.as_deref().map(|text| StoredFile::split(text, &style));
        if let Some(reason) = self.reason_not_to_overwrite(stored.as_ref(), settings) {
            self.notes.push(held_back(&path, &reason));
        } else if let Some(chart) = &style.chart {
            let crates =
                marked.iter().chain([&origin.name].into_iter().filter(|_| marked.is_empty()));
            let preamble = style.preamble(&crates.map(|name| (*name).to_owned()).collect());
            let text = preamble + &chart.define_rules(name, roles, settings.role_name())?;
            self.pages.push(Target::Page { path, text, is_partial: false });
        }
        Ok(())
    }

    /// A role sums up the markers of many files, so a run on some of them would drop permissions.
    fn reason_not_to_overwrite(
        &self,
        stored: Option<&StoredFile<'_>>,
        settings: &Settings,
    ) -> Option<String> {
        let may_exist = stored.is_some() || settings.in_place == Some(true);
        // A crate that the file names and the workspace lacks has been renamed or removed.
        if !may_exist || self.coverage.covers_workspace {
            return None;
        }

        // A build script sees only its own package, and must still be able to write a first role.
        let stamped_crates = stored.and_then(|file| file.crates.as_ref());
        if self.invocation.build_script.is_some() && stamped_crates.is_none() {
            return None;
        }

        self.coverage.unread_part(stamped_crates)
    }

    fn file(
        &mut self,
        path: Option<PathBuf>,
        style: Style,
        owner: OutputOwner,
        artifact: Artifact,
    ) -> Result<&mut ManifestFile, Error> {
        let format = style.format;
        let file =
            self.files.entry(path.as_deref().map(canonical)).or_insert_with(|| ManifestFile {
                path: path.unwrap_or_default(),
                style,
                crates: BTreeSet::new(),
                documents: Vec::new(),
                artifacts: BTreeSet::new(),
                owner,
            });
        if file.style.format != format {
            return Err(usage(
                "crates that share an output ask for different formats".into(),
                "make their `format` settings agree",
            ));
        }
        file.artifacts.insert(artifact);
        Ok(file)
    }

    /// With no `crd`, it only notes that the crate has a module, which may have lost all its kinds.
    pub fn add_to_module(&mut self, crd: Option<Value>, origin: Origin<'_>) -> Result<(), Error> {
        let path = origin.settings.rust_module();
        let header = Style::new(Format::Yaml, None, origin.settings, self.sources)?.header;
        let module = self.modules.entry(path.as_deref().map(canonical)).or_default();
        module.header = header;
        module.is_redirected = origin.redirected.contains(&Artifact::Rust);
        if crd.is_some() || module.crates.is_empty() {
            module.crates.insert(origin.name.to_owned());
        }
        module.crds.extend(crd);
        Ok(())
    }

    pub fn has_kinds_in_module(&self, origin: Origin<'_>) -> bool {
        let path = origin.settings.rust_module().as_deref().map(canonical);
        self.modules.get(&path).is_some_and(|module| !module.crds.is_empty())
    }

    fn finish_modules(&mut self) -> Result<(), Error> {
        for (path, module) in std::mem::take(&mut self.modules) {
            let text = module.text()?;
            let Some(path) = path else {
                self.printed_page = Some(text);
                continue;
            };
            self.sources.boundary().require_writable(&path)?;
            let old = plan::read(&path)?.unwrap_or_default();
            let stamped = crates_of_page(&old);
            if module.crds.is_empty() && stamped.is_none() {
                continue;
            }
            // It sums up the kinds of many crates, so a run on some of them would drop the others'.
            let has_unread =
                stamped.is_some_and(|it| self.coverage.unread_part(Some(&it)).is_some());
            let is_partial = has_unread && !self.coverage.covers_workspace && !module.is_redirected;
            if old != text {
                self.notes.extend(module.losses(&path, &old, &self.coverage));
            }
            self.pages.push(Target::Page { path, text, is_partial });
        }
        Ok(())
    }

    /// Keeps `in-place` out of the folders and files of the run's other outputs.
    pub fn leave_to_others(&mut self, places: BTreeSet<PathBuf>) {
        self.others_places = places;
    }

    pub(super) fn finish(mut self) -> Result<Finished, Error> {
        self.files.values().try_for_each(ManifestFile::require_distinct)?;
        self.finish_modules()?;
        let printed = self.files.remove(&None);
        let mut targets = self.pages;
        targets.extend(self.files.into_values().map(Target::Manifests));
        #[cfg(feature = "yaml")]
        {
            self.existing.searched_files().for_each(|file| self.sources.watch(&file));
            self.notes.extend(self.existing.gone_kinds(&self.coverage));
            targets.extend(self.existing.into_targets()?);
        }
        let run = Run {
            targets,
            prune_areas: self.prune_areas,
            coverage: self.coverage,
            boundary: self.sources.boundary().clone(),
        };
        Ok(Finished { run, printed, printed_page: self.printed_page, notes: self.notes })
    }
}

/// The output, and the file that an object would get without `in-place`.
type Place<'p> = Option<(&'p Path, &'p Path)>;

/// Each method gives whether the object has found its place in a file that is there.
#[cfg(feature = "yaml")]
impl Layout<'_> {
    fn update_in_place(
        &mut self,
        object: &Value,
        place: Place<'_>,
        settings: &Settings,
    ) -> Result<bool, Error> {
        let Some((output, _)) = place.filter(|_| settings.in_place == Some(true)) else {
            return Ok(false);
        };
        let site = Site::new(self.invocation.patch_from, output, &self.others_places, settings);
        self.sources.boundary().require_writable(site.source)?;
        self.existing.update(&site, object, &mut self.notes)
    }

    fn append_in_place(
        &mut self,
        object: &Value,
        place: Place<'_>,
        settings: &Settings,
    ) -> Result<bool, Error> {
        let Some((output, path)) = place.filter(|_| settings.in_place == Some(true)) else {
            return Ok(false);
        };
        let site = Site::new(self.invocation.patch_from, output, &self.others_places, settings);
        self.sources.boundary().require_writable(path)?;
        self.existing.append(&site, path, object)
    }
}

/// The settings refuse `in-place` in this build.
#[cfg(not(feature = "yaml"))]
impl Layout<'_> {
    fn update_in_place(&mut self, _: &Value, _: Place<'_>, _: &Settings) -> Result<bool, Error> {
        Ok(false)
    }

    fn append_in_place(&mut self, _: &Value, _: Place<'_>, _: &Settings) -> Result<bool, Error> {
        Ok(false)
    }
}

/// Helm renders JSON too, and only YAML is escaped for it.
fn require_no_action(crd: &Value, format: Format) -> Result<(), Error> {
    if format == Format::Json && text::json(crd)?.contains("{{") {
        let cause = format!(
            "Helm would take the `{{{{` in the CRD {} for an action",
            crd["metadata"]["name"]
        );
        return Err(usage(cause, "write YAML to a chart's `templates` folder"));
    }
    Ok(())
}

impl ManifestFile {
    fn push(&mut self, id: ObjectId, manifest: CrdContent) -> Result<(), Error> {
        let body = match (manifest, self.style.format) {
            (CrdContent::Object(object), Format::Json) => Body::Json(object),
            (CrdContent::Object(object), Format::Yaml) => {
                Body::Yaml(self.style.document(text::yaml(&object)?))
            }
            (CrdContent::Yaml(yaml), _) => Body::Yaml(self.style.document(yaml)),
        };
        self.documents.push(Document { id, body });
        Ok(())
    }

    /// Of two objects with one name, a cluster would keep only the second.
    fn require_distinct(&self) -> Result<(), Error> {
        let mut seen = ObjectSet::default();
        match self.documents.iter().find(|document| !seen.insert(&document.id)) {
            Some(twin) => Err(usage(
                format!("`{}` would hold {} twice", shown(&self.path).display(), twin.id),
                "give the crates that share it the same settings, or outputs of their own",
            )),
            None => Ok(()),
        }
    }
}
