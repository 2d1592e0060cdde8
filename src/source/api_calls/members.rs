//! The members of all impls and traits in the followed crates, by name.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Walk;
use super::body::Inference;
use super::crates::Meaning;
use super::relevance::has_code;
use super::ty::Head;
use crate::source::names::{DefId, Item, ModId, Namespace};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::TypeRef;

#[derive(Default)]
pub(super) struct Members {
    by_name: FxHashMap<Box<str>, Vec<Rc<Item>>>,
    candidates: RefCell<FxHashMap<Box<str>, Rc<Candidates>>>,
    impls: RefCell<FxHashMap<DefId, Option<Rc<Impl>>>>,
    impls_of_traits: RefCell<FxHashMap<DefId, Rc<[Rc<Impl>]>>>,
    callbacks: RefCell<FxHashMap<DefId, Rc<[Candidate]>>>,
}

pub(super) struct Impl {
    pub item: Rc<Item>,
    /// That of its `Self`. `None` if that is a generic parameter, or is not known.
    pub head: Option<Head>,
    pub of_trait: OfTrait,
    /// Code that is not followed may call its methods: they are of another crate's trait, as a
    /// server's handlers and `drop` are, or an attribute macro registers them.
    pub is_called_back: bool,
    pub members: Rc<[Rc<Item>]>,
}

