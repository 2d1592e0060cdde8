//! Finds items by a word, so that a lookup does not grow with the size of a module.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::syntax::skim::ItemKind;
use super::tree::{Item, ModId};

#[derive(Default)]
pub(super) struct Index {
    named: RefCell<HashMap<ModId, Names>>,
    /// `use` and `extern crate` items.
    imports: RefCell<HashMap<ModId, Rc<Vec<Rc<Item>>>>>,
    modules: RefCell<HashMap<ModId, Rc<Vec<Rc<Item>>>>>,
    /// By each word of their headers.
    impls: RefCell<Names>,
}

#[derive(Default)]
struct Names(HashMap<Box<str>, Vec<Rc<Item>>>);

impl Names {
    fn add(&mut self, word: &str, item: &Rc<Item>) {
        let known = self.0.entry(word.into()).or_default();
        if known.last().is_none_or(|last| last.id != item.id) {
            known.push(Rc::clone(item));
        }
    }

    fn get(&self, word: &str) -> Vec<Rc<Item>> {
        self.0.get(word).cloned().unwrap_or_default()
    }
}

impl Index {
    pub fn add(&self, item: &Rc<Item>) {
        if item.raw.kind == ItemKind::Mod {
            Rc::make_mut(self.modules.borrow_mut().entry(item.module).or_default())
                .push(Rc::clone(item));
        }
        match item.raw.kind {
            ItemKind::Use | ItemKind::ExternCrate => {
                Rc::make_mut(self.imports.borrow_mut().entry(item.module).or_default())
                    .push(Rc::clone(item))
            }
            ItemKind::Impl => item
                .name()
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
                .for_each(|word| self.impls.borrow_mut().add(word, item)),
            ItemKind::MacroCall | ItemKind::Other => {}
            _ => self.named.borrow_mut().entry(item.module).or_default().add(item.name(), item),
        }
    }

    pub fn named(&self, module: ModId, name: &str) -> Vec<Rc<Item>> {
        self.named.borrow().get(&module).map(|names| names.get(name)).unwrap_or_default()
    }

    pub fn imports(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(self.imports.borrow_mut().entry(module).or_default())
    }

    pub fn modules(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(self.modules.borrow_mut().entry(module).or_default())
    }

    /// Those of all the modules that have been read.
    pub fn impls_naming(&self, word: &str) -> Vec<Rc<Item>> {
        self.impls.borrow().get(word)
    }
}
