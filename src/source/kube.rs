//! `#[derive(CustomResource)]` and its `#[kube(...)]` keys.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::{Map, Value, json};

use super::syntax::args::{Arg, ArgValue};
use super::syntax::attrs::Attr;
use super::syntax::parser::Parser;
use crate::model::KindVersion;

/// No key of kube's. The expansion of `#[versioned]` adds it where the operator converts between versions.
pub(super) const CONVERTED: &str = "converted_by_operator";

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
    pub kind_version: KindVersion,
    pub schema: SchemaMode,
    /// `group = ""`, as opposed to no `group`.
    pub is_in_core_group: bool,
    root: Option<String>,
    doc: Option<String>,
    status: Option<syn::Path>,
    scale: Option<Value>,
    no_spec: bool,
    rules: Vec<syn::Expr>,
    /// What `attr` puts on the struct around the spec.
    attributes: Vec<syn::Meta>,
    pub errors: Vec<syn::Error>,
    /// Keys that a later kube may have.
    pub unknown_keys: Vec<syn::Error>,
}

impl KubeAttributes {
    pub fn read(attrs: &[Attr], parser: &Parser) -> Self {
        let mut found = Self::default();
        found.kind_version.cluster_scoped = true;
        found.kind_version.states_names = true;
        found.kind_version.entries.insert("served".into(), true.into());
        match parser.args_of(attrs, "kube") {
            Ok(args) => {
                for arg in &args {
                    let outcome = found.read_key(arg);
                    found.errors.extend(outcome.err());
                }
            }
            Err(error) => found.errors.push(error),
        }
        let kind_version = &mut found.kind_version;
        if kind_version.singular.is_empty() {
            kind_version.singular = kind_version.kind.to_ascii_lowercase();
        }
        if kind_version.plural.is_empty() {
            kind_version.plural = crate::model::plural::as_kube(&kind_version.singular);
        }
        // kube writes no subresource at all, not even scale, for a kind with no status.
        if found.status.is_some() {
            kind_version.add_subresource("status", json!({}));
            if let Some(scale) = found.scale.take() {
                kind_version.add_subresource("scale", scale);
            }
        }
        found
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn root_name(&self) -> &str {
        self.root.as_ref().unwrap_or(&self.kind_version.kind)
    }

    fn read_key(&mut self, arg: &Arg) -> syn::Result<()> {
        let kind_version = &mut self.kind_version;
        match arg.name.to_string().as_str() {
            "group" => {
                kind_version.group = arg.string()?;
                self.is_in_core_group = kind_version.group.is_empty();
            }
            "version" => kind_version.version = arg.string()?,
            "kind" => kind_version.kind = arg.string()?,
            "plural" => kind_version.plural = arg.string()?,
            "singular" => kind_version.singular = arg.string()?,
            "root" | "struct" | "kind_struct" => self.root = Some(arg.string()?),
            "doc" => self.doc = Some(arg.string()?),
            "namespaced" => kind_version.cluster_scoped = !arg.flag()?,
            "no_spec" => self.no_spec = arg.flag()?,
            "status" => self.status = Some(arg.syntax()?),
            "category" => kind_version.categories.push(arg.string()?),
            "shortname" => kind_version.short_names.push(arg.string()?),
            "selectable" => {
                kind_version.push("selectableFields", json!({ "jsonPath": arg.string()? }))
            }
            "storage" => kind_version.storage = Some(arg.flag()?),
            "served" => drop(kind_version.entries.insert("served".into(), arg.flag()?.into())),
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
                    kind_version.push("additionalPrinterColumns", column);
                }
            }
            "deprecated" => {
                kind_version.entries.insert("deprecated".into(), true.into());
                if !matches!(arg.value, ArgValue::None) {
                    kind_version.entries.insert("deprecationWarning".into(), arg.string()?.into());
                }
            }
            key @ ("annotation" | "label") => {
                let [name, value] = &arg.list::<syn::LitStr>()?[..] else {
                    return Err(arg.error(format!("expected `{key}(\"key\", \"value\")`")));
                };
                let map = if key == "label" {
                    &mut kind_version.labels
                } else {
                    &mut kind_version.annotations
                };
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
            CONVERTED => kind_version.is_converted_by_operator = true,
            "attr" => self.attributes.push(arg.syntax()?),
            "derive" | "crates" | "cel" | "apiextensions" => {}
            other => {
                if let Some(meant) = crdgen_markers::closest(other, KEYS.iter().copied()) {
                    return Err(
                        arg.error(format!("`kube` has no key `{other}`; did you mean `{meant}`?"))
                    );
                }
                let message = format!("crdgen does not know the option `{other}` of `kube`");
                self.unknown_keys.push(arg.error(message));
            }
        }
        Ok(())
    }

    /// The struct that the derive writes around a spec, as far as its schema goes.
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
