//! Runs the code that attributes name: values, schema functions and transforms.

use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, DiagnosticExt};
use serde_json::Value as Json;
use syn::parse_quote;

use super::Sources;
use crate::model::{CodeId, Computed, Dialect, HIDDEN_KEY_PREFIX, STATE_SCHEMA_HELP, Schemas};
use crate::source::eval::{Interpreter, Slot, Value};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{BuiltIn, DefId, Item, ModId, Namespace};
use crate::source::syntax::type_ref::{PathRef, TypeRef};
use crate::source::types::body::Body;
use crate::source::types::{Head, Implementation, Instance, Mutability, Scope, TraitRef, Ty};

/// Schema code that has not run yet.
pub(super) struct SchemaCode {
    /// Where it is written.
    module: ModId,
    entry: Entry,
}

enum Entry {
    /// `schema_with`, which takes a generator.
    Maker(Result<Arc<Body>, Cause>),
    /// `transform`, which takes a schema to change.
    Transform(Result<Arc<Body>, Cause>),
    /// A hand-written `JsonSchema`. There are many in k8s-openapi, so each is checked when it runs, and not kept.
    Impl { block: DefId, args: Vec<Ty> },
}

/// The hidden keys are numbered anew in each run, and `required` is sorted in the end.
fn is_same_schema(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            let is_same = |(key, value): (&String, &Json)| match (value, b.get(key)) {
                (_, Some(_)) if key.starts_with(HIDDEN_KEY_PREFIX) => true,
                (Json::Array(a), Some(Json::Array(b))) if key == "required" => {
                    a.len() == b.len() && a.iter().all(|name| b.contains(name))
                }
                (_, other) => other.is_some_and(|other| is_same_schema(value, other)),
            };
            a.len() == b.len() && a.iter().all(is_same)
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_schema(a, b))
        }
        _ => a == b,
    }
}

impl Sources {
    fn add_code(&self, module: ModId, entry: Entry) -> CodeId {
        CodeId(self.code.add(SchemaCode { module, entry }))
    }

    pub(super) fn schema_maker(&self, function: &syn::ExprPath, scope: &Scope) -> CodeId {
        let body = self.program.check_application(function, &[Ty::leaf(Head::Infer)], None, scope);
        self.add_code(scope.site.module, Entry::Maker(body.map(Arc::new)))
    }

