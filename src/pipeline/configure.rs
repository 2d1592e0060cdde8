//! Works out the final settings: the workspace's, then the package's, then the caller's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

use super::config::{CargoBuild, Config, Extent, OutputConfig, PackageConfig};
use super::request::Request;
use crate::output::is_generated_module;
use crate::settings::{Artifact, OutputSettings, Settings};
use crate::source::{self, CargoToml, FeatureChoice, Files, Project};

pub(crate) fn configure<'a>(request: &'a Request, files: &Files) -> Result<Config<'a>, Error> {
    request.review(Vec::new())?;
    files.boundary().extend(request.boundary());

    let is_own_package = request.build_script.is_some() && request.paths.is_empty();
    let (mut packages, mut builds) = (Vec::new(), Vec::new());
    for project in Project::find(&request.paths_or_default(), is_own_package, files)? {
        let workspace = project.workspace.clone();
        let mut members = configure_members(project, request, files)?;
        assign_builds(&mut members, workspace, request, files, &mut builds);
        packages.extend(members);
    }
    for (number, package) in packages.iter_mut().enumerate() {
        package.number = number;
    }
    if packages.is_empty() {
        let error = Diagnostic::new(Code::NoKinds, "the workspace has no members");
        return Err(error.with_help("name a crate").into());
    }

    let asked = &request.settings;
    let is_known = |name: &&String| packages.iter().any(|package| has_feature(package, name));
    if let Some(name) = asked.features.iter().find(|name| !is_known(name)) {
        let error = Diagnostic::new(Code::Usage, format!("no package here has a feature `{name}`"));
        return Err(error.with_help("name one from a `[features]` table").into());
    }

    let kinds = if !request.printed.is_empty() {
        Extent::Printed
    } else if asked.kinds.is_some() {
        Extent::Asked
    } else {
        Extent::Whole
    };
    let names_files = asked.generators.is_some() || asked.output.is_some();
    let files = if names_files { Extent::Asked } else { kinds };
    Ok(Config { request, outputs: outputs(&packages, asked), packages, builds, kinds, files })
}

fn configure_members(
    project: Project,
    request: &Request,
    files: &Files,
) -> Result<Vec<PackageConfig>, Diagnostic> {
    let Project { workspace, targets } = project;
    let of_workspace =
        workspace.as_deref().map(Settings::of_workspace).transpose()?.unwrap_or_default();
    let has_workspace = workspace.is_some();
    let whole_packages = targets.iter().filter(|target| target.part.is_none()).count();
    let covered_workspace =
        workspace.filter(|root| root.member_dirs(files).len() <= whole_packages);

    let mut members = Vec::new();
    for target in targets {
        let of_package =
            target.package.as_deref().map(Settings::of_package).transpose()?.unwrap_or_default();
        let configured = of_workspace.clone().merge(&of_package);
        let (settings, redirected) = settings_as_asked(&configured, request);
        settings.require_features_to_read()?;
        let entries =
            configured.outputs.iter().map(|it| it.between(&configured, &Settings::default()));
        let all = [configured.clone(), settings.clone()].into_iter().chain(entries);
        for module in all.filter(|it| it.makes(Artifact::Rust)).filter_map(|it| it.rust_module()) {
            files.pass_over_generated(&module, is_generated_module);
        }

        let covered_package = target.package.clone().filter(|_| target.part.is_none());
        let mut governing = Vec::from_iter(covered_package.map(|package| (package, of_package)));
        governing.extend(covered_workspace.clone().map(|root| (root, of_workspace.clone())));
        let member = PackageConfig {
            name: target.name(),
            target,
            number: 0,
            build: 0,
            redirected,
            is_in_whole_project: covered_workspace.is_some() || !has_workspace,
            settings,
            project_settings: None,
            configured: Rc::new(configured),
            governing,
        };
        require_own_features(&member)?;
        members.push(member);
    }
    Ok(members)
}

/// Lays the caller's settings over a package's. Also gives the generators that the caller redirects.
fn settings_as_asked(configured: &Settings, request: &Request) -> (Settings, Vec<Artifact>) {
    let asked = &request.settings;
    let is_stdout =
        |place: &Option<PathBuf>| place.as_ref().is_some_and(|it| it.as_os_str() == "-");

    let mut settings = configured.clone().merge(asked);
    if let Some(script) = &request.build_script {
        script.adjust(&mut settings, asked);
    }
    // One who asks for a part of the CRDs, or only to see them, expects no other files.
    if asked.kinds.is_some() || is_stdout(&asked.output) {
        settings.keep_to(asked);
    }
    let redirected = redirected(&settings, configured);

    // Other features give another build. Sent elsewhere, it must not reach the usual files.
    let has_usual_file = |artifact: &Artifact| {
        configured.makes(*artifact) && configured.output_of(*artifact).is_some()
    };
    if asked.chooses_features() && redirected.iter().any(has_usual_file) {
        let moved = settings.artifacts().filter(|artifact| redirected.contains(artifact));
        settings.generators = Some(moved.collect());
        settings.outputs.clear();
    }

    // One who names the CRDs' place expects no CRD elsewhere.
    let moves_crds = asked.output.is_some()
        && (redirected.contains(&Artifact::Crd) || settings.output_of(Artifact::Crd).is_none());
    // A run gives either one text or files.
    let others = [
        &asked.rbac_output,
        &asked.webhook_output,
        &asked.docs_output,
        &asked.samples_output,
        &asked.rust_output,
    ];
    let prints = others.map(is_stdout);
    if moves_crds || prints.contains(&true) {
        settings.outputs.clear();
    }
    (settings, redirected)
}

