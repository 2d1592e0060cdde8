//! The leaves of `use` trees.

use syn::UseTree;

use super::args::name_of;

pub(crate) struct Import {
    /// `None` for a glob.
    pub name: Option<String>,
    pub start: PathStart,
    pub path: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PathStart {
    InScope,
    /// `::name`.
    Absolute,
    /// `extern crate name`.
    Crate,
}

impl Import {
    pub(super) fn all_of_use(used: &syn::ItemUse) -> Vec<Self> {
        let start =
            if used.leading_colon.is_some() { PathStart::Absolute } else { PathStart::InScope };
        let mut imports = Vec::new();
        flatten(&used.tree, start, &[], &mut imports);
        imports
    }

    pub(super) fn of_extern_crate(named: &syn::ItemExternCrate) -> Self {
        let name = Some(name_of(named.rename.as_ref().map_or(&named.ident, |(_, rename)| rename)));
        if named.ident == "self" {
            Self { name, start: PathStart::InScope, path: vec!["crate".into()] }
        } else {
            Self { name, start: PathStart::Crate, path: vec![name_of(&named.ident)] }
        }
    }

    pub fn is_relative(&self) -> bool {
        self.path.first().is_some_and(|first| matches!(first.as_str(), "self" | "super" | "crate"))
    }
}

fn flatten(tree: &UseTree, start: PathStart, prefix: &[String], imports: &mut Vec<Import>) {
    let extended = |ident| match name_of(ident) {
        name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
        name => [prefix, &[name]].concat(),
    };
    let (name, path) = match tree {
        UseTree::Path(step) => return flatten(&step.tree, start, &extended(&step.ident), imports),
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| flatten(tree, start, prefix, imports));
        }
        UseTree::Name(leaf) => (extended(&leaf.ident).pop(), extended(&leaf.ident)),
        UseTree::Rename(leaf) => (Some(name_of(&leaf.rename)), extended(&leaf.ident)),
        UseTree::Glob(_) => (None, prefix.to_vec()),
    };
    imports.push(Import { name, start, path });
}
