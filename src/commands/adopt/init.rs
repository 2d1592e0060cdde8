//! `crdgen init`: adds the settings that reproduce a project's committed CRDs, and reports what is left.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, printable_lines, shown};
use crdgen_base::paths::canonical;

use super::copies::{self, CommittedCopy, Reason};
use super::draft::{Draft, SettingsFile};
use super::places::{self, Place};
use super::tuning::{self, Tuning, generated_kinds, setting_name};
use super::{left, losses, proof, roles};
use crate::commands::git;
use crate::commands::verify::Findings;
use crate::commands::verify::trial::trial;
use crate::output::GroupKind;
use crate::output::committed::{self, CommittedFile};
use crate::pipeline::loading::Loading;
use crate::pipeline::select::Verdict;
use crate::pipeline::select::domain;
use crate::pipeline::{Readings, beside, configure};
use crate::settings::Settings;
use crate::source::{CargoToml, Files};
use crate::{Artifact, Generator};

/// Whether `init` writes.
#[derive(Clone, Copy, PartialEq)]
pub enum InitMode {
    /// It adds to `Cargo.toml`.
    Write,
    /// It only shows what it would add.
    DryRun,
}

/// The first that holds no CRD yet is the output of a project that commits none.
const DEFAULT_OUTPUTS: [&str; 2] = ["crds", "generated/crds"];

pub(crate) fn init(generator: &Generator, path: &Path, mode: InitMode) -> Result<Findings, Error> {
    let dir = manifest_folder(generator, path)?;
    let generator = generator.clone().path(&dir);
    let settings_file = SettingsFile::new(&generator, &dir)?;
    let settings = settings_of_outputs(&generator)?;
    let configured = configured_outputs(&settings);

    let has_roles = settings.iter().any(|settings| settings.makes(Artifact::Rbac));
    let table = format!("{}.metadata.crdgen", settings_file.section);
    let read_repository = || {
        let ignored = HashSet::from_iter(git::ignored_paths(committed::repository_of(&dir)));
        let on_roles =
            if has_roles { String::new() } else { roles::advice(&dir, &table, &ignored) };
        (committed_files(&dir, &ignored), on_roles)
    };
    let ((committed, on_roles), plain) =
        beside(read_repository, || settings_file.trial(&Draft::default()))?;
    let mut tuning = Tuning::new(&settings_file, &committed, plain?);
    let is_covered = |copy: &CommittedCopy<'_>| {
        configured.iter().any(|output| copy.file.path.starts_with(output))
    };
    let is_set_up = !configured.is_empty() && {
        let copies = copies::find(&committed, &tuning.trial);
        copies.iter().all(|copy| is_covered(copy) || copy.reason_to_leave(&copies).is_some())
    };
    if !is_set_up {
        tuning.tune()?;
    }
    let Tuning { mut draft, trial, .. } = tuning;
    if generated_kinds(&trial).is_empty() {
        return Ok(Findings { diagnostics: trial.report.into_warnings()?, text: String::new() });
    }

    let copies = copies::find(&committed, &trial);
    let (mut left_alone, mut managed) = (BTreeMap::<Reason, Vec<&str>>::new(), Vec::new());
    for copy in &copies {
        match copy.reason_to_leave(&copies).filter(|_| !is_covered(copy)) {
            Some(reason) => left_alone.entry(reason).or_default().push(&copy.kind.kind),
            None => managed.push(copy),
        }
    }
    let mut diagnostics: Vec<Diagnostic> =
        left_alone.into_iter().map(|(reason, kinds)| reason.into_note(&kinds)).collect();
    let uncovered: Vec<&CommittedCopy<'_>> =
        managed.iter().copied().filter(|copy| !is_covered(copy)).collect();
    let mut selected = generated_kinds(&trial);
    if configured.is_empty() {
        if !managed.is_empty() {
            selected = managed.iter().map(|copy| copy.kind.clone()).collect();
        }
        diagnostics.extend(left::uncommitted_kinds(&trial, &selected, &copies));
        add_selection(&mut draft, &settings_file, &trial, &selected, !managed.is_empty());
        add_conversions(&mut draft, &settings_file, &trial, &managed);
    }
    let places = places::of_copies(&uncovered, &committed, &dir);
    add_outputs(&mut draft, &settings_file, &trial, places, &selected, configured.is_empty());
    if configured.is_empty() && managed.is_empty() {
        let is_free =
            |output: &&str| committed.iter().all(|file| !file.path.starts_with(dir.join(output)));
        draft.set(
            &settings_file,
            "output",
            DEFAULT_OUTPUTS.into_iter().find(is_free).unwrap_or(DEFAULT_OUTPUTS[1]),
        );
    }

    diagnostics.extend(left::crds_without_kinds(&committed, &trial, &selected));
    diagnostics.extend(
        managed.iter().flat_map(|copy| left::mismatches(copy, committed::repository_of(&dir))),
    );
    diagnostics.extend(managed.iter().flat_map(|copy| left::repairs(copy)));
    diagnostics.extend(left::deleted_by_uninstall(&managed));
    let mut rehearsal = left::rehearse(&settings_file, &draft, &managed)?;
    let allowed = losses::allow_committed(&rehearsal, &managed, &mut draft, &settings_file);
    if !allowed.is_empty() {
        rehearsal = left::rehearse(&settings_file, &draft, &managed)?;
    }
    diagnostics.extend(allowed.into_iter().chain(rehearsal));
    let diagnostics =
        generator.request.review(diagnostics).unwrap_or_else(|error| error.diagnostics().to_vec());
    if mode == InitMode::Write {
        settings_file.write(&draft)?;
    }
    let mut text =
        summary(&settings_file, &draft, mode, diagnostics.iter().any(Diagnostic::is_error));
    text += &proof::tests(&trial.seen, &selected);
    text += &on_roles;
    generator.request.discard(trial);
    generator.request.discard(settings_file);
    Ok(Findings { diagnostics, text: printable_lines(&text) })
}

