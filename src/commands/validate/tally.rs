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

/// By the index of the kind, and the cause.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<(usize, Cause), Victims>);

fn parent(cause: &Cause) -> Option<&str> {
    let (parent, _) = cause.field.rsplit_once('.').filter(|_| cause.harm == Harm::Pruned)?;
    Some(parent)
}

impl Tally {
    pub fn add(
        &mut self,
        key: (usize, Cause),
        object: (Position, Arc<str>),
        diagnose: impl FnOnce() -> Diagnostic,
    ) {
        let position = object.0;
        match self.0.get_mut(&key) {
            Some(victims) => {
                victims.names.push(object);
                if position < victims.example.0 {
                    victims.example = (position, diagnose());
                }
            }
            None => drop(
                self.0
                    .insert(key, Victims { example: (position, diagnose()), names: vec![object] }),
            ),
        }
    }

    pub fn into_findings(self, validator: &Validator) -> impl Iterator<Item = (&Kind, Diagnostic)> {
        self.with_map_keys_merged().into_iter().map(|((index, cause), victims)| {
            let kind = &validator.kinds[index];
            (kind, victims.into_finding(cause.harm, kind.definition.kind()))
        })
    }

    fn with_map_keys_merged(self) -> BTreeMap<(usize, Cause), Victims> {
        let mut siblings: HashMap<(usize, String), usize> = HashMap::new();
        for (kind, cause) in self.0.keys() {
            if let Some(parent) = parent(cause) {
                *siblings.entry((*kind, parent.to_owned())).or_default() += 1;
            }
        }

        let mut merged: BTreeMap<(usize, Cause), Victims> = BTreeMap::new();
        for ((kind, mut cause), mut victims) in self.0 {
            let crowded = parent(&cause)
                .map(str::to_owned)
                .filter(|it| siblings[&(kind, it.clone())] > MOST_SIBLINGS);
            if let Some(parent) = crowded {
                let message = format!(
                    "`{parent}` has no place for {} of its keys",
                    siblings[&(kind, parent.clone())]
                );
                let help = format!(
                    "keep it a map, or move its data first; if the data may go, allow `pruned-data:{parent}`"
                );
                victims.example.1 =
                    victims.example.1.with_message(message).with_help(help).in_field(&parent);
                cause.field = parent + "[*]";
            }
            match merged.get_mut(&(kind, cause.clone())) {
                Some(first) => first.names.append(&mut victims.names),
                None => drop(merged.insert((kind, cause), victims)),
            }
        }
        merged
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
