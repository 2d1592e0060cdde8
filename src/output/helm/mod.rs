//! Manifests as Helm templates. Rendering one gives back the plain manifest, but for the names
//! and labels that the settings leave to the chart.
//!
//! A template also gives back the plain manifest with no settings at hand, so a later run knows
//! its objects after the settings have changed.

mod conditions;
mod define;
mod references;
mod size;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
pub(crate) use references::names_in;
use references::{Referent, each_reference};
use serde_json::Value;
pub(super) use size::large_charts;

use super::text;
use crate::settings::{Helm, Settings};

/// With the value `keep`, `helm uninstall` spares a CRD, and so every object of its kind.
pub(crate) const RESOURCE_POLICY: &str = "helm.sh/resource-policy";
pub(super) const BRACES: &str = r#"{{ "{{" }}"#;
/// Go's templates print this for a missing key, so Helm deletes it from all that it renders.
const NO_VALUE: &str = "<no value>";
/// The comment that holds the plain value, after the template text that stands for it.
const PLAIN_VALUE: (&str, &str) = ("{{/* ", " */}}");
/// The start of a line that merges a map of the chart's into the metadata.
const MERGE: &str = "{{- with ";

/// The `helm` setting, checked.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Chart {
    pub helm: Helm,
    own_namespace: String,
}

/// The folders of a chart that Helm reads manifests from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChartFolder {
    /// Helm renders these, and deletes their objects on `helm uninstall`.
    Templates,
    /// Helm takes these as they are.
    Crds,
}

impl ChartFolder {
    /// The one that a path is or is in.
    pub fn of(path: &Path) -> Option<Self> {
        Self::with_chart(path).map(|(_, folder)| folder)
    }

    fn with_chart(path: &Path) -> Option<(PathBuf, Self)> {
        std::path::absolute(path).ok()?.ancestors().find_map(|dir| {
            let folder = match dir.file_name()?.to_str()? {
                "templates" => Self::Templates,
                "crds" => Self::Crds,
                _ => return None,
            };
            let chart = dir.parent()?;
            chart.join("Chart.yaml").is_file().then(|| (chart.to_owned(), folder))
        })
    }
}

/// Has Helm spare a CRD, unless its source gives it a policy.
pub(super) fn keep_on_uninstall(crd: &mut Value) {
    let policy = &mut crd["metadata"]["annotations"][RESOURCE_POLICY];
    if policy.is_null() {
        *policy = "keep".into();
    }
}

/// Text that a template gives back as it is.
pub(super) fn escape(text: &str) -> String {
    text.replace("{{", BRACES)
}

impl Chart {
    pub fn new(helm: &Helm, settings: &Settings) -> Result<Self, Diagnostic> {
        let chart = Self { helm: helm.clone(), own_namespace: settings.own_namespace().to_owned() };
        let refuse =
            |cause: &str, help: &str| Err(Diagnostic::new(Code::Settings, cause).with_help(help));
        if helm.header.trim_end().ends_with("-}}") || helm.footer.trim_end().ends_with("-}}") {
            return refuse(
                "a Helm header or footer that ends in `-}}` would join two lines of YAML",
                "end it in `}}`",
            );
        }
        if chart.edits_objects() && settings.in_place == Some(true) {
            return refuse(
                "`in-place` keeps a template's own names and labels, so `helm` cannot set them",
                "write them in the template, or turn `in-place` off",
            );
        }
        let pipelines =
            || helm.labels.iter().chain(&helm.annotations).chain(helm.conditions.values());
        if let Some(pipeline) = pipelines().find(|pipeline| pipeline.contains("{{")) {
            return refuse(
                &format!("`{pipeline}` is template text, and a pipeline is wanted"),
                "leave out the braces, as in `include \"app.labels\" .`",
            );
        }
        let is_word =
            |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if let Some(name) = helm
            .conditions
            .keys()
            .chain(&helm.define)
            .find(|name| name.is_empty() || !is_word(name))
        {
            return refuse(
                &format!("the `helm` setting cannot take the name `{name}`"),
                "use letters, digits, `-`, `_` and `.`",
            );
        }
        let texts = helm.namespace.iter().chain(helm.names.keys()).chain(helm.names.values());
        let is_unfit = |text: &&String| {
            text.trim().is_empty()
                || text.contains(char::is_control)
                || text.contains("*/")
                || text.matches("{{").count() != text.matches("}}").count()
        };
        match texts.chain(pipelines()).find(is_unfit) {
            Some(text) => refuse(
                &format!("the `helm` setting cannot take `{text}`"),
                "give one line of text, with its braces closed and no comment",
            ),
            None => Ok(chart),
        }
    }

