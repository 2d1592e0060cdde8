//! Gives each part of an expression its type, or says why it has none.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::Code;

use super::Fault;
use super::ast::{Expr, Fold, Kind, Literal};
use super::decl::Decl;
use super::functions::{self, Overload};
use super::types::{Bindings, Type};
use crate::{Feature, KubernetesVersion, cel_name};

/// Checking takes time by the square of this.
const MOST_PARTS: usize = 5000;

pub(super) const TYPE_NAMES: &[&str] = &[
    "bool",
    "bytes",
    "double",
    "int",
    "uint",
    "string",
    "list",
    "map",
    "null_type",
    "type",
    "optional_type",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "net.IP",
    "net.CIDR",
];

pub(super) struct Checked<'a> {
    pub expr: Arc<Expr>,
    types: HashMap<usize, Type<'a>>,
    /// For each call, the overloads that its arguments may fit.
    pub overloads: HashMap<usize, Vec<Overload>>,
    /// Where it first names `oldSelf`.
    pub old_self: Option<Range<usize>>,
}

impl<'a> Checked<'a> {
    pub fn type_of(&self, expr: &Expr) -> &Type<'a> {
        self.types.get(&expr.id).unwrap_or(&Type::Dyn)
    }
}

struct Checker<'a> {
    checked: Checked<'a>,
    bindings: Bindings<'a>,
    variables: Vec<(String, Type<'a>)>,
    version: KubernetesVersion,
}

pub(super) fn check<'a>(
    expr: Arc<Expr>,
    decl: &Decl<'a>,
    is_old_optional: bool,
    version: KubernetesVersion,
) -> Result<Checked<'a>, Fault> {
    let old = if is_old_optional { Type::Optional(decl.ty().into()) } else { decl.ty() };
    let checked = Checked {
        expr: Arc::clone(&expr),
        types: HashMap::new(),
        overloads: HashMap::new(),
        old_self: None,
    };
    let variables = vec![("self".to_owned(), decl.ty()), ("oldSelf".to_owned(), old)];
    let mut checker = Checker { checked, bindings: Bindings::default(), variables, version };
    checker.expr(&expr)?;
    checker.checked.types.values_mut().for_each(|ty| *ty = checker.bindings.resolve(ty, true));
    Ok(checker.checked)
}

/// `a.b.c`, if the expression is no more than that.
pub(super) fn dotted(expr: &Expr) -> Option<String> {
    match &expr.kind {
        Kind::Name(name) => Some(name.clone()),
        Kind::Select { operand, field, is_test: false } => {
            Some(format!("{}.{field}", dotted(operand)?))
        }
        _ => None,
    }
}

fn wrong(expr: &Expr, message: String, help: impl Into<String>) -> Fault {
    Fault::new(Code::CelType, &expr.part, message, help)
}

