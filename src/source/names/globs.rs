//! Finds the imports that may give a name, in a module that has very many, as generated code does.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::words;
use super::{Item, ModId, Names, Res};
use crate::source::lookup::Lookup;

/// Up to here, it is quicker to try each import than to index them.
const FEW: usize = 32;

/// Each list holds positions in `imports`, in order.
pub(super) struct ImportIndex {
    imports: Rc<Vec<Rc<Item>>>,
    by_word: FxHashMap<Box<str>, Vec<usize>>,
    globs: Vec<usize>,
    is_reading_globs: Cell<bool>,
    exports: OnceCell<Exports>,
}

#[derive(Default)]
struct Exports {
    by_name: FxHashMap<Box<str>, Vec<usize>>,
    /// The globs whose names cannot all be listed. They are tried for every name.
    open: Vec<usize>,
}

fn is_glob(item: &Item) -> bool {
    item.text().contains('*')
}

impl ImportIndex {
    fn new(imports: Rc<Vec<Rc<Item>>>) -> Self {
        let mut by_word: FxHashMap<Box<str>, Vec<usize>> = FxHashMap::default();
        for (position, item) in imports.iter().enumerate() {
            for word in FxHashSet::from_iter(words(item.text())) {
                by_word.entry(word.into()).or_default().push(position);
            }
        }
        let globs = (0..imports.len()).filter(|position| is_glob(&imports[*position])).collect();
        Self {
            imports,
            by_word,
            globs,
            is_reading_globs: Cell::new(false),
            exports: OnceCell::new(),
        }
    }

    fn items(&self, positions: &[usize]) -> Vec<Rc<Item>> {
        positions.iter().map(|position| Rc::clone(&self.imports[*position])).collect()
    }
}

impl Names {
    fn import_index(&self, module: ModId, imports: &Rc<Vec<Rc<Item>>>) -> Rc<ImportIndex> {
        let mut indexes = self.import_indexes.borrow_mut();
        let new = || Rc::new(ImportIndex::new(Rc::clone(imports)));
        let index = indexes.entry(module).or_insert_with(new);
        // A macro has made more.
        if index.imports.len() != imports.len() {
            *index = new();
        }
        Rc::clone(index)
    }

    /// The module's imports whose text may have this word.
    pub(super) fn imports_with(&self, module: ModId, word: &str) -> Vec<Rc<Item>> {
        let imports = self.index.imports(module);
        if imports.len() <= FEW {
            return imports.iter().filter(|item| item.text().contains(word)).cloned().collect();
        }
        let index = self.import_index(module, &imports);
        index.items(index.by_word.get(word).map_or(&[], Vec::as_slice))
    }

    /// The module's glob imports, without some that are certain not to give this name.
    pub(super) fn globs_for(&self, module: ModId, name: &str) -> Vec<Rc<Item>> {
        let imports = self.index.imports(module);
        if imports.len() <= FEW {
            return imports.iter().filter(|item| is_glob(item)).cloned().collect();
        }
        let index = self.import_index(module, &imports);
        // A module that is being expanded does not have all its names yet.
        if index.globs.len() > FEW
            && self.expanding.get() == 0
            && !index.is_reading_globs.replace(true)
        {
            let under_way = self.resolving.take();
            index.exports.set(self.read_globs(module, &index)).ok();
            self.resolving.replace(under_way);
        }
        let Some(exports) = index.exports.get() else { return index.items(&index.globs) };
        let listed = exports.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let mut positions = [listed, &exports.open].concat();
        positions.sort_unstable();
        index.items(&positions)
    }

    fn read_globs(&self, module: ModId, index: &ImportIndex) -> Exports {
        let mut exports = Exports::default();
        for &position in &index.globs {
            let (mut names, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([module]));
            let listing = || self.list_glob(&index.imports[position], &mut names, &mut seen);
            let listed = self.assumptions.collect(listing);
            if listed.value.is_none() || !listed.warnings.is_empty() {
                exports.open.push(position);
                continue;
            }
            names
                .into_iter()
                .for_each(|name| exports.by_name.entry(name).or_default().push(position));
        }
        exports
    }

    /// Adds all the names that an item's globs may give. `None` if they cannot be listed.
    fn list_glob(
        &self,
        item: &Item,
        names: &mut FxHashSet<Box<str>>,
        seen: &mut FxHashSet<ModId>,
    ) -> Option<()> {
        for glob in self.globs_of(item).filter(|_| self.is_enabled(item)) {
            let Lookup::Found(Res::Module(id)) = self.glob_source(item, glob) else {
                return None;
            };
            if !seen.insert(id) {
                continue;
            }
            self.expand(id);
            let source = self.module(id);
            let has_calls =
                !source.deferred.borrow().is_empty() || !source.opaque.borrow().is_empty();
            if has_calls || !source.faults.borrow().is_empty() {
                return None;
            }
            names.extend(self.index.names(id));
            for import in self.index.imports(id).iter() {
                names.extend(words(import.text()).map(Box::from));
                if is_glob(import) {
                    self.descend(|| self.list_glob(import, names, seen))??;
                }
            }
        }
        Some(())
    }
}