    fn edits_objects(&self) -> bool {
        let Helm { namespace, names, labels, annotations, .. } = &self.helm;
        !names.is_empty() || namespace.is_some() || labels.is_some() || annotations.is_some()
    }

    pub fn wrap(&self, yaml: &str) -> String {
        format!("{}---\n{}{}", line(&self.helm.header), self.body(yaml), line(&self.helm.footer))
    }

    fn body(&self, yaml: &str) -> String {
        let edited = self.edits_objects().then(|| self.template(yaml)).flatten();
        let body = edited.unwrap_or_else(|| as_text(yaml));
        if self.helm.conditions.is_empty() {
            body
        } else {
            conditions::wrap(&body, &self.helm.conditions)
        }
    }

    /// The YAML in a document that `wrap` made.
    pub fn unwrap(&self, document: &str) -> Option<String> {
        let (header, footer) = (line(&self.helm.header), line(&self.helm.footer));
        let body = document.strip_prefix(&header)?.strip_suffix(&footer)?;
        Some(with_plain_values(&conditions::unwrap(body)).replace(BRACES, "{{"))
    }

    /// `None` for text that is no object, which crdgen's own never is.
    fn template(&self, yaml: &str) -> Option<String> {
        let mut object: Value = serde_yaml::from_str(yaml).ok()?;
        let mut mask = "REFERENCE_".to_owned();
        while yaml.contains(&mask) {
            mask.push('X');
        }
        let mut replacements = Vec::new();
        each_reference(&mut object, &mut |referent, plain| {
            if let Some(text) = self.text_for(referent, plain) {
                replacements.push(scalar(&text, plain));
                *plain = format!("{mask}{}", replacements.len() - 1);
            }
        });

        let (mut template, mut is_in_metadata) = (String::new(), false);
        for line in as_text(&text::yaml(&object).ok()?).split_terminator('\n') {
            match line.split_once(&mask) {
                Some((key, number)) => {
                    template.extend([key, replacements.get(number.parse::<usize>().ok()?)?])
                }
                None => template += line,
            }
            template.push('\n');
            if !line.is_empty() && !line.starts_with(' ') {
                is_in_metadata = line == "metadata:";
            }
            if is_in_metadata {
                template.extend(self.merges_under(line, &object["metadata"]));
            }
        }
        Some(template)
    }

    fn text_for(&self, referent: Referent, plain: &str) -> Option<String> {
        let name = |name: &str| self.helm.names.get(name).cloned();
        let namespace = |namespace: &str| {
            self.helm.namespace.clone().filter(|_| namespace == self.own_namespace)
        };
        match referent {
            Referent::Name => name(plain),
            Referent::Namespace => namespace(plain),
            Referent::NamespacedName => {
                let (left, right) = plain.split_once('/')?;
                let (new_left, new_right) = (namespace(left), name(right));
                (new_left.is_some() || new_right.is_some()).then(|| {
                    let or_plain = |text: Option<String>, plain| {
                        text.map_or_else(|| escape(plain), |text| unquoted(&text))
                    };
                    format!("{}/{}", or_plain(new_left, left), or_plain(new_right, right))
                })
            }
        }
    }

