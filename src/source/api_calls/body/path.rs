//! What a path in an expression means, and the call of one.

use std::rc::Rc;

use super::containers::{Container, container};
use super::method::{Call, Style};
use super::signature::Signature;
use super::{Inference, Scope, Usage, Value};
use crate::model::Doubt;
use crate::source::api_calls::crates::Meaning;
use crate::source::api_calls::term::{Term, TermId};
use crate::source::api_calls::ty::{Head, Standing, Ty};
use crate::source::names::{Item, Namespace};
use crate::source::syntax::outline::ValuePath;
use crate::source::syntax::skim::ItemKind;

/// The names before the last, if they are those of a type or a trait. By custom, only they
/// start with a capital.
fn owner_of(path: &ValuePath) -> Option<&[String]> {
    let (_, owner) = path.path.names.split_last()?;
    let is_type = owner.last().is_some_and(|name| name.starts_with(char::is_uppercase));
    (is_type || path.self_ty.is_some()).then_some(owner)
}

fn is_variant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && (name.contains(char::is_lowercase) || name.len() < 3)
}

impl Inference<'_> {
    pub(super) fn path_value(&mut self, path: &ValuePath, scope: &Scope) -> Value {
        match self.variable(path) {
            Some(value) => value.clone(),
            None => self.path_call(path, None, Usage::Passed, scope),
        }
    }

    /// With no `arguments`, the path is only named. A function then counts as called.
    pub(super) fn path_call(
        &mut self,
        path: &ValuePath,
        arguments: Option<Vec<Value>>,
        usage: Usage,
        scope: &Scope,
    ) -> Value {
        self.last_place = path.path.span.clone().or(self.last_place.take());
        let Some(span) = self.last_place.clone() else { return self.unknown() };
        let name = path.path.last_name();
        let mut call = Call {
            self_ty: Ty::plain(),
            name: name.into(),
            style: if arguments.is_some() { Style::Path } else { Style::Named },
            of_trait: None,
            types: self.type_arguments(&path.path, scope),
            arguments: arguments.unwrap_or_default(),
            usage,
            span,
            result: self.unsettled(),
        };
        if name == "Self" {
            return self.construct(path, &call, scope);
        }
        let (names, module) = (&path.path.names, scope.site.module);
        let Some(owner) = owner_of(path) else {
            return match self.walk.crates.resolve(
                names,
                path.path.is_absolute,
                module,
                Namespace::Value,
            ) {
                Meaning::Item(item) if item.raw.kind != ItemKind::Struct => {
                    let all = self.walk.with_twins(item);
                    let mut values =
                        Vec::from_iter(all.iter().map(|it| self.call_function(it, &call)));
                    if values.len() == 1 { values.remove(0) } else { self.one_of(values) }
                }
                Meaning::Item(_) | Meaning::Variant(_) => self.construct(path, &call, scope),
                Meaning::Foreign(function) => self.call_foreign_function(&function, call),
                lost @ (Meaning::Hidden | Meaning::Absent) => self.call_lost(&lost, &call),
            };
        };

        let stated = path.self_ty.as_ref().map(|ty| self.ty(ty, scope));
        let args = self.types(&path.owner_types, scope);
        let meaning = match owner.first() {
            Some(first) if scope.parameter(first).is_none() => Some(self.walk.crates.resolve(
                owner,
                path.path.is_absolute,
                module,
                Namespace::Type,
            )),
            _ => None,
        };
        call.self_ty = match (meaning, stated) {
            (Some(Meaning::Item(it)), stated) if it.raw.kind == ItemKind::Trait => {
                call.of_trait = Some((it.id, args));
                stated.unwrap_or_else(|| self.table.fresh())
            }
            (_, Some(stated)) => stated,
            (Some(Meaning::Foreign(owner)), None) => {
                return self.call_foreign_member(&owner, args, call);
            }
            (Some(lost @ (Meaning::Hidden | Meaning::Absent)), None) => {
                return self.call_lost(&lost, &call);
            }
            (_, None) => self.named_type(owner, path.path.is_absolute, args, scope),
        };
        if is_variant(name) && self.has_variant(&call.self_ty, name) {
            return self.fill(call.self_ty.clone(), Some(name), &call);
        }
        self.start_call(call)
    }

    fn has_variant(&self, ty: &Ty, name: &str) -> bool {
        let Some(&Head::Item(id)) = self.table.shallow(ty).head() else { return false };
        let item = self.walk.names.item(id);
        item.unexpanded_type()
            .is_ok_and(|it| it.variants().iter().any(|variant| variant.name == name))
    }

    fn call_function(&mut self, function: &Rc<Item>, call: &Call) -> Value {
        let Some(outline) = self.outline(function) else { return self.unknown() };
        let signature = self.signature(function, outline);
        self.invoke(function, signature, call)
    }

    /// The call of a function that the source does not show.
    fn call_lost(&mut self, meaning: &Meaning, call: &Call) -> Value {
        let is_suspect = matches!(meaning, Meaning::Absent) && call.usage == Usage::Awaited;
        if is_suspect || self.is_handed_client(call) {
            self.doubt(&call.span, &["*"], Doubt::Function);
        }
        self.unknown()
    }

    fn construct(&mut self, path: &ValuePath, call: &Call, scope: &Scope) -> Value {
        let (ty, variant) = self.constructed_type(path, scope);
        self.fill(ty, variant, call)
    }

    /// Makes a tuple struct or a variant of the call's arguments.
    fn fill(&mut self, ty: Ty, variant: Option<&str>, call: &Call) -> Value {
        if call.style == Style::Named {
            // One with a field is a function, as in `.map(Wrapper)`.
            let shallow = self.table.shallow(&ty);
            let Some(&Head::Item(id)) = shallow.head() else { return Value::of(ty) };
            let field = self.declared_field(&shallow, id, variant, "0");
            return Value::of(field.map_or(ty.clone(), |field| Ty::function([field], ty)));
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            self.fill_field(&ty, variant, &index.to_string(), &argument.ty);
        }
        Value { ty, term: self.body.terms.tuple(call.arguments.iter().map(|it| it.term)) }
    }

    /// The type that a struct's or a variant's path makes, and the name of the variant.
    pub(super) fn constructed_type<'p>(
        &mut self,
        path: &'p ValuePath,
        scope: &Scope,
    ) -> (Ty, Option<&'p str>) {
        let (names, is_absolute) = (&path.path.names, path.path.is_absolute);
        let (name, mut args) = (path.path.last_name(), self.type_arguments(&path.path, scope));
        if let Some(owner) = owner_of(path).filter(|owner| !owner.is_empty()) {
            args.extend(self.types(&path.owner_types, scope));
            return (self.named_type(owner, is_absolute, args, scope), Some(name));
        }
        if scope.parameter(name).is_none() {
            match self.walk.crates.resolve(names, is_absolute, scope.site.module, Namespace::Type) {
                Meaning::Variant(id) => {
                    return (self.item_type(&self.walk.names.item(id), args), Some(name));
                }
                _ if name == "Err" => return (self.table.fresh(), Some(name)),
                _ => {}
            }
        }
        (self.named_type(names, is_absolute, args, scope), None)
    }

    /// Whether a pattern's path is that of a type which only holds a value, or of its variant.
    pub(super) fn is_holder(&self, path: &ValuePath, scope: &Scope) -> bool {
        let names = owner_of(path).unwrap_or(&path.path.names);
        let found = self.walk.crates.resolve(
            names,
            path.path.is_absolute,
            scope.site.module,
            Namespace::Type,
        );
        matches!(found, Meaning::Foreign(it) if container(&it) == Some(Container::One))
    }

    /// A value whose type and term are set once its call is understood.
    pub(super) fn unsettled(&mut self) -> Value {
        Value { ty: self.table.fresh(), term: self.body.terms.add(Term::Any) }
    }

    pub(super) fn is_handed_client(&self, call: &Call) -> bool {
        let handed = &call.arguments[usize::from(call.style == Style::Method)..];
        handed.iter().any(|argument| self.has_client(argument))
    }

    /// Whether a value is, or holds, a `Client` or an `Api`.
    pub(super) fn has_client(&self, value: &Value) -> bool {
        fn has_one(ty: &Ty) -> bool {
            let is_one = |head: &Head| matches!(head, Head::Foreign(it) if it.standing == Standing::Kube && matches!(it.name(), "Client" | "Api"));
            ty.head().is_some_and(is_one) || ty.args().iter().any(has_one)
        }
        has_one(&self.table.closed(&value.ty))
    }

    /// Calls or names a followed function.
    pub(super) fn invoke(&mut self, function: &Item, signature: Signature, call: &Call) -> Value {
        self.apply(&signature, call);
        let (site, parameters) = (self.body.sites.len(), signature.parameters.clone());
        let span = &call.span;
        if function.raw.kind == ItemKind::Const {
            let mut value = self.add_site(function.id, signature, &[], span);
            if function.code().contains("static mut ") {
                value.term = TermId::ANY;
            }
            let arguments = call.arguments.iter().map(|argument| argument.ty.clone());
            return if call.style == Style::Named {
                value
            } else {
                self.call_value(&value, arguments)
            };
        }
        let value = self.add_site(function.id, signature, &call.arguments, span);
        match call.style {
            Style::Named => Value {
                ty: Ty::function(parameters, value.ty),
                term: self.body.terms.add(Term::Function(site)),
            },
            Style::Method | Style::Path => value,
        }
    }
}
