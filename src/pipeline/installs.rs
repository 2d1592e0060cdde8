//! Reports a program that would replace crdgen's CRD with the one of kube's derive.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_check::json::text;

use super::crd::{Crd, Shared};
use super::needs::{by_build, start_among};
use super::reader::Reader;
use super::report::Report;

/// The kinds of a run that have markers, by the names of their CRDs.
#[derive(Default)]
pub(crate) struct MarkedKinds(RefCell<BTreeMap<String, String>>);

impl MarkedKinds {
    pub fn note(&self, Shared { crd, .. }: &Shared<'_, Crd>) {
        if crd.origins.iter().flat_map(|all| &all.0).any(|version| version.schema.has_markers) {
            let name = text(&crd.object["metadata"]["name"]).to_owned();
            self.0.borrow_mut().insert(name, crd.names.kind.clone());
        }
    }

    pub fn report_installs(self, reader: &Reader<'_>, report: &Report) {
        let marked = self.0.into_inner();
        // The walk of calls takes time, and most projects install nothing.
        let may_install = !marked.is_empty()
            && reader.config.reads_source()
            && reader.calls().next().is_some()
            && (reader.files.any_has(&["CustomResourceDefinition", "Api", "await"])
                || reader.files.any_has(&["::crd()", "await"]));
        if !may_install {
            return;
        }
        let packages = Vec::from_iter(&reader.config.packages);
        let Ok(start) = start_among(reader, &packages, None) else { return };
        for packages in by_build(&packages, start).values() {
            let targets = Vec::from_iter(packages.iter().map(|package| &package.target));
            for install in reader.sources(packages[0]).installs(&targets, start) {
                let Some(kind) = marked.get(&install.name) else { continue };
                let message =
                    format!("this installs a CRD of `{kind}` that lacks all that its markers say");
                let error = Diagnostic::new(Code::DerivedCrd, message)
                    .at(&install.call)
                    .also(&install.request, "the program writes CRDs here")
                    .with_note("it replaces crdgen's CRD in the cluster")
                    .with_help("set `rust-output = \"src/crds.rs\"` and install `crds::all()`; if this CRD is not installed, allow `derived-crd`");
                report.extend([error], packages[0]);
            }
        }
    }
}
