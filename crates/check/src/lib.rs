//! The API server's rules for a CRD and for its objects, and warnings of what it accepts and
//! users regret.
//!
//! The checks see only JSON, so they serve a generated CRD and one read from YAML alike.
//! A false refusal blocks a release: where a check is unsure, it warns or says nothing.
//!
//! This is a part of [crdgen](https://docs.rs/crdgen). Depend on that, which exports what is stable.

#![allow(missing_docs, reason = "most of what is public here is for crdgen's other crates alone")]

pub mod budgets;
#[cfg(feature = "cel")]
mod cel;
mod cel_name;
mod columns;
mod conventions;
mod conversion;
mod cursor;
mod defaults;
pub mod diff;
mod format;
pub mod json;
#[cfg(feature = "cel")]
mod json_schema;
mod limits;
mod lists;
mod locate;
mod lossy_versions;
mod name_claims;
mod names;
pub mod object;
mod paths;
mod pattern;
mod releases;
mod rules;
pub mod schema;
mod shape;
mod shared;
mod size;
mod structural;
mod traps;
mod versions;

use std::ops::Range;

#[cfg(feature = "cel")]
pub use cel::{RuleCost, rule_costs};
pub use cel_name::cel_name;
pub use conversion::has_webhook;
use crdgen_base::Step;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use cursor::JsonCursor;
pub use cursor::field_at;
#[cfg(feature = "cel")]
pub use json_schema::json_schema;
pub use lossy_versions::pruned_fields;
pub use name_claims::NameClaims;
use releases::Release;
pub use releases::{Feature, KubernetesVersion};
use serde_json::Value;
pub use shared::PassedSchemas;
use shared::Subschemas;

/// Where the parts of a CRD came from.
pub trait Origins {
    /// The source that may have given the value at `path`, likeliest first.
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span>;

    /// No more than `most` of those, for a caller that asks about many values.
    fn first_spans(&self, path: &[Step<'_>], most: usize) -> Vec<Span> {
        self.spans(path).into_iter().take(most).collect()
    }

    fn first_span(&self, path: &[Step<'_>]) -> Option<Span> {
        self.first_spans(path, 1).into_iter().next()
    }

    /// Whether a string may stand anywhere near its spans, as an attribute does above a field.
    fn is_approximate(&self) -> bool;

    /// Whether the schema at `path` comes from inside a type that the project does not own.
    fn is_foreign(&self, _: &[Step<'_>]) -> bool {
        false
    }

    /// The start of `path`, up to the last field on it that can take markers.
    fn own_field<'p>(&self, _: &'p [Step<'p>]) -> Option<&'p [Step<'p>]> {
        None
    }

    /// The Rust type that gave the schema at `path`.
    fn type_at(&self, _: &[Step<'_>]) -> Option<&TypeInfo> {
        None
    }
}

/// What the API reference says of a type with a name.
#[derive(Clone, Debug, Default)]
pub struct TypeInfo {
    pub name: String,
    /// Its crate, and the modules around it.
    pub module: Vec<String>,
    /// The path in k8s-openapi, if it is from there.
    pub kubernetes_path: Option<String>,
    pub description: String,
    /// An enum's variants, as serde names them, with their descriptions.
    pub variants: Vec<(String, String)>,
}

/// Has the calling thread do the work that the first CEL rule of a run would else wait for.
pub fn prepare_for_rules() {
    #[cfg(feature = "cel")]
    cel::warm_up_parser();
}

/// For a value that is in no file.
pub struct Nowhere;

impl Origins for Nowhere {
    fn spans(&self, _: &[Step<'_>]) -> Vec<Span> {
        Vec::new()
    }

    fn is_approximate(&self) -> bool {
        false
    }
}

struct Check<'a> {
    origins: &'a dyn Origins,
    release: Release,
    version: KubernetesVersion,
    subschemas: Subschemas,
    passed: Option<&'a PassedSchemas>,
    #[cfg_attr(not(feature = "cel"), expect(dead_code))]
    gives_advice: bool,
    found: Vec<Diagnostic>,
}

/// Which checks a CRD gets.
#[derive(Clone, Copy, Default)]
pub struct Checks {
    /// What it refuses is an error, and what only a later release refuses is a warning.
    pub kubernetes: KubernetesVersion,
    pub advises_on_conventions: bool,
}

impl Checks {
    pub fn run(
        self,
        crd: &Value,
        origins: &dyn Origins,
        passed: &PassedSchemas,
    ) -> Vec<Diagnostic> {
        let on = |version| {
            let (subschemas, passed) = (Subschemas::of(crd), Some(passed));
            let gives_advice = self.advises_on_conventions;
            Check { subschemas, passed, gives_advice, ..Check::new(origins, version) }.crd(crd)
        };
        let mut check = on(self.kubernetes);
        if self.advises_on_conventions {
            check.conventions(&JsonCursor::root(crd).key("spec"));
        }
        let Check { release, mut found, .. } = check;
        release.add_later_refusals(&mut found, |later| on(later).found);
        found.extend(self.kubernetes.note_if_unknown());
        found
    }
}

/// What the server would refuse of a webhook's `clientConfig`.
pub fn client_faults(client: &Value) -> Vec<Diagnostic> {
    let (mut check, client) =
        (Check::new(&Nowhere, KubernetesVersion::default()), JsonCursor::root(client));
    if client.has("url") {
        check.url(&client.key("url"))
    } else {
        check.service(&client.key("service"))
    }
    check.found
}

impl<'a> Check<'a> {
    fn new(origins: &'a dyn Origins, version: KubernetesVersion) -> Self {
        let release = Release::new(version);
        let (subschemas, passed, found) = Default::default();
        Self { origins, release, version, subschemas, passed, gives_advice: false, found }
    }

    fn crd(mut self, crd: &Value) -> Self {
        let crd = JsonCursor::root(crd);
        if self.shape(&crd) {
            self.metadata(&crd);
            self.names(&crd.key("spec"));
            self.versions(&crd.key("spec"));
            self.conversion(&crd.key("spec").key("conversion"));
            self.lossy_versions(&crd.key("spec"));
            self.size(&crd);
        }
        self
    }

    fn report(
        &mut self,
        at: &JsonCursor<'_>,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.add(at, None, Diagnostic::new(code, message).with_help(help));
    }

    /// `part` is the bytes at fault, if the value is a string.
    fn add(&mut self, at: &JsonCursor<'_>, part: Option<Range<usize>>, finding: Diagnostic) {
        let span = locate::best(self.origins, at, part);
        self.found
            .push(finding.or_at(span.as_ref()).in_field(&at.field()).in_crd(at.server_path()));
    }

    /// Refuses a string that is not among `allowed`.
    fn one_of(&mut self, at: &JsonCursor<'_>, code: Code, what: &str, allowed: &[&str]) {
        if !allowed.contains(&at.text()) {
            let help = match crdgen_markers::closest(at.text(), allowed.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("give one of `{}`", allowed.join("`, `")),
            };
            let message = if at.text().is_empty() {
                format!("the {what} is missing")
            } else {
                format!("`{}` is no {what}", at.text())
            };
            self.report(at, code, message, help);
        }
    }
}
