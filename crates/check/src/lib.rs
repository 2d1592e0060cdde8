//! The API server's rules for a CRD, as of Kubernetes 1.34, and warnings of what it
//! accepts and users regret.
//!
//! The checks see only JSON, so they serve a generated CRD and one read from YAML alike.
//! A false refusal blocks a release: where a check is unsure, it warns or says nothing.
//!
//! This is a part of [crdgen](https://docs.rs/crdgen). Depend on that, which exports what is stable.

#![allow(missing_docs, reason = "most of what is public here is for crdgen's other crates alone")]

#[cfg(feature = "cel")]
mod cel;
mod cel_name;
mod conversion;
mod cursor;
mod defaults;
pub mod diff;
mod format;
pub mod json;
mod lists;
mod locate;
mod lossy_versions;
mod names;
mod paths;
mod pattern;
mod rules;
pub mod schema;
mod shape;
mod size;
mod structural;
#[cfg(feature = "cel")]
mod validator;
mod value;
mod versions;

use std::ops::Range;

pub use cel_name::cel_name;
use crdgen_base::Step;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use cursor::JsonCursor;
use serde::Deserialize;
use serde_json::Value;
#[cfg(feature = "cel")]
pub use validator::ValueValidator;

/// Where the parts of a CRD came from.
pub trait Origins {
    /// The source that may have given the value at `path`, likeliest first.
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span>;

    /// Whether a string may stand anywhere near its spans, as an attribute does above a field.
    fn is_approximate(&self) -> bool;

    /// The Rust type that gave the schema at `path`.
    fn type_at(&self, _: &[Step<'_>]) -> Option<&TypeInfo> {
        None
    }
}

/// What the API reference says of a type with a name.
#[derive(Clone, Debug, Default)]
pub struct TypeInfo {
    pub name: String,
    /// The path in k8s-openapi, if it is from there.
    pub kubernetes_path: Option<String>,
    pub description: String,
    /// An enum's variants, as serde names them, with their descriptions.
    pub variants: Vec<(String, String)>,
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

/// The minor version of the oldest cluster that must accept the CRDs.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct KubernetesVersion(pub u32);

impl Default for KubernetesVersion {
    fn default() -> Self {
        Self(34)
    }
}

impl TryFrom<String> for KubernetesVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let minor = text
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        minor.map(Self).ok_or_else(|| format!("`{text}` is no Kubernetes version such as `1.34`"))
    }
}

struct Check<'a> {
    origins: &'a dyn Origins,
    version: KubernetesVersion,
    found: Vec<Diagnostic>,
    #[cfg(feature = "cel")]
    parsed: cel::Parsed,
}

pub fn check(crd: &Value, origins: &dyn Origins, version: KubernetesVersion) -> Vec<Diagnostic> {
    let mut check = Check::new(origins, version);
    let crd = JsonCursor::root(crd);
    if check.shape(&crd) {
        check.metadata(&crd);
        check.names(&crd.key("spec"));
        check.versions(&crd.key("spec"));
        check.conversion(&crd.key("spec").key("conversion"));
        check.lossy_versions(&crd.key("spec"));
        check.size(&crd);
    }
    check.found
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
        Self {
            origins,
            version,
            found: Vec::new(),
            #[cfg(feature = "cel")]
            parsed: cel::Parsed::default(),
        }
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

    fn error_count(&self) -> usize {
        self.found.iter().filter(|finding| finding.is_error()).count()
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
