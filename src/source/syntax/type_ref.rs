//! Types, bounds and generic parameters as they are written.

use std::fmt;

use crdgen_base::diagnostic::Span;
use syn::{GenericArgument, GenericParam, PathArguments, TypeParamBound};

use super::args::name_of;
use super::parser::{Parser, Snippet};

#[derive(Clone)]
pub(crate) enum TypeRef {
    Path(PathRef),
    /// `<Type as Trait>::Name`.
    Projection(Box<Projection>),
    Shared(Box<TypeRef>),
    Mutable(Box<TypeRef>),
    Slice(Box<TypeRef>),
    /// With its length.
    Array(Box<TypeRef>, Snippet),
    Tuple(Vec<TypeRef>),
    Never,
    Infer,
    Function(Box<FunctionRef>),
    /// `impl Trait` or `dyn Trait`.
    Bounded(Box<Bounded>),
    /// A call of a macro.
    Macro(Snippet),
    /// Such as a raw pointer.
    Other(Snippet),
}

#[derive(Clone, Default)]
pub(crate) struct PathRef {
    pub is_absolute: bool,
    pub names: Vec<String>,
    /// Those of its last segment, without lifetimes.
    pub arguments: Vec<Argument>,
    pub span: Option<Span>,
}

#[derive(Clone)]
pub(crate) enum Argument {
    /// The name of a constant parses as a type too.
    Type(TypeRef),
    Const(Snippet),
    /// `Item = T`.
    Binding(String, TypeRef),
    /// The `(A) -> B` of `Fn` and its kin.
    Signature(FunctionRef),
}

#[derive(Clone)]
pub(crate) struct Projection {
    pub self_ty: TypeRef,
    pub of_trait: PathRef,
    /// The trait's path, and then the name.
    pub path: PathRef,
}

#[derive(Clone)]
pub(crate) struct FunctionRef {
    pub parameters: Vec<TypeRef>,
    pub result: TypeRef,
}

#[derive(Clone)]
pub(crate) struct Bounded {
    pub bounds: Vec<PathRef>,
    /// For `impl Trait`, the name of the generic parameter that it is among a function's parameters.
    pub parameter: Option<String>,
    pub written: Snippet,
}

/// What stands between an item's angle brackets, and its `where` clause. Lifetimes are left out.
#[derive(Clone, Default)]
pub(crate) struct GenericsRef {
    pub parameters: Vec<ParameterRef>,
    pub clauses: Vec<WhereClause>,
}

#[derive(Clone)]
pub(crate) enum ParameterRef {
    Type { name: String, bounds: Vec<PathRef>, default: Option<TypeRef> },
    Const { name: String, ty: TypeRef, default: Option<Snippet> },
}

#[derive(Clone)]
pub(crate) struct WhereClause {
    pub ty: TypeRef,
    pub bounds: Vec<PathRef>,
}

impl TypeRef {
    /// It goes by the spelling, as serde's derive does.
    pub fn is_spelt_as_option(&self) -> bool {
        matches!(self, Self::Path(path) if path.last_name() == "Option")
    }

    /// Each `impl Trait` in it, outermost first.
    pub fn collect_opaque<'a>(&'a self, found: &mut Vec<&'a Bounded>) {
        match self {
            Self::Bounded(opaque) if opaque.parameter.is_some() => {
                found.push(opaque);
                for bound in &opaque.bounds {
                    bound.collect_opaque(found);
                }
            }
            Self::Path(path) => path.collect_opaque(found),
            Self::Shared(inner) | Self::Mutable(inner) | Self::Slice(inner) => {
                inner.collect_opaque(found);
            }
            Self::Tuple(parts) => {
                for part in parts {
                    part.collect_opaque(found);
                }
            }
            _ => {}
        }
    }
}

impl PathRef {
    /// A path with no generic arguments, such as `crate::api::Pod`.
    pub fn plain(text: &str) -> Self {
        Self { names: text.split("::").map(str::to_owned).collect(), ..Self::default() }
    }