impl<'a> Checker<'a> {
    fn expr(&mut self, expr: &Expr) -> Result<Type<'a>, Fault> {
        let ty = match &expr.kind {
            Kind::Literal(literal) => match literal {
                Literal::Null => Type::Null,
                Literal::Bool(_) => Type::Bool,
                Literal::Int(_) => Type::Int,
                Literal::Uint(_) => Type::Uint,
                Literal::Double(_) => Type::Double,
                Literal::String(_) => Type::String,
                Literal::Bytes(_) => Type::Bytes,
            },
            Kind::Name(name) => self.name(expr, name)?,
            Kind::Select { .. }
                if let Some(name) =
                    dotted(expr).filter(|name| TYPE_NAMES.contains(&name.as_str())) =>
            {
                if name.starts_with("net.") {
                    self.require(expr, &format!("`{name}`"), Feature::Addresses)?;
                }
                Type::Meta
            }
            Kind::Select { operand, field, is_test } => {
                let ty = self.select(expr, operand, field)?;
                if *is_test { Type::Bool } else { ty }
            }
            Kind::Call { function, args, .. } if function == "_?._" && args.len() == 2 => {
                self.require(expr, "`.?`", Feature::Optionals)?;
                match self.select(expr, &args[0], args[1].string().unwrap_or_default())? {
                    optional @ Type::Optional(_) => optional,
                    plain => Type::Optional(plain.into()),
                }
            }
            Kind::Call { function, is_method, args } => {
                self.call(expr, function, *is_method, args)?
            }
            Kind::List(items) => Type::List(
                self.join(items.iter().map(|(item, is_optional)| (item, *is_optional)))?.into(),
            ),
            Kind::Map(entries) => {
                let keys = self.join(entries.iter().map(|(key, ..)| (key, false)))?;
                Type::Map(
                    keys.into(),
                    self.join(entries.iter().map(|(_, value, is_optional)| (value, *is_optional)))?
                        .into(),
                )
            }
            Kind::Fold(fold) => self.fold(expr, fold)?,
        };
        if self.checked.types.len() > MOST_PARTS || !ty.fits(&mut { MOST_PARTS / 10 }) {
            return Err(Fault::new(
                Code::Unchecked,
                &(0..0),
                "this rule is too large to check",
                "split it into several",
            ));
        }
        self.checked.types.insert(expr.id, ty.clone());
        Ok(ty)
    }

    fn resolved(&mut self, expr: &Expr) -> Result<Type<'a>, Fault> {
        self.expr(expr).map(|ty| self.bindings.resolve(&ty, false))
    }

    fn require(&self, expr: &Expr, what: &str, feature: Feature) -> Result<(), Fault> {
        if self.version.has(feature) {
            return Ok(());
        }
        let message = format!(
            "Kubernetes {} does not take {what} in a new rule; {} does",
            self.version,
            feature.since()
        );
        Err(Fault::new(
            Code::CelFunction,
            &expr.part,
            message,
            "do without it, or raise the `kubernetes-version` setting",
        ))
    }

    fn name(&mut self, expr: &Expr, name: &str) -> Result<Type<'a>, Fault> {
        if name == "oldSelf" {
            self.checked.old_self.get_or_insert_with(|| expr.part.clone());
        }
        match self.variables.iter().rfind(|(variable, _)| variable == name) {
            Some((_, ty)) => Ok(ty.clone()),
            None if name == "optional_type" => {
                self.require(expr, "`optional_type`", Feature::Addresses).map(|()| Type::Meta)
            }
            None if TYPE_NAMES.contains(&name) => Ok(Type::Meta),
            None => {
                let meant = crdgen_markers::closest(
                    name,
                    self.variables.iter().map(|(variable, _)| variable.as_str()),
                );
                let help = meant.map_or(
                    format!("a field is `self.{name}`, and a string is `'{name}'`"),
                    |meant| format!("did you mean `{meant}`?"),
                );
                Err(wrong(expr, format!("there is no variable `{name}`"), help))
            }
        }
    }

    fn select(&mut self, expr: &Expr, operand: &Expr, field: &str) -> Result<Type<'a>, Fault> {
        let whole = self.resolved(operand)?;
        let (target, is_optional) =
            if let Type::Optional(inner) = &whole { (&**inner, true) } else { (&whole, false) };
        let ty = match target {
            Type::Map(_, value) => (**value).clone(),
            // A reserved word may also stand as it is.
            Type::Object(decl) => match decl
                .field(field)
                .or_else(|| decl.field(&cel_name(field)).filter(|_| !field.contains('_')))
            {
                Some((name, decl)) => {
                    if cel_name(name) != field {
                        let what = format!("`{field}` for `{}`", cel_name(name));
                        self.require(expr, &what, Feature::BareKeywordFields)?;
                    }
                    decl.ty()
                }
                None => {
                    return Err(wrong(
                        expr,
                        format!("there is no field `{field}`"),
                        no_field_help(decl, field),
                    ));
                }
            },
            Type::Dyn | Type::Parameter(_) => {
                self.bindings.unify([(&Type::Dyn, target)]);
                Type::Dyn
            }
            other => {
                let help = if matches!(other, Type::List(_)) {
                    "go through its items, as in `all(x, ...)`"
                } else {
                    "use the value itself"
                };
                return Err(wrong(
                    expr,
                    format!("a value of type {other} has no field `{field}`"),
                    help,
                ));
            }
        };
        Ok(if is_optional { Type::Optional(ty.into()) } else { ty })
    }

    /// The type of a literal's items.
    fn join<'e>(
        &mut self,
        items: impl Iterator<Item = (&'e Expr, bool)>,
    ) -> Result<Type<'a>, Fault> {
        let mut joined: Option<Type<'a>> = None;
        for (item, is_optional) in items {
            let item_type = match self.expr(item)? {
                Type::Optional(inner) if is_optional => (*inner).clone(),
                other if is_optional && other != Type::Dyn => {
                    return Err(wrong(
                        item,
                        format!("`?` needs an optional, and this is {other}"),
                        "remove the `?`",
                    ));
                }
                other => other,
            };
            joined = Some(match joined {
                Some(before) if self.bindings.unify([(&before, &item_type)]) => {
                    before.most_general(&item_type)
                }
                Some(_) => Type::Dyn,
                None => item_type,
            });
        }
        Ok(joined.unwrap_or_else(|| Type::Parameter(self.bindings.fresh(1))))
    }

    fn call(
        &mut self,
        expr: &Expr,
        function: &str,
        is_method: bool,
        args: &[Expr],
    ) -> Result<Type<'a>, Fault> {
        let named = |name: &str| {
            functions::all()
                .iter()
                .filter(|overload| overload.function == name)
                .copied()
                .collect::<Vec<_>>()
        };
        let namespace = args.first().filter(|_| is_method).and_then(dotted);
        let is_free = |name: &String| {
            self.variables.iter().all(|(variable, _)| name.split('.').next() != Some(variable))
        };
        let qualified =
            namespace.map(|namespace| (format!("{namespace}.{function}"), is_free(&namespace)));
        let (name, is_method, args) = match &qualified {
            Some((name, is_free))
                if !named(name).is_empty() || (*is_free && named(function).is_empty()) =>
            {
                (name.as_str(), false, &args[1..])
            }
            _ => (function, is_method, args),
        };
        let mut overloads = named(name);
        // Those of a later release count only if there are no others, and then give the message.
        let is_there =
            |overload: &Overload| overload.needs.is_none_or(|needs| self.version.has(needs));
        if overloads.iter().any(is_there) {
            overloads.retain(is_there);
        }
        if overloads.is_empty() {
            let names = functions::all().iter().map(|overload| overload.function).chain([
                "all",
                "exists",
                "exists_one",
                "filter",
                "map",
                "has",
            ]);
            let help = match crdgen_markers::closest(name, names) {
                Some(meant) if meant == name => "check the number of its arguments".to_owned(),
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "do without it; if your clusters have it, allow `cel-function`".to_owned(),
            };
            return Err(Fault::new(
                Code::CelFunction,
                &expr.part,
                format!("the server has no function `{name}`"),
                help,
            ));
        }
        let types = args.iter().map(|arg| self.expr(arg)).collect::<Result<Vec<_>, _>>()?;
        let (mut fitting, mut result): (Vec<Overload>, Option<Type<'a>>) = (Vec::new(), None);
        for overload in overloads.into_iter().filter(|overload| overload.is_method() == is_method) {
            let (wanted, gives) = overload.types(self.bindings.fresh(2));
            if wanted.len() == types.len() && self.bindings.unify(types.iter().zip(&wanted)) {
                let gives = self.bindings.resolve(&gives, false);
                result = Some(if result.is_none_or(|before| before == gives) {
                    gives
                } else {
                    Type::Dyn
                });
                fitting.push(overload);
            }
        }
        let shown = format!("`{}`", name.trim_matches(['_', '@']));
        let oldest = fitting.iter().min_by_key(|overload| overload.needs.map(Feature::since));
        let (Some(result), Some(oldest)) = (result, oldest) else {
            let types: Vec<Type<'a>> =
                types.iter().map(|ty| self.bindings.resolve(ty, true)).collect();
            let listed = types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            return Err(wrong(
                expr,
                format!("{shown} cannot take ({listed})"),
                mismatch_help(&types),
            ));
        };
        if let Some(feature) = oldest.needs {
            self.require(expr, &shown, feature)?;
        }
        self.checked.overloads.insert(expr.id, fitting);
        Ok(result)
    }

    fn fold(&mut self, expr: &Expr, fold: &Fold) -> Result<Type<'a>, Fault> {
        let (range, gathered) = (self.resolved(&fold.range)?, self.expr(&fold.initial)?);
        let (first, second) = match &range {
            Type::List(item) if fold.second.is_some() => (Type::Int, (**item).clone()),
            Type::List(item) => ((**item).clone(), Type::Dyn),
            Type::Map(key, value) => ((**key).clone(), (**value).clone()),
            _ if self.bindings.unify([(&Type::Dyn, &range)])
                && matches!(range, Type::Dyn | Type::Parameter(_)) =>
            {
                (Type::Dyn, Type::Dyn)
            }
            other => {
                return Err(wrong(
                    expr,
                    format!("only a list or a map can be gone through, and this is {other}"),
                    mismatch_help(std::slice::from_ref(&range)),
                ));
            }
        };
        if fold.second.as_ref().is_some_and(|_| fold.variable != "#unused") {
            self.require(expr, "two variables", Feature::TwoVariables)?;
        }
        let outer = self.variables.len();
        self.variables
            .extend([(fold.result_name.clone(), gathered.clone()), (fold.variable.clone(), first)]);
        self.variables.extend(fold.second.clone().map(|name| (name, second)));
        self.expr(&fold.condition)?;
        let step = self.expr(&fold.step)?;
        self.bindings.unify([(&gathered, &step)]);
        self.variables.truncate(outer + 1);
        let result = self.resolved(&fold.result);
        self.variables.truncate(outer);
        result
    }
}

