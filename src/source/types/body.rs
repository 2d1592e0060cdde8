//! A function's body once its types are checked. It holds no syntax and leaves nothing implicit:
//! each call names its function, and each borrow and each dereference is written out.

use std::sync::Arc;

use crdgen_base::diagnostic::Span;

use super::Ty;
use crate::source::lookup::Cause;
use crate::source::names::DefId;

pub(in crate::source) struct Body {
    pub function: Function,
    pub result: Ty,
    pub locals: usize,
    /// By `TyId`. A type that inference left open is unknown.
    pub types: Vec<Ty>,
    /// By `CalleeId`.
    pub callees: Vec<Callee>,
}

// Later stages may run on other threads.
const _: fn() = is_sendable::<Body>;
fn is_sendable<T: Send + Sync>() {}

pub(in crate::source) struct Function {
    pub parameters: Vec<Pat>,
    /// What `return` breaks out of.
    pub label: LabelId,
    pub value: Expr,
}

#[derive(Clone, Copy)]
pub(in crate::source) struct TyId(pub usize);

#[derive(Clone, Copy)]
pub(in crate::source) struct CalleeId(pub usize);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::source) struct LocalId(pub usize);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::source) struct LabelId(pub usize);

/// A function or a constant with its generic arguments, those of its impl or trait first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct Callee {
    pub def: DefId,
    pub args: Vec<Ty>,
}

pub(in crate::source) enum Expr {
    /// What could not be checked. It stops evaluation only if it is reached.
    Stop(Cause),
    /// Gives a stop inside it a place.
    At(Span, Box<Expr>),
    /// A field's value that depends on no variable. A stop inside it waits until the field is read.
    Deferred(Box<Expr>),
    Bool(bool),
    Char(char),
    Int(i128, TyId),
    /// As written, since `f32` and `f64` round it differently.
    Float(String, TyId),
    Str(Arc<str>),
    /// The value of a const generic parameter, and its type.
    ConstParameter {
        value: TyId,
        ty: TyId,
    },
    Local(LocalId),
    Field(Box<Expr>, usize),
    Deref(Box<Expr>),
    Borrow(Box<Expr>),
    /// A struct, a variant, a tuple or an array. `base` gives the fields that are not listed.
    Record {
        variant: usize,
        fields: Vec<(usize, Expr)>,
        base: Option<Box<Expr>>,
    },
    Repeat {
        item: Box<Expr>,
        length: TyId,
    },
    Function(CalleeId),
    Constructor {
        variant: usize,
    },
    Closure(Arc<Closure>),
    Call(CalleeId, Vec<Expr>),
    CallValue(Box<Expr>, Vec<Expr>),
    Negate(TyId, Box<Expr>),
    Not(TyId, Box<Expr>),
    /// On primitives. The type is that of the left side.
    Binary(Operator, TyId, Box<[Expr; 2]>),
    Cast {
        value: Box<Expr>,
        from: TyId,
        to: TyId,
    },
    Assign {
        place: Box<Expr>,
        value: Box<Expr>,
    },
    Update {
        place: Box<Expr>,
        operator: Operator,
        ty: TyId,
        value: Box<Expr>,
    },
    /// Its value is that of the last.
    Block(Vec<Expr>),
    /// Gives whether the pattern matches.
    Let(Box<Pat>, Box<Expr>),
    If(Box<[Expr; 3]>),
    Match(Box<Expr>, Vec<(Pat, Expr)>),
    Loop(Box<Expr>),
    Labelled(LabelId, Box<Expr>),
    Break(LabelId, Box<Expr>),
    /// Gives a `String`.
    Format(Vec<Piece>),
    /// Gives a `serde_json::Value`.
    Json(Box<Json>),
}

pub(in crate::source) struct Closure {
    pub function: Function,
    pub captures: Vec<LocalId>,
    pub is_move: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::source) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

pub(in crate::source) enum Pat {
    Any,
    Bind {
        local: LocalId,
        by_reference: bool,
        inner: Box<Pat>,
    },
    Deref(Box<Pat>),
    Record {
        variant: usize,
        fields: Vec<(usize, Pat)>,
    },
    Slice {
        before: Vec<Pat>,
        rest: Option<Box<Pat>>,
        after: Vec<Pat>,
    },
    /// The value must stand in this relation to a literal or a constant.
    Compare(Operator, Expr),
    All(Vec<Pat>),
    Either(Vec<Pat>),
    Guard(Box<Pat>, Expr),
}

pub(in crate::source) enum Piece {
    Text(String),
    /// `value` gives a reference to a value of type `ty`.
    Value {
        value: Expr,
        ty: TyId,
        spec: Spec,
    },
}

/// What follows the colon in `{:>8.2}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::source) struct Spec {
    pub fill: Option<char>,
    pub align: Option<Align>,
    pub has_sign: bool,
    pub is_alternate: bool,
    pub is_zero_padded: bool,
    pub width: usize,
    pub precision: Option<usize>,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::source) enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::source) enum Notation {
    #[default]
    Display,
    Debug,
    LowerHex,
    UpperHex,
    Octal,
    Binary,
}

/// What `json!` takes.
pub(in crate::source) enum Json {
    Literal(serde_json::Value),
    /// The expression gives a reference to a value of that type.
    Value(Expr, TyId),
    Array(Vec<Json>),
    Object(Vec<(Json, Json)>),
}

impl Expr {
    pub fn unit() -> Self {
        Self::tuple(0, Vec::new())
    }

    pub fn tuple(variant: usize, fields: Vec<Self>) -> Self {
        Self::Record { variant, fields: fields.into_iter().enumerate().collect(), base: None }
    }

    pub fn branch(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If(Box::new([condition, then, otherwise]))
    }

    pub fn borrowed(self) -> Self {
        match self {
            Self::Deref(reference) => *reference,
            place => Self::Borrow(Box::new(place)),
        }
    }

    pub fn dereferenced(self) -> Self {
        Self::Deref(Box::new(self))
    }
}

impl Pat {
    pub fn bind(local: LocalId) -> Self {
        Self::Bind { local, by_reference: false, inner: Box::new(Self::Any) }
    }

    pub fn tuple(variant: usize, fields: Vec<Self>) -> Self {
        Self::Record { variant, fields: fields.into_iter().enumerate().collect() }
    }
}