    pub fn last_name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// Each `Item = T` in a bound.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &TypeRef)> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Binding(name, ty) => Some((name.as_str(), ty)),
            _ => None,
        })
    }

    /// As an error quotes it.
    pub fn written(&self) -> Snippet {
        Snippet { text: self.to_string(), place: self.span.clone() }
    }

    fn collect_opaque<'a>(&'a self, found: &mut Vec<&'a Bounded>) {
        for argument in &self.arguments {
            if let Argument::Type(ty) | Argument::Binding(_, ty) = argument {
                ty.collect_opaque(found);
            }
        }
    }
}

impl fmt::Display for PathRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The source has its generic arguments too, unless it is a string or a part of a macro.
        let source = self.span.as_ref().map(Span::text).filter(|text| !text.contains(['"', '$']));
        match source.filter(|text| text.contains(self.last_name())) {
            Some(text) => f.write_str(&String::from_iter(text.split_whitespace())),
            None => {
                write!(f, "{}{}", if self.is_absolute { "::" } else { "" }, self.names.join("::"))
            }
        }
    }
}

impl ParameterRef {
    pub fn name(&self) -> &str {
        let (Self::Type { name, .. } | Self::Const { name, .. }) = self;
        name
    }
}

impl GenericsRef {
    /// The bounds of the parameters that `is_meant` takes by their names, with those of `where`.
    pub fn bounds_on(&self, is_meant: &impl Fn(&str) -> bool) -> impl Iterator<Item = &PathRef> {
        let declared = self.parameters.iter().filter_map(|parameter| match parameter {
            ParameterRef::Type { name, bounds, .. } if is_meant(name) => Some(bounds),
            _ => None,
        });
        let stated = self.clauses.iter().filter_map(|clause| match &clause.ty {
            TypeRef::Path(path) if path.names.len() == 1 && is_meant(path.last_name()) => {
                Some(&clause.bounds)
            }
            _ => None,
        });
        declared.chain(stated).flatten()
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().filter_map(|parameter| match parameter {
            ParameterRef::Type { name, .. } => Some(name.as_str()),
            ParameterRef::Const { .. } => None,
        })
    }
}

/// Each takes syntax that this parser has made.
impl Parser {
    pub fn type_ref(&self, ty: &syn::Type) -> TypeRef {
        let boxed = |ty| Box::new(self.type_ref(ty));
        let bounded = |bounds, parameter| {
            TypeRef::Bounded(Box::new(Bounded { bounds, parameter, written: self.snippet(ty) }))
        };
        match ty {
            syn::Type::Path(path) => self.path_type(path.qself.as_ref(), &path.path),
            syn::Type::Reference(to) if to.mutability.is_some() => {
                TypeRef::Mutable(boxed(&to.elem))
            }
            syn::Type::Reference(to) => TypeRef::Shared(boxed(&to.elem)),
            syn::Type::Paren(inner) => self.type_ref(&inner.elem),
            syn::Type::Group(inner) => self.type_ref(&inner.elem),
            syn::Type::Slice(slice) => TypeRef::Slice(boxed(&slice.elem)),
            syn::Type::Array(array) => TypeRef::Array(boxed(&array.elem), self.snippet(&array.len)),
            syn::Type::Tuple(tuple) => {
                TypeRef::Tuple(tuple.elems.iter().map(|part| self.type_ref(part)).collect())
            }
            syn::Type::Never(_) => TypeRef::Never,
            syn::Type::Infer(_) => TypeRef::Infer,
            syn::Type::FnPtr(function) => {
                let parameters = function.inputs.iter().map(|input| &input.ty);
                TypeRef::Function(Box::new(self.function_ref(parameters, &function.output)))
            }
            syn::Type::ImplTrait(opaque) => {
                let name = format!("impl at {}", opaque.impl_token.span.byte_range().start);
                bounded(self.bounds(&opaque.bounds), Some(name))
            }
            syn::Type::TraitObject(object) => bounded(self.bounds(&object.bounds), None),
            syn::Type::Macro(call) => TypeRef::Macro(self.snippet(&call.mac)),
            _ => TypeRef::Other(self.snippet(ty)),
        }
    }

    pub fn path_type(&self, qself: Option<&syn::QSelf>, path: &syn::Path) -> TypeRef {
        let Some(qself) = qself else { return TypeRef::Path(self.path_ref(path)) };
        let of_trait = syn::Path {
            leading_colon: path.leading_colon,
            segments: path.segments.iter().take(qself.position).cloned().collect(),
        };
        TypeRef::Projection(Box::new(Projection {
            self_ty: self.type_ref(&qself.ty),
            of_trait: self.path_ref(&of_trait),
            path: self.path_ref(path),
        }))
    }

