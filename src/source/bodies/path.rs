//! What a path in an expression or in a pattern names.

use std::sync::Arc;

use syn::PathArguments;

use super::expr::place_of_path;
use super::{Checked, Checker, Typed};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{DefId, Item, Namespace, Res, segments};
use crate::source::syntax::args::{last_name, name_of};
use crate::source::syntax::skim::ItemKind;
use crate::source::types::body::Expr;
use crate::source::types::{Adt, Head, Style, Ty};

/// A struct, or a variant of an enum.
pub(super) struct Shape {
    pub ty: Ty,
    pub adt: Arc<Adt>,
    pub variant: usize,
}

pub(super) enum Named {
    Value(Typed),
    Constructor(Shape),
    /// A function or a constant, with the arguments of its impl or trait.
    Item {
        def: DefId,
        inherited: Vec<Ty>,
    },
}

fn without_last(path: &syn::Path) -> syn::Path {
    syn::Path {
        leading_colon: path.leading_colon,
        segments: path.segments.iter().take(path.segments.len() - 1).cloned().collect(),
    }
}

pub(super) fn last_arguments(path: &syn::Path) -> &PathArguments {
    path.segments.last().map_or(&PathArguments::None, |last| &last.arguments)
}

impl Checker<'_> {
    pub(super) fn path_value(&mut self, path: &syn::ExprPath) -> Checked {
        let named = self.named(path.qself.as_ref(), &path.path)?;
        self.as_value(named, &path.path)
    }

    pub(super) fn as_value(&mut self, named: Named, path: &syn::Path) -> Checked {
        match named {
            Named::Value(value) => Ok(value),
            Named::Constructor(shape) if shape.adt.variants[shape.variant].style == Style::Unit => {
                Ok(Typed { expr: Expr::tuple(shape.variant, Vec::new()), ty: shape.ty })
            }
            Named::Constructor(shape) => Ok(Typed {
                ty: Ty::function(self.field_types(&shape), shape.ty),
                expr: Expr::Constructor { variant: shape.variant },
            }),
            Named::Item { def, inherited } => {
                let stated = self.type_arguments(last_arguments(path));
                let function = self.instantiate(def, inherited, stated)?;
                Ok(match self.program.names.item(def).raw.kind {
                    ItemKind::Const => Typed {
                        expr: self.at(place_of_path(path), Expr::Call(function.id, Vec::new())),
                        ty: function.result,
                    },
                    _ => Typed {
                        expr: Expr::Function(function.id),
                        ty: Ty::function(function.parameters, function.result),
                    },
                })
            }
        }
    }

    pub(super) fn named(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Checked<Named> {
        let names = segments(path);
        let name = names.last().map_or("", String::as_str);
        if let Some(qself) = qself {
            let ty = self.written_type(&qself.ty);
            return match (qself.position, names.len() - qself.position) {
                (0, 1) => self.associated(&ty, name),
                (_, 1) => self.trait_item(&without_last(path), ty, name),
                _ => {
                    let ty = self.path_type(Some(qself), &without_last(path));
                    self.associated(&ty, name)
                }
            };
        }
        if let Some(ident) = path.get_ident()
            && let Some(found) = self.in_function(name, ident.span())?
        {
            return Ok(found);
        }
        // By custom a type's name tells it from a module's, which spares most paths a second search.
        let is_type = |owner: &String| {
            owner.starts_with(char::is_uppercase)
                || self
                    .program
                    .primitive(owner, self.scope.site.module)
                    .is_some_and(|_| names.len() == 2)
        };
        let has_owner = names.len() > 1;
        if has_owner
            && is_type(&names[names.len() - 2])
            && let Some(found) = self.through_owner(path)?
        {
            return Ok(found);
        }
        match self.global(path, Namespace::Value) {
            Lookup::Found(Res::Item(id))
                if self.program.names.item(id).raw.kind == ItemKind::Struct =>
            {
                let ty = self.item_type_in_path(&self.program.names.item(id), last_arguments(path));
                self.shape(ty, None).map(Named::Constructor)
            }
            Lookup::Found(Res::Item(def)) => Ok(Named::Item { def, inherited: Vec::new() }),
            Lookup::Found(Res::Variant(id, name)) => {
                let ty = self.item_type_in_path(&self.program.names.item(id), last_arguments(path));
                self.shape(ty, Some(&name)).map(Named::Constructor)
            }
            Lookup::Unknown(cause) => Err(cause),
            Lookup::Found(_) | Lookup::Absent => {
                let found = if has_owner { self.through_owner(path)? } else { None };
                found.ok_or_else(|| Cause::new(format!("cannot find `{}`", names.join("::"))))
            }
        }
    }

    /// A variable, a const parameter, or `Self` as a constructor.
    fn in_function(&mut self, name: &str, span: proc_macro2::Span) -> Checked<Option<Named>> {
        if let Some(variable) = self.variable(name, span) {
            return Ok(Some(Named::Value(variable)));
        }
        let Some(parameter) = self.scope.parameter(name).cloned() else { return Ok(None) };
        Ok(match parameter.const_type {
            Some(ty) => Some(Named::Value(Typed {
                expr: Expr::ConstParameter {
                    value: self.type_id(&parameter.ty),
                    ty: self.type_id(&ty),
                },
                ty,
            })),
            None if name == "Self" => Some(Named::Constructor(self.shape(parameter.ty, None)?)),
            None => None,
        })
    }

    pub(super) fn global(&self, path: &syn::Path, namespace: Namespace) -> Lookup<Res> {
        let names = &self.program.names;
        let written = self.program.resolve_in(
            &segments(path),
            path.leading_colon.is_some(),
            &self.scope,
            namespace,
        );
        written.and_then(|res| names.follow_reexports(res, namespace, |_| false)).map(|res| {
            match res {
                Res::Item(id) => Res::Item(names.stand_in(id, self.scope.site.module)),
                Res::Variant(id, name) => {
                    Res::Variant(names.stand_in(id, self.scope.site.module), name)
                }
                other => other,
            }
        })
    }

    /// `Type::name` or `Trait::name`. `None` if what stands before the name is neither.
    fn through_owner(&mut self, path: &syn::Path) -> Checked<Option<Named>> {
        let (owner, name) = (without_last(path), last_name(path));
        if let Some(ty) = self.local_type(&owner) {
            return self.associated(&ty, &name).map(Some);
        }
        let item = match self.global(&owner, Namespace::Type) {
            Lookup::Found(Res::Item(id)) => self.program.names.item(id),
            Lookup::Unknown(cause) => return Err(cause),
            Lookup::Found(_) | Lookup::Absent => return Ok(None),
        };
        if item.raw.kind == ItemKind::Trait {
            let this = self.table.fresh();
            let stated = self.type_arguments(last_arguments(&owner));
            let count = self.program.parameter_defaults(&item)?.len();
            let args = [this]
                .into_iter()
                .chain(stated)
                .chain(std::iter::repeat(Ty::leaf(Head::Infer)))
                .take(count)
                .collect();
            return self.member_of_trait(item.id, args, &name).map(Some);
        }
        // `Option::None::<u8>` gives the enum's arguments after the variant.
        let is_variant = item.raw.kind == ItemKind::Enum
            && name.starts_with(char::is_uppercase)
            && last_arguments(&owner).is_none();
        let ty =
            self.item_type_in_path(&item, last_arguments(if is_variant { path } else { &owner }));
        self.associated(&ty, &name).map(Some)
    }

    /// A generic parameter, `Self`, one of their associated types, or a primitive.
    fn local_type(&mut self, path: &syn::Path) -> Option<Ty> {
        let first = name_of(&path.segments.first().filter(|_| path.leading_colon.is_none())?.ident);
        let is_primitive = || {
            path.segments.len() == 1
                && self.program.primitive(&first, self.scope.site.module).is_some()
        };
        (self.scope.parameter(&first).is_some() || is_primitive())
            .then(|| self.path_type(None, path))
    }

    /// In an expression, arguments that are all left out are inferred, whatever their defaults.
    fn item_type_in_path(&mut self, item: &Item, arguments: &PathArguments) -> Ty {
        let mut args = self.type_arguments(arguments);
        if args.is_empty() && item.is_generic() {
            args = self.table.fresh_args(
                self.program.parameter_defaults(item).map_or(0, |defaults| defaults.len()),
            );
        }
        self.table.normalize(&self.program.instantiate(item, args))
    }

    fn trait_item(&mut self, trait_path: &syn::Path, this: Ty, name: &str) -> Checked<Named> {
        let owner =
            self.program.trait_ref(&self.parser().path_ref(trait_path), this, &self.scope)?;
        self.member_of_trait(owner.def, owner.args, name)
    }

    fn member_of_trait(&mut self, def: DefId, args: Vec<Ty>, name: &str) -> Checked<Named> {
        let member = self.program.member(def, name, Namespace::Value);
        let member = member.ok_or_else(|| {
            Cause::new(format!("`{}::{name}` is not known", self.program.names.item(def).name()))
        })?;
        Ok(Named::Item {
            def: member.id,
            inherited: args.iter().map(|ty| self.table.normalize(ty)).collect(),
        })
    }

    /// `Type::name`: a variant first, then an inherent member, then a trait's.
    fn associated(&mut self, ty: &Ty, name: &str) -> Checked<Named> {
        let ty = self.needed(ty)?;
        if let Some(def) = ty.adt().filter(|def| {
            self.program.names.item(*def).raw.kind == ItemKind::Enum
                && self.program.names.item(*def).text().contains(name)
        }) && self.program.adt(def)?.variant_named(name).is_some()
        {
            return self.shape(ty, Some(name)).map(Named::Constructor);
        }
        let found = self.associated_item(&ty, name)?;
        Ok(Named::Item { def: found.def, inherited: found.inherited })
    }

    fn shape(&mut self, ty: Ty, variant: Option<&str>) -> Checked<Shape> {
        let ty = self.needed(&ty)?;
        let wrong =
            || Cause::new(format!("`{}` is not built in this way", self.table.describe(&ty)));
        let def = ty.adt().ok_or_else(wrong)?;
        if self.program.may_act_when_dropped(def) {
            self.require("a type with its own `Drop`")?;
        }
        let adt = self.program.adt(def)?;
        let variant = variant
            .map_or((!adt.is_enum).then_some(0), |name| adt.variant_named(name))
            .ok_or_else(wrong)?;
        Ok(Shape { ty, adt, variant })
    }

    /// What the path in front of `{ field: ... }` names.
    pub(super) fn record_shape(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
    ) -> Checked<Shape> {
        let names = segments(path);
        let is_variant = names.len() > 1 && names[names.len() - 2].starts_with(char::is_uppercase);
        if is_variant || qself.is_some() {
            return match self.named(qself, path)? {
                Named::Constructor(shape) => Ok(shape),
                _ => {
                    Err(Cause::new(format!("`{}` is not a struct or a variant", names.join("::"))))
                }
            };
        }
        if let Some(ty) = self.local_type(path) {
            return self.shape(ty, None);
        }
        let (id, variant) = match self
            .global(path, Namespace::Type)
            .required(|| format!("cannot find `{}`", names.join("::")))?
        {
            Res::Item(id) => (id, None),
            Res::Variant(id, name) => (id, Some(name)),
            _ => {
                return Err(Cause::new(format!(
                    "`{}` is not a struct or a variant",
                    names.join("::")
                )));
            }
        };
        let ty = self.item_type_in_path(&self.program.names.item(id), last_arguments(path));
        self.shape(ty, variant.as_deref())
    }

    pub(super) fn field_types(&mut self, shape: &Shape) -> Vec<Ty> {
        shape.adt.variants[shape.variant]
            .fields
            .iter()
            .map(|field| self.table.normalize(&field.ty.substitute(shape.ty.args())))
            .collect()
    }

    pub(super) fn field_of(&mut self, shape: &Shape, name: &str) -> Checked<(usize, Ty)> {
        let variant = &shape.adt.variants[shape.variant];
        let index = variant.field_named(name).ok_or_else(|| {
            Cause::new(format!("no field `{name}` is known for `{}`", variant.name))
        })?;
        Ok((index, self.table.normalize(&variant.fields[index].ty.substitute(shape.ty.args()))))
    }
}
