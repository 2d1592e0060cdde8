//! `#[versioned(crd(...))]`, which makes a struct the spec of a kind.

use crdgen_base::diagnostic::Diagnostic;

use super::options::{Options, Version};
use crate::source::kube::CONVERTED;
use crate::source::rewrite::splice::Splice;
use crate::source::rewrite::{arguments, code_of, named};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::item::ItemSyntax;

/// `#[kube]` has each under the same name.
const KEYS: &[&str] =
    &["group", "kind", "singular", "plural", "namespaced", "status", "scale", "shortname", "doc"];

pub(super) struct Kind {
    name: String,
    keys: Vec<Attr>,
    tracking: Option<Tracking>,
    /// Whether the macro writes the conversions, which the operator then serves as a webhook.
    is_converted: bool,
}

/// The status gains what conversions would lose.
struct Tracking {
    /// The author's own status.
    inner: Option<String>,
}

impl Kind {
    /// `skips` are those of the struct.
    pub fn read(
        crd: &Attr,
        spec: &ItemSyntax,
        skips: &[Attr],
        options: &Options,
    ) -> Result<Self, Diagnostic> {
        let mut keys = arguments(crd, KEYS)?;
        let name = named(&keys, "kind").map(code_of).transpose()?;
        let is_skipped = |part: &str| named(skips, part).or(named(&options.skips, part)).is_some();
        let is_tracked =
            options.tracks_conversions && !(is_skipped("merged_crd") && is_skipped("try_convert"));
        let inner = named(&keys, "status").map(code_of).transpose()?;

        keys.retain(|key| !(key.is("kind") || (is_tracked && key.is("status"))));
        Ok(Self {
            name: name.unwrap_or_else(|| spec.name().trim_end_matches("Spec").to_owned()),
            keys,
            is_converted: !is_skipped("try_convert"),
            tracking: is_tracked.then_some(Tracking { inner }),
        })
    }

    pub fn write_attribute(&self, version: &Version, splice: &mut Splice) {
        splice.write(&format!("kube(version = {:?}, kind = {:?}", version.name, self.name));
        if self.tracking.is_some() {
            splice.write(&format!(", status = {}StatusWithChangedValues", self.name));
        }
        if self.is_converted {
            splice.write(&format!(", {CONVERTED}"));
        }
        for key in &self.keys {
            splice.write(", ");
            splice.copy(&key.span());
        }
        splice.write(")");
    }

    /// The types that stand beside the modules of the versions.
    pub fn write_companions(&self, options: &Options, visibility: &str, splice: &mut Splice) {
        let name = &self.name;
        let (mut objects, mut versions) = (String::new(), String::new());
        for version in &options.versions {
            objects += &format!("{}({}::{name}),", version.variant(), version.name);
            versions += &format!("{},", version.variant());
        }
        splice.write(&format!("{visibility} enum {name} {{ {objects} }}\n"));
        splice.write(&format!("{visibility} enum {name}Version {{ {versions} }}\n"));

        let Some(Tracking { inner }) = &self.tracking else { return };
        let inner = inner.as_ref().map(|status| format!("#[serde(flatten)] pub status: {status}"));
        splice.write(&format!(
            "#[derive(Default, ::serde::Deserialize, ::serde::Serialize, ::schemars::JsonSchema)] \
             #[serde(rename_all = \"camelCase\")] \
             pub struct {name}StatusWithChangedValues {{ pub changed_values: {}::ChangedValues, {} }}\n",
            options.own_crate,
            inner.unwrap_or_default()
        ));
    }
}
