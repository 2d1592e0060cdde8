//! Gathers the objects of a dump by the cause of their harm.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use crdgen_check::object::{Cause, Harm};

use super::files::amount;
use super::validator::{Kind, Validator};

const NAMES_SHOWN: usize = 3;
/// More pruned fields in one place than this are the keys of what was a map, and so one cause.
const MOST_SIBLINGS: usize = 50;

/// The number of a document, and of an item in it. Threads come in any order, and reports go by this.
pub(super) type Position = (usize, usize);

struct Victims {
    /// About the first of them.
    example: (Position, Diagnostic),
    names: Vec<(Position, Arc<str>)>,
}

/// The index of a kind, and a cause.
type Key = (usize, Cause);

#[derive(Default)]
pub(super) struct Tally {
    victims: BTreeMap<Key, Victims>,
    /// The pruned fields of each place, until they are too many and count as one.
    siblings: HashMap<Key, Vec<Cause>>,
}

impl Tally {
    pub fn add(
        &mut self,
        (kind, mut cause): Key,
        object: (Position, Arc<str>),
        diagnose: impl FnOnce() -> Diagnostic,
    ) {
        if let Some(place) =
            cause.of_siblings().filter(|_| !self.victims.contains_key(&(kind, cause.clone())))
        {
            let siblings = self.siblings.entry((kind, place.clone())).or_default();
            if siblings.len() < MOST_SIBLINGS {
                siblings.push(cause.clone());
            } else {
                cause = place;
            }
        }
        let position = object.0;
        match self.victims.get_mut(&(kind, cause.clone())) {
            Some(victims) => {
                victims.names.push(object);
                if position < victims.example.0 {
                    victims.example = (position, diagnose());
                }
            }
            None => drop(self.victims.insert(
                (kind, cause),
                Victims { example: (position, diagnose()), names: vec![object] },
            )),
        }
    }

    pub fn into_findings(
        mut self,
        validator: &Validator,
    ) -> impl Iterator<Item = (&Kind, Diagnostic)> {
        for ((kind, place), siblings) in self.siblings {
            let Some(mut all) = self.victims.remove(&(kind, place.clone())) else { continue };
            for mut victims in
                siblings.into_iter().filter_map(|cause| self.victims.remove(&(kind, cause)))
            {
                all.names.append(&mut victims.names);
                if victims.example.0 <= all.example.0 {
                    all.example = victims.example;
                }
            }
            let message =
                format!("`{}` has no place for more than {MOST_SIBLINGS} of its keys", place.field);
            let help = format!(
                "keep it a map, or move its data first; if the data may go, allow `pruned-data:{}`",
                place.field
            );
            all.example.1 =
                all.example.1.with_message(message).with_help(help).in_field(&place.field);
            self.victims.insert((kind, place), all);
        }
        self.victims.into_iter().map(|((index, cause), victims)| {
            let kind = &validator.kinds[index];
            (kind, victims.into_finding(cause.harm, kind.definition.kind()))
        })
    }
}

impl Victims {
    fn into_finding(mut self, harm: Harm, kind: &str) -> Diagnostic {
        self.names.sort_unstable_by_key(|(position, _)| *position);
        self.names.dedup_by_key(|(position, _)| *position);
        let names = Vec::from_iter(self.names.into_iter().map(|(_, name)| name));

        let shown = Vec::from_iter(names.iter().take(NAMES_SHOWN).map(|name| &**name)).join(", ");
        let more = if names.len() > NAMES_SHOWN { ", ..." } else { "" };
        let objects = format!(
            "{} ({shown}{more})",
            amount(names.len(), &format!("{kind} object"), &format!("{kind} objects"))
        );
        let outcome = match harm {
            Harm::Pruned => format!("the server prunes data from {objects}"),
            Harm::Unreadable => format!("the operator cannot read {objects}"),
            Harm::Frozen => format!("the server refuses every update of {objects}"),
            Harm::Forgiven => format!("the schema would no longer take {objects}"),
            Harm::Unjudged => format!("crdgen cannot judge {objects}"),
            Harm::Unconverted => {
                format!("only the conversion webhook can tell what becomes of {objects}")
            }
            Harm::VersionGone => format!("the server cannot read {objects}"),
        };
        let (_, example) = self.example;
        // The others may have other values.
        let has_value = matches!(harm, Harm::Unreadable | Harm::Frozen | Harm::Forgiven);
        let of_first = if has_value && names.len() > 1 { "in the first, " } else { "" };
        let message = format!("{outcome}: {of_first}{}", example.message());
        example.with_message(message).of_objects(names)
    }
}
