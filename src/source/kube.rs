//! `#[derive(CustomResource)]` and its `#[kube(...)]` keys.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::{Map, Value, json};

use super::syntax::args::{Arg, ArgValue};
use super::syntax::attrs::Attr;
use super::syntax::parser::Parser;
use crate::model::KindVersion;

const KEYS: &[&str] = &[
    "group",
    "version",
    "kind",
    "root",
    "doc",
    "plural",
    "singular",
    "namespaced",
    "no_spec",
    "derive",
    "attr",
    "schema",
    "status",
    "category",
    "shortname",
    "printcolumn",
    "selectable",
    "scale",
    "crates",
    "annotation",
    "label",
    "validation",
    "cel",
    "storage",
    "served",
    "deprecated",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum SchemaMode {
    #[default]
    Derived,
    Manual,
    Disabled,
}

#[derive(Default)]
pub(super) struct KubeAttributes {
    pub facts: KindVersion,
    pub schema: SchemaMode,
    /// `group = ""`, as opposed to no `group`.
    pub is_in_core_group: bool,
    root: Option<String>,
    doc: Option<String>,
    status: Option<syn::Path>,
    scale: Option<Value>,
    no_spec: bool,
    rules: Vec<syn::Expr>,
    /// What `attr` puts on the struct round the spec.
    attributes: Vec<syn::Meta>,
    pub errors: Vec<syn::Error>,
}

impl KubeAttributes {
    pub fn read(attrs: &[Attr], parser: &Parser) -> Self {
        let mut found = Self::default();
        found.facts.cluster_scoped = true;
        found.facts.states_names = true;
        found.facts.entries.insert("served".into(), true.into());
        match parser.args_of(attrs, "kube") {
            Ok(args) => {
                for arg in &args {
                    let outcome = found.read_key(arg);
                    found.errors.extend(outcome.err());
                }
            }
            Err(error) => found.errors.push(error),
        }
        let facts = &mut found.facts;
        if facts.singular.is_empty() {
            facts.singular = facts.kind.to_ascii_lowercase();
        }
        if facts.plural.is_empty() {
            facts.plural = crate::model::plural::as_kube(&facts.singular);
        }
        // kube writes no subresource at all, not even scale, for a kind with no status.
        if found.status.is_some() {
            facts.add_subresource("status", json!({}));
            if let Some(scale) = found.scale.take() {
                facts.add_subresource("scale", scale);
            }
        }
        found
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn root_name(&self) -> &str {
        self.root.as_ref().unwrap_or(&self.facts.kind)
    }

    fn read_key(&mut self, arg: &Arg) -> syn::Result<()> {
        let facts = &mut self.facts;
        match arg.name.to_string().as_str() {
            "group" => {
                facts.group = arg.string()?;
                self.is_in_core_group = facts.group.is_empty();
            }
            "version" => facts.version = arg.string()?,
            "kind" => facts.kind = arg.string()?,
            "plural" => facts.plural = arg.string()?,
            "singular" => facts.singular = arg.string()?,
            "root" | "struct" | "kind_struct" => self.root = Some(arg.string()?),
            "doc" => self.doc = Some(arg.string()?),
            "namespaced" => facts.cluster_scoped = !arg.flag()?,
            "no_spec" => self.no_spec = arg.flag()?,
            "status" => self.status = Some(arg.syntax()?),
            "category" => facts.categories.push(arg.string()?),
            "shortname" => facts.short_names.push(arg.string()?),
            "selectable" => facts.push("selectableFields", json!({ "jsonPath": arg.string()? })),
            "storage" => facts.storage = Some(arg.flag()?),
            "served" => drop(facts.entries.insert("served".into(), arg.flag()?.into())),
            "validation" | "rule" => self.rules.push(arg.expr()?.clone()),
            "scale" => {
                self.scale = objects(
                    arg,
                    &["specReplicasPath", "statusReplicasPath"],
                    &["labelSelectorPath"],
                )?
                .pop()
            }
            "printcolumn" => {
                for column in objects(
                    arg,
                    &["name", "type", "jsonPath"],
                    &["description", "format", "priority"],
                )? {
                    facts.push("additionalPrinterColumns", column);
                }
            }
            "deprecated" => {
                facts.entries.insert("deprecated".into(), true.into());
                if !matches!(arg.value, ArgValue::None) {
                    facts.entries.insert("deprecationWarning".into(), arg.string()?.into());
                }
            }
            key @ ("annotation" | "label") => {
                let [name, value] = &arg.list::<syn::LitStr>()?[..] else {
                    return Err(arg.error(format!("expected `{key}(\"key\", \"value\")`")));
                };
                let map = if key == "label" { &mut facts.labels } else { &mut facts.annotations };
                map.insert(name.value(), value.value());
            }
            "schema" => {
                self.schema = match arg.string()?.as_str() {
                    "derived" => SchemaMode::Derived,
                    "manual" => SchemaMode::Manual,
                    "disabled" => SchemaMode::Disabled,
                    _ => return Err(arg.error("expected `derived`, `manual` or `disabled`")),
                };
            }
            "attr" => self.attributes.push(arg.syntax()?),
            "derive" | "crates" | "cel" | "apiextensions" => {}
            other => {
                let meant = crdgen_markers::closest(other, KEYS.iter().copied());
                let hint =
                    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
                return Err(arg.error(format!("`kube` has no key `{other}`{hint}")));
            }
        }
        Ok(())
    }

    /// The struct that the derive writes round a spec, as far as its schema goes.
    pub fn root_struct(&self, spec: &syn::Ident) -> Option<TokenStream> {
        let name: syn::Ident = syn::parse_str(self.root_name()).ok().filter(|name| name != spec)?;
        let doc = self.doc.clone().unwrap_or_else(|| {
            format!(" Auto-generated derived type for {spec} via `CustomResource`")
        });
        let schema = (self.schema != SchemaMode::Manual).then(|| quote!(::schemars::JsonSchema));
        let flatten = self.no_spec.then(|| quote!(#[serde(flatten)]));
        let (status, rules, attributes) = (self.status.iter(), &self.rules, &self.attributes);
        Some(quote! {
            #[doc = #doc]
            #[derive(::serde::Deserialize, #schema)]
            #(#[#attributes])*
            #[x_kube(#(validation = #rules),*)]
            pub struct #name { #flatten spec: #spec, #(status: ::std::option::Option<#status>)* }
        })
    }
}

/// The objects of a key that takes JSON text or named arguments.
fn objects(arg: &Arg, required: &[&str], optional: &[&str]) -> syn::Result<Vec<Value>> {
    let mut objects: Vec<Map<String, Value>> = match arg.lit_str() {
        // Older releases of kube splice the text into a list, so it may hold several.
        Some(text) => serde_json::from_str(&format!("[{}]", text.value()))
            .map_err(|error| arg.error(format!("`{}` is not a JSON object: {error}", arg.name)))?,
        None => {
            let entry = |part: &Arg| {
                let key = serde_derive_internals::attr::RenameRule::CamelCase
                    .apply_to_field(&part.name.to_string());
                if !required.iter().chain(optional).any(|known| *known == key) {
                    return Err(part.error(format!("`{}` has no key `{}`", arg.name, part.name)));
                }
                let value = match key.as_str() {
                    "priority" => part.syntax::<syn::LitInt>()?.base10_parse::<i32>()?.into(),
                    _ => part.string()?.into(),
                };
                Ok((key, value))
            };
            vec![arg.list::<Arg>()?.iter().map(entry).collect::<syn::Result<_>>()?]
        }
    };
    for object in &mut objects {
        object.retain(|key, value| {
            !value.is_null() && required.iter().chain(optional).any(|known| known == key)
        });
        if let Some(missing) = required.iter().find(|key| !object.contains_key(**key)) {
            return Err(arg.error(format!("`{}` lacks `{missing}`", arg.name)));
        }
    }
    Ok(objects.into_iter().map(Value::Object).collect())
}