    /// The lines that follow one line of the metadata. They come before the object's own entries,
    /// for `{{-` would trim the end of a block of text. Of two equal keys the object's own stays.
    fn merges_under(&self, line: &str, metadata: &Value) -> Vec<String> {
        let merge = |(key, pipeline): (&str, &Option<String>)| {
            let map = format!("fromYaml ({})", pipeline.as_ref()?);
            match metadata[key].as_object().filter(|own| !own.is_empty()) {
                None if line == "metadata:" => Some(format!(
                    "  {MERGE}{map} }}}}{{{{ toYaml (dict \"{key}\" .) | nindent 2 }}}}{{{{ end }}}}\n"
                )),
                Some(own) if line == format!("  {key}:") => {
                    let keys = String::from_iter(
                        own.keys().map(|key| format!(" {}", Value::from(key.as_str()))),
                    );
                    Some(format!(
                        "    {MERGE}omit ({map}){keys} }}}}{{{{ toYaml . | nindent 4 }}}}{{{{ end }}}}\n"
                    ))
                }
                _ => None,
            }
        };
        let maps = [("annotations", &self.helm.annotations), ("labels", &self.helm.labels)];
        maps.into_iter().filter_map(merge).collect()
    }
}

/// Each with the sign that ends it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(ends_word)
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "|{}()".contains(c)
}

fn is_quoting(word: &str) -> bool {
    matches!(word.trim_end_matches(ends_word), "quote" | "squote" | "toJson" | "\"%q\"")
}

/// Template text that gives no quotes, to be a part of a value.
fn unquoted(text: &str) -> String {
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    let bare = |word: &str| {
        let name = word.trim_end_matches(ends_word);
        let unquoting = if name.contains('%') { "\"%v\"" } else { "toString" };
        if is_quoting(word) { word.replace(name, unquoting) } else { word.to_owned() }
    };
    words(inside('"').or_else(|| inside('\'')).unwrap_or(text)).map(bare).collect()
}

/// Template text as a YAML value. It is quoted, or a release named `123` would give a number.
fn scalar(text: &str, plain: &str) -> String {
    let comment = format!("{}{plain}{}", PLAIN_VALUE.0, PLAIN_VALUE.1);
    let quotes_itself = text.starts_with(['"', '\'']) || words(text).any(is_quoting);
    match quotes_itself {
        // `{{-` would eat the space after the colon.
        true => format!("{}{comment}", text.replacen("{{- ", "{{ ", 1)),
        false => format!("\"{text}{comment}\""),
    }
}

/// A document with the plain value for each piece of template text, and without the merged maps.
pub(super) fn with_plain_values(document: &str) -> Cow<'_, str> {
    if !document.contains(PLAIN_VALUE.0) && !document.contains(MERGE) {
        return document.into();
    }
    let plain_line = |line: &str| {
        let commented = line.trim_end().trim_end_matches('"').strip_suffix(PLAIN_VALUE.1)?;
        let (_, plain) = commented.rsplit_once(PLAIN_VALUE.0)?;
        // A line that starts with an action holds no value.
        let key = Some(&line[..line.find(['"', '\'', '{'])?]).filter(|key| !key.is_empty())?;
        Some(format!("{key}{}\n", Value::from(plain)))
    };
    let is_merge = |line: &str| {
        line.starts_with(' ')
            && line.trim_start().starts_with(MERGE)
            && line.trim_end().ends_with("{{ end }}")
    };
    let lines = document.split_inclusive('\n').filter(|line| !is_merge(line));
    lines.map(|line| plain_line(line).unwrap_or_else(|| line.to_owned())).collect()
}

fn line(text: &str) -> String {
    match text.trim_end() {
        "" => String::new(),
        text => format!("{text}\n"),
    }
}

/// YAML that means the same once it is rendered.
fn as_text(yaml: &str) -> String {
    let respelt = if yaml.contains(NO_VALUE) { respell_no_value(yaml) } else { None };
    escape(respelt.as_deref().unwrap_or(yaml))
}

/// The same YAML, with the space of each `<no value>` written as an escape.
fn respell_no_value(yaml: &str) -> Option<String> {
    // Only double quotes have escapes, and a control character makes the writer choose them.
    let object: Value = serde_yaml::from_str(yaml).ok()?;
    let marked = object.to_string().replace(NO_VALUE, r"<no\u0001value>");
    let quoted = text::yaml(&serde_json::from_str(&marked).ok()?).ok()?;
    Some(quoted.replace(r"<no\x01value>", r"<no\x20value>"))
}
