//! The answers of the reader. "It is not there" and "I cannot tell" are never the same value.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};

/// Only `Absent` lets a search go on. There is no conversion to `Option`, which would lose that.
#[must_use]
#[derive(Clone, Debug)]
pub(super) enum Lookup<T> {
    Found(T),
    Absent,
    Unknown(Cause),
}

/// Why something cannot be known without compiling.
#[derive(Clone, Debug)]
pub(super) struct Cause {
    pub reason: String,
    pub span: Option<Span>,
}

/// The value of an `Unknown` or an `Absent` is returned from the calling function.
macro_rules! found {
    ($lookup:expr) => {
        match $lookup {
            $crate::source::lookup::Lookup::Found(value) => value,
            $crate::source::lookup::Lookup::Absent => return $crate::source::lookup::Lookup::Absent,
            $crate::source::lookup::Lookup::Unknown(cause) => {
                return $crate::source::lookup::Lookup::Unknown(cause)
            }
        }
    };
}
pub(super) use found;

impl<T> Lookup<T> {
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown(Cause::new(reason))
    }

    /// The result of a search that cannot miss.
    pub fn certain(found: Option<T>) -> Self {
        found.map_or(Self::Absent, Self::Found)
    }

    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Absent => next(),
            answer => answer,
        }
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Lookup<U>) -> Lookup<U> {
        next(found!(self))
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Lookup<U> {
        Lookup::Found(change(found!(self)))
    }

    /// The first answer that is not `Absent`.
    pub fn first(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().find(|answer| !matches!(answer, Self::Absent)).unwrap_or(Self::Absent)
    }

    /// For what the code needs in order to compile, so that its absence is a cause too.
    pub fn required(self, absence: impl FnOnce() -> String) -> Result<T, Cause> {
        match self {
            Self::Found(value) => Ok(value),
            Self::Absent => Err(Cause::new(absence())),
            Self::Unknown(cause) => Err(cause),
        }
    }
}

impl<T> From<Result<T, Cause>> for Lookup<T> {
    fn from(result: Result<T, Cause>) -> Self {
        result.map_or_else(Self::Unknown, Self::Found)
    }
}

impl Cause {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), span: None }
    }

    /// Gives it a place, unless it has one.
    pub fn or_at(self, span: Option<&Span>) -> Self {
        Self { span: self.span.or_else(|| span.cloned()), ..self }
    }

    pub fn diagnose(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).or_at(self.span.as_ref()).with_note(self.reason)
    }
}

impl From<&Diagnostic> for Cause {
    fn from(fault: &Diagnostic) -> Self {
        // Nothing else would name the one way out of this.
        let way_out = fault.help().filter(|_| fault.code() == Code::Outside);
        let parts: Vec<&str> =
            [fault.message()].into_iter().chain(fault.notes()).chain(way_out).collect();
        Self { reason: parts.join(": "), span: fault.span().cloned() }
    }
}

impl From<Diagnostic> for Cause {
    fn from(fault: Diagnostic) -> Self {
        Self::from(&fault)
    }
}

/// What the lookups under way have had to assume, such as that an unknown `cfg` is off.
///
/// Whoever lowers a field collects these as warnings on that field. Outside of that they are
/// dropped, so an unknown that touches no kind stays quiet.
#[derive(Default)]
pub(super) struct Assumptions(RefCell<Vec<Vec<Diagnostic>>>);

/// A cached answer. Each use of it makes its assumptions again.
#[derive(Clone)]
pub(super) struct Assumed<T> {
    pub value: T,
    pub warnings: Vec<Diagnostic>,
}

impl Assumptions {
    pub fn add(&self, warning: Diagnostic) {
        if let Some(innermost) = self.0.borrow_mut().last_mut()
            && innermost.iter().all(|known| known.identity() != warning.identity())
        {
            innermost.push(warning);
        }
    }

    pub fn collect<T>(&self, lookups: impl FnOnce() -> T) -> Assumed<T> {
        self.0.borrow_mut().push(Vec::new());
        let value = lookups();
        Assumed { value, warnings: self.0.borrow_mut().pop().unwrap_or_default() }
    }

    pub fn accept<T>(&self, cached: Assumed<T>) -> T {
        cached.warnings.into_iter().for_each(|warning| self.add(warning));
        cached.value
    }

    /// The entry of a cache, which `compute` gives the first time. `compute` may use the cache too.
    pub fn cached<K: std::hash::Hash + Eq, T: Clone>(
        &self,
        cache: &Cache<K, T>,
        key: K,
        compute: impl FnOnce() -> T,
    ) -> T {
        let known = cache.borrow().get(&key).cloned();
        self.accept(known.unwrap_or_else(|| {
            let computed = self.collect(compute);
            cache.borrow_mut().insert(key, computed.clone());
            computed
        }))
    }
}

pub(super) type Cache<K, T> = RefCell<rustc_hash::FxHashMap<K, Assumed<T>>>;
