//! The list of permissions, for people and for programs.

use std::fmt;

use crdgen_base::diagnostic::{Span, printable};
use serde_json::{Value, json};

use super::needed::{Permission, Permissions};
use crate::model::UnknownCall;

impl Permissions {
    /// As `crdgen permissions --format json` prints it.
    pub fn to_json(&self) -> String {
        let needed = |it: &Permission| {
            let locations = Value::from_iter(it.places.iter().map(|place| place.span.to_json()));
            json!({
                "group": it.group(), "resource": it.resource(), "verb": it.verb(),
                "certain": it.is_certain(), "locations": locations,
            })
        };
        let unknown =
            |it: &UnknownCall| json!({ "verbs": it.verbs, "location": it.span.to_json() });
        let whole = json!({
            "permissions": Value::from_iter(self.needed.iter().map(needed)),
            "unknown": Value::from_iter(self.unknown.iter().map(unknown)),
        });
        format!("{whole:#}\n")
    }
}

impl fmt::Display for Permissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = |it: &Permission| {
            printable(&format!("{}{}", it.verb(), if it.is_certain() { "" } else { "?" }))
        };
        let width = self.needed.iter().map(|it| label(it).chars().count()).max().unwrap_or(0);
        let is_alike =
            |a: &Permission, b: &Permission| (a.group(), a.resource()) == (b.group(), b.resource());
        for of_resource in self.needed.chunk_by(is_alike) {
            writeln!(f, "{}", printable(&of_resource[0].what.subject()))?;
            for permission in of_resource {
                let mut label = label(permission);
                for place in &permission.places {
                    writeln!(f, "  {:width$}  {}", std::mem::take(&mut label), shown(&place.span))?;
                }
            }
        }
        if self.needed.is_empty() && self.unknown.is_empty() {
            writeln!(f, "No call needs a permission.")?;
        }
        if self.needed.iter().any(|it| !it.is_certain()) {
            writeln!(f, "\n? Only some runs or some clusters need it.")?;
        }
        Ok(())
    }
}

fn shown(span: &Span) -> String {
    printable(&span.locate_in_line().0.to_string())
}
