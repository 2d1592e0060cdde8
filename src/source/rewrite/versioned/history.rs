//! What `#[versioned]` on a field or a variant says of its earlier forms.

use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::names::VersionName;

use super::options::{Options, Version};
use crate::source::rewrite::splice::{Member, Splice};
use crate::source::rewrite::{arguments, code_of, named};

#[derive(Default)]
pub(super) struct History {
    added: Option<VersionName>,
    /// Oldest first.
    changes: Vec<Change>,
    deprecated: Option<VersionName>,
}

struct Change {
    since: VersionName,
    from_name: Option<String>,
    from_type: Option<String>,
}

impl History {
    pub fn read(member: &Member, options: &Options) -> Result<Self, Diagnostic> {
        let mut history = Self::default();
        for attr in member.attrs.iter().filter(|attr| attr.is("versioned")) {
            for action in arguments(attr, &["added", "changed", "deprecated", "nested", "hint"])? {
                let since = |known| options.since(&action, &arguments(&action, known)?);
                match action.last_name() {
                    "added" => history.added = Some(since(&["since", "default"])?),
                    "deprecated" => history.deprecated = Some(since(&["since", "note"])?),
                    "changed" => {
                        let known =
                            ["since", "from_name", "from_type", "upgrade_with", "downgrade_with"];
                        let stated = arguments(&action, &known)?;
                        history.changes.push(Change {
                            since: options.since(&action, &stated)?,
                            from_name: named(&stated, "from_name").map(code_of).transpose()?,
                            from_type: named(&stated, "from_type").map(code_of).transpose()?,
                        });
                    }
                    // These bear only on conversions.
                    "hint" => drop(arguments(&action, &["option", "vec"])?),
                    _ => {}
                }
            }
        }
        history.changes.sort_by_key(|change| change.since);
        Ok(history)
    }

    /// The source has a member as it is last, so each later change is undone.
    pub fn write(&self, member: &Member, version: &Version, splice: &mut Splice) {
        if self.added.is_some_and(|since| version.age < since) {
            return splice.skip_to(member.end);
        }
        let later = || self.changes.iter().filter(|change| version.age < change.since);
        let written = member.name.text();
        let (attribute, name) = match self.deprecated {
            Some(since) if version.age < since => {
                let prefix = if member.ty.is_some() { "deprecated_" } else { "Deprecated" };
                ("", written.strip_prefix(prefix).unwrap_or(written))
            }
            Some(_) => ("#[deprecated] ", written),
            None => ("", written),
        };

        let visibility = if member.ty.is_some() { "pub " } else { "" };
        splice.replace(&member.visibility, &format!("{attribute}{visibility}"));
        splice
            .replace(&member.name, later().find_map(|it| it.from_name.as_deref()).unwrap_or(name));
        if let Some((ty, earlier)) =
            member.ty.as_ref().zip(later().find_map(|it| it.from_type.as_ref()))
        {
            splice.replace(ty, earlier);
        }
        splice.copy_to(member.end);
    }
}
