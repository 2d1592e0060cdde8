//! The input and output of a KRM function, as kustomize and kpt run them.

use std::fmt;

use crdgen_base::diagnostic::{Code, DiagnosticExt};
use crdgen_base::{Error, Severity};
use serde::Serialize;

use super::{Document, Editor, Node, Stream};
use crate::NodeExt;

/// A `ResourceList`. `Display` gives the function's output.
///
/// ```
/// use crdgen::krm::{ResourceList, Stream};
///
/// let input = "kind: ResourceList\nitems:\n- kind: Service # the front\n";
/// let mut list = ResourceList::new(Stream::parse(input)?)?; // or `Stream::open("-")`
/// list.edit_items(|item| item.set("/metadata/labels/team", "web"))?;
/// assert!(list.to_string().ends_with("# the front\n  metadata:\n    labels:\n      team: web\n"));
/// # Ok::<(), crdgen::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ResourceList(Document);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    message: &'a str,
    severity: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_ref: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<serde_json::Value>,
}

impl ResourceList {
    /// Takes a stream whose one document is a `ResourceList`.
    pub fn new(mut stream: Stream) -> Result<Self, Error> {
        stream.retain(|document| document.root().description() != "null");
        match stream.documents() {
            [only] if only.root().str_at("/kind") == Some("ResourceList") => Ok(Self(only.clone())),
            _ => Err(crdgen_base::diagnostic::Diagnostic::new(
                Code::Usage,
                "the input is no `ResourceList`",
            )
            .with_help("run this as a function of kustomize or kpt")
            .into()),
        }
    }

    /// Its `functionConfig`.
    pub fn config(&self) -> Option<Node<'_>> {
        self.0.root().at("/functionConfig")
    }

    /// The objects.
    pub fn items(&self) -> Vec<Node<'_>> {
        self.0.root().objects()
    }

    /// Lets `change` at each object. If it fails on one, none changes.
    pub fn edit_items(
        &mut self,
        mut change: impl FnMut(&mut Editor<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let count = self.items().len();
        self.0.edit(|root| {
            (0..count).try_for_each(|index| change(&mut root.at(&format!("/items/{index}"))?))
        })
    }

    /// The whole list, to add or remove objects under `/items`.
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.0
    }

    /// Adds to its `results`. `item` is the index of the object that the message is about.
    pub fn report(
        &mut self,
        severity: Severity,
        message: &str,
        item: Option<usize>,
    ) -> Result<(), Error> {
        let item = item.and_then(|index| self.0.root().at(&format!("/items/{index}")));
        let names = [
            ("apiVersion", "/apiVersion"),
            ("kind", "/kind"),
            ("name", "/metadata/name"),
            ("namespace", "/metadata/namespace"),
        ];
        let path = item.as_ref().and_then(|item| {
            item.str_at("/metadata/annotations/internal.config.kubernetes.io~1path")
        });
        let finding = Finding {
            message,
            severity: match severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                _ => "info",
            },
            file: path.map(|path| serde_json::json!({ "path": path })),
            resource_ref: item.map(|item| {
                names.iter().filter_map(|(key, at)| Some((*key, item.str_at(at)?))).collect()
            }),
        };
        self.0.edit(|root| {
            match root.node("/results").is_ok_and(|results| results.description() == "a list") {
                true => root.insert("/results/-", &finding),
                false => root.set("/results", &[finding]),
            }
        })
    }
}

impl fmt::Display for ResourceList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
