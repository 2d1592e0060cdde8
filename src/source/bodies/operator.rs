//! Operators, assignments and casts.

use syn::{BinOp, UnOp};

use super::coerce::Step;
use super::expr::place_of;
use super::{Checked, Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::types::body::{Expr, LocalId, Operator};
use crate::source::types::infer::VarKind;
use crate::source::types::{Head, Mutability, Ty};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Arithmetic,
    Comparison,
    /// `+=` and the like.
    Update,
}

/// An operator, and the trait and the method that give it to types that are not primitive.
fn describe(op: &BinOp) -> Option<(Operator, Form, &'static str, &'static str)> {
    use Form::{Arithmetic, Comparison, Update};
    Some(match op {
        BinOp::Add(_) => (Operator::Add, Arithmetic, "Add", "add"),
        BinOp::Sub(_) => (Operator::Sub, Arithmetic, "Sub", "sub"),
        BinOp::Mul(_) => (Operator::Mul, Arithmetic, "Mul", "mul"),
        BinOp::Div(_) => (Operator::Div, Arithmetic, "Div", "div"),
        BinOp::Rem(_) => (Operator::Rem, Arithmetic, "", ""),
        BinOp::BitAnd(_) => (Operator::And, Arithmetic, "", ""),
        BinOp::BitOr(_) => (Operator::Or, Arithmetic, "BitOr", "bitor"),
        BinOp::BitXor(_) => (Operator::Xor, Arithmetic, "", ""),
        BinOp::Shl(_) => (Operator::Shl, Arithmetic, "", ""),
        BinOp::Shr(_) => (Operator::Shr, Arithmetic, "", ""),
        BinOp::Eq(_) => (Operator::Eq, Comparison, "PartialEq", "eq"),
        BinOp::Ne(_) => (Operator::Ne, Comparison, "PartialEq", "ne"),
        BinOp::Lt(_) => (Operator::Lt, Comparison, "PartialOrd", "lt"),
        BinOp::Le(_) => (Operator::Le, Comparison, "PartialOrd", "le"),
        BinOp::Gt(_) => (Operator::Gt, Comparison, "PartialOrd", "gt"),
        BinOp::Ge(_) => (Operator::Ge, Comparison, "PartialOrd", "ge"),
        BinOp::AddAssign(_) => (Operator::Add, Update, "AddAssign", "add_assign"),
        BinOp::SubAssign(_) => (Operator::Sub, Update, "", ""),
        BinOp::MulAssign(_) => (Operator::Mul, Update, "", ""),
        BinOp::DivAssign(_) => (Operator::Div, Update, "", ""),
        BinOp::RemAssign(_) => (Operator::Rem, Update, "", ""),
        BinOp::BitAndAssign(_) => (Operator::And, Update, "", ""),
        BinOp::BitOrAssign(_) => (Operator::Or, Update, "", ""),
        BinOp::BitXorAssign(_) => (Operator::Xor, Update, "", ""),
        BinOp::ShlAssign(_) => (Operator::Shl, Update, "", ""),
        BinOp::ShrAssign(_) => (Operator::Shr, Update, "", ""),
        _ => return None,
    })
}

/// A literal, perhaps with a sign or in brackets. It takes the type that it is cast to.
fn is_bare_number(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Lit(_) => true,
        syn::Expr::Paren(inner) => is_bare_number(&inner.expr),
        syn::Expr::Group(inner) => is_bare_number(&inner.expr),
        syn::Expr::Unary(inner) => is_bare_number(&inner.expr),
        _ => false,
    }
}

