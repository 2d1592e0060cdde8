//! Names each construct of a body, so that it can be looked up in the list of proven ones.
//!
//! A form that needs a rule of its own has a name of its own, and so is not run by mistake.

use super::{Checked, Checker};
use crate::source::syntax::proven;

pub(super) fn of_expr(expr: &syn::Expr) -> &'static str {
    use syn::Expr;
    match expr {
        Expr::Lit(_) => "a literal",
        Expr::Path(_) => "a path",
        Expr::Paren(_) | Expr::Group(_) => "an expression in brackets",
        Expr::Call(_) => "a call",
        Expr::MethodCall(_) => "a call of a method",
        Expr::Macro(_) => "a call of a macro",
        Expr::Closure(closure) if closure.asyncness.is_some() => "an `async` closure",
        Expr::Closure(closure) if closure.capture.is_some() => "a `move` closure",
        Expr::Closure(_) => "a closure",
        Expr::Struct(_) => "a struct expression",
        Expr::Tuple(_) => "a tuple",
        Expr::Array(_) => "an array",
        Expr::Repeat(_) => "a repeated item",
        Expr::Range(_) => "a range",
        Expr::Reference(_) => "a reference",
        Expr::Field(_) => "a field",
        Expr::Index(_) => "an index",
        Expr::Unary(_) => "a unary operator",
        Expr::Binary(_) => "a binary operator",
        Expr::Assign(_) => "an assignment",
        Expr::Cast(_) => "a cast",
        Expr::Block(block) if block.label.is_some() => "a labelled block",
        Expr::Block(_) => "a block",
        Expr::If(_) => "`if`",
        Expr::Let(_) => "`let` in a condition",
        Expr::Match(_) => "`match`",
        Expr::Loop(_) => "`loop`",
        Expr::While(_) => "`while`",
        Expr::ForLoop(_) => "`for`",
        Expr::Break(_) => "`break`",
        Expr::Continue(_) => "`continue`",
        Expr::Return(_) => "`return`",
        Expr::Try(_) => "`?`",
        Expr::Const(_) => "a `const` block",
        Expr::Unsafe(_) => "`unsafe`",
        Expr::Async(_) | Expr::Await(_) => "`async`",
        _ => "this sort of expression",
    }
}

pub(super) fn of_pattern(pattern: &syn::Pat) -> &'static str {
    use syn::Pat;
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => "the pattern `_`",
        Pat::Paren(_) => "a pattern in brackets",
        Pat::Or(_) => "alternatives in a pattern",
        Pat::Guard(_) => "a guard",
        Pat::Type(_) => "a pattern with a type",
        Pat::Reference(_) => "a reference pattern",
        Pat::Ident(_) => "a name as a pattern",
        Pat::Lit(_) => "a literal as a pattern",
        Pat::Range(_) => "a range as a pattern",
        Pat::Path(_) => "a path as a pattern",
        Pat::Tuple(_) => "a tuple pattern",
        Pat::TupleStruct(_) => "a variant's pattern",
        Pat::Struct(_) => "a struct pattern",
        Pat::Slice(_) => "a slice pattern",
        _ => "this sort of pattern",
    }
}

impl Checker<'_> {
    /// The stubs have a proof of their own, for `golden/compiled` runs each of their functions.
    pub(super) fn require(&self, construct: &str) -> Checked<()> {
        if self.is_built_in { Ok(()) } else { proven::require(construct) }
    }
}
