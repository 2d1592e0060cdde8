//! Types, as far as they tell which function a call means and which resource it is about.
//!
//! What only holds one value is left out: `&Arc<Mutex<T>>`, `Option<T>` and a future of `T` are
//! all `T`. So `.await`, `?` and most of std change no type, and need no rule.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crdgen_base::names::VersionName;

use crate::source::names::{DefId, Extern};

/// Generic arguments nested deeper than this are unknown, so that a function which calls itself
/// with a larger type has an end.
const DEEPEST: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    /// Only outside a [`Table`], which has a variable in its place.
    Unknown,
    Var(usize),
    Of(Head, Rc<[Ty]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Head {
    /// A struct or an enum of a crate that the walk follows.
    Item(DefId),
    /// `dyn` or `impl` of such a crate's trait, with the trait's arguments.
    Dyn(DefId),
    Foreign(Rc<Foreign>),
    /// A list, a set, an iterator, a stream or a channel, with its item.
    Many,
    /// With its key and its value.
    Map,
    Tuple,
    /// With its parameters, and then its result.
    Function,
    /// Text, a number, or a part of one of Kubernetes' objects.
    Plain,
}

/// An item of a crate that the walk does not follow.
#[derive(Debug)]
pub(super) struct Foreign {
    pub standing: Standing,
    pub krate: String,
    /// The modules around it, and its own name.
    pub names: Vec<String>,
    /// The way to its source, if that has not been opened.
    pub path: Option<Extern>,
}

/// What a crate has to do with the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Standing {
    /// It is the project's, or it links kube. Its functions are walked.
    Followed,
    Kube,
    /// k8s-openapi.
    Kubernetes,
    /// It elects a leader, with these verbs on leases.
    Election(&'static [&'static str]),
    Kubert,
    /// It may link kube, and its source cannot be had.
    Unread,
    Unrelated,
}

impl Foreign {
    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// The module or the type that it is in.
    pub fn owner(&self) -> &str {
        self.names.iter().nth_back(1).map_or("", String::as_str)
    }

    /// For one of k8s-openapi's, the module of its API group: the one before the version.
    pub fn group_module(&self) -> Option<&str> {
        let is_version = |name: &String| VersionName::parse(name).is_some();
        let version = self.names.iter().rposition(is_version)?;
        (self.standing == Standing::Kubernetes).then_some(self.names.get(version.checked_sub(1)?)?)
    }

    /// Crates hand their types on under many paths, and kube is several crates.
    fn identity(&self) -> (Standing, Option<&str>, &str) {
        let krate = (self.standing == Standing::Unrelated).then_some(self.krate.as_str());
        (self.standing, krate.or(self.group_module()), self.name())
    }
}

impl PartialEq for Foreign {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Foreign {}

impl Hash for Foreign {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Head {
    /// The name of a type of kube's.
    pub fn in_kube(&self) -> Option<&str> {
        match self {
            Self::Foreign(it) if it.standing == Standing::Kube => Some(it.name()),
            _ => None,
        }
    }
}

impl Ty {
    pub fn new(head: Head, args: impl IntoIterator<Item = Self>) -> Self {
        Self::Of(head, args.into_iter().collect())
    }

    pub fn plain() -> Self {
        Self::new(Head::Plain, [])
    }

    pub fn many(item: Self) -> Self {
        Self::new(Head::Many, [item])
    }

    pub fn function(parameters: impl IntoIterator<Item = Self>, result: Self) -> Self {
        Self::new(Head::Function, parameters.into_iter().chain([result]))
    }

    pub fn of_kube(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        let (standing, krate) = (Standing::Kube, "kube".to_owned());
        let foreign = Foreign { standing, krate, names: vec![name.to_owned()], path: None };
        Self::new(Head::Foreign(Rc::new(foreign)), args)
    }

    /// k8s-openapi's `CustomResourceDefinition`.
    pub fn of_crd() -> Self {
        let (standing, krate) = (Standing::Kubernetes, "k8s_openapi".to_owned());
        let names = ["apiextensions", "v1", "CustomResourceDefinition"].map(str::to_owned).into();
        Self::new(Head::Foreign(Rc::new(Foreign { standing, krate, names, path: None })), [])
    }

    pub fn head(&self) -> Option<&Head> {
        if let Self::Of(head, _) = self { Some(head) } else { None }
    }

