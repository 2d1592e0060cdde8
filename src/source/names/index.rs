//! Finds items by a word, so that a lookup does not grow with the size of a module.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CrateId, Item, ModId};
use crate::source::syntax::lex::code_words;
use crate::source::syntax::skim::ItemKind;

#[derive(Default)]
pub(super) struct Index {
    named: RefCell<FxHashMap<ModId, ByWord>>,
    /// `use` and `extern crate` items.
    imports: RefCell<FxHashMap<ModId, Rc<Vec<Rc<Item>>>>>,
    /// Those of them that may have `#[macro_use]`.
    macro_imports: RefCell<FxHashMap<ModId, Rc<Vec<Rc<Item>>>>>,
    modules: RefCell<FxHashMap<ModId, Rc<Vec<Rc<Item>>>>>,
    crates: RefCell<FxHashMap<CrateId, CrateIndex>>,
}

#[derive(Default)]
struct CrateIndex {
    /// By each word of their headers.
    impls: ByWord,
    /// Those that stand in the body of a function or of a constant.
    impls_in_blocks: Vec<Rc<Item>>,
    traits: Vec<Rc<Item>>,
    /// The names of its `macro_rules!`.
    rules: FxHashSet<Box<str>>,
    /// Those of its constants that start in lower case, against custom.
    lower_case_constants: FxHashSet<Box<str>>,
    /// The names that follow an `as` in its imports.
    renamed: FxHashSet<Box<str>>,
    declared_modules: usize,
    /// The modules with a macro call that is not expanded.
    with_calls: Vec<ModId>,
    /// For each name, those that `as` or `type` may give to the same thing.
    aliases: FxHashMap<Box<str>, Vec<Box<str>>>,
}

#[derive(Default)]
struct ByWord(FxHashMap<Box<str>, Vec<Rc<Item>>>);

impl ByWord {
    fn add(&mut self, word: &str, item: &Rc<Item>) {
        match self.0.get_mut(word) {
            Some(known) if known.last().is_some_and(|last| last.id == item.id) => {}
            Some(known) => known.push(Rc::clone(item)),
            None => drop(self.0.insert(word.into(), vec![Rc::clone(item)])),
        }
    }