fn no_field_help(decl: &Decl<'_>, field: &str) -> String {
    let properties = decl.properties();
    if properties.iter().any(|(name, decl)| *name == field && decl.is_none()) {
        return "CEL sees only fields with one known type; give it one".to_owned();
    }
    let names: Vec<String> = properties
        .iter()
        .filter(|(_, decl)| decl.is_some())
        .map(|(name, _)| cel_name(name))
        .collect();
    let escaped = names
        .iter()
        .map(String::as_str)
        .find(|name| name.strip_prefix(field).is_some_and(|rest| rest.starts_with("__")));
    match escaped.or_else(|| {
        crdgen_markers::closest(&field.replace('_', ""), names.iter().map(String::as_str))
    }) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => "CEL sees only the fields that the schema declares".to_owned(),
        None => format!("the fields here are {:.200}", names.join(", ")),
    }
}

fn mismatch_help(types: &[Type<'_>]) -> &'static str {
    let any = |test: fn(&Type<'_>) -> bool| types.iter().any(test);
    match () {
        () if any(|ty| matches!(ty, Type::Optional(_))) => {
            "unwrap the optional with `.value()` or `.orValue(...)`"
        }
        () if any(|ty| matches!(ty, Type::Opaque("Quantity" | "Semver"))) => {
            "compare with `isLessThan`, `isGreaterThan` or `compareTo`"
        }
        () if any(|ty| matches!(ty, Type::Timestamp | Type::Duration)) => {
            "a string with a time format is a timestamp or a duration in CEL"
        }
        () if any(|ty| matches!(ty, Type::Null)) => "test for an absent field with `has()`",
        () if any(|ty| matches!(ty, Type::Object(_))) => {
            "each object in a schema is a type of its own; use its fields"
        }
        () => "CEL converts nothing by itself; use `int()`, `double()` or `string()`",
    }
}