    pub fn args(&self) -> &[Self] {
        if let Self::Of(_, args) = self { args } else { &[] }
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::Of(_, args) if args.iter().all(Self::is_known))
    }
}

/// Type variables, and the unification that gives them their values.
///
/// The code is taken to compile. So where two types do not fit, one of them is a wrong guess,
/// and nothing is learnt from it.
#[derive(Default)]
pub(super) struct Table {
    values: Vec<Option<Ty>>,
}

impl Table {
    pub fn fresh(&mut self) -> Ty {
        self.values.push(None);
        Ty::Var(self.values.len() - 1)
    }

    /// The type with its outermost variable replaced by its value, if it has one.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Ty::Var(index) = ty
            && let Some(value) = &self.values[*index]
        {
            ty = value;
        }
        ty.clone()
    }

    /// As it is known so far, with no variable in it. Closures are left out, so that a function
    /// is not walked again for each one that it is given.
    pub fn closed(&self, ty: &Ty) -> Ty {
        self.closed_to(ty, DEEPEST)
    }

    fn closed_to(&self, ty: &Ty, depth: usize) -> Ty {
        match self.shallow(ty) {
            Ty::Of(head, args) if depth > 0 && head != Head::Function => {
                Ty::new(head, args.iter().map(|arg| self.closed_to(arg, depth - 1)))
            }
            _ => Ty::Unknown,
        }
    }

    /// The other way: with a new variable for each part that is unknown.
    pub fn opened(&mut self, ty: &Ty) -> Ty {
        match ty {
            Ty::Of(head, args) => Ty::new(head.clone(), args.iter().map(|arg| self.opened(arg))),
            Ty::Unknown | Ty::Var(_) => self.fresh(),
        }
    }

    pub fn unify(&mut self, a: &Ty, b: &Ty) {
        self.unify_to(a, b, DEEPEST);
    }

    // A variable may come to hold itself, which is why every recursion here has a depth.
    fn unify_to(&mut self, a: &Ty, b: &Ty, depth: usize) {
        match (self.shallow(a), self.shallow(b)) {
            (Ty::Var(first), Ty::Var(second)) if first == second => {}
            // The later one points at the earlier, which keeps the chains short.
            (Ty::Var(first), Ty::Var(second)) => {
                self.values[first.max(second)] = Some(Ty::Var(first.min(second)));
            }
            (Ty::Var(index), known @ Ty::Of(..)) | (known @ Ty::Of(..), Ty::Var(index)) => {
                self.values[index] = Some(known);
            }
            _ if depth == 0 => {}
            // Pairs are collected into a map.
            (Ty::Of(Head::Map, pair), Ty::Of(Head::Many, item))
            | (Ty::Of(Head::Many, item), Ty::Of(Head::Map, pair)) => {
                self.unify_to(&item[0], &Ty::Of(Head::Tuple, pair), depth - 1);
            }
            (Ty::Of(first, these), Ty::Of(second, those))
                if first == second
                    && (these.len() == those.len() || matches!(first, Head::Foreign(_))) =>
            {
                for (this, that) in these.iter().zip(those.iter()) {
                    self.unify_to(this, that, depth - 1);
                }
            }
            _ => {}
        }
    }

    /// Whether nothing that is known of the two tells them apart.
    pub fn may_fit(&self, a: &Ty, b: &Ty) -> bool {
        fn fit(a: &Ty, b: &Ty) -> bool {
            match (a, b) {
                (Ty::Of(first, these), Ty::Of(second, those)) => {
                    first == second && these.iter().zip(those.iter()).all(|(a, b)| fit(a, b))
                }
                _ => true,
            }
        }
        fit(&self.closed(a), &self.closed(b))
    }

    /// The type of a value that is one of these. They differ only where they become a `dyn`.
    pub fn common(&mut self, all: &[Ty]) -> Ty {
        let common = self.fresh();
        for ty in all {
            if !self.may_fit(&common, ty) {
                let mut known = all.iter().map(|ty| self.shallow(ty));
                let object = known.find(|ty| matches!(ty.head(), Some(Head::Dyn(_))));
                return object.unwrap_or_else(|| self.fresh());
            }
            self.unify(&common, ty);
        }
        common
    }
}
