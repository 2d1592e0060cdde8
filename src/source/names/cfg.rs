//! Applies `cfg` and `cfg_attr`.
//!
//! An option that only a build would set is unknown. It is taken to be off, and whatever
//! depends on that carries a fault.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, Span};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Meta};

use super::{BuiltIn, Crate, Item, ModId, Names};
use crate::source::cargo::Package;
use crate::source::cfg::{Cfg, CfgOption, Predicate};
use crate::source::lookup::Cause;
use crate::source::syntax::args::comma_separated;

impl Names {
    pub fn is_enabled(&self, item: &Item) -> bool {
        let known = item.is_enabled.get_or_init(|| {
            self.assumptions.collect(|| self.passes_cfg(&item.attributes(), item.module))
        });
        self.assumptions.accept(known.clone())
    }

    /// Makes every use of an item carry these warnings, as well as those of its own `cfg`.
    pub(super) fn assume_enabled(&self, item: &Item, warnings: &[Diagnostic]) {
        item.is_enabled.get_or_init(|| {
            let mut condition =
                self.assumptions.collect(|| self.passes_cfg(&item.attributes(), item.module));
            condition.warnings.extend_from_slice(warnings);
            condition
        });
    }

    pub(super) fn passes_cfg(&self, attributes: &Span, module: ModId) -> bool {
        // The commonest by far, and it needs no parser.
        if attributes.text().trim() == "#[cfg(test)]"
            && !self.options.cfg.iter().any(|option| option == "test")
        {
            return false;
        }
        if !attributes.text().contains("cfg") {
            return true;
        }
        // A crate repeats a few conditions many times.
        let (krate, faults) =
            (self.module(module).krate, || self.module(module).faults.borrow().len());
        let key = (krate, attributes.text().to_owned());
        if let Some(known) = self.conditions.borrow().get(&key) {
            return *known;
        }
        let faults_before = faults();
        let passes = self.assumptions.collect(|| self.attributes_in(attributes, module).is_some());
        if passes.warnings.is_empty() && faults() == faults_before {
            self.conditions.borrow_mut().insert(key, passes.value);
        }
        self.assumptions.accept(passes)
    }

    /// The attributes that hold, or `None` if a `cfg` among them does not.
    pub fn attributes_in(&self, span: &Span, module: ModId) -> Option<Vec<Attribute>> {
        let parsed = self.parser.parse(span, |input| {
            Ok([Attribute::parse_inner(input)?, Attribute::parse_outer(input)?].concat())
        });
        let mut attrs = parsed.map_err(|fault| self.report(module, fault)).unwrap_or_default();
        self.configure(&mut attrs, module).then_some(attrs)
    }

