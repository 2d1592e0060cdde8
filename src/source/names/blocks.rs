//! The items inside functions and constants, and the search for impls, which hold wherever they are written.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{SourceFile, Span};
use proc_macro2::TokenStream;

use super::resolve::defines;
use super::{Crate, Item, ModId, Names, Namespace, Site};
use crate::source::lookup::Cause;
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::lex::has_word;
use crate::source::syntax::skim::{ItemKind, skim_block};
use crate::source::syntax::tokens::to_source;

/// A file's address, and where in it the block starts.
pub(super) type BlockKey = (usize, usize);

#[derive(Clone)]
pub(super) struct Block {
    /// A module with no name. A block with no items has none.
    module: Option<ModId>,
    nested: Rc<[Range<usize>]>,
}

impl Names {
    /// The scope inside a block that stands at `site`. `inside` is what its braces hold.
    pub fn enter_block(&self, site: Site, inside: &Span) -> Site {
        self.block(site, &inside.file, inside.range.clone())
            .module
            .map_or(site, |module| Site { module, position: usize::MAX })
    }

    /// As `enter_block`, for items that a macro has put together from several places.
    pub fn enter_made_block(&self, site: Site, items: TokenStream, call: &Span) -> Site {
        let file = SourceFile::expansion(call, to_source(items));
        self.enter_block(site, &Span::new(&file, 0..file.text.len()))
    }

    /// Whether a block defines a name, or has an import that names it.
    pub fn block_may_have(&self, block: ModId, name: &str, namespace: Namespace) -> bool {
        self.index.named(block, name).iter().any(|item| defines(item, namespace))
            || self.imports_with(block, name).iter().any(|item| self.names_import(item, name))
    }

    /// Whether a name in lower case may be a constant's, or a variant's by an `as`.
    pub fn may_name_constant(&self, name: &str, module: ModId) -> bool {
        let krate = self.crate_of(module);
        if krate.built_in.is_some() {
            return false;
        }
        if krate.is_local() {
            self.index_whole(&krate);
        }
        self.index.may_name_constant(name)
    }

    fn block(&self, site: Site, file: &Arc<SourceFile>, inside: Range<usize>) -> Block {
        let key = (Arc::as_ptr(file) as usize, inside.start);
        if let Some(known) = self.blocks.borrow().get(&key) {
            return known.clone();
        }
        let skimmed = skim_block(&file.text, inside);
        let module = (!skimmed.items.is_empty()).then(|| {
            let parent = self.module(site.module);
            let module = self.new_module(parent.krate, Some(site), "", parent.dirs.clone());
            let items = skimmed.items.into_iter().map(|raw| ItemSyntax::new(file, raw));
            let added = self.register(module, &Vec::from_iter(items), None);
            for item in
                added.iter().filter(|it| matches!(it.raw.kind, ItemKind::Impl | ItemKind::Trait))
            {
                self.index.note_impl_in_block(parent.krate, item);
            }
            module
        });
        let block = Block { module, nested: skimmed.nested.into() };
        self.blocks.borrow_mut().insert(key, block.clone());
        block
    }

    /// The impls of a crate whose headers may name an item called `name`, with their `cfg` not yet asked.
    /// It cannot miss one: every other name for the item is tried too.
    pub fn impls_naming(&self, home: ModId, name: &str) -> Vec<Rc<Item>> {
        let krate = self.crate_of(home);
        // k8s-openapi keeps each type with its impls, and has thousands of modules.
        if krate.is_k8s_openapi() {
            let is_named =
                |item: &&Rc<Item>| item.raw.kind == ItemKind::Impl && item.name().contains(name);
            return self.items_of(home).iter().filter(is_named).cloned().collect();
        }
        self.index_whole(&krate);
        let spellings = self.index.spellings(krate.id, name);
        for module in self.index.modules_with_calls(krate.id) {
            spellings.iter().for_each(|word| self.expand_deferred(module, word));
        }
        self.index.impls_naming(krate.id, &spellings)
    }