pub(super) fn redirected(settings: &Settings, configured: &Settings) -> Vec<Artifact> {
    let output = |settings: &Settings, artifact| settings.output_of(artifact).map(canonical);
    let configured_outputs = Artifact::ALL.map(|artifact| output(configured, artifact));
    let is_moved = |artifact: &Artifact| !configured_outputs.contains(&output(settings, *artifact));
    Artifact::ALL.into_iter().filter(is_moved).collect()
}

/// Gives each member of one workspace its build, and adds those that are new.
fn assign_builds(
    members: &mut [PackageConfig],
    workspace: Option<Rc<CargoToml>>,
    request: &Request,
    files: &Files,
    builds: &mut Vec<CargoBuild>,
) {
    // A package outside the default members is built with those, and they without it.
    let defaults =
        workspace.as_ref().map(|root| root.default_member_dirs(files)).unwrap_or_default();
    let mut of_defaults = BTreeMap::from_iter(members.iter().map(feature_choice));
    of_defaults.retain(|dir, _| defaults.contains(dir));

    let first = builds.len();
    for member in members {
        let mut features = of_defaults.clone();
        features.extend([feature_choice(member)]);
        let settings = &member.settings;
        let options = source::Options {
            offline: settings.offline.unwrap_or(false),
            lock_file: request.build_script.as_ref().and_then(|script| script.lock_file()),
            features,
            kubernetes_version: settings.kubernetes_version.map(|version| version.0),
            cfg: settings.cfg.clone(),
            stated: settings.types.keys().cloned().collect(),
            ignores_markers: false,
        };
        let known = (first..builds.len()).find(|place| builds[*place].options == options);
        member.build = known.unwrap_or(builds.len());
        if known.is_none() {
            builds.push(CargoBuild { workspace: workspace.clone(), options });
        }
    }
}

/// With the package's folder.
fn feature_choice(package: &PackageConfig) -> (PathBuf, FeatureChoice) {
    let unqualified = package.settings.features.iter().map(|name| {
        let qualified = name.split_once('/').filter(|(owner, _)| *owner == package.name);
        qualified.map_or(name.as_str(), |(_, feature)| feature).to_owned()
    });
    let choice = FeatureChoice {
        features: unqualified.collect(),
        all: package.settings.all_features.unwrap_or(false),
        no_default: package.settings.no_default_features.unwrap_or(false),
    };
    (package.target.package.as_ref().map(|it| it.dir.clone()).unwrap_or_default(), choice)
}

/// Whether cargo would take this in `--features`. Source with no manifest takes any.
fn has_feature(package: &PackageConfig, name: &str) -> bool {
    let Some(manifest) = &package.target.package else { return true };
    let declares = |table, name| manifest.get(&[table, name]).is_some();
    match name.split_once('/') {
        Some((owner, feature)) if owner == package.name => has_feature(package, feature),
        Some((dependency, _)) => declares("dependencies", dependency),
        None => name == "default" || declares("features", name) || declares("dependencies", name),
    }
}

/// A workspace's list of features is for all its members, but a package's must be its own.
fn require_own_features(package: &PackageConfig) -> Result<(), Diagnostic> {
    let own = package.governing.first().filter(|_| package.target.part.is_none());
    let Some((manifest, settings)) = own else { return Ok(()) };
    let Some(name) = settings.features.iter().find(|name| !has_feature(package, name)) else {
        return Ok(());
    };
    Err(Diagnostic::new(Code::Settings, format!("`{}` has no feature `{name}`", package.name))
        .at(&manifest.setting_span(name))
        .with_help("name one from its `[features]` table"))
}

fn outputs(packages: &[PackageConfig], asked: &Settings) -> Vec<OutputConfig> {
    // Crates that name one path share it. A crate that names it again starts another output.
    let mut further: BTreeMap<(PathBuf, usize), Vec<PackageConfig>> = BTreeMap::new();
    for package in packages {
        let mut uses: BTreeMap<PathBuf, usize> = BTreeMap::new();
        for entry in &package.settings.outputs {
            let path = canonical(&entry.path.0);
            let count = uses.entry(path.clone()).or_default();
            further.entry((path, *count)).or_default().push(in_entry(package, entry, asked));
            *count += 1;
        }
    }
    let main = Vec::from_iter(packages.iter().map(in_main_output));
    let all = [main].into_iter().chain(further.into_values());
    all.map(|packages| OutputConfig { packages }).collect()
}

/// Beside `outputs`, nothing goes to standard output.
fn in_main_output(package: &PackageConfig) -> PackageConfig {
    let (mut copy, settings) = (package.clone(), &package.settings);
    if !settings.outputs.is_empty() {
        let placed =
            settings.artifacts().filter(|artifact| settings.output_of(*artifact).is_some());
        copy.settings.generators = Some(placed.collect());
    }
    copy
}

fn in_entry(package: &PackageConfig, entry: &OutputSettings, asked: &Settings) -> PackageConfig {
    let mut governing = package.governing.clone();
    for (manifest, settings) in &package.governing {
        if settings.outputs.iter().any(|listed| listed.path.0 == entry.path.0) {
            governing.push((Rc::clone(manifest), entry.stated()));
        }
    }
    PackageConfig {
        settings: entry.between(&package.configured, asked),
        project_settings: Some(Rc::clone(&package.configured)),
        redirected: Vec::new(),
        governing,
        ..package.clone()
    }
}