/// The folder itself, or the one project below it that has kinds.
fn manifest_folder(generator: &Generator, path: &Path) -> Result<PathBuf, Error> {
    let mut dir = canonical(path);
    if dir.ends_with("Cargo.toml") {
        dir.pop();
    }
    if dir.join("Cargo.toml").is_file() {
        return Ok(dir);
    }
    let readings = Readings::default();
    let (found, files) = (trial(&generator.clone().path(path), &readings)?, &readings.files);
    let mut roots = BTreeSet::new();
    for span in found
        .seen
        .iter()
        .filter(|seen| seen.home.is_none())
        .filter_map(|seen| seen.kind_version.span.as_ref())
    {
        let file = span.visible_file().path.clone();
        if let Some(package) = file.ancestors().find(|above| above.join("Cargo.toml").is_file()) {
            roots.insert(CargoToml::workspace_of(&files.manifest(package)?, files)?.dir.clone());
        }
    }
    let help = match Vec::from_iter(&roots)[..] {
        [only] => return Ok(only.clone()),
        [] => "run it in the crate or the workspace that has your kinds".to_owned(),
        ref several => {
            let names = several.iter().map(|root| format!("`{}`", shown(root).display()));
            format!("run it for each project that has kinds: {}", Vec::from_iter(names).join(", "))
        }
    };
    let message = format!("`{}` has no `Cargo.toml` to hold the settings", path.display());
    Err(Diagnostic::new(Code::Usage, message).with_help(help).into())
}

/// What git ignores is some build's output, and so no concern of the settings.
fn committed_files(dir: &Path, ignored: &HashSet<PathBuf>) -> Vec<CommittedFile> {
    let mut files = committed::find(committed::repository_of(dir));
    files.retain(|file| !file.path.ancestors().any(|path| ignored.contains(path)));
    files
}

fn settings_of_outputs(generator: &Generator) -> Result<Vec<Settings>, Error> {
    let config = configure(&generator.request, &Files::default())?;
    Ok(config.packages_of_outputs().map(|package| package.settings.clone()).collect())
}

/// The canonical paths that the settings send CRDs to already.
fn configured_outputs(settings: &[Settings]) -> Vec<PathBuf> {
    let with_crds = settings.iter().filter(|settings| settings.makes(Artifact::Crd));
    with_crds.filter_map(|settings| settings.output_of(Artifact::Crd)).map(canonical).collect()
}