    /// A quick test, by the text alone, for any impl of a trait that can be seen to be for a type.
    pub fn may_implement_traits(&self, ty: &Item) -> bool {
        let blocks = self.impls_naming(ty.module, ty.name());
        let has_any = blocks.iter().any(|block| has_word(block.name(), "for"));
        if !has_any {
            self.rely_on_whole_crate(ty.module);
        }
        has_any
    }

    /// The impls of a crate that stand in the bodies of its functions, and the traits beside them.
    pub fn impls_in_blocks(&self, module: ModId) -> Vec<Rc<Item>> {
        let krate = self.crate_of(module);
        self.index_whole(&krate);
        self.index.impls_in_blocks(krate.id)
    }

    /// For each name, those that `as` or `type` may give to the same thing in a crate.
    pub fn aliases_in(
        &self,
        module: ModId,
    ) -> impl Iterator<Item = (Box<str>, Vec<Box<str>>)> + use<> {
        self.index.aliases(self.module(module).krate).into_iter()
    }

    /// The traits that a crate defines.
    pub fn traits_of(&self, module: ModId) -> Vec<Rc<Item>> {
        let krate = self.crate_of(module);
        if krate.is_k8s_openapi() {
            return Vec::new();
        }
        self.index_whole(&krate);
        self.index.traits(krate.id)
    }

    /// Why a crate may have an impl for `name` that `impls_naming` does not give: a macro that
    /// cannot be expanded names it.
    pub fn unseen_impl(&self, home: ModId, name: &str) -> Option<Cause> {
        let krate = self.crate_of(home);
        let calls = self
            .index
            .modules_with_calls(krate.id)
            .into_iter()
            .flat_map(|module| self.module(module).opaque.borrow().clone());
        let call = calls
            .into_iter()
            .find(|call| call.macro_name() != "include" && has_word(call.text(), name))?;
        let reason = format!(
            "the macro `{}!` may implement it, but cannot be expanded without compiling",
            call.macro_name()
        );
        Some(Cause { reason, span: Some(call.name_span()) })
    }

    /// Notes that the absence of an impl was relied on, so that a fault in any file of the crate matters.
    pub fn rely_on_whole_crate(&self, home: ModId) {
        let root = self.module(self.crate_of(home).root);
        if !root.is_searched.replace(true) && !self.crate_of(home).is_k8s_openapi() {
            self.all_modules(home)
                .iter()
                .for_each(|module| self.module(*module).is_searched.set(true));
        }
    }

    fn index_whole(&self, krate: &Crate) {
        if krate.has_indexed_blocks.replace(true) {
            return;
        }
        for &module in self.all_modules(krate.root).iter().filter(|_| krate.built_in.is_none()) {
            self.assumptions.collect(|| self.index_blocks_in(&self.written_items(module)));
        }
    }

    fn index_blocks_in(&self, items: &[Rc<Item>]) {
        for item in items {
            let Some(body) =
                item.raw.body.clone().filter(|body| may_hold_impl(&item.file.text[body.clone()]))
            else {
                continue;
            };
            match item.raw.kind {
                ItemKind::Const | ItemKind::Fn if self.is_enabled(item) => {
                    self.index_block(item.site(), &item.file, body)
                }
                ItemKind::Impl if self.is_enabled(item) => {
                    self.index_blocks_in(&self.members(item))
                }
                _ => {}
            }
        }
    }

    fn index_block(&self, site: Site, file: &Arc<SourceFile>, inside: Range<usize>) {
        self.descend(|| {
            let block = self.block(site, file, inside);
            let site = block.module.map_or(site, |module| Site { module, position: usize::MAX });
            if let Some(module) = block.module {
                self.index_blocks_in(&self.items_of(module));
            }
            for nested in
                block.nested.iter().filter(|nested| may_hold_impl(&file.text[(*nested).clone()]))
            {
                self.index_block(site, file, nested.clone());
            }
        });
    }
}

/// An impl starts a statement, whereas `impl Trait` in a type follows a sign.
fn may_hold_impl(text: &str) -> bool {
    text.match_indices("impl").any(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        text[at + 4..].starts_with([' ', '<', '\n'])
            && (before.is_empty() || before.ends_with(['\n', '{', '}', ';', ']']))
    })
}