    pub(super) fn transform(&self, transform: &syn::Expr, scope: &Scope) -> CodeId {
        let (name, ty) = (
            quote::format_ident!("schema_to_change"),
            self.schema_type().reference(Mutability::Mutable),
        );
        let schemars = self.names().stub_path(BuiltIn::Schemars);
        let call = parse_quote!(#schemars::Transform::transform(&mut #transform, #name));
        let body = self.program.check_function(&[(&name, &ty)], &call, None, scope);
        self.add_code(scope.site.module, Entry::Transform(body.map(Arc::new)))
    }

    fn schema_type(&self) -> Ty {
        Ty::leaf(Head::Adt(self.program.lang(BuiltIn::Schemars, "Schema")))
    }

    /// The `JsonSchema` of a type, of whichever release of schemars has one for it.
    pub(super) fn schema_implementation(&self, ty: &Ty, module: ModId) -> Lookup<Implementation> {
        let usual = self.names().schemars_in(module);
        let other =
            if usual == BuiltIn::Schemars { BuiltIn::Schemars08 } else { BuiltIn::Schemars };
        let of = |release| {
            self.program.implementation(&TraitRef {
                def: self.program.lang(release, "JsonSchema"),
                args: vec![ty.clone()],
            })
        };
        match of(usual) {
            Lookup::Found(found) => Lookup::Found(found),
            Lookup::Absent => of(other),
            Lookup::Unknown(cause) => of(other).or_else(|| Lookup::Unknown(cause)),
        }
    }

    /// The code that gives the schema of one of k8s-openapi's types.
    pub(super) fn kubernetes_schema(&self, item: &Item, ty: &Ty) -> Option<CodeId> {
        // The usual header needs no parser.
        let is_usual = |block: &&Rc<Item>| {
            block.name().strip_prefix("impl crate::schemars::JsonSchema for ") == Some(item.name())
                && self.names().is_enabled(block)
        };
        if let Some(block) = self.names().items_of(item.module).iter().find(is_usual) {
            return Some(self.written_schema(block.id, Vec::new()));
        }
        match self.schema_implementation(ty, item.module) {
            Lookup::Found(Implementation::Written { item, args, .. }) => {
                Some(self.written_schema(item, args))
            }
            Lookup::Found(Implementation::Structural) | Lookup::Absent | Lookup::Unknown(_) => None,
        }
    }

    pub(super) fn written_schema(&self, block: DefId, args: Vec<Ty>) -> CodeId {
        self.add_code(self.names().item(block).module, Entry::Impl { block, args })
    }

    fn written_body(&self, block: DefId, method: &str, args: &[Ty]) -> Result<Arc<Body>, Cause> {
        match self.program.written_method(block, method, args)? {
            Instance::Body(body) => Ok(body),
            Instance::Native { .. } => Err(Cause::new(format!("`{method}` has no body"))),
        }
    }

    /// The schema of one of k8s-openapi's types, if it can be had without running code.
    fn generated_schema(&self, block: DefId, schemas: &dyn Schemas) -> Option<Json> {
        let block = self.names().item(block);
        if !self.names().crate_of(block.module).is_k8s_openapi() {
            return None;
        }
        let function = self.program.member(block.id, "json_schema", Namespace::Value)?;
        let scope = Scope::at(block.site());
        Some(function.generated_schema()?.fill(&|path| {
            let ty = self.written_type(&TypeRef::Path(PathRef::plain(path)), &scope);
            schemas.schema_of(&ty, Dialect::OpenApi)
        }))
    }

    /// What a hand-written `JsonSchema` calls its schema.
    pub(super) fn schema_name(&self, ty: &Ty, module: ModId) -> Result<String, Cause> {
        let Implementation::Written { item, args, .. } =
            self.schema_implementation(ty, module).required(|| "it has no `JsonSchema`".into())?
        else {
            return Err(Cause::new("its `JsonSchema` is derived"));
        };
        let name = Interpreter::new(&self.program)
            .run_to_json(&self.written_body(item, "schema_name", &args)?, Vec::new())?;
        name.as_str().map(str::to_owned).ok_or_else(|| Cause::new("it is not text"))
    }

    /// The value of an expression, as JSON.
    pub(super) fn evaluate(&self, expr: &syn::Expr, scope: &Scope) -> Result<Json, Cause> {
        let value = self.program.check_expression(expr, None, scope).and_then(|body| {
            Interpreter::new(&self.program).run_to_json(&Arc::new(body), Vec::new())
        });
        value.map_err(|cause| cause.or_at(self.names().parser.span_of(expr).as_ref()))
    }

    /// The value of something that is shown as text, such as a pattern, which may be a `Regex`.
    pub(super) fn evaluate_text(&self, expr: &syn::Expr, scope: &Scope) -> Result<String, Cause> {
        if let Some(literal) = crate::source::syntax::args::string_literal(expr) {
            return Ok(literal.value());
        }
        let text = self
            .evaluate(&parse_quote!((#expr).to_string()), scope)
            .map_err(|cause| cause.or_at(self.names().parser.span_of(expr).as_ref()))?;
        text.as_str().map(str::to_owned).ok_or_else(|| Cause::new("it is not text"))
    }

    pub(super) fn run_code(
        &self,
        code: &SchemaCode,
        input: Option<Json>,
        schemas: &dyn Schemas,
    ) -> Computed {
        let schema_of = |ty: &Ty, schema: &Ty| {
            let dialect =
                if *schema == self.schema_type() { Dialect::JsonSchema } else { Dialect::OpenApi };
            schemas.schema_of(&self.model_type(ty, code.module), dialect)
        };
        let machine = Interpreter::new(&self.program).with_schemas(&schema_of);
        // The generator has no state.
        let generator = || vec![Slot::new(Value::unit()).reference()];
        let run = || match &code.entry {
            Entry::Impl { block, args }
                if args.is_empty()
                    && let Some(schema) = self.generated_schema(*block, schemas) =>
            {
                Ok(schema)
            }
            Entry::Maker(body) => machine.run_to_json(&body.clone()?, generator()),
            Entry::Impl { block, args } => {
                let made = self
                    .written_body(*block, "json_schema", args)
                    .and_then(|body| machine.run_to_json(&body, generator()));
                made.map_err(|cause| cause.or_at(Some(&self.names().item(*block).name_span())))
            }
            Entry::Transform(body) => {
                let schema = Slot::new(
                    machine
                        .read_json(input.as_ref().unwrap_or(&Json::Null), &self.schema_type())?,
                );
                machine.run(&body.clone()?, vec![schema.reference()])?;
                machine.to_json(&schema, &self.schema_type())
            }
        };
        let outcome =
            self.names().assumptions.collect(|| machine.in_any_key_order(run, is_same_schema));
        let diagnose = |cause: Cause| {
            cause
                .diagnose(Code::UnknownSchema, "cannot compute this schema without running code")
                .with_help(STATE_SCHEMA_HELP)
        };
        Computed { schema: outcome.value.map_err(diagnose), warnings: outcome.warnings }
    }
}
