//! The names that the CRDs of one group ask for. The server stores a CRD whose name is taken with
//! no error, and then never serves it.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, Span};
use serde_json::Value;

use crate::cursor::JsonCursor;
use crate::{Origins, locate};

/// The server keeps the names of resources apart from those of kinds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Resources,
    Kinds,
}

struct Claim {
    plural: String,
    kind: String,
    place: Option<Span>,
}

/// Those of the CRDs that go to one cluster.
#[derive(Default)]
pub struct NameClaims {
    /// By group, space and name.
    claims: HashMap<(String, Space, String), Claim>,
}

impl NameClaims {
    /// Gives the names of this CRD that it, or an earlier one, has asked for already.
    pub fn add(&mut self, crd: &Value, origins: &dyn Origins) -> Vec<Diagnostic> {
        let spec = JsonCursor::root(crd).key("spec");
        let (group, names) = (spec.text_of("group"), spec.key("names"));
        let (plural, kind) = (names.text_of("plural"), names.text_of("kind"));
        let stated_or = |key: &str, default: String| match names.text_of(key) {
            "" => default,
            stated => stated.to_owned(),
        };
        let singular = stated_or("singular", kind.to_lowercase());

        let mut found = Vec::new();
        let mut wanted = vec![
            (Space::Resources, plural.to_owned(), names.key("plural")),
            (Space::Kinds, kind.to_owned(), names.key("kind")),
            (Space::Resources, singular.clone(), names.key("singular")),
            (Space::Kinds, stated_or("listKind", format!("{kind}List")), names.key("listKind")),
        ];
        for short in names.list("shortNames") {
            if short.text() == singular || short.text() == plural {
                found.push(own_name(&short, origins));
            } else {
                wanted.push((Space::Resources, short.text().to_owned(), short));
            }
        }

        for (space, name, at) in wanted.into_iter().filter(|(_, name, _)| !name.is_empty()) {
            let new = || Claim {
                plural: plural.to_owned(),
                kind: kind.to_owned(),
                place: origins.first_span(&at.path()),
            };
            let first =
                self.claims.entry((group.to_owned(), space, name.clone())).or_insert_with(new);
            // Copies of one CRD have one plural.
            if first.plural != plural {
                found.push(clash(&name, first, &at, origins));
                break;
            }
        }
        found
    }
}

fn clash(name: &str, first: &Claim, at: &JsonCursor<'_>, origins: &dyn Origins) -> Diagnostic {
    let error =
        Diagnostic::new(Code::NameClash, format!("`{name}` is a name of `{}` too", first.kind))
            .or_at(locate::best(origins, at, None).as_ref())
            .in_crd(at.server_path())
            .with_note("the server takes both CRDs, and never serves the one that comes second")
            .with_help("give one of them another name");
    match &first.place {
        Some(place) => error.also(place, "the other one"),
        None => error,
    }
}

fn own_name(short: &JsonCursor<'_>, origins: &dyn Origins) -> Diagnostic {
    let message = format!("the short name `{}` is the kind's own name", short.text());
    Diagnostic::new(Code::NameClash, message)
        .with_severity(Severity::Warning)
        .or_at(locate::best(origins, short, None).as_ref())
        .in_crd(short.server_path())
        .with_note("if an update adds it, the server does not accept the CRD's names")
        .with_help("remove it; kubectl takes that name anyway")
}
