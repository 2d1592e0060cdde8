//! Leads from a place in a generated CRD back to the Rust source.

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key};
use crdgen_base::diagnostic::Span;
use crdgen_check::Origins;

use crate::manifest::VersionOrigins;

/// The origins of a CRD that was made from Rust, one for each of its versions.
#[derive(Clone)]
pub(crate) struct SourceOrigins(pub Vec<VersionOrigins>);

impl SourceOrigins {
    /// `most` spares the others: a struct may have a marker for each of thousands of rules.
    fn some_spans(&self, path: &[Step<'_>], most: usize) -> Vec<Span> {
        let [Key("spec"), Key("versions"), Index(index), rest @ ..] = path else {
            return self.0.iter().filter_map(|version| version.kind.clone()).collect();
        };
        let Some(version) = self.0.get(*index) else { return Vec::new() };
        if let Some(locator) = &version.locator {
            return vec![locator.0(rest)];
        }
        let mut spans = match rest {
            [Key("schema"), Key("openAPIV3Schema"), inside @ ..] => {
                version.schema.spans(inside).take(most).cloned().collect()
            }
            _ => Vec::new(),
        };
        spans.extend(version.kind.clone());
        spans
    }
}

impl Origins for SourceOrigins {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        self.some_spans(path, usize::MAX)
    }

    fn first_spans(&self, path: &[Step<'_>], most: usize) -> Vec<Span> {
        self.some_spans(path, most)
    }

    fn is_approximate(&self) -> bool {
        true
    }

    fn is_foreign(&self, path: &[Step<'_>]) -> bool {
        let [_, _, Index(index), _, _, inside @ ..] = path else { return false };
        self.0.get(*index).is_some_and(|version| version.schema.is_inside_kubernetes_type(inside))
    }

    fn own_field<'p>(&self, path: &'p [Step<'p>]) -> Option<&'p [Step<'p>]> {
        let [_, _, Index(index), _, _, inside @ ..] = path else { return None };
        let steps = self.0.get(*index)?.schema.steps_to_own_field(inside);
        (steps > 0).then(|| &path[..path.len() - inside.len() + steps])
    }

    #[cfg(feature = "docs")]
    fn type_at(&self, path: &[Step<'_>]) -> Option<&crdgen_check::TypeInfo> {
        let [_, _, Index(index), _, _, inside @ ..] = path else { return None };
        self.0.get(*index)?.schema.type_at(inside)
    }
}