/// The variable that a place is, or is a field of.
fn variable_of(place: &Expr) -> Option<LocalId> {
    match place {
        Expr::Local(local) => Some(*local),
        Expr::Field(whole, _) => variable_of(whole),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn is_scalar(&self, ty: &Ty) -> bool {
        self.table.is_integer(ty)
            || self.table.is_float(ty)
            || matches!(self.table.shallow(ty).head(), Head::Bool | Head::Char)
    }

    /// std gives each operator of numbers to references to them too.
    fn operand(&mut self, value: Typed) -> Typed {
        let ty = self.known(&value.ty);
        if matches!(ty.head(), Head::Ref(_)) {
            let referent = self.known(&ty.args()[0]);
            if self.is_scalar(&referent) {
                return Typed { expr: value.expr.dereferenced(), ty: referent };
            }
        }
        Typed { ty, ..value }
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Checked {
        if let (UnOp::Neg(_), syn::Expr::Lit(literal)) = (&unary.op, &*unary.expr) {
            return self.literal(&literal.lit, true);
        }
        let value = self.expr(&unary.expr, None);
        let ty = self.needed(&value.ty)?;
        if let UnOp::Deref(_) = unary.op {
            let mut steps = vec![Step::first(ty.clone())];
            if !self.step_further(&mut steps)? {
                return Err(Cause::new(format!(
                    "no way to dereference `{}` is known",
                    self.table.describe(&ty)
                )));
            }
            return Ok(Typed {
                expr: self.take_steps(value.expr, &steps),
                ty: steps[1].ty.clone(),
            });
        }
        let Typed { expr, ty } = self.operand(value);
        let is_negation = matches!(unary.op, UnOp::Neg(_));
        if !self.is_scalar(&ty) {
            let (of_trait, method) = if is_negation { ("Neg", "neg") } else { ("Not", "not") };
            return self.trait_call(of_trait, method, vec![ty], vec![expr]);
        }
        let operation = if is_negation { Expr::Negate } else { Expr::Not };
        Ok(Typed { expr: operation(self.type_id(&ty), Box::new(expr)), ty })
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Checked {
        if let BinOp::And(_) | BinOp::Or(_) = binary.op {
            let (left, right) =
                (self.coerced(&binary.left, &Ty::bool()), self.coerced(&binary.right, &Ty::bool()));
            let expr = match binary.op {
                BinOp::And(_) => Expr::branch(left, right, Expr::Bool(false)),
                _ => Expr::branch(left, Expr::Bool(true), right),
            };
            return Ok(Typed { expr, ty: Ty::bool() });
        }
        let (operator, form, of_trait, method) =
            describe(&binary.op).ok_or_else(|| Cause::new("this operator is not supported"))?;
        let place = syn::spanned::Spanned::span(&binary.op);
        let (mut left, mut right) = (self.expr(&binary.left, None), self.expr(&binary.right, None));
        if form == Form::Arithmetic {
            left = self.operand(left);
        }
        let left_type = self.known(&left.ty);
        if form != Form::Comparison && self.is_scalar(&left_type) {
            right = self.operand(right);
        }
        let right_type = self.known(&right.ty);
        let is_open = |ty| self.table.open_kind(ty) == Some(VarKind::Any);
        let is_primitive = match (self.is_scalar(&left_type), self.is_scalar(&right_type)) {
            (true, true) => true,
            (true, false) => is_open(&right_type),
            (false, true) => is_open(&left_type),
            (false, false) => false,
        };
        if form == Form::Update {
            self.make_mutable(&left.expr);
        }

        let result = if is_primitive {
            if !matches!(operator, Operator::Shl | Operator::Shr) {
                self.equate(&left_type, &right_type, place);
            }
            let ty = self.type_id(&left_type);
            match form {
                Form::Update => Typed {
                    expr: Expr::Update {
                        place: Box::new(left.expr),
                        operator,
                        ty,
                        value: Box::new(right.expr),
                    },
                    ty: Ty::unit(),
                },
                Form::Comparison => Typed {
                    expr: Expr::Binary(operator, ty, Box::new([left.expr, right.expr])),
                    ty: Ty::bool(),
                },
                Form::Arithmetic => Typed {
                    expr: Expr::Binary(operator, ty, Box::new([left.expr, right.expr])),
                    ty: left_type,
                },
            }
        } else {
            let left_type = self.needed(&left_type)?;
            if of_trait.is_empty() {
                return Err(Cause::new(format!(
                    "this operator is not known for `{}`",
                    self.table.describe(&left_type)
                )));
            }
            // `String` adds only `&str`, so the right side is coerced to that.
            if form != Form::Comparison && left_type.adt() == Some(self.program.std("String")) {
                let text = Ty::leaf(Head::Str).shared();
                right = Typed { expr: self.coerce(right, &text, place), ty: text };
            }
            let arguments = match form {
                Form::Arithmetic => vec![left.expr, right.expr],
                Form::Comparison => vec![left.expr.borrowed(), right.expr.borrowed()],
                Form::Update => vec![self.borrow(left.expr, Mutability::Mutable), right.expr],
            };
            self.trait_call(of_trait, method, vec![left_type, right.ty], arguments)?
        };
        Ok(Typed { expr: self.at(place, result.expr), ..result })
    }

    pub(super) fn assignment(&mut self, assignment: &syn::ExprAssign) -> Checked {
        if let syn::Expr::Infer(_) = &*assignment.left {
            return Ok(Typed {
                expr: Expr::Block(vec![self.expr(&assignment.right, None).expr, Expr::unit()]),
                ty: Ty::unit(),
            });
        }
        let place = self.expr(&assignment.left, None);
        if !matches!(place.expr, Expr::Local(_) | Expr::Field(..) | Expr::Deref(_) | Expr::Stop(_))
        {
            return Err(Cause::new("an assignment to several places is not supported"));
        }
        self.make_mutable(&place.expr);
        // A scalar is copied, so a closure only ever borrows it.
        if let Some(local) =
            variable_of(&place.expr).filter(|local| local.0 >= self.first_own_local)
            && !self.is_scalar(&place.ty)
        {
            self.assigned.push((local, assignment.eq_token.span));
        }
        let value = self.coerced(&assignment.right, &place.ty);
        Ok(Typed {
            expr: Expr::Assign { place: Box::new(place.expr), value: Box::new(value) },
            ty: Ty::unit(),
        })
    }

    pub(super) fn cast(&mut self, cast: &syn::ExprCast) -> Checked {
        let (target, value) = (self.written_type(&cast.ty), self.expr(&cast.expr, None));
        let is_converted = self.is_scalar(&target) || self.table.open_kind(&target).is_some();
        if !is_converted {
            return Ok(Typed {
                expr: self.coerce(value, &target, place_of(&cast.expr)),
                ty: target,
            });
        }
        let literal_type =
            if *target.head() == Head::Char { Ty::integer(false, Some(8)) } else { target.clone() };
        if is_bare_number(&cast.expr)
            && self.table.open_kind(&target).is_none()
            && self.table.can_unify(&value.ty, &literal_type)
        {
            self.table.unify(&value.ty, &literal_type);
        }
        let expr = Expr::Cast {
            value: Box::new(value.expr),
            from: self.type_id(&value.ty),
            to: self.type_id(&target),
        };
        Ok(Typed { expr: self.at(cast.as_token.span, expr), ty: target })
    }
}
