//! The leaves of `use` trees.

use std::cell::OnceCell;

use syn::UseTree;

use super::{Item, ModId, Names};
use crate::source::syntax::args::name_of;

pub(super) struct Import {
    /// `None` for a glob.
    pub name: Option<String>,
    pub start: PathStart,
    pub path: Vec<String>,
    /// For a glob, the module that it is certain to be of.
    pub source: OnceCell<ModId>,
}

impl Import {
    fn new(name: Option<String>, start: PathStart, path: Vec<String>) -> Self {
        Self { name, start, path, source: OnceCell::new() }
    }

    pub fn is_relative(&self) -> bool {
        self.path.first().is_some_and(|first| matches!(first.as_str(), "self" | "super" | "crate"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PathStart {
    InScope,
    /// `::name`.
    Absolute,
    /// `extern crate name`.
    Crate,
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
    imports.push(Import::new(name, start, path));
}

impl Names {
    pub(super) fn imports<'a>(&self, item: &'a Item) -> &'a [Import] {
        item.imports.get_or_init(|| {
            let mut imports = Vec::new();
            match self.parse_once(item) {
                Ok(syn::Item::Use(used)) => {
                    let start = if used.leading_colon.is_some() {
                        PathStart::Absolute
                    } else {
                        PathStart::InScope
                    };
                    flatten(&used.tree, start, &[], &mut imports);
                }
                Ok(syn::Item::ExternCrate(named)) => {
                    let name = Some(name_of(
                        named.rename.as_ref().map_or(&named.ident, |(_, rename)| rename),
                    ));
                    imports.push(match named.ident == "self" {
                        true => Import::new(name, PathStart::InScope, vec!["crate".into()]),
                        false => Import::new(name, PathStart::Crate, vec![name_of(&named.ident)]),
                    });
                }
                Ok(_) => {}
                Err(fault) => self.report(item.module, fault),
            }
            imports
        })
    }
}
