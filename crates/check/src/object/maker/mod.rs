//! Makes values that pass a schema and its rules: the plainest one, or a seeded run of varied ones.
//!
//! `search` finds a few small values for each part of a schema, and `varied` grows them.

mod pattern;
mod scalars;
mod search;
mod trial;
mod varied;

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::Value;
use trial::Trials;

use crate::KubernetesVersion;
use crate::schema::StructuralSchema;

/// It keeps what it has found out about each part of a schema, so one serves many values.
pub struct Maker<'a> {
    trials: Trials<'a>,
    /// The plainest values that pass, by the schema's address.
    known: HashMap<*const Value, Vec<Value>>,
    decks: HashMap<*const Value, varied::Deck>,
    rng: Rng,
}

impl<'a> Maker<'a> {
    pub fn new(kubernetes: KubernetesVersion, seed: u64) -> Self {
        let (known, decks) = Default::default();
        Self { trials: Trials::new(kubernetes), known, decks, rng: Rng::with_seed(seed) }
    }

    /// Whether the server takes the value as a part of a new object, and keeps all of it.
    pub fn accepts(&mut self, schema: StructuralSchema<'a>, value: &Value) -> bool {
        scalars::is_as_meant(schema, value) && self.trials.keeps(schema, value)
    }

    pub fn accepts_object(&mut self, schema: StructuralSchema<'a>, object: &Value) -> bool {
        self.trials.accepts_object(schema, object)
    }
}