    fn get(&self, word: &str) -> &[Rc<Item>] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl Index {
    pub fn add(&self, krate: CrateId, item: &Rc<Item>) {
        let push = |lists: &RefCell<FxHashMap<ModId, Rc<Vec<Rc<Item>>>>>| {
            Rc::make_mut(lists.borrow_mut().entry(item.module).or_default()).push(Rc::clone(item));
        };
        let mut crates = self.crates.borrow_mut();
        let krate = crates.entry(krate).or_default();
        let code = item.code();
        match item.raw.kind {
            ItemKind::Use | ItemKind::ExternCrate => {
                if code.contains("as") {
                    for triple in Vec::from_iter(code_words(code, 0..code.len()))
                        .windows(3)
                        .filter(|triple| triple[1] == "as")
                    {
                        krate.aliases.entry(triple[0].into()).or_default().push(triple[2].into());
                        krate.renamed.insert(triple[2].into());
                    }
                }
                if item.attributes_span().text().contains("macro_use") {
                    push(&self.macro_imports);
                }
                return push(&self.imports);
            }
            ItemKind::Impl => {
                return words(item.name())
                    .filter(|word| !matches!(*word, "impl" | "for"))
                    .for_each(|word| krate.impls.add(word, item));
            }
            ItemKind::MacroCall | ItemKind::Other => return,
            ItemKind::Mod => {
                krate.declared_modules += 1;
                push(&self.modules);
            }
            ItemKind::MacroRules => drop(krate.rules.insert(item.name().into())),
            ItemKind::Const if item.name().starts_with(char::is_lowercase) => {
                krate.lower_case_constants.insert(item.name().into());
            }
            ItemKind::Trait => krate.traits.push(Rc::clone(item)),
            ItemKind::Alias => {
                for word in words(code.split_once('=').map_or("", |(_, target)| target)) {
                    krate.aliases.entry(word.into()).or_default().push(item.name().into());
                }
            }
            _ => {}
        }
        self.named.borrow_mut().entry(item.module).or_default().add(item.name(), item);
    }

    pub fn named(&self, module: ModId, name: &str) -> Vec<Rc<Item>> {
        self.named.borrow().get(&module).map(|names| names.get(name).to_vec()).unwrap_or_default()
    }

    pub fn names(&self, module: ModId) -> Vec<Box<str>> {
        self.named
            .borrow()
            .get(&module)
            .map(|names| names.0.keys().cloned().collect())
            .unwrap_or_default()
    }

    pub fn imports(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(self.imports.borrow_mut().entry(module).or_default())
    }

    pub fn macro_imports(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(self.macro_imports.borrow_mut().entry(module).or_default())
    }

    pub fn modules(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(self.modules.borrow_mut().entry(module).or_default())
    }

    pub fn note_call(&self, krate: CrateId, module: ModId) {
        let mut crates = self.crates.borrow_mut();
        let modules = &mut crates.entry(krate).or_default().with_calls;
        if modules.last() != Some(&module) {
            modules.push(module);
        }
    }

    pub fn modules_with_calls(&self, krate: CrateId) -> Vec<ModId> {
        self.crates.borrow().get(&krate).map(|index| index.with_calls.clone()).unwrap_or_default()
    }

    pub fn declared_modules(&self, krate: CrateId) -> usize {
        self.crates.borrow().get(&krate).map_or(0, |index| index.declared_modules)
    }

    pub fn has_rules(&self, krate: CrateId, name: &str) -> bool {
        self.crates.borrow().get(&krate).is_some_and(|index| index.rules.contains(name))
    }

    /// Whether any crate so far has a `macro_rules!` of this name, or gives the name to something by `as`.
    pub fn may_name_rules(&self, name: &str) -> bool {
        let has_it =
            |index: &CrateIndex| index.rules.contains(name) || index.renamed.contains(name);
        self.crates.borrow().values().any(has_it)
    }

    /// As `may_name_rules`, for a constant whose name starts in lower case.
    pub fn may_name_constant(&self, name: &str) -> bool {
        let has_it = |index: &CrateIndex| {
            let mut of_constants =
                index.aliases.iter().filter(|(old, _)| old.starts_with(char::is_uppercase));
            index.lower_case_constants.contains(name)
                || (index.renamed.contains(name)
                    && of_constants.any(|(_, new)| new.iter().any(|new| **new == *name)))
        };
        self.crates.borrow().values().any(has_it)
    }

    pub fn note_impl_in_block(&self, krate: CrateId, item: &Rc<Item>) {
        self.crates.borrow_mut().entry(krate).or_default().impls_in_blocks.push(Rc::clone(item));
    }

    pub fn impls_in_blocks(&self, krate: CrateId) -> Vec<Rc<Item>> {
        self.crates.borrow().get(&krate).map(|it| it.impls_in_blocks.clone()).unwrap_or_default()
    }

    pub fn traits(&self, krate: CrateId) -> Vec<Rc<Item>> {
        self.crates.borrow().get(&krate).map(|index| index.traits.clone()).unwrap_or_default()
    }

    pub fn aliases(&self, krate: CrateId) -> FxHashMap<Box<str>, Vec<Box<str>>> {
        self.crates.borrow().get(&krate).map(|index| index.aliases.clone()).unwrap_or_default()
    }

    /// A name, and every other by which the crate may mean the same thing.
    pub fn spellings(&self, krate: CrateId, name: &str) -> Vec<Box<str>> {
        let mut found: Vec<Box<str>> = vec![name.into()];
        let crates = self.crates.borrow();
        let mut next = 0;
        while let Some((index, word)) = crates.get(&krate).zip(found.get(next)) {
            for alias in index.aliases.get(word).into_iter().flatten() {
                if !found.contains(alias) {
                    found.push(alias.clone());
                }
            }
            next += 1;
        }
        found
    }

    /// The impls, in the modules read so far, whose headers have any of these words.
    pub fn impls_naming(&self, krate: CrateId, words: &[Box<str>]) -> Vec<Rc<Item>> {
        let crates = self.crates.borrow();
        let Some(index) = crates.get(&krate) else { return Vec::new() };
        let mut found: Vec<Rc<Item>> =
            words.iter().flat_map(|word| index.impls.get(word)).cloned().collect();
        found.sort_by_key(|item| item.id.0);
        found.dedup_by_key(|item| item.id);
        found
    }
}
