//! Where a value comes from, for the few that decide a permission: the names of a dynamic
//! resource, the name of a subresource, and the sort of a patch.

use std::rc::Rc;

/// An index into one function's [`Terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TermId(usize);

pub(super) enum Term {
    /// It cannot be told.
    Any,
    /// There is none, as after `return`, or inside `None`.
    Never,
    Text(Rc<str>),
    Parameter(usize),
    /// What the call at this site gives.
    Result(usize),
    /// The function that is named at this site, not yet called.
    Function(usize),
    /// A closure, with what it gives.
    Closure(TermId),
    /// Also the items of an array.
    OneOf(Vec<TermId>),
    /// A struct or a tuple, with where its other fields come from.
    Record(Vec<(Box<str>, TermId)>, TermId),
    Field(TermId, Box<str>),
    Joined(Vec<TermId>),
    /// The plural that kube guesses for a kind.
    PluralOf(TermId),
}

pub(super) struct Terms(Vec<Term>);

impl TermId {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);
}

impl Default for Terms {
    fn default() -> Self {
        Self(vec![Term::Any, Term::Never])
    }
}

impl Terms {
    pub fn add(&mut self, term: Term) -> TermId {
        self.0.push(term);
        TermId(self.0.len() - 1)
    }

    pub fn get(&self, id: TermId) -> &Term {
        &self.0[id.0]
    }

    /// For one that was added as `Any`, before its call was understood.
    pub fn set(&mut self, id: TermId, to: TermId) {
        self.0[id.0] = Term::OneOf(vec![to]);
    }

    pub fn text(&mut self, text: &str) -> TermId {
        self.add(Term::Text(text.into()))
    }

    pub fn one_of(&mut self, mut all: Vec<TermId>) -> TermId {
        all.retain(|term| *term != TermId::NEVER);
        all.dedup();
        match all[..] {
            [] => TermId::NEVER,
            [only] => only,
            _ => self.add(Term::OneOf(all)),
        }
    }

    pub fn field(&mut self, of: TermId, name: &str) -> TermId {
        if of == TermId::ANY { of } else { self.add(Term::Field(of, name.into())) }
    }

    pub fn record<'n>(&mut self, fields: impl IntoIterator<Item = (&'n str, TermId)>) -> TermId {
        let fields = fields.into_iter().map(|(name, term)| (name.into(), term));
        self.add(Term::Record(fields.collect(), TermId::ANY))
    }

    pub fn tuple(&mut self, parts: impl IntoIterator<Item = TermId>) -> TermId {
        let numbered =
            parts.into_iter().enumerate().map(|(at, term)| (at.to_string().into(), term));
        self.add(Term::Record(numbered.collect(), TermId::ANY))
    }

    /// As kube's `ApiResource` has them.
    pub fn resource(&mut self, group: &str, plural: &str) -> TermId {
        let (group, plural) = (self.text(group), self.text(plural));
        self.record([("group", group), ("plural", plural)])
    }
}
