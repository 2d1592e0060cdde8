//! Rust's types, exactly: `Vec<u8>` is not `[u8; 2]`, and `String` is not `&str`.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits;
use rustc_hash::FxBuildHasher;

use crate::model::{Integer, Unknown};
use crate::source::names::DefId;

#[derive(Clone, Debug)]
pub(in crate::source) struct Ty(Arc<Node>);

#[derive(Debug)]
struct Node {
    head: Head,
    args: Box<[Ty]>,
    label: Option<Label>,
    hash: u64,
    /// Its names when spelt out. A shared part counts each time.
    size: usize,
    parts: Parts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) enum Head {
    Bool,
    Char,
    Str,
    Never,
    Int(Integer),
    Float {
        bits: u8,
    },
    Tuple,
    /// Its arguments are the item and the length.
    Array,
    Slice,
    Ref(Mutability),
    /// A struct or an enum.
    Adt(DefId),
    /// Any function or closure. Its arguments are the parameters and then the result.
    Fn,
    Const(i128),
    /// A generic parameter, by its position.
    Param(usize),
    /// `_`, or an argument that is left out.
    Infer,
    Var(usize),
    /// An associated type. Its arguments are those of the trait, `Self` first.
    Projection(DefId, Arc<str>),
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) enum Mutability {
    Shared,
    Mutable,
}

/// How a type was written. It plays no part in whether two types are the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) enum Label {
    /// Through an alias that has a comment.
    Alias { def: DefId, args: Box<[Ty]>, target: Ty },
    /// By a path that the `types` table has as this key.
    Stated(Arc<str>),
    /// As a generic parameter, whose methods are those of its bounds.
    Parameter { index: usize, target: Ty },
}

/// The sorts of part that a type has anywhere in it, so that a search can skip the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::source) struct Parts(u8);

impl Parts {
    pub const PARAM: Self = Self(1);
    pub const VAR: Self = Self(2);
    /// An `Infer` or a `Projection`.
    pub const UNSETTLED: Self = Self(4);
    pub const UNKNOWN: Self = Self(8);
    pub const PARAMETER_LABEL: Self = Self(16);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Ty {
    pub fn new(head: Head, args: Vec<Self>) -> Self {
        Self::build(head, args.into(), None)
    }

    fn build(head: Head, args: Box<[Self]>, label: Option<Label>) -> Self {
        let size = 1 + args.iter().map(|arg| arg.0.size).sum::<usize>();
        if size > limits::TYPE_NAMES {
            let fault = Diagnostic::new(
                Code::TooLarge,
                format!("spelt out, this type has more than {} names", limits::TYPE_NAMES),
            );
            return Self::unknown(
                fault.with_help("do not let aliases or generic arguments multiply"),
            );
        }
        let of_head = match head {
            Head::Param(_) => Parts::PARAM,
            Head::Var(_) => Parts::VAR,
            Head::Infer | Head::Projection(..) => Parts::UNSETTLED,
            Head::Unknown(_) => Parts::UNKNOWN,
            _ => Parts(0),
        };
        let of_label = if matches!(label, Some(Label::Parameter { .. })) {
            Parts::PARAMETER_LABEL
        } else {
            Parts(0)
        };
        let parts = args.iter().fold(of_head.or(of_label), |parts, arg| parts.or(arg.0.parts));
        let hash = FxBuildHasher.hash_one((&head, &args, &label));
        Self(Arc::new(Node { head, args, label, hash, size, parts }))
    }

    pub fn leaf(head: Head) -> Self {
        Self::new(head, Vec::new())
    }

    pub fn unknown(fault: Diagnostic) -> Self {
        Self::leaf(Head::Unknown(Unknown(Arc::new(fault))))
    }

    pub fn unit() -> Self {
        Self::leaf(Head::Tuple)
    }

    pub fn bool() -> Self {
        Self::leaf(Head::Bool)
    }

    pub fn function(mut parameters: Vec<Self>, result: Self) -> Self {
        parameters.push(result);
        Self::new(Head::Fn, parameters)
    }

    pub fn primitive(name: &str) -> Option<Self> {
        Some(Self::leaf(match name {
            "bool" => Head::Bool,
            "char" => Head::Char,
            "str" => Head::Str,
            "f32" => Head::Float { bits: 32 },
            "f64" => Head::Float { bits: 64 },
            _ => Head::Int(Integer::from_name(name)?),
        }))
    }

    pub fn integer(signed: bool, bits: Option<u8>) -> Self {
        Self::leaf(Head::Int(Integer { signed, bits, non_zero: false }))
    }

    pub fn usize() -> Self {
        Self::integer(false, None)
    }

    pub fn reference(&self, mutability: Mutability) -> Self {
        Self::new(Head::Ref(mutability), vec![self.clone()])
    }

    pub fn shared(&self) -> Self {
        self.reference(Mutability::Shared)
    }

    pub fn head(&self) -> &Head {
        &self.0.head
    }

    pub fn args(&self) -> &[Self] {
        &self.0.args
    }

    pub fn label(&self) -> Option<&Label> {
        self.0.label.as_ref()
    }

    /// Whether it was written as a generic parameter of the function that is being checked.
    pub fn is_parameter(&self) -> bool {
        matches!(self.label(), Some(Label::Parameter { .. }))
    }

    pub fn labelled(&self, label: Label) -> Self {
        Self::build(self.0.head.clone(), self.0.args.clone(), Some(label))
    }

    pub fn adt(&self) -> Option<DefId> {
        if let Head::Adt(def) = self.head() { Some(*def) } else { None }
    }

    pub fn has(&self, parts: Parts) -> bool {
        self.0.parts.0 & parts.0 != 0
    }

    /// The first of its parts that could not be resolved.
    pub fn fault(&self) -> Option<&Diagnostic> {
        match self.head() {
            Head::Unknown(unknown) => Some(&unknown.0),
            _ => self.args().iter().filter(|arg| arg.has(Parts::UNKNOWN)).find_map(Self::fault),
        }
    }

    /// A copy in which `change` has had its say on each node that has such `parts`, outermost first.
    pub fn replace(&self, parts: Parts, change: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if !self.has(parts) {
            return self.clone();
        }
        change(self).unwrap_or_else(|| {
            // An alias's label would still hold the parts that are replaced here.
            let label = self.0.label.clone().filter(|label| !matches!(label, Label::Alias { .. }));
            Self::build(
                self.0.head.clone(),
                self.args().iter().map(|arg| arg.replace(parts, change)).collect(),
                label,
            )
        })
    }

    pub fn substitute(&self, args: &[Self]) -> Self {
        self.replace(Parts::PARAM, &mut |part| match part.head() {
            Head::Param(index) => args.get(*index).cloned(),
            _ => None,
        })
    }

    /// As another function sees it, which knows nothing of this one's generic parameters.
    pub fn without_parameter_labels(&self) -> Self {
        self.replace(Parts::PARAMETER_LABEL, &mut |part| match part.label() {
            Some(Label::Parameter { target, .. }) => Some(target.without_parameter_labels()),
            _ => None,
        })
    }
}

impl PartialEq for Ty {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        Arc::ptr_eq(&self.0, &other.0)
            || (a.hash == b.hash && a.head == b.head && a.args == b.args && a.label == b.label)
    }
}

impl Eq for Ty {}

impl Hash for Ty {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