impl Impl {
    pub fn is_generic(&self) -> bool {
        self.item.impl_header().is_ok_and(|header| !header.generics.parameters.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OfTrait {
    None,
    Followed(DefId),
    Foreign,
}

/// A member that an impl has, by itself or from its trait.
#[derive(Clone)]
pub(super) struct Candidate {
    pub block: Rc<Impl>,
    pub member: Rc<Item>,
}

/// All those with one name.
#[derive(Default)]
pub(super) struct Candidates {
    pub all: Vec<Candidate>,
    by_head: FxHashMap<Option<Head>, Vec<Candidate>>,
}

impl Candidate {
    /// Whether its impl is for such a type as `Box<T>` or `Option<T>`, which is taken for `T`.
    pub fn is_for_holder(&self) -> bool {
        let is_bare = |ty: &TypeRef| matches!(ty, TypeRef::Path(path) if path.arguments.is_empty());
        self.block.head.is_none()
            && self.block.item.impl_header().is_ok_and(|it| !is_bare(&it.self_ty))
    }

    /// The same, for such a type as `Arc<Store>`.
    pub fn is_for_holder_of_item(&self) -> bool {
        let is_holder = |ty: &TypeRef| matches!(ty, TypeRef::Path(path) if matches!(path.last_name(), "Arc" | "Rc" | "Box" | "Option"));
        self.block.item.impl_header().is_ok_and(|it| is_holder(&it.self_ty))
    }

    /// By the trait's name alone.
    pub fn implements(&self, name: &str) -> bool {
        let of_trait =
            self.block.item.impl_header().ok().and_then(|header| header.of_trait.as_ref());
        of_trait.is_some_and(|path| path.last_name() == name)
    }
}

impl Candidates {
    /// With `None`, those of the impls for any type.
    pub fn of(&self, head: Option<&Head>) -> &[Candidate] {
        self.by_head.get(&head.cloned()).map_or(&[], Vec::as_slice)
    }
}

impl Walk<'_> {
    /// Gives the functions, the constants and the macros of each crate.
    pub(super) fn index_members(&mut self) -> Vec<(ModId, Vec<Rc<Item>>)> {
        let mut by_crate = Vec::new();
        for &root in &self.crates.followed {
            let mut functions = Vec::new();
            for item in self.items_in(root) {
                if has_code(&item) {
                    functions.push(item);
                } else if matches!(item.raw.kind, ItemKind::Impl | ItemKind::Trait)
                    && self.is_on(&item)
                {
                    for member in self.names.all_members(&item).iter() {
                        functions.extend(has_code(member).then(|| Rc::clone(member)));
                        self.members
                            .by_name
                            .entry(member.name().into())
                            .or_default()
                            .push(Rc::clone(member));
                    }
                }
            }
            by_crate.push((root, functions));
        }
        by_crate
    }

    /// With those that stand in the bodies of functions.
    pub(super) fn items_in(&self, root: ModId) -> Vec<Rc<Item>> {
        let modules = self.names.all_modules(root);
        let mut items =
            Vec::from_iter(modules.iter().flat_map(|it| self.names.items_of(*it).to_vec()));
        items.extend(self.names.impls_in_blocks(root));
        items
    }

    pub(super) fn candidates(&self, name: &str) -> Option<Rc<Candidates>> {
        let named = self.members.by_name.get(name)?;
        if let Some(known) = self.members.candidates.borrow().get(name) {
            return Some(Rc::clone(known));
        }
        let mut found = Candidates::default();
        for member in named.iter().filter(|member| self.is_on(member)) {
            for block in self.impls_with(member) {
                let candidate = Candidate { block, member: Rc::clone(member) };
                let of_head = found.by_head.entry(candidate.block.head.clone()).or_default();
                of_head.push(candidate.clone());
                found.all.push(candidate);
            }
        }
        let found = Rc::new(found);
        self.members.candidates.borrow_mut().insert(name.into(), Rc::clone(&found));
        Some(found)
    }

    /// The impl that a member is in, or else those that take it from their trait.
    fn impls_with(&self, member: &Item) -> Vec<Rc<Impl>> {
        let Some(owner) = member.owner.map(|id| self.names.item(id)) else { return Vec::new() };
        if owner.raw.kind == ItemKind::Impl {
            return Vec::from_iter(self.read_impl(&owner));
        }
        let lacks_it = |block: &&Rc<Impl>| {
            !block.members.iter().any(|own| own.name() == member.name() && self.is_on(own))
        };
        self.impls_of(owner.id).iter().filter(lacks_it).cloned().collect()
    }

    pub(super) fn impls_of(&self, of_trait: DefId) -> Rc<[Rc<Impl>]> {
        if let Some(known) = self.members.impls_of_traits.borrow().get(&of_trait) {
            return Rc::clone(known);
        }
        let definition = self.names.item(of_trait);
        let naming = |root: &ModId| self.names.impls_naming(*root, definition.name());
        let blocks =
            self.crates.followed.iter().flat_map(naming).filter_map(|it| self.read_impl(&it));
        let found = Rc::from_iter(blocks.filter(|it| it.of_trait == OfTrait::Followed(of_trait)));
        self.members.impls_of_traits.borrow_mut().insert(of_trait, Rc::clone(&found));
        found
    }

    /// Whether a type has a followed trait that another has too.
    pub(super) fn shares_a_trait(&self, ty: DefId) -> bool {
        let definition = self.names.item(ty);
        let naming = self.names.impls_naming(definition.module, definition.name());
        let mut blocks = naming.iter().filter_map(|it| self.read_impl(it));
        blocks.any(
            |block| matches!(block.of_trait, OfTrait::Followed(it) if self.impls_of(it).len() > 1),
        )
    }

    /// The methods of a type that code which is not followed may call, and that may lead to a request.
    pub(super) fn callbacks(&self, ty: DefId) -> Rc<[Candidate]> {
        if let Some(known) = self.members.callbacks.borrow().get(&ty) {
            return Rc::clone(known);
        }
        let (names, definition) = (self.names, self.names.item(ty));
        // As `From<Settings>` is, an impl may be for another crate's type.
        let is_called_back = |block: &Rc<Impl>| match block.head {
            Some(Head::Item(id)) => block.is_called_back && id == ty,
            Some(Head::Foreign(_)) => block.is_called_back,
            _ => false,
        };
        let has_relevant = |block: &&Rc<Item>| {
            names.all_members(block).iter().any(|it| self.relevant.contains(&it.id))
        };
        let mut found = Vec::new();
        let naming = names.impls_naming(definition.module, definition.name());
        for block in naming
            .iter()
            .filter(has_relevant)
            .filter_map(|it| self.read_impl(it))
            .filter(is_called_back)
        {
            let functions =
                block.members.iter().filter(|it| self.relevant.contains(&it.id) && self.is_on(it));
            found.extend(
                functions.map(|it| Candidate { block: Rc::clone(&block), member: Rc::clone(it) }),
            );
        }
        let found = Rc::from(found);
        self.members.callbacks.borrow_mut().insert(ty, Rc::clone(&found));
        found
    }

    /// `None` if it is off, or does not parse.
    pub(super) fn read_impl(&self, item: &Rc<Item>) -> Option<Rc<Impl>> {
        if let Some(known) = self.members.impls.borrow().get(&item.id) {
            return known.clone();
        }
        let read = item.impl_header().ok().filter(|_| self.is_on(item)).map(|header| {
            let of_trait = header.of_trait.as_ref().map_or(OfTrait::None, |path| {
                match self.crates.resolve(
                    &path.names,
                    path.is_absolute,
                    item.module,
                    Namespace::Type,
                ) {
                    Meaning::Item(definition) => OfTrait::Followed(definition.id),
                    _ => OfTrait::Foreign,
                }
            });
            let attrs = self.names.attrs_of(item);
            let is_registered = of_trait == OfTrait::None
                && self.names.unknown_attribute_macro(&attrs, item.module).is_some()
                && !attrs.iter().any(|attr| attr.last_name().contains("mock"));
            let is_called_back = is_registered || of_trait == OfTrait::Foreign;
            let head = Inference::new(self).head_of_impl(item, header);
            Rc::new(Impl {
                item: Rc::clone(item),
                head,
                of_trait,
                is_called_back,
                members: self.names.all_members(item),
            })
        });
        self.members.impls.borrow_mut().insert(item.id, read.clone());
        read
    }
}
