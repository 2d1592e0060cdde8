//! Applies `cfg` and `cfg_attr`.
//!
//! An option that only a build would set is unknown. It is taken to be off, and whatever
//! depends on that carries a fault.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, Span};

use super::{BuiltIn, Crate, Item, ModId, Names};
use crate::source::cargo::Package;
use crate::source::cfg::{Cfg, CfgOption, Predicate};
use crate::source::lookup::Cause;
use crate::source::syntax::attrs::{Attr, may_have_attr};

impl Names {
    pub fn is_enabled(&self, item: &Item) -> bool {
        if item.is_replaced.get() {
            return false;
        }
        let known = item.is_enabled.get_or_init(|| {
            self.assumptions.collect(|| self.passes_cfg(item.attrs(), item.module))
        });
        self.assumptions.accept(known.clone())
    }

    /// Makes every use of an item carry these warnings, as well as those of its own `cfg`.
    pub(super) fn assume_enabled(&self, item: &Item, warnings: &[Diagnostic]) {
        item.is_enabled.get_or_init(|| {
            let mut condition =
                self.assumptions.collect(|| self.passes_cfg(item.attrs(), item.module));
            condition.warnings.extend_from_slice(warnings);
            condition
        });
    }

    /// Whether the compiler keeps what these attributes stand on.
    pub fn passes_cfg(&self, attrs: &[Attr], module: ModId) -> bool {
        self.active_attrs(attrs, module).is_some()
    }

    /// Whether an item is on, and has this attribute.
    pub(super) fn has_active_attr(&self, item: &Item, name: &str) -> bool {
        may_have_attr(item.attrs(), name)
            && self.is_enabled(item)
            && self.attrs_of(item).iter().any(|attr| attr.is(name))
    }

    /// The attributes of an item that hold. One that is off has none.
    pub fn attrs_of<'a>(&self, item: &'a Item) -> Cow<'a, [Attr]> {
        self.active_attrs(item.attrs(), item.module).unwrap_or_default()
    }

    /// The attributes with each `cfg_attr` decided, or `None` if a `cfg` among them does not hold.
    pub fn active_attrs<'a>(&self, attrs: &'a [Attr], module: ModId) -> Option<Cow<'a, [Attr]>> {
        if !attrs.iter().any(|attr| attr.is("cfg") || attr.is("cfg_attr") || marks_test(attr)) {
            return Some(Cow::Borrowed(attrs));
        }

        let mut active = Vec::new();
        let mut pending: Vec<Attr> = attrs.iter().rev().cloned().collect();
        while let Some(attr) = pending.pop() {
            if attr.is("cfg_attr") {
                pending.extend(self.conditional_attrs(&attr, module).into_iter().rev());
            } else if attr.is("cfg") {
                let Some(predicate) = attr.list() else {
                    let error = Diagnostic::new(Code::Attribute, "`cfg` has no condition");
                    self.assumptions.add(error.at(&attr.path).with_help("write `cfg(CONDITION)`"));
                    continue;
                };
                if !self.holds(predicate.text(), Some(&predicate), module) {
                    return None;
                }
            } else if marks_test(&attr) && !self.holds("test", None, module) {
                return None;
            } else {
                active.push(attr);
            }
        }
        Some(Cow::Owned(active))
    }

    /// Those in a `cfg_attr`, if its condition holds.
    fn conditional_attrs(&self, cfg_attr: &Attr, module: ModId) -> Vec<Attr> {
        let mut entries = cfg_attr.entries();
        let Some(predicate) = entries.next().map(|entry| entry.span()) else { return Vec::new() };
        let attrs = Vec::from_iter(entries);
        let is_wanted = !attrs.iter().all(is_only_for_tools)
            && self.holds(predicate.text(), Some(&predicate), module);
        if is_wanted { attrs } else { Vec::new() }
    }

    /// Whether a predicate holds, with each unknown option taken to be off.
    pub fn holds(&self, predicate: &str, place: Option<&Span>, module: ModId) -> bool {
        let krate = self.crate_of(module);
        let Some(predicate) = Predicate::parse(predicate) else { return false };
        match predicate.evaluate(&|option| self.option(option, &krate)) {
            Cfg::On => true,
            Cfg::Off => false,
            Cfg::Unknown(cause) => {
                let fault = Diagnostic::new(Code::UnknownCfg, cause.reason)
                    .or_at(place)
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
            _ if self.packages.cfg_flags().contains(option) => Cfg::On,
            _ if let Some(package) = &krate.package
                && let Some(is_on) = self.packages.by_profile(option, package) =>
            {
                is_on.into()
            }
            _ if option.on_platform() == Some(true) => Cfg::On,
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
                .or_else(|| stated(&self.packages.build_variable("K8S_OPENAPI_ENABLED_VERSION")?))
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

/// `#[test]`, or the like of an async runtime. rustc leaves such a function out of every other build.
fn marks_test(attr: &Attr) -> bool {
    // Most attributes are told apart here, without splitting their paths.
    attr.path.text().ends_with("test") && matches!(attr.last_name(), "test" | "rstest")
}

/// Such an attribute changes no schema, so its condition need not be known.
fn is_only_for_tools(attr: &Attr) -> bool {
    const NAMES: &[&str] =
        &["allow", "warn", "deny", "expect", "forbid", "feature", "coverage", "inline", "must_use"];
    let is_badge = attr.is("doc") && attr.list().is_some();
    // These describe a type to another tool, or make values of it for tests.
    let is_of_other_tool = |path: &Attr| {
        path.segments().next().is_some_and(|first| {
            ["utoipa", "schema", "arbitrary", "proptest", "proptest_derive"].contains(&first)
        })
    };
    let is_for_other_tools = is_of_other_tool(attr)
        || (attr.is("derive") && attr.entries().all(|path| is_of_other_tool(&path)));
    is_badge || is_for_other_tools || NAMES.iter().any(|name| attr.is(name))
}
