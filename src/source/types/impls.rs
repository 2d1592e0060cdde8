//! Finds impls and traits. By the orphan rule an impl is in the crate of its trait or of a type
//! in its header, so a search of those crates misses none.

use std::rc::Rc;

use super::generics::Generics;
use super::{Head, Program, TraitRef, Ty};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{BuiltIn, DefId, Item, ModId, Namespace, Res};
use crate::source::syntax::lex::has_word;
use crate::source::syntax::skim::ItemKind;

/// The stubs whose traits any code may be using.
const WITH_TRAITS: [BuiltIn; 3] = [BuiltIn::Std, BuiltIn::Serde, BuiltIn::Others];

/// What stands before an impl's `{`.
pub(in crate::source) struct Header {
    pub item: DefId,
    pub generics: Generics,
    pub self_ty: Ty,
    pub implements: Option<TraitRef>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::source) struct Query {
    /// `None` for inherent impls.
    of_trait: Option<DefId>,
    naming: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Item(DefId),
    /// A word by which the stub of std names a sort of primitive.
    Primitive(&'static str),
}

#[derive(Default)]
pub(in crate::source) struct Impls {
    pub headers: Vec<Rc<Header>>,
    /// Why there may be more.
    pub unread: Option<Cause>,
}

/// The structs and enums that let their crate write an impl with this type in its header.
fn local_types(ty: &Ty, boxed: DefId, found: &mut Vec<DefId>) {
    found.extend(ty.adt().filter(|def| !found.contains(def)));
    if matches!(ty.head(), Head::Ref(_)) || ty.adt() == Some(boxed) {
        local_types(&ty.args()[0], boxed, found);
    }
}

/// Whether a stub's impl is for primitives or for any type, so that no search by a type's name finds it.
fn is_for_no_named_type(item: &Item) -> bool {
    let target = item
        .name()
        .rsplit(" for ")
        .next()
        .unwrap_or_default()
        .split(" where ")
        .next()
        .unwrap_or_default();
    let first_word =
        target.trim_start_matches('&').split(['<', ',']).next().unwrap_or_default().trim();
    first_word.len() == 1 || !first_word.starts_with(char::is_uppercase)
}

impl Program {
    /// Every impl of a trait that may fit these arguments.
    pub fn impls_for(&self, goal: &TraitRef) -> Vec<Rc<Impls>> {
        let mut subjects = vec![goal.def];
        goal.args.iter().for_each(|arg| local_types(arg, self.std("Box"), &mut subjects));
        // The stubs' impls for their own types are all found by `Self`.
        let is_stubs_argument = |def: &DefId| {
            *def != goal.def
                && Some(*def) != goal.args[0].adt()
                && self.names.built_in_of(*def) == Some(BuiltIn::Std)
                && goal.args[0].adt().is_some()
        };
        subjects.retain(|def| !is_stubs_argument(def));
        subjects
            .into_iter()
            .map(|def| self.impls(Query { of_trait: Some(goal.def), naming: Subject::Item(def) }))
            .collect()
    }

    pub fn inherent_impls(&self, ty: &Ty) -> Rc<Impls> {
        let naming = match ty.head() {
            Head::Adt(def) => Subject::Item(*def),
            Head::Bool => Subject::Primitive("bool"),
            Head::Char => Subject::Primitive("char"),
            Head::Str => Subject::Primitive("str"),
            Head::Int(_) => Subject::Primitive("Integer"),
            Head::Float { .. } => Subject::Primitive("Float"),
            Head::Array => Subject::Primitive("Array"),
            Head::Slice => Subject::Primitive("Slice"),
            _ => return Rc::default(),
        };
        self.impls(Query { of_trait: None, naming })
    }

    /// A quick test, by the text alone, which spares most types the parsing of their impls.
    pub(in crate::source) fn may_have_inherent(&self, def: DefId, function: &str) -> bool {
        let item = self.names.item(def);
        let is_inherent =
            |block: &&Rc<Item>| !has_word(block.name(), "for") || block.name().contains("for<");
        self.names
            .impls_naming(item.module, item.name())
            .iter()
            .filter(is_inherent)
            .any(|block| self.member(block.id, function, Namespace::Value).is_some())
    }

    /// Only a type that borrows something can change it when it is dropped, for nothing shared can be changed here.
    pub(in crate::source) fn may_act_when_dropped(&self, def: DefId) -> bool {
        let item = self.names.item(def);
        let has_drop = || {
            self.names
                .impls_naming(item.module, item.name())
                .iter()
                .any(|it| has_word(it.name(), "Drop"))
        };
        item.is_generic() && self.names.built_in_of(def).is_none() && has_drop()
    }

    fn impls(&self, query: Query) -> Rc<Impls> {
        self.names.assumptions.cached(&self.impls, query, || Rc::new(self.search(query)))
    }

    fn search(&self, query: Query) -> Impls {
        let (home, name) = match query.naming {
            Subject::Primitive(word) => (self.names.built_in_root(BuiltIn::Std), word.to_owned()),
            Subject::Item(def) => {
                let item = self.names.item(def);
                self.expand_derives(&item);
                (item.module, item.name().to_owned())
            }
        };
        let krate = self.names.crate_of(home);
        let mut items = self.names.impls_naming(home, &name);
        // These never import a trait by another name, so their text says which impls to parse.
        if krate.built_in.is_some() || krate.is_k8s_openapi() {
            let wanted = query.of_trait.map(|def| self.names.item(def));
            items.retain(|item| {
                wanted.as_ref().map_or(!has_word(item.name(), "for"), |wanted| {
                    has_word(item.name(), wanted.name())
                })
            });
            let is_of_std_trait = krate.built_in == Some(BuiltIn::Std)
                && query.of_trait.map(Subject::Item) == Some(query.naming);
            items.retain(|item| !is_of_std_trait || is_for_no_named_type(item));
        }
        let mut found = Impls { headers: Vec::new(), unread: self.names.unseen_impl(home, &name) };
        for item in items {
            let is_wanted = self
                .is_impl_of(&item, query.of_trait)
                .and_then(|()| Lookup::certain(self.names.is_enabled(&item).then_some(())));
            match is_wanted.and_then(|()| self.impl_header(&item).into()) {
                Lookup::Found(header) => found.headers.push(header),
                Lookup::Unknown(cause) => found.unread = found.unread.or(Some(cause)),
                Lookup::Absent => {}
            }
        }
        if found.headers.is_empty() {
            self.names.rely_on_whole_crate(home);
        }
        found
    }

    /// A downloaded crate is opened only for a trait that has the wanted one's name.
    fn is_impl_of(&self, item: &Item, wanted: Option<DefId>) -> Lookup<()> {
        let header = match item.impl_header() {
            Ok(header) => header,
            Err(error) => return Lookup::Unknown(error.into()),
        };
        let (Some(path), Some(wanted)) = (&header.of_trait, wanted) else {
            return Lookup::certain((header.of_trait.is_none() && wanted.is_none()).then_some(()));
        };
        let wanted = self.names.item(wanted);
        let written = self.names.resolve_path(path, item.module, Namespace::Type);
        let is_namesake = path.last_name() == wanted.name();
        match written.and_then(|res| {
            self.names.follow_reexports(res, Namespace::Type, |path| {
                !path.is_users && path.last() != wanted.name()
            })
        }) {
            Lookup::Found(Res::Item(id)) => Lookup::certain((id == wanted.id).then_some(())),
            Lookup::Found(_) => Lookup::Absent,
            Lookup::Unknown(cause) if is_namesake => {
                Lookup::Unknown(cause.or_at(Some(&item.name_span())))
            }
            Lookup::Absent if is_namesake => Lookup::Unknown(
                Cause::new(format!("cannot find the trait `{}`", wanted.name()))
                    .or_at(Some(&item.name_span())),
            ),
            Lookup::Unknown(_) | Lookup::Absent => Lookup::Absent,
        }
    }

    pub fn impl_header(&self, item: &Item) -> Result<Rc<Header>, Cause> {
        self.names.assumptions.cached(&self.impl_headers, item.id, || {
            let written = item.impl_header()?;
            let mut generics = Generics::none(item.site());
            self.declare(&mut generics, &written.generics);
            let self_ty = self.resolve_type(&written.self_ty, &generics.scope);
            generics.scope.add("Self".into(), self_ty.clone());
            let implements = written
                .of_trait
                .as_ref()
                .map(|path| self.trait_ref(path, self_ty.clone(), &generics.scope))
                .transpose()?;
            implements.iter().for_each(|implements| generics.scope.add_own_trait(implements));
            self.add_written_bounds(&mut generics, &written.generics);
            Ok(Rc::new(Header { item: item.id, generics, self_ty, implements }))
        })
    }

    /// The members of this name in the traits that code in `module` may be using.
    pub fn trait_members(&self, name: &str, module: ModId) -> Vec<DefId> {
        let krate = self.names.crate_of(module);
        let in_crate =
            self.names.assumptions.cached(&self.traits_with, (krate.id, name.to_owned()), || {
                let stubs = WITH_TRAITS
                    .into_iter()
                    .chain([self.names.schemars_in(module)])
                    .map(|stub| self.names.built_in_root(stub));
                let mut roots: Vec<ModId> = stubs.filter(|root| *root != krate.root).collect();
                roots.push(krate.root);
                let traits = roots.into_iter().flat_map(|root| self.names.traits_of(root));
                traits.filter_map(|owner| self.trait_member(&owner, name)).collect()
            });
        let mut members = in_crate.to_vec();
        if krate.is_local() {
            let imported = self.names.imported_traits(module);
            members.extend(
                imported
                    .iter()
                    .filter_map(|owner| self.trait_member(&self.names.item(*owner), name))
                    .filter(|member| !in_crate.contains(member)),
            );
        }
        members
    }

    fn trait_member(&self, owner: &Item, name: &str) -> Option<DefId> {
        let is_candidate = owner.raw.kind == ItemKind::Trait
            && owner.text().contains(name)
            && self.names.is_enabled(owner);
        Some(self.member(is_candidate.then_some(owner.id)?, name, Namespace::Value)?.id)
    }
}
