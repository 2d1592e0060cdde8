//! Calls and closures.

use std::sync::Arc;

use super::coerce::Step;
use super::expr::place_of;
use super::path::{Named, last_arguments};
use super::{Checked, Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::names::DefId;
use crate::source::syntax::attrs::attributes_of;
use crate::source::syntax::skim::ItemKind;
use crate::source::types::body::{Callee, CalleeId, Closure, Expr};
use crate::source::types::{Head, Ty};

/// A function with variables for the generic arguments that are not stated.
pub(super) struct Instantiated {
    pub id: CalleeId,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

impl Checker<'_> {
    pub(super) fn instantiate(
        &mut self,
        def: DefId,
        inherited: Vec<Ty>,
        stated: Vec<Ty>,
    ) -> Checked<Instantiated> {
        let signature = self.program.signature(def)?;
        let mut args = inherited;
        args.extend(stated.iter().map(|ty| self.table.normalize(ty)));
        let missing = signature.generics.count.checked_sub(args.len());
        args.extend(
            self.table.fresh_args(missing.ok_or_else(|| {
                Cause::new("the function has fewer generic parameters than this")
            })?),
        );
        if !signature
            .generics
            .predicates
            .iter()
            .all(|predicate| self.table.require(predicate, &args))
        {
            return Err(Cause::new("these generic arguments do not meet the function's bounds"));
        }
        let parameters = signature
            .parameters
            .iter()
            .map(|ty| self.table.normalize(&ty.substitute(&args)))
            .collect();
        let result = self.table.normalize(&signature.result.substitute(&args));
        Ok(Instantiated { id: self.callee_id(Callee { def, args }), parameters, result })
    }

    /// A call that an operator or a loop stands for. The arguments have the right types already.
    pub(super) fn trait_call(
        &mut self,
        of_trait: &'static str,
        method: &str,
        args: Vec<Ty>,
        arguments: Vec<Expr>,
    ) -> Checked {
        let callee = self.program.method(self.program.std(of_trait), method, args);
        let function = self.instantiate(callee.def, callee.args, Vec::new())?;
        Ok(Typed { expr: Expr::Call(function.id, arguments), ty: function.result })
    }

    /// Lets what is expected of a result guide the arguments. Only a reference may still be coerced.
    pub(super) fn expect(&mut self, result: &Ty, expected: Option<&Ty>) {
        let Some(expected) = expected.map(|ty| self.table.shallow(ty)) else { return };
        let may_coerce =
            matches!(expected.head(), Head::Ref(_) | Head::Var(_) | Head::Fn | Head::Unknown(_));
        if !may_coerce && self.table.can_unify(result, &expected) {
            self.table.unify(result, &expected);
        }
    }

    pub(super) fn arguments<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e syn::Expr>,
        parameters: &[Ty],
    ) -> Checked<Vec<Expr>> {
        let written: Vec<&syn::Expr> = written
            .into_iter()
            .filter(|argument| self.is_enabled(attributes_of(argument)))
            .collect();
        if written.len() != parameters.len() {
            return Err(Cause::new(format!(
                "the function takes {} arguments, not {}",
                parameters.len(),
                written.len()
            )));
        }
        // Closures come last, since the other arguments may tell the types of their parameters.
        let mut values: Vec<Expr> = written.iter().map(|_| Expr::Block(Vec::new())).collect();
        for wants_closures in [false, true] {
            for (index, argument) in written
                .iter()
                .enumerate()
                .filter(|(_, argument)| matches!(argument, syn::Expr::Closure(_)) == wants_closures)
            {
                values[index] = self.coerced(argument, &parameters[index]);
            }
        }
        Ok(values)
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall, expected: Option<&Ty>) -> Checked {
        let syn::Expr::Path(path) = &*call.func else {
            let function = self.expr(&call.func, None);
            return self.call_value(function, call);
        };
        match self.named(path.qself.as_ref(), &path.path)? {
            Named::Constructor(shape) => {
                self.expect(&shape.ty, expected);
                let fields = self.field_types(&shape);
                Ok(Typed {
                    expr: Expr::tuple(shape.variant, self.arguments(&call.args, &fields)?),
                    ty: shape.ty,
                })
            }
            Named::Item { def, inherited }
                if self.program.names.item(def).raw.kind == ItemKind::Fn =>
            {
                let function = self.instantiate(
                    def,
                    inherited,
                    self.type_arguments(last_arguments(&path.path)),
                )?;
                self.expect(&function.result, expected);
                let arguments = self.arguments(&call.args, &function.parameters)?;
                Ok(Typed {
                    expr: self.at(place_of(&call.func), Expr::Call(function.id, arguments)),
                    ty: function.result,
                })
            }
            value => {
                let function = self.as_value(value, &path.path)?;
                self.call_value(function, call)
            }
        }
    }

    fn call_value(&mut self, function: Typed, call: &syn::ExprCall) -> Checked {
        let mut steps = vec![Step::first(self.needed(&function.ty)?)];
        while *steps[steps.len() - 1].ty.head() != Head::Fn {
            if !self.step_further(&mut steps)? {
                return Err(Cause::new(format!(
                    "`{}` is not a function",
                    self.table.describe(&function.ty)
                )));
            }
        }
        let ty = steps[steps.len() - 1].ty.clone();
        let (parameters, result) = ty.args().split_at(ty.args().len() - 1);
        let (function, arguments) =
            (self.take_steps(function.expr, &steps), self.arguments(&call.args, parameters)?);
        Ok(Typed {
            expr: self.at(place_of(&call.func), Expr::CallValue(Box::new(function), arguments)),
            ty: result[0].clone(),
        })
    }

    pub(super) fn closure(&mut self, closure: &syn::ExprClosure, expected: Option<&Ty>) -> Checked {
        self.solve();
        let fits = |ty: &Ty| *ty.head() == Head::Fn && ty.args().len() == closure.inputs.len() + 1;
        let ty = expected
            .map(|ty| self.table.shallow(ty))
            .filter(fits)
            .unwrap_or_else(|| Ty::new(Head::Fn, self.table.fresh_args(closure.inputs.len() + 1)));
        let (parameters, result) =
            (&ty.args()[..closure.inputs.len()], &ty.args()[closure.inputs.len()]);
        if let syn::ReturnType::Type(arrow, written) = &closure.output {
            let written = self.written_type(written);
            self.equate(result, &written, arrow.spans[0]);
        }
        let (outer_locals, earlier_uses) = (self.locals, self.uses.len());
        let earlier_changes = self.changed.len();
        let first_of_outer = std::mem::replace(&mut self.first_own_local, outer_locals);
        let function = self.scoped(|this| {
            let patterns = closure
                .inputs
                .iter()
                .zip(parameters)
                .map(|(input, ty)| this.pattern(input, ty))
                .collect::<Checked<_>>()?;
            Ok::<_, Cause>(
                this.function(patterns, result, |this| this.coerced(&closure.body, result)),
            )
        });
        self.first_own_local = first_of_outer;
        let function = function?;
        let mut captures: Vec<_> = self.uses[earlier_uses..]
            .iter()
            .copied()
            .filter(|local| local.0 < outer_locals)
            .collect();
        captures.sort_by_key(|local| local.0);
        captures.dedup();
        if closure.capture.is_none() {
            self.borrowed_by_closures.extend(&captures);
        } else if self.changed[earlier_changes..].iter().any(|local| captures.contains(local)) {
            // Its copies would share what it has taken.
            self.require("a `move` closure that changes what it has taken")?;
        }
        Ok(Typed {
            expr: Expr::Closure(Arc::new(Closure {
                function,
                captures,
                is_move: closure.capture.is_some(),
            })),
            ty: ty.clone(),
        })
    }
}
