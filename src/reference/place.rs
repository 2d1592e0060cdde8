//! A part of a kind's schema, with all that is known of where it stands.

use std::collections::BTreeMap;

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key, Name};
use crdgen_check::json::{list, text};
use crdgen_check::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};
use crdgen_check::{KubernetesVersion, Origins, TypeInfo};
use serde_json::Value;

use super::kubernetes;
use crate::schema::without_values;
use crate::settings::LinkPattern;

/// A CRD that is to be described.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub crd: &'a Value,
    pub origins: &'a (dyn Origins + Sync),
    pub kubernetes: KubernetesVersion,
    pub crate_name: Option<&'a str>,
    /// By crate or module.
    pub links: &'a BTreeMap<String, LinkPattern>,
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    pub subject: Subject<'a>,
    pub schema: StructuralSchema<'a>,
    /// In the CRD.
    path: Vec<Step<'a>>,
}

impl<'a> Subject<'a> {
    pub fn group(self) -> &'a str {
        text(&self.crd["spec"]["group"])
    }

    pub fn kind(self) -> &'a str {
        text(&self.crd["spec"]["names"]["kind"])
    }

    /// Such as `example.com_kiln`. No name leads out of its folder.
    pub fn file_stem(self) -> String {
        let stem = format!("{}_{}", self.group(), self.kind().to_lowercase());
        stem.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-")
    }

    pub(super) fn version(self, index: usize) -> &'a Value {
        &self.crd["spec"]["versions"][index]
    }

    pub(super) fn api_version(self, index: usize) -> String {
        format!("{}/{}", self.group(), text(&self.version(index)["name"]))
    }

    /// The places of its versions, first the one that a newcomer should use.
    pub fn versions(self) -> Vec<usize> {
        let mut all = Vec::from_iter(0..list(&self.crd["spec"]["versions"]).len());
        all.sort_by_key(|index| {
            let version = self.version(*index);
            let priority = crdgen_base::names::version_priority(text(&version["name"]));
            (version["served"] != true, version["deprecated"] == true, priority)
        });
        all
    }

    pub fn serves(self, index: usize) -> bool {
        self.version(index)["served"] == true
    }
}

impl<'a> Place<'a> {
    pub fn root(subject: Subject<'a>, version: usize) -> Self {
        let schema = StructuralSchema::of_version(subject.version(version));
        let path = vec![
            Key("spec"),
            Key("versions"),
            Index(version),
            Key("schema"),
            Key("openAPIV3Schema"),
        ];
        Self { subject, schema, path }
    }

    fn below(&self, schema: StructuralSchema<'a>, steps: &[Step<'a>]) -> Self {
        Self { subject: self.subject, schema, path: [&self.path, steps].concat() }
    }

    pub fn is_root(&self) -> bool {
        self.path.last() == Some(&Key("openAPIV3Schema"))
    }

    /// As people list them: the name, what else is required, and then the rest. An object's own
    /// fields, such as `kind`, are left out.
    pub fn fields(&self) -> Vec<(&'a str, Self)> {
        let mut fields = self.schema.properties();
        if self.is_root() || self.schema.is_embedded_resource() {
            fields.retain(|(name, _)| !OBJECT_FIELDS.contains(name));
        }
        if self.is_root() {
            fields.sort_by_key(|(name, _)| (*name != "spec", *name == "status"));
        } else {
            let required = rustc_hash::FxHashSet::from_iter(self.schema.required());
            fields.sort_by_key(|(name, _)| (*name != "name", !required.contains(name)));
        }
        let place = |(name, schema)| {
            (name, self.below(schema, &[Key(Keyword::Properties.name()), Name(name)]))
        };
        fields.into_iter().map(place).collect()
    }

    /// A list's items or a map's values.
    pub fn element(&self) -> Option<Self> {
        let keywords = [Keyword::Items, Keyword::AdditionalProperties];
        let keyword =
            keywords.into_iter().find(|keyword| self.schema.subschema(*keyword).exists())?;
        Some(self.below(self.schema.subschema(keyword), &[Key(keyword.name())]))
    }

    /// The names of the fields that lead here, the nearest first.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.path
            .iter()
            .rev()
            .filter_map(|step| if let Name(name) = *step { Some(name) } else { None })
    }

    /// Such as `spec.ports[*].name`, as in diagnostics.
    pub fn field_path(&self) -> String {
        crdgen_check::field_at(&self.path)
    }

    pub fn info(&self) -> Option<&'a TypeInfo> {
        self.subject.origins.type_at(&self.path)
    }

    /// The field's own, or else that of its type.
    pub fn description(&self) -> &'a str {
        let of_type = self.info().filter(|info| info.kubernetes_path.is_none());
        match (self.schema.description(), of_type) {
            _ if self.schema.has_stand_in_description() => "",
            ("", Some(info)) => &info.description,
            (own, _) => own,
        }
    }

    /// The same, without the values that `enum-docs` lists.
    pub fn prose(&self) -> &'a str {
        let mut levels = std::iter::successors(Some(self.clone()), Self::element);
        if levels.any(|it| it.has_variants()) || self.is_tag() {
            without_values(self.description())
        } else {
            self.description()
        }
    }

    /// Whether it is a field of an enum with fields. Of those, only the tag lists the variants.
    fn is_tag(&self) -> bool {
        let parent = &self.path[..self.path.len().saturating_sub(2)];
        let info = self.subject.origins.type_at(parent);
        self.info().is_none() && info.is_some_and(|info| !info.variants.is_empty())
    }

    pub fn has_variants(&self) -> bool {
        self.info().is_some_and(|info| !info.variants.is_empty())
    }

    /// Its path in k8s-openapi. A CRD from a file has no types, so there the fields must tell.
    pub fn kubernetes_path(&self) -> Option<String> {
        if self.subject.origins.is_approximate() {
            self.info()?.kubernetes_path.clone()
        } else {
            kubernetes::recognize(self.schema)
        }
    }

    /// The key of `docs-links` that covers its type, and the URL. Of two, the longer key counts.
    pub fn link(&self) -> Option<(&'a str, String)> {
        let info = self.info()?;
        let covers = |key: &str| {
            let key = key.replace('-', "_");
            let path = Vec::from_iter(info.module.iter().chain([&info.name]).map(String::as_str));
            path.starts_with(&Vec::from_iter(key.split("::")))
        };
        let covering = self.subject.links.iter().filter(|(key, _)| covers(key));
        let (key, pattern) = covering.max_by_key(|(key, _)| key.len())?;
        Some((key, pattern.fill(&info.name, info.module.get(1..)?)))
    }
}
