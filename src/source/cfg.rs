//! `cfg` and `cfg_attr`, as a release build for Linux on x86-64 would have them,
//! so that every machine gives the same CRDs.

use std::collections::BTreeSet;

use syn::{Attribute, Meta};

use super::Sources;
use super::cargo::Package;
use super::syntax::args::{Arg, ArgValue, comma_separated};
use super::tree::{Crate, ModId};
use crate::diagnostic::{Code, Diagnostic};

const SET: &[(&str, Option<&str>)] = &[
    ("true", None),
    ("unix", None),
    ("panic", Some("unwind")),
    ("target_os", Some("linux")),
    ("target_family", Some("unix")),
    ("target_arch", Some("x86_64")),
    ("target_env", Some("gnu")),
    ("target_endian", Some("little")),
    ("target_pointer_width", Some("64")),
];
const UNSET: &[&str] =
    &["false", "test", "doc", "doctest", "docsrs", "windows", "debug_assertions", "miri", "clippy"];

impl Sources {
    /// Expands `cfg_attr`, and gives whether every `cfg` holds.
    pub(super) fn configure(
        &self,
        attrs: &mut Vec<Attribute>,
        module: ModId,
        warnings: &mut Vec<Diagnostic>,
    ) -> bool {
        let mut holds = true;
        let mut pending: Vec<Attribute> = attrs.drain(..).rev().collect();
        while let Some(attr) = pending.pop() {
            match &attr.meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    let all: Vec<Arg> = comma_separated(list.tokens.clone()).unwrap_or_default();
                    holds &= all.iter().all(|predicate| self.holds(predicate, module, warnings));
                }
                Meta::List(list) if list.path.is_ident("cfg_attr") => {
                    let parsed = list.parse_args_with(|input: syn::parse::ParseStream<'_>| {
                        let predicate: Arg = input.parse()?;
                        input.parse::<syn::Token![,]>()?;
                        Ok((predicate, comma_separated::<Meta>(input.parse()?)?))
                    });
                    if let Ok((predicate, metas)) = parsed
                        && self.holds(&predicate, module, &mut Vec::new())
                    {
                        pending.extend(
                            metas.into_iter().rev().map(|meta| Attribute { meta, ..attr.clone() }),
                        );
                    }
                }
                _ => attrs.push(attr),
            }
        }
        holds
    }

    pub(super) fn holds(
        &self,
        predicate: &Arg,
        module: ModId,
        warnings: &mut Vec<Diagnostic>,
    ) -> bool {
        let name = predicate.name.to_string();
        if let ArgValue::List(_) = predicate.value {
            let parts = predicate.list::<Arg>().unwrap_or_default();
            let mut each = parts.iter().map(|part| self.holds(part, module, warnings));
            return match name.as_str() {
                "all" => each.all(|holds| holds),
                "any" => each.any(|holds| holds),
                "not" => !each.any(|holds| holds),
                _ => false,
            };
        }
        let value = predicate.string().ok();
        let krate = self.crate_of(module);
        match (name.as_str(), value.as_deref()) {
            ("feature", Some(feature)) => self.has_feature(&krate, feature),
            ("k8s_openapi_enabled_version", version) => self.kubernetes_version(&krate) == version,
            pair if SET.contains(&pair) => true,
            _ => {
                let spelt =
                    value.map_or_else(|| name.clone(), |value| format!("{name}=\"{value}\""));
                let is_set = self.options.cfg.iter().any(|cfg| cfg.replace(' ', "") == spelt);
                let is_known = UNSET.contains(&name.as_str()) || name.starts_with("target_");
                if !is_set && !is_known && krate.is_local() {
                    let warning = Diagnostic::new(
                        Code::UnknownCfg,
                        format!("`cfg({spelt})` is taken to be off"),
                    )
                    .or_at(self.parser.span(predicate.name.span()).as_ref())
                    .with_help("if your builds set it, list it under `cfg` in the settings");
                    warnings.push(warning);
                }
                is_set
            }
        }
    }

    fn has_feature(&self, krate: &Crate, feature: &str) -> bool {
        let Some(package) = &krate.package else {
            return self
                .packages
                .choices
                .values()
                .any(|c| c.all || c.features.iter().any(|f| f == feature));
        };
        if krate.is_k8s_openapi() {
            // Its schemas are read whether or not the project links schemars.
            if feature == "schemars" || feature == "std" {
                return true;
            }
            if let Some(minor) = feature.strip_prefix("v1_") {
                return self.kubernetes_version(krate) == Some(&format!("1.{minor}"));
            }
        }
        self.packages.features(package).contains(feature)
    }

    /// The version that k8s-openapi's build script would choose, else the setting, else the newest.
    fn kubernetes_version<'a>(&self, krate: &'a Crate) -> Option<&'a str> {
        let choose = |package: &Package| {
            let offered = minors(package.features.keys());
            let stated = |text: &str| {
                let minor = text
                    .trim_start_matches('v')
                    .strip_prefix("1.")
                    .and_then(|minor| minor.parse().ok());
                let minor = minor.filter(|minor| offered.contains(minor));
                if minor.is_none() {
                    let all: Vec<_> = offered.iter().map(|minor| format!("1.{minor}")).collect();
                    let message =
                        format!("k8s-openapi {} has no Kubernetes `{text}`", package.version);
                    let fault = Diagnostic::new(Code::Settings, message);
                    self.packages
                        .notes
                        .borrow_mut()
                        .push(fault.with_help(format!("choose from {}", all.join(", "))));
                }
                minor
            };
            (minors(self.packages.features(package).iter()).pop_last())
                .or_else(|| stated(&std::env::var("K8S_OPENAPI_ENABLED_VERSION").ok()?))
                .or_else(|| {
                    Some(
                        self.options.kubernetes_version?.clamp(*offered.first()?, *offered.last()?),
                    )
                })
                .or_else(|| minors(self.packages.dev_features(package).iter()).pop_last())
                .or(offered.last().copied())
        };
        let version = || Some(format!("1.{}", choose(krate.package.as_ref()?)?));
        krate.kubernetes_version.get_or_init(version).as_deref()
    }
}

fn minors<'a>(features: impl Iterator<Item = &'a String>) -> BTreeSet<u32> {
    features.filter_map(|feature| feature.strip_prefix("v1_")?.parse().ok()).collect()
}
