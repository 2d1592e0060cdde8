//! Shows that crdgen's CRDs equal those that the compiled code prints, or says why each part does not.
//!
//! A difference is put down to markers and settings only if it is gone when the source is read
//! without them. So a marker cannot hide a fault.

pub(super) mod departure;
pub(super) mod difference;
mod findings;
pub(super) mod repairs;
pub(super) mod trial;

use std::collections::BTreeMap;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span, printable};
use crdgen_base::{Error, Step};
use crdgen_check::json::{list, text};
use serde_json::Value;

use self::departure::{is_departure, refused_fields};
use self::difference::{Difference, Part};
pub(crate) use self::findings::Findings;
use self::trial::trial;
use crate::Generator;
use crate::manifest::Supplied;
use crate::output::{GroupKind, spelling};
use crate::pipeline::loading::{Loaded, Loading, load_source};
use crate::pipeline::select::Verdict;
use crate::pipeline::{PackageConfig, Readings, configure};
use crate::settings::Releases;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// With its reason.
    Repair(&'static str),
    Departure,
    Release,
    MarkerOrSetting,
}

impl Cause {
    fn heading(self) -> String {
        let heading = match self {
            Self::Repair(reason) => return format!("repairs, for {reason}"),
            Self::Departure => "documented departures from kube",
            Self::Release => {
                "changes since your kube and schemars, which `conventions = \"locked\"` undoes"
            }
            Self::MarkerOrSetting => "effects of markers and settings",
        };
        heading.to_owned()
    }
}

/// The CRDs of the source, built in three ways.
struct Builds {
    configured: Loading,
    /// With no markers and no settings but `conventions`.
    bare: Vec<Loaded>,
    /// As `bare`, with the locked releases if there are any. This is what the binary should print.
    as_compiled: Vec<Loaded>,
}

pub(crate) fn verify(generator: &Generator, printed: Vec<Supplied>) -> Result<Findings, Error> {
    let printed = by_kind(printed)?;
    let Builds { configured, bare, as_compiled } = read(generator)?;
    let mut diagnostics = configured.report.into_warnings()?;
    // `lint` is the place for the rest.
    diagnostics.retain(|found| {
        matches!(found.code(), Code::UnknownDefault | Code::OldRelease | Code::SkippedKind)
    });

    let mut report = String::new();
    for ours in &configured.crds {
        let kind = GroupKind::of_crd(&ours.object);
        let name = printable(text(&ours.object["metadata"]["name"]));
        let [bare, as_compiled] = [&bare, &as_compiled]
            .map(|all| all.iter().find(|crd| GroupKind::of_crd(&crd.object) == kind));
        let Some(theirs) = printed.get(&kind) else {
            match bare {
                None => report += &format!("{name}: not printed, for only a marker makes it a kind\n"),
                Some(_) => diagnostics.push(
                    Diagnostic::new(Code::Mismatch, format!("the printed CRDs lack `{}`", kind.kind))
                        .or_at(ours.origins.spans(&[]).first())
                        .with_help("add it to them, or leave it out with `--kind` or the `exclude-kinds` setting"),
                ),
            }
            continue;
        };
        let comparison = Comparison { theirs: &theirs.crd, ours, bare, as_compiled };
        let (explained, faults) = comparison.sorted();
        report += &summary(&name, &explained, faults.len());
        let help = "if the binary changes its CRDs after `Kind::crd()`, do the same with a marker or a setting";
        diagnostics.extend(
            faults.iter().map(|fault| fault.diagnose(ours, "the printed CRD").with_help(help)),
        );
    }
    for (kind, theirs) in &printed {
        let verdict = configured
            .seen
            .iter()
            .find(|seen| GroupKind::of(&seen.kind_version) == *kind)
            .map(|seen| seen.verdict);
        let is_asked = generator.request.settings.kinds.is_none();
        if is_asked && !verdict.is_some_and(Verdict::is_generated) {
            let span = place_of_kind(theirs);
            let help = match verdict {
                Some(_) => "the source has it, so select it in the settings",
                None => "point crdgen at the crate that has it, or use `crdgen generate --from`",
            };
            let fault = Diagnostic::new(
                Code::Mismatch,
                format!("crdgen gives no CRD for the printed `{}`", kind.kind),
            );
            diagnostics.push(fault.or_at(span.as_ref()).with_help(help));
        }
    }
    Ok(Findings { diagnostics, text: report })
}

/// A binary may print the versions of a kind one by one.
fn by_kind(printed: Vec<Supplied>) -> Result<BTreeMap<GroupKind, Supplied>, Diagnostic> {
    let mut kinds: BTreeMap<GroupKind, Supplied> = BTreeMap::new();
    for supplied in printed {
        let known = &mut kinds
            .entry(GroupKind::of_crd(&supplied.crd))
            .or_insert_with(|| supplied.clone())
            .crd;
        if let Some(Value::Array(versions)) = known.pointer_mut("/spec/versions") {
            for version in list(&supplied.crd["spec"]["versions"]) {
                match versions.iter().find(|known| known["name"] == version["name"]) {
                    None => versions.push(version.clone()),
                    Some(known) if known["schema"] == version["schema"] => {}
                    Some(_) => return Err(two_schemas(&supplied, text(&version["name"]))),
                }
            }
        }
    }
    Ok(kinds)
}

