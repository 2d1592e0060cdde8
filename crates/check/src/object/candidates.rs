//! Tries values against a part of a schema, for the examples of the API reference.

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::decode::fill_defaults;
use super::node::{Compiler, Scope};
use super::refusal::Place;
use super::values::{Subject, ValueCheck};
use crate::KubernetesVersion;
use crate::cursor::JsonCursor;
use crate::releases::Release;
use crate::schema::StructuralSchema;

/// It keeps the CEL rules that it has parsed, so one serves many values.
pub struct ValueValidator(Compiler);

impl Default for ValueValidator {
    fn default() -> Self {
        Self(Compiler::new(KubernetesVersion::default()))
    }
}

impl ValueValidator {
    /// `false` only if a create would surely refuse the value, once defaults are filled in.
    pub fn accepts(&mut self, schema: StructuralSchema<'_>, value: &Value) -> bool {
        let (mut value, at) = (value.clone(), JsonCursor::root(schema.0));
        // Defaults make the value deeper, and may then call for more of the schema.
        let node = loop {
            let mut scope = Scope::for_value(&value, false);
            scope.depth += 1;
            let node = self.0.compile(&at, scope);
            fill_defaults(&mut value, &node);
            if Scope::for_value(&value, false).depth < scope.depth {
                break node;
            }
        };
        let release = Release::new(self.0.version);
        let mut check = ValueCheck::new(&release, Subject::Object);
        check.check(&value, None, &node, &Place::default());
        if check.refusals.is_empty() {
            check.rules(&value, None, &node);
        }
        check.refusals.iter().all(|refusal| refusal.code == Code::UnrunRule)
    }
}
