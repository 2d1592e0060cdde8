//! Rust's types as the model has them, and the way back from the model's numbers.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use rustc_hash::FxHashMap;

use super::{Sources, known};
use crate::model::{ExternId, Linked, Named, STATE_SCHEMA_HELP, Type};
use crate::source::lookup::Lookup;
use crate::source::names::{BuiltIn, DefId, ModId, Namespace, Res};
use crate::source::syntax::type_ref::TypeRef;
use crate::source::types::{Head, Label, Scope, Ty};

/// Gives each distinct value a number.
pub(super) struct Interner<T> {
    values: RefCell<Vec<T>>,
    numbers: RefCell<FxHashMap<T, usize>>,
}

/// A struct, an enum or an alias with its generic arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub def: DefId,
    pub args: Vec<Ty>,
}

/// A type of k8s-openapi's stub, and the root of the crate that uses it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct KubernetesUse {
    stub: DefId,
    user: ModId,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: RefCell::default(), numbers: RefCell::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn number(&self, value: T) -> usize {
        *self.numbers.borrow_mut().entry(value).or_insert_with_key(|value| {
            self.values.borrow_mut().push(value.clone());
            self.values.borrow().len() - 1
        })
    }

    pub fn get(&self, number: usize) -> T {
        self.values.borrow()[number].clone()
    }
}

impl Instance {
    pub fn ty(&self) -> Ty {
        Ty::new(Head::Adt(self.def), self.args.clone())
    }
}

impl Sources {
    pub(super) fn written_type(&self, ty: &TypeRef, scope: &Scope) -> Type {
        self.model_type(&self.program.settled_type(ty, scope), scope.site.module)
    }

    fn named(&self, def: DefId, args: &[Ty]) -> Named {
        Named { def: def.0, instance: self.instances.number(Instance { def, args: args.to_vec() }) }
    }

    /// `user` is the module whose code needs the schema.
    pub(super) fn model_type(&self, ty: &Ty, user: ModId) -> Type {
        let of = |ty: &Ty| self.model_type(ty, user);
        match (ty.label(), ty.head()) {
            (Some(Label::Stated(key)), _) => Type::Stated((**key).into()),
            (Some(Label::Alias { def, args, target }), _) => {
                Type::Alias(self.named(*def, args), Rc::new(of(target)))
            }
            (_, Head::Bool) => Type::Bool,
            (_, Head::Char) => Type::Char,
            (_, Head::Str) => Type::Text(None),
            (_, Head::Int(integer)) => Type::Integer(*integer),
            (_, Head::Float { bits }) => Type::Float { bits: *bits },
            (_, Head::Tuple) if ty.args().is_empty() => Type::Unit,
            (_, Head::Tuple) => Type::Tuple(ty.args().iter().map(of).collect()),
            (_, Head::Ref(_)) => of(&ty.args()[0]),
            (_, Head::Slice) => Type::list(of(&ty.args()[0])),
            (_, Head::Array) => match ty.args()[1].head() {
                Head::Const(length) => Type::List {
                    item: Rc::new(of(&ty.args()[0])),
                    length: (*length).try_into().ok(),
                    is_set: false,
                },
                _ => of(&ty.args()[1]),
            },
            (_, Head::Adt(def)) if self.names().built_in_of(*def).is_none() => {
                Type::Named(self.named(*def, ty.args()))
            }
            (_, Head::Adt(def)) => self.built_in_type(*def, ty, user),
            (_, Head::Unknown(unknown)) => Type::Unknown(unknown.clone()),
            (_, Head::Const(_)) => Type::unknown(
                Diagnostic::new(Code::UnresolvedType, "a constant stands where a type should")
                    .with_help("name a type"),
            ),
            _ => self.without_schema(ty),
        }
    }

    fn built_in_type(&self, def: DefId, ty: &Ty, user: ModId) -> Type {
        let (item, krate) =
            (self.names().item(def), self.names().crate_of(self.names().item(def).module));
        if let Some(which) = known::kubernetes_type(item.name())
            .filter(|_| krate.built_in == Some(BuiltIn::Kubernetes))
        {
            let user = self.names().crate_of(user).root;
            return Type::Kubernetes(
                which,
                ExternId(self.kubernetes_types.number(KubernetesUse { stub: def, user })),
            );
        }
        let module = if krate.built_in == Some(BuiltIn::Others) {
            self.names().module(item.module).name.clone()
        } else {
            krate.name.clone()
        };
        // indexmap's set is no set to schemars.
        let is_index_set =
            item.name() == "SetOf" && ty.args()[1].adt() == Some(self.program.std("Inserted"));
        let name = if is_index_set { "Vec" } else { item.name() };
        known::library_type(&module, name, |index| self.model_type(&ty.args()[index], user))
            .unwrap_or_else(|| self.without_schema(ty))
    }

    fn without_schema(&self, ty: &Ty) -> Type {
        Type::unknown(
            Diagnostic::new(
                Code::UnresolvedType,
                format!("no schema is built in for `{}`", self.program.describe(ty)),
            )
            .with_help(STATE_SCHEMA_HELP),
        )
    }

    pub(super) fn linked_kubernetes_type(&self, used: &KubernetesUse) -> Linked {
        let (names, stub) = (self.names(), self.names().item(used.stub));
        let path = match names.real_kubernetes_type(stub.name(), used.user) {
            Some(Res::Item(def)) => return Linked::Source(self.named(def, &[])),
            Some(Res::Extern(path)) => path,
            _ => return Linked::Absent { release: None, warning: None },
        };
        let cause = match names.enter(&path, Namespace::Type) {
            Lookup::Found(Res::Item(def)) => return Linked::Source(self.named(def, &[])),
            Lookup::Unknown(cause) => cause.reason,
            Lookup::Found(_) | Lookup::Absent => format!("cannot find `{}`", path.path()),
        };
        let message =
            format!("`{}` gets a built-in schema, which lacks its description", stub.name());
        let warning = Diagnostic::new(Code::MissingSource, message)
            .with_note(cause)
            .with_help("run `cargo fetch`");
        let dependency =
            names.crate_of(path.from).package.clone().zip(names.dependency(&path.alias, path.from));
        Linked::Absent {
            release: dependency.and_then(|(package, dependency)| {
                names.packages.locked_version(&package, &dependency)
            }),
            warning: Some(warning),
        }
    }
}