    pub fn path_ref(&self, path: &syn::Path) -> PathRef {
        let last = path.segments.last();
        PathRef {
            is_absolute: path.leading_colon.is_some(),
            names: path.segments.iter().map(|segment| name_of(&segment.ident)).collect(),
            arguments: last.map(|last| self.arguments(&last.arguments)).unwrap_or_default(),
            span: self.path_span(path),
        }
    }

    /// As `span_of`, which would first copy all its tokens.
    pub fn path_span(&self, path: &syn::Path) -> Option<Span> {
        let (first, last) = (path.segments.first()?, path.segments.last()?);
        let start = path.leading_colon.map_or(first.ident.span(), |colons| colons.spans[0]);
        let end = match &last.arguments {
            PathArguments::AngleBracketed(angled) => angled.gt_token.span,
            _ => last.ident.span(),
        };
        self.span(start.join(end).unwrap_or(start))
    }

    pub fn arguments(&self, arguments: &PathArguments) -> Vec<Argument> {
        match arguments {
            PathArguments::None => Vec::new(),
            PathArguments::AngleBracketed(angled) => self.angled_arguments(angled),
            PathArguments::Parenthesized(signature) => {
                let parameters = signature.inputs.iter().map(|input| &input.ty);
                vec![Argument::Signature(self.function_ref(parameters, &signature.output))]
            }
        }
    }

    pub fn angled_arguments(&self, angled: &syn::AngleBracketedGenericArguments) -> Vec<Argument> {
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(Argument::Type(self.type_ref(ty))),
            GenericArgument::Const(value) => Some(Argument::Const(self.snippet(value))),
            GenericArgument::AssocType(binding) => {
                Some(Argument::Binding(name_of(&binding.ident), self.type_ref(&binding.ty)))
            }
            _ => None,
        };
        let mut arguments = Vec::with_capacity(angled.args.len());
        arguments.extend(angled.args.iter().filter_map(argument));
        arguments
    }

    fn function_ref<'a>(
        &self,
        parameters: impl Iterator<Item = &'a syn::Type>,
        result: &syn::ReturnType,
    ) -> FunctionRef {
        FunctionRef {
            parameters: parameters.map(|ty| self.type_ref(ty)).collect(),
            result: self.result_type(result),
        }
    }

    pub fn result_type(&self, result: &syn::ReturnType) -> TypeRef {
        match result {
            syn::ReturnType::Default => TypeRef::Tuple(Vec::new()),
            syn::ReturnType::Type(_, ty) => self.type_ref(ty),
        }
    }

    /// The traits among some bounds.
    pub fn bounds<'a>(&self, bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Vec<PathRef> {
        let traits = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) => Some(self.path_ref(&bound.path)),
            _ => None,
        });
        traits.collect()
    }

    pub fn generics(&self, generics: &syn::Generics) -> GenericsRef {
        let parameter = |parameter: &GenericParam| match parameter {
            GenericParam::Type(parameter) => Some(ParameterRef::Type {
                name: name_of(&parameter.ident),
                bounds: self.bounds(&parameter.bounds),
                default: parameter.default.as_ref().map(|(_, ty)| self.type_ref(ty)),
            }),
            GenericParam::Const(parameter) => Some(ParameterRef::Const {
                name: name_of(&parameter.ident),
                ty: self.type_ref(&parameter.ty),
                default: parameter.default.as_ref().map(|(_, value)| self.snippet(value)),
            }),
            GenericParam::Lifetime(_) => None,
        };
        GenericsRef {
            parameters: generics.params.iter().filter_map(parameter).collect(),
            clauses: generics.where_clause.iter().flat_map(|it| self.where_clauses(it)).collect(),
        }
    }

    pub fn where_clauses(&self, written: &syn::WhereClause) -> Vec<WhereClause> {
        let clauses = written.predicates.iter().filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(clause) => Some(WhereClause {
                ty: self.type_ref(&clause.bounded_ty),
                bounds: self.bounds(&clause.bounds),
            }),
            _ => None,
        });
        clauses.collect()
    }
}