fn two_schemas(second: &Supplied, version: &str) -> Diagnostic {
    let kind = GroupKind::of_crd(&second.crd).kind;
    let message =
        format!("the printed CRDs have two schemas for the version {version} of `{kind}`");
    Diagnostic::new(Code::DuplicateKind, message)
        .or_at(place_of_kind(second).as_ref())
        .with_help("give only the one that you ship")
}

fn place_of_kind(printed: &Supplied) -> Option<Span> {
    printed.locator.as_ref().map(|locator| locator.0(&["spec", "names", "kind"].map(Step::Key)))
}

fn read(generator: &Generator) -> Result<Builds, Error> {
    let readings = Readings::for_many_runs(Rc::default());
    let configured = trial(generator, &readings)?;
    let bare = |conventions| {
        let mut bare = generator.request.clone();
        // A marker may be what names the storage version.
        for crd in configured.crds.iter().map(|loaded| &loaded.object) {
            let GroupKind { group, kind } = GroupKind::of_crd(crd);
            let stored =
                list(&crd["spec"]["versions"]).iter().find(|version| version["storage"] == true);
            bare.settings.storage_versions.extend(
                stored
                    .map(|version| (format!("{kind}.{group}"), text(&version["name"]).to_owned())),
            );
        }
        let mut config = configure(&bare, &readings.files)?;
        config.keep_to_derive(conventions);
        Ok::<_, Error>(load_source(&config, &readings, PackageConfig::schema_options).crds)
    };
    // With no lock file, `locked` gives no CRDs.
    let locked = Some(bare(Some(Releases::Locked))?).filter(|crds| !crds.is_empty());
    Ok(Builds {
        bare: bare(None)?,
        as_compiled: locked.map_or_else(|| bare(None), Ok)?,
        configured,
    })
}

struct Comparison<'a> {
    theirs: &'a Value,
    ours: &'a Loaded,
    bare: Option<&'a Loaded>,
    as_compiled: Option<&'a Loaded>,
}

impl Comparison<'_> {
    fn differences(&self, crd: &Loaded) -> Vec<Difference> {
        let mut respelt = crd.object.clone();
        spelling::respell(&mut respelt, self.theirs);
        let mut found = difference::between(self.theirs, &respelt);
        found.retain(|difference| difference.path != [Part::Key("status".into())]);
        // Each version's own CRD has that version as the stored one.
        let stored = list(&self.theirs["spec"]["versions"])
            .iter()
            .filter(|version| version["storage"] == true);
        if stored.count() > 1 {
            found.retain(|difference| difference.keyword() != "storage");
        }
        found
    }

    /// The differences that have a cause, and those that have none.
    fn sorted(&self) -> (BTreeMap<Cause, Vec<Difference>>, Vec<Difference>) {
        let (mut explained, mut faults) = (BTreeMap::<Cause, Vec<_>>::new(), Vec::new());
        let (Some(bare), Some(as_compiled)) = (self.bare, self.as_compiled) else {
            return (explained, self.differences(self.ours));
        };
        let (of_bare, of_compiled) = (self.differences(bare), self.differences(as_compiled));
        let refused = refused_fields(self.theirs);
        for difference in self.differences(self.ours) {
            let is_repair =
                |other: &Difference| repairs::reason_for(other, self.theirs, as_compiled).is_some();
            let overlapping = of_compiled.iter().filter(|other| other.overlaps(&difference));
            let unexplained = Vec::from_iter(overlapping.filter(|other| !is_repair(other)));
            let is_departure = |other: &&Difference| is_departure(other, as_compiled, &refused);
            let cause = match &unexplained[..] {
                [] if let Some(reason) =
                    repairs::reason_for(&difference, self.theirs, self.ours) =>
                {
                    Cause::Repair(reason)
                }
                [] if of_bare.iter().any(|other| {
                    other.path == difference.path && other.ours == difference.ours
                }) =>
                {
                    Cause::Release
                }
                [] => Cause::MarkerOrSetting,
                all if all.iter().all(is_departure) => Cause::Departure,
                _ => {
                    faults.push(difference);
                    continue;
                }
            };
            explained.entry(cause).or_default().push(difference);
        }
        (explained, faults)
    }
}

fn summary(name: &str, explained: &BTreeMap<Cause, Vec<Difference>>, fault_count: usize) -> String {
    let mut text = match (fault_count, explained.is_empty()) {
        (0, true) => format!("{name}: equal\n"),
        (0, false) => format!("{name}: equal, but for\n"),
        _ => format!("{name}: DIFFERENT\n"),
    };
    for (cause, differences) in explained {
        text += &format!("  {}:\n", cause.heading());
        let (docs, others): (Vec<_>, Vec<_>) =
            differences.iter().partition(|difference| difference.keyword() == "description");
        // An older schemars, or `max-desc-len`, changes most descriptions.
        let (listed, counted) =
            if docs.len() > 3 { (others, docs.len()) } else { (differences.iter().collect(), 0) };
        for difference in listed {
            text += &format!("    {}\n", printable(&difference.to_string()));
        }
        if counted > 0 {
            text += &format!("    {counted} descriptions\n");
        }
    }
    text
}
