//! Leads from a place in a generated CRD back to the Rust source.

use crate::check::Origins;
use crate::diagnostic::Span;
use crate::manifest::VersionOrigins;
use crate::model::Step::{self, Index, Key};

impl Origins for Vec<VersionOrigins> {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        let [Key("spec"), Key("versions"), Index(index), rest @ ..] = path else {
            return self.iter().filter_map(|version| version.kind.clone()).collect();
        };
        let Some(version) = self.get(*index) else { return Vec::new() };
        let mut spans = match rest {
            [Key("schema"), Key("openAPIV3Schema"), inside @ ..] => version.schema.spans(inside),
            _ => Vec::new(),
        };
        spans.extend(version.kind.clone());
        spans
    }

    fn is_approximate(&self) -> bool {
        true
    }

    #[cfg(feature = "docs")]
    fn type_at(&self, path: &[Step<'_>]) -> Option<&crate::model::TypeInfo> {
        let [_, _, Index(index), _, _, inside @ ..] = path else { return None };
        self.get(*index)?.schema.type_at(inside)
    }
}
