//! Turns a refusal into a diagnostic that points at the object, and at the part of the API that refuses it.

use crdgen_base::Step;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use serde_json::Value;

use super::refusal::{Ground, Refusal, Segment};
use crate::cursor::JsonCursor;
use crate::schema::Keyword;
use crate::versions::schema_of;
use crate::{Origins, locate};

/// Which half of an entry is at fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Blame {
    Key,
    Value,
}

/// Finds a part of the object in its file.
pub type Locate<'a> = &'a dyn Fn(&[Step<'_>], Blame) -> Option<Span>;

pub(super) struct Reporter<'a> {
    pub crd: &'a Value,
    pub origins: &'a dyn Origins,
    pub version_index: Option<usize>,
    pub locate: Locate<'a>,
}

impl Reporter<'_> {
    pub fn diagnose(&self, refusal: Refusal) -> Diagnostic {
        let subject = match refusal.path.spelt() {
            path if path.is_empty() => "the object".to_owned(),
            path => format!("`{path}`"),
        };
        let blame = if refusal.code == Code::UnknownField { Blame::Key } else { Blame::Value };
        let mut finding = Diagnostic::new(refusal.code, format!("{subject} {}", refusal.cause))
            .with_help(&refusal.help)
            .or_at((self.locate)(&refusal.path.steps(), blame).as_ref())
            .in_field(&refusal.path.field());
        if let Some(ground) = self.ground(&refusal) {
            if let Some(span) = locate::best(self.origins, &ground, None) {
                finding = finding.also(&span, "the rule is here");
            }
            finding = finding.in_crd(ground.server_path());
        }
        finding
    }

    /// The keyword or the rule in the CRD.
    fn ground<'a>(&'a self, refusal: &'a Refusal) -> Option<JsonCursor<'a>> {
        let segments = &refusal.path.0[..];
        let schema_at = |segments: &'a [Segment]| {
            let version =
                JsonCursor::root(self.crd).key("spec").key("versions").index(self.version_index?);
            let descend = |at: JsonCursor<'a>, segment: &'a Segment| match segment {
                Segment::Index(_) => at.object(Keyword::Items),
                Segment::Key(name) if at.view().property(name).is_some() => Some(at.property(name)),
                Segment::Key(_) => at.object(Keyword::AdditionalProperties),
            };
            segments.iter().try_fold(schema_of(&version), descend)
        };
        match refusal.ground {
            Ground::Server => None,
            // The field's own line says more than the list of required ones.
            Ground::Keyword(Keyword::Required) => schema_at(segments),
            Ground::Keyword(Keyword::ListType) => {
                Some(schema_at(segments.split_last()?.1)?.key(Keyword::ListType))
            }
            Ground::Keyword(keyword) => Some(schema_at(segments)?.key(keyword)),
            Ground::Rule { index, below } => {
                let rules =
                    schema_at(&segments[..segments.len() - below])?.key(Keyword::Validations);
                Some(rules.index(index).key("rule"))
            }
        }
    }
}
