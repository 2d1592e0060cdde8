//! Finds the releases of kube and schemars that a kind's crate links.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use semver::Version;

use super::Sources;
use crate::model::{Conventions, NEWEST_KUBE_MAJOR, OLDEST_KUBE, Quirks};
use crate::source::Follows;
use crate::source::names::Item;

impl Sources {
    /// The conventions of a kind that kube's derive makes of `spec`.
    pub(super) fn kube_conventions(
        &self,
        spec: &Item,
        follows: Follows,
        faults: &mut Vec<Diagnostic>,
    ) -> Conventions {
        let names = self.names();
        if follows == Follows::Newest {
            return Conventions::kube();
        }
        let package = names.crate_of(spec.module).package.clone();
        let linked = |name: &str| names.packages.linked_release(package.as_deref()?, name);
        let Some(kube) = linked("kube").or_else(|| linked("kube-derive")) else {
            let cause = match names.packages.has_lock_file() {
                true => "`Cargo.lock` has no release of kube for this crate",
                false => "there is no `Cargo.lock`",
            };
            let fault =
                Diagnostic::new(Code::Settings, format!("`conventions` is `locked`, but {cause}"))
                    .with_help(
                        "run `cargo generate-lockfile` and commit the file, or remove the setting",
                    );
            faults.push(fault);
            return Conventions::kube();
        };
        let counts_as = match kube.major {
            major if major > NEWEST_KUBE_MAJOR => Some(("newer", NEWEST_KUBE_MAJOR.to_string())),
            _ => (kube < OLDEST_KUBE).then(|| ("older", OLDEST_KUBE.to_string())),
        };
        faults.extend(counts_as.map(|(how, known)| {
            let message =
                format!("kube {kube} is {how} than crdgen knows, so it counts as {known}");
            Diagnostic::new(Code::OldRelease, message)
                .with_help("compare with what your binary prints, by `crdgen verify`")
        }));
        // With no schema to derive, a crate needs no schemars. kube 2 is the first to take schemars 1.
        let fitting =
            if kube.major < 2 { Version::new(0, 8, 0) } else { Version::new(1, u64::MAX, 0) };
        let schemars = linked("schemars").filter(|release| release.major == fitting.major);
        Conventions::Kube(Quirks::of(&kube, &schemars.unwrap_or(fitting)))
    }
}
