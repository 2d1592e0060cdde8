//! Changes one component of a container image's name.

use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

use super::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum Component {
    Registry,
    Repository,
    /// The tag, else the digest.
    Tag,
}

/// The grammar of the OCI distribution project. Its groups are the name, the tag and the digest.
static REFERENCE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
    let host = format!(r"(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?");
    let segment = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
    let digest = "[A-Za-z][A-Za-z0-9]*(?:[-_+.][A-Za-z][A-Za-z0-9]*)*:[0-9a-fA-F]{32,}";
    let name = format!("(?:{host}/)?{segment}(?:/{segment})*");
    Regex::new(&format!(r"^({name})(?::(\w[\w.-]{{0,127}}))?(?:@({digest}))?$")).ok()
});

/// A component that is absent is empty.
struct Image {
    registry: String,
    repository: String,
    tag: String,
    digest: String,
}

impl Image {
    fn parse(text: &str) -> Option<Self> {
        let groups = REFERENCE.as_ref()?.captures(text)?;
        let [name, tag, digest] =
            [1, 2, 3].map(|at| groups.get(at).map_or("", |part| part.as_str()));
        let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
        let parts = name.split_once('/').filter(|(first, _)| is_host(first));
        let (registry, repository) = parts.unwrap_or(("", name));
        let [registry, repository, tag, digest] =
            [registry, repository, tag, digest].map(str::to_owned);
        Some(Self { registry, repository, tag, digest })
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.registry.is_empty() {
            write!(f, "{}/", self.registry)?;
        }
        f.write_str(&self.repository)?;
        let suffixes = [(':', &self.tag), ('@', &self.digest)];
        let mut present = suffixes.iter().filter(|(_, part)| !part.is_empty());
        present.try_for_each(|(sign, part)| write!(f, "{sign}{part}"))
    }
}

/// The new name, or why there is none. Karmada would write a broken name, or change nothing.
pub(super) fn change(
    old: &str,
    component: Component,
    operator: Operator,
    value: &str,
) -> Result<String, String> {
    let mut image = Image::parse(old).ok_or_else(|| format!("`{old}` is no image's name"))?;
    let changed = |part: &str| match operator {
        Operator::Add => format!("{part}{value}"),
        Operator::Remove => String::new(),
        Operator::Replace => value.to_owned(),
    };
    match component {
        Component::Registry => image.registry = changed(&image.registry),
        Component::Repository => image.repository = changed(&image.repository),
        // As in Karmada, an empty tag is no tag to set.
        Component::Tag if value.is_empty() && operator != Operator::Remove => {}
        // A digest that stayed would still decide what runs.
        Component::Tag => {
            let new = changed(if image.tag.is_empty() { &image.digest } else { &image.tag });
            (image.tag, image.digest) =
                if new.contains(':') { (String::new(), new) } else { (new, String::new()) };
        }
    }
    let new = image.to_string();
    let keeps_its_parts = |read: &Image| read.tag == image.tag && read.digest == image.digest;
    match Image::parse(&new).filter(keeps_its_parts) {
        Some(_) => Ok(new),
        None => Err(format!("`{old}` would become `{new}`, which is no image's name")),
    }
}