    /// Expands `cfg_attr`, and gives whether every `cfg` holds.
    pub fn configure(&self, attrs: &mut Vec<Attribute>, module: ModId) -> bool {
        let mut holds = true;
        let mut pending: Vec<Attribute> = attrs.drain(..).rev().collect();
        while let Some(attr) = pending.pop() {
            match &attr.meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    holds = holds && self.holds(&list.tokens, module)
                }
                Meta::List(list) if list.path.is_ident("cfg_attr") => {
                    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(sign) if sign.as_char() == ',');
                    let mut tokens = list.tokens.clone().into_iter();
                    let predicate = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
                    let metas = comma_separated::<Meta>(tokens.collect()).unwrap_or_default();
                    if !metas.iter().all(is_only_for_tools) && self.holds(&predicate, module) {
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

    /// Whether a predicate holds, with each unknown option taken to be off.
    pub fn holds(&self, tokens: &TokenStream, module: ModId) -> bool {
        let krate = self.crate_of(module);
        let Some(predicate) = Predicate::parse(&tokens.to_string()) else { return false };
        match predicate.evaluate(&|option| self.option(option, &krate)) {
            Cfg::On => true,
            Cfg::Off => false,
            Cfg::Unknown(cause) => {
                let fault = Diagnostic::new(Code::UnknownCfg, cause.reason)
                    .or_at(self.parser.span_of(tokens).as_ref())
                    .with_help("if your builds set it, list it under `cfg` in the settings; if not, allow `unknown-cfg`");
                self.assumptions.add(match self.may_be_set_by_project(&predicate, &krate) {
                    true => fault,
                    false => fault.with_severity(Severity::Warning),
                });
                let assumed =
                    |option: &CfgOption| matches!(self.option(option, &krate), Cfg::On).into();
                matches!(predicate.evaluate(&assumed), Cfg::On)
            }
        }
    }

    /// Whether a build script or a feature may decide a predicate. If not, only a flag of the
    /// caller's can, which no build has unless someone gives it.
    fn may_be_set_by_project(&self, predicate: &Predicate, krate: &Crate) -> bool {
        let has_build_script =
            krate.package.as_ref().is_some_and(|package| package.has_build_script(&self.files));
        let without_flags = |option: &CfgOption| match self.option(option, krate) {
            Cfg::Unknown(_) if option.name != "feature" => Cfg::Off,
            state => state,
        };
        has_build_script || matches!(predicate.evaluate(&without_flags), Cfg::Unknown(_))
    }

    fn option(&self, option: &CfgOption, krate: &Crate) -> Cfg {
        let taken_off = |more: &str| {
            Cfg::Unknown(Cause::new(format!("`cfg({option})` is taken to be off{more}")))
        };
        if let Some(built_in) = krate.built_in {
            return (built_in == BuiltIn::Schemars08).into();
        }
        if self.options.cfg.iter().any(|stated| CfgOption::parse(stated) == *option) {
            return Cfg::On;
        }
        match (option.name.as_str(), option.value.as_deref()) {
            ("feature", Some(feature)) => match self.feature(krate, feature) {
                Cfg::Unknown(cause) => taken_off(&format!(": {}", cause.reason)),
                certain => certain,
            },
            ("k8s_openapi_enabled_version", version) if krate.is_k8s_openapi() => {
                (self.kubernetes_version(krate) == version).into()
            }
            _ if option.on_platform() == Some(true)
                || self.packages.cfg_flags().contains(option) =>
            {
                Cfg::On
            }
            _ if option.on_platform() == Some(false) => Cfg::Off,
            // The flags of one's own builds are not all in the project's files.
            _ if krate.is_local()
                || krate
                    .package
                    .as_ref()
                    .is_some_and(|package| package.has_build_script(&self.files)) =>
            {
                taken_off("")
            }
            _ => Cfg::Off,
        }
    }

    fn feature(&self, krate: &Crate, feature: &str) -> Cfg {
        let Some(package) = &krate.package else {
            let mut choices = self.packages.choices.values();
            return choices
                .any(|choice| choice.all || choice.features.iter().any(|name| name == feature))
                .into();
        };
        if krate.is_k8s_openapi() {
            // Its schemas are read whether or not the project links schemars, and in one form only.
            if feature == "schemars" || feature == "std" {
                return Cfg::On;
            }
            // It adds only requests and responses, and to learn its state may take runs of cargo.
            if feature == "api" {
                return Cfg::On;
            }
            if feature == "schemars08" {
                return Cfg::Off;
            }
            if let Some(minor) = feature.strip_prefix("v1_") {
                return (self.kubernetes_version(krate) == Some(&format!("1.{minor}"))).into();
            }
        }
        self.packages.feature(package, feature)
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
            (self.packages.find_features(package, |enabled| minors(enabled.iter()).pop_last()))
                .or_else(|| stated(&std::env::var("K8S_OPENAPI_ENABLED_VERSION").ok()?))
                .or_else(|| {
                    Some(
                        self.options.kubernetes_version?.clamp(*offered.first()?, *offered.last()?),
                    )
                })
                .or_else(|| minors(self.packages.test_features(package).iter()).pop_last())
                .or(offered.last().copied())
        };
        let version = || Some(format!("1.{}", choose(krate.package.as_ref()?)?));
        krate.kubernetes_version.get_or_init(version).as_deref()
    }
}

fn minors<'a>(features: impl Iterator<Item = &'a String>) -> BTreeSet<u32> {
    features.filter_map(|feature| feature.strip_prefix("v1_")?.parse().ok()).collect()
}

/// Such an attribute changes no schema, so its condition need not be known.
fn is_only_for_tools(meta: &Meta) -> bool {
    let is_badge = meta.path().is_ident("doc") && matches!(meta, Meta::List(_));
    is_badge
        || [
            "allow", "warn", "deny", "expect", "forbid", "feature", "coverage", "inline",
            "must_use",
        ]
        .iter()
        .any(|name| meta.path().is_ident(name))
}
