//! Tries values against the parts of a schema.

use std::collections::HashMap;
use std::marker::PhantomData;

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use crate::KubernetesVersion;
use crate::object::decode::{self, fill_defaults};
use crate::object::{Node, Place, Scope, Subject, ValueCheck, lists, metadata};
use crate::releases::Release;
use crate::schema::StructuralSchema;

/// Deeper values share one compiled schema. For shallow ones, most of it would be wasted work.
const SHALLOW: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Tried {
    /// Against any schema, such as a junctor's branch, which need not declare all fields.
    Value,
    Part,
    Object,
}

pub(super) struct Trials<'a> {
    kubernetes: KubernetesVersion,
    /// By the schema's address, which is its own while it is borrowed, and by the scope.
    compiled: HashMap<(*const Value, usize, bool), Node>,
    schemas: PhantomData<&'a Value>,
}

impl<'a> Trials<'a> {
    pub fn new(kubernetes: KubernetesVersion) -> Self {
        Self { kubernetes, compiled: HashMap::new(), schemas: PhantomData }
    }

    /// `false` only if a create would surely refuse the value, once defaults are filled in.
    pub fn accepts(&mut self, schema: StructuralSchema<'a>, value: &Value) -> bool {
        self.passes(schema, value, Tried::Value)
    }

    /// The rules of a whole object see its name.
    pub fn accepts_object(&mut self, schema: StructuralSchema<'a>, object: &Value) -> bool {
        self.passes(schema, object, Tried::Object)
    }

    /// As `accepts`, and no field of the value is pruned.
    pub fn keeps(&mut self, schema: StructuralSchema<'a>, value: &Value) -> bool {
        self.passes(schema, value, Tried::Part)
    }

    fn passes(&mut self, schema: StructuralSchema<'a>, value: &Value, tried: Tried) -> bool {
        let is_resource = tried == Tried::Object;
        let (mut value, release) = (value.clone(), Release::new(self.kubernetes));
        // Defaults make the value deeper, and may then call for more of the schema.
        let key = loop {
            let mut scope = Scope::for_value(&value, is_resource);
            scope.depth = if scope.depth < SHALLOW { scope.depth + 1 } else { usize::MAX };
            let key = (std::ptr::from_ref(schema.0), scope.depth, is_resource);
            let compile = || Node::compile(schema, scope, self.kubernetes);
            fill_defaults(&mut value, self.compiled.entry(key).or_insert_with(compile));
            if Scope::for_value(&value, is_resource).depth < scope.depth {
                break key;
            }
        };

        let node = &self.compiled[&key];
        let mut check = ValueCheck::new(&release, Subject::Object);
        let root = Place::default();
        if tried != Tried::Value {
            decode::prune(&mut value, Some(node), &root, &mut check.refusals);
            metadata::check_embedded(&value, node, &root, &mut check.refusals);
        }
        check.check(&value, None, node, &root);
        check.refusals.extend(lists::duplicates(&value, node));
        if check.refusals.is_empty() {
            check.rules(&value, None, node, schema);
        }
        check.refusals.iter().all(|refusal| refusal.code == Code::UnrunRule)
    }
}
