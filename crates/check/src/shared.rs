//! Checks a subschema once, however many fields and CRDs have it.
//!
//! Only the absence of findings is remembered, since a finding names its place. So what a run
//! reports does not depend on which CRD came first.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::cursor::JsonCursor;
use super::{Check, KubernetesVersion};
use crate::schema::Keyword;

/// The subschemas in which a check has found nothing. The CRDs of a run share it.
#[derive(Default)]
pub struct PassedSchemas(Mutex<FxHashSet<(Pass, KubernetesVersion, Digest)>>);

/// The checks whose findings in a subschema depend on nothing around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Shape,
    Structure,
    Defaults,
}

/// Of all that a check can tell of a subschema, which leaves out the words of its descriptions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Digest(u64);

#[derive(Clone, Copy)]
struct Summary {
    digest: Digest,
    has_rules: bool,
}

/// The subschemas of one CRD that have fields, by their addresses.
#[derive(Default)]
pub(super) struct Subschemas(FxHashMap<*const Value, Summary>);

impl PassedSchemas {
    fn all(&self) -> MutexGuard<'_, FxHashSet<(Pass, KubernetesVersion, Digest)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subschemas {
    pub fn of(crd: &Value) -> Self {
        let mut all = Self::default();
        for version in crate::json::list(&crd["spec"]["versions"]) {
            let root = &version["schema"]["openAPIV3Schema"];
            all.summarize(root);
            // A root is held to other rules.
            all.0.remove(&std::ptr::from_ref(root));
        }
        all
    }

    fn summarize(&mut self, schema: &Value) -> Summary {
        let mut hasher = DefaultHasher::new();
        let has_rules = self.feed(schema, &mut hasher);
        Summary { digest: Digest(hasher.finish()), has_rules }
    }

    /// Gives whether the schema has a rule, at any depth.
    fn feed(&mut self, schema: &Value, hasher: &mut DefaultHasher) -> bool {
        let Value::Object(keywords) = schema else {
            (None::<usize>, schema).hash(hasher);
            return false;
        };
        Some(keywords.len()).hash(hasher);
        let mut has_rules = false;
        for (name, value) in keywords {
            name.hash(hasher);
            match (Keyword::from_name(name), value) {
                (Some(Keyword::Description), Value::String(text)) => text.is_empty().hash(hasher),
                (Some(Keyword::Items | Keyword::AdditionalProperties), _) => {
                    has_rules |= self.feed_part(value, hasher);
                }
                (Some(Keyword::Properties), Value::Object(fields)) => {
                    fields.len().hash(hasher);
                    for (name, field) in fields {
                        name.hash(hasher);
                        has_rules |= self.feed_part(field, hasher);
                    }
                }
                (keyword, _) => {
                    has_rules |= keyword == Some(Keyword::Validations);
                    (u8::MAX, value).hash(hasher);
                }
            }
        }
        has_rules
    }

    fn feed_part(&mut self, part: &Value, hasher: &mut DefaultHasher) -> bool {
        if part.get(Keyword::Properties.name()).is_none() {
            return self.feed(part, hasher);
        }
        let summary = self.summarize(part);
        self.0.insert(part, summary);
        (u8::MAX, summary.digest).hash(hasher);
        summary.has_rules
    }

    fn get(&self, schema: &JsonCursor<'_>) -> Option<Summary> {
        self.0.get(&std::ptr::from_ref(schema.value)).copied()
    }

    /// `false` only where it is certain that there is none, at any depth.
    pub fn may_have_rules(&self, schema: &JsonCursor<'_>) -> bool {
        self.get(schema).is_none_or(|summary| summary.has_rules)
    }
}

impl Check<'_> {
    /// What `check` gives, or `None` if it is known to find nothing in `schema`.
    pub(super) fn unless_cleared<T>(
        &mut self,
        pass: Pass,
        schema: &JsonCursor<'_>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let Some((summary, passed)) = self.subschemas.get(schema).zip(self.passed) else {
            return Some(check(self));
        };
        let key = (pass, self.release.version, summary.digest);
        if passed.all().contains(&key) {
            return None;
        }
        let before = (self.found.len(), self.release.doubts());
        let outcome = check(self);
        if before == (self.found.len(), self.release.doubts()) {
            passed.all().insert(key);
        }
        Some(outcome)
    }
}