/// Makes the settings choose just `selected`. `is_proven` says that committed CRDs show these to be the project's.
fn add_selection(
    draft: &mut Draft,
    settings_file: &SettingsFile<'_>,
    trial: &Loading,
    selected: &BTreeSet<GroupKind>,
    is_proven: bool,
) {
    let names = |kinds: &BTreeSet<GroupKind>| {
        Vec::from_iter(kinds.iter().map(|kind| setting_name(kind, &trial.seen)))
    };
    if draft.get("kinds").is_some() {
        return draft.set(settings_file, "kinds", names(selected));
    }
    let mut taken = generated_kinds(trial);
    let domains: BTreeSet<&str> = taken.iter().map(|kind| domain(&kind.group)).collect();
    // A guess must not outlive the printer that it rests on.
    let rests_on_guess = trial.seen.iter().any(|seen| {
        seen.verdict == Verdict::Stub || (seen.home.is_some() && seen.verdict == Verdict::Taken)
    });
    let is_doubtful = trial.seen.iter().any(|seen| seen.verdict == Verdict::Doubtful);
    if (rests_on_guess || (is_proven && (domains.len() > 1 || is_doubtful)))
        && !settings_file.has(&["kinds"])
        && !settings_file.has(&["groups"])
    {
        let groups: BTreeSet<&str> = selected.iter().map(|kind| kind.group.as_str()).collect();
        let in_groups = trial.seen.iter().filter(|seen| {
            groups.contains(seen.kind_version.group.as_str()) && seen.verdict != Verdict::Excluded
        });
        taken = in_groups.map(|seen| GroupKind::of(&seen.kind_version)).collect();
        draft.set(settings_file, "groups", Vec::from_iter(groups));
    }
    let excluded = &taken - selected;
    if !excluded.is_empty() {
        draft.set(settings_file, "exclude-kinds", names(&excluded));
    }
}

fn add_conversions(
    draft: &mut Draft,
    settings_file: &SettingsFile<'_>,
    trial: &Loading,
    managed: &[&CommittedCopy<'_>],
) {
    for kind in managed.iter().map(|copy| &copy.kind) {
        let of_kind: Vec<&CommittedCopy<'_>> =
            managed.iter().copied().filter(|copy| copy.kind == *kind).collect();
        let name = setting_name(kind, &trial.seen);
        if let Some(table) =
            tuning::conversion(&of_kind).filter(|_| !settings_file.has(&["conversion", &name]))
        {
            draft.conversions.insert(name, table);
        }
    }
}

/// `is_first` says that the project has no output yet.
fn add_outputs(
    draft: &mut Draft,
    settings_file: &SettingsFile<'_>,
    trial: &Loading,
    places: Vec<Place>,
    selected: &BTreeSet<GroupKind>,
    is_first: bool,
) {
    // If `exclude-kinds` is a person's, it does not leave out the kinds that have no committed CRD.
    let is_exact = !settings_file.has(&["exclude-kinds"]) || *selected == generated_kinds(trial);
    let has_all = |place: &Place| is_exact && place.kinds == *selected;
    // Settings at the top also hold for `-o` and for `diff`, so only a plain place goes there.
    let is_plain = |place: &Place| {
        let keys = place.settings.iter().map(|(key, _)| *key).chain(["output", "in-place"]);
        let is_yaml = place.settings.iter().all(|(key, value)| {
            *key == "file-name" && value.as_str().is_some_and(|name| !name.ends_with(".json"))
        });
        is_yaml && keys.into_iter().all(|key| !settings_file.has(&[key]))
    };
    if let [only] = &places[..]
        && is_first
        && has_all(only)
        && is_plain(only)
    {
        draft.set(settings_file, "output", only.path.as_str());
        draft.set(settings_file, "in-place", true);
        only.settings.iter().for_each(|(key, value)| draft.set(settings_file, key, value.clone()));
        return;
    }
    for place in places {
        let mut table = vec![("path", place.path.as_str().into()), ("in-place", true.into())];
        if !has_all(&place) {
            table.push((
                "kinds",
                place.kinds.iter().map(|kind| setting_name(kind, &trial.seen)).collect(),
            ));
        }
        table.extend(place.settings);
        draft.outputs.push(table);
    }
}

fn summary(
    settings_file: &SettingsFile<'_>,
    draft: &Draft,
    mode: InitMode,
    has_errors: bool,
) -> String {
    let manifest = shown(&settings_file.manifest.file.path).display();
    let settings = draft.to_toml(settings_file.section);
    let mut text = match mode {
        _ if draft.is_empty() => format!("{manifest} has its settings already.\n"),
        InitMode::Write => format!("Added to {manifest}:\n{settings}"),
        InitMode::DryRun => format!("Would add to {manifest}:\n{settings}"),
    };
    let mut steps = Vec::new();
    if mode == InitMode::DryRun && !draft.is_empty() {
        steps.push("Run `crdgen init` again without `--dry-run`.");
    }
    if has_errors {
        steps.push("Fix the errors, or decide to accept the differences. `crdgen init` then shows what is left.");
    }
    steps.extend([
        "Run `crdgen generate`, beside that Cargo.toml, whenever the types change.",
        "Run `crdgen generate --check` in CI.",
        "If a binary prints your CRDs, compare with `crdgen verify --from -`. You can then delete it.",
    ]);
    text += "\nNext:\n";
    for (index, step) in steps.iter().enumerate() {
        text += &format!("  {}. {step}\n", index + 1);
    }
    text
}
