//! The attributes that edit a schema: those of schemars, validator, garde and kube.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use proc_macro2::TokenStream;
use serde_json::Value;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, parse_quote};

use super::Sources;
use crate::model::{CodeId, Edit, Edits, Type};
use crate::source::lookup::Cause;
use crate::source::names::BuiltIn;
use crate::source::syntax::args::{Arg, ArgValue, parse_quoted, string_literal};
use crate::source::syntax::attrs::{Attr, has_attr};
use crate::source::syntax::serde_options::SHARED_KEYS;
use crate::source::types::Scope;

pub(super) const UNKNOWN_OPTION: &str =
    "update crdgen; if the option leaves the schema as it is, allow `unknown-macro`";

const LIMITS: &[&str] = &[
    "required", "url", "email", "ip", "ipv4", "ipv6", "length", "range", "pattern", "regex",
    "contains", "inner",
];
/// The keys of `#[schemars]` that have no bearing on a CRD, or that are read where they have.
const IDLE_KEYS: &[&str] = &[
    "crate",
    "inline",
    "bound",
    "alias",
    "other",
    "borrow",
    "getter",
    "expecting",
    "deserialize_with",
    "phone",
];

/// What the attributes of one type, variant or field say about its schema.
#[derive(Default)]
pub(super) struct SchemaAttributes {
    pub edits: Edits,
    pub with: Option<Type>,
    pub schema_with: Option<CodeId>,
    pub required: bool,
    pub faults: Vec<Diagnostic>,
}

struct Reader<'a> {
    sources: &'a Sources,
    scope: &'a Scope,
    place: &'a Span,
    found: SchemaAttributes,
    /// The families of limits that have been stated, such as `length`, each with its `depth`.
    /// schemars heeds the first of each.
    stated: Vec<(usize, String)>,
    /// How many `inner(...)` are around the limit in hand.
    depth: usize,
    examples: Vec<Value>,
}

/// `"key" = json`, in `extend(...)`.
struct Extension(syn::LitStr, TokenStream);

impl Parse for Extension {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let key = input.parse()?;
        input.parse::<syn::Token![=]>()?;
        let mut value = TokenStream::new();
        while !input.is_empty() && !input.peek(syn::Token![,]) {
            value.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok(Self(key, value))
    }
}

impl Sources {
    pub(super) fn schema_attributes(
        &self,
        attrs: &[Attr],
        reads_garde: bool,
        scope: &Scope,
        place: &Span,
    ) -> SchemaAttributes {
        let (found, stated, examples) = Default::default();
        let mut reader = Reader { sources: self, scope, place, found, stated, depth: 0, examples };
        if has_attr(attrs, "deprecated") {
            reader.found.edits.before_default.push(Edit::Flag("deprecated"));
        }
        for name in ["schemars", "validate", "garde", "x_kube", "cel_validate"] {
            let is_strict = !matches!(name, "garde" | "validate");
            if name == "garde" && !reads_garde {
                continue;
            }
            match self.names().parser.args_of(attrs, name) {
                Ok(args) => args.iter().for_each(|arg| reader.read(name, arg)),
                Err(errors) if is_strict => {
                    reader.found.faults.extend(self.names().parser.attribute_faults(errors, place))
                }
                Err(_) => {}
            }
        }
        if !reader.examples.is_empty() {
            reader.found.edits.before_default.push(Edit::set("examples", reader.examples.into()));
        }
        reader.found
    }
}

impl Reader<'_> {
    fn read(&mut self, attribute: &str, arg: &Arg) {
        let outcome = match attribute {
            "x_kube" | "cel_validate" => self.kube(arg),
            "schemars" => self.schemars(arg),
            _ => self
                .limits(attribute, arg)
                .map(|edits| self.found.edits.before_default.extend(edits)),
        };
        if let Err(errors) = outcome {
            self.found
                .faults
                .extend(self.sources.names().parser.attribute_faults(errors, self.place));
        }
    }

    fn checked<T>(&mut self, arg: &Arg, value: Result<T, Cause>) -> Option<T> {
        let report = |cause: Cause| {
            let mut fault = cause.diagnose(
                Code::UnknownSchema,
                format!("cannot compute the value of `{}`", arg.name),
            );
            if let Some(span) = self.sources.names().parser.span(arg.name.span()) {
                fault = fault.or_at(Some(&span)).also(&span, "needed here");
            }
            self.found
                .faults
                .push(fault.with_help("use a literal or a constant, or say it with a marker"));
        };
        value.map_err(report).ok()
    }

    fn value(&mut self, arg: &Arg, expr: &Expr) -> Option<Value> {
        // A bare literal is meant as it is written, even where `i32`, its type by default, is too small.
        let written = quote::ToTokens::to_token_stream(expr).to_string().replace([' ', '_'], "");
        let literal = written.parse::<i64>().ok().map(Value::from);
        literal.or_else(|| self.checked(arg, self.sources.evaluate(expr, self.scope)))
    }

    fn text(&mut self, arg: &Arg, expr: &Expr) -> Option<String> {
        self.checked(arg, self.sources.evaluate_text(expr, self.scope))
    }

    fn schemars(&mut self, arg: &Arg) -> syn::Result<()> {
        match arg.name.to_string().as_str() {
            // It takes away a limit that another crate's attribute states.
            _ if arg.negated => drop(self.is_first(arg)),
            "with" => {
                let ty = self.sources.names().parser.type_ref(&arg.syntax()?);
                self.found.with = Some(self.sources.written_type(&ty, self.scope));
            }
            "schema_with" => {
                self.found.schema_with = Some(self.sources.schema_maker(&arg.syntax()?, self.scope))
            }
            "title" => self.found.edits.title = self.text(arg, arg.expr()?),
            "description" => self.found.edits.description = self.text(arg, arg.expr()?),
            "example" => {
                // In schemars 0.8 a string names a function.
                let is_old =
                    self.sources.names().schemars_in(self.scope.site.module) == BuiltIn::Schemars08;
                let function =
                    arg.lit_str().and_then(|name| parse_quoted::<syn::ExprPath>(name).ok());
                let called = function
                    .map(|function| self.sources.evaluate(&parse_quote!(#function()), self.scope));
                let example = match called.filter(|called| is_old || called.is_ok()) {
                    Some(called) => self.checked(arg, called),
                    None => self.value(arg, arg.expr()?),
                };
                self.examples.extend(example);
            }
            "extend" => {
                for Extension(key, json) in arg.list()? {
                    let value = self.value(arg, &parse_quote!(::serde_json::json!(#json)));
                    self.found
                        .edits
                        .after_default
                        .extend(value.map(|value| Edit::set(&key.value(), value)));
                }
            }
            "transform" => {
                let transform = Edit::Transform(self.sources.transform(arg.expr()?, self.scope));
                self.found.edits.after_default.push(transform);
            }
            name if LIMITS.contains(&name) => {
                let edits = self.limits("schemars", arg)?;
                self.found.edits.before_default.extend(edits);
            }
            name if SHARED_KEYS.contains(&name) || IDLE_KEYS.contains(&name) => {}
            _ => self.unknown_option("schemars", arg),
        }
        Ok(())
    }

    fn unknown_option(&mut self, attribute: &str, arg: &Arg) {
        let message = format!("crdgen does not know the option `{}` of `{attribute}`", arg.name);
        let span = self.sources.names().parser.span(arg.name.span());
        let error =
            Diagnostic::new(Code::UnknownMacro, message).at(span.as_ref().unwrap_or(self.place));
        self.found.faults.push(error.with_help(UNKNOWN_OPTION));
    }

    /// Whether no limit of its family has come before it.
    fn is_first(&mut self, arg: &Arg) -> bool {
        let name = arg.name.to_string();
        let family = match name.as_str() {
            "inner" => return true,
            "url" | "email" | "ip" | "ipv4" | "ipv6" => "format",
            "regex" | "contains" => "pattern",
            other => other,
        };
        let limit = (self.depth, family.to_owned());
        let is_first = !self.stated.contains(&limit);
        self.stated.push(limit);
        is_first
    }

    fn limits(&mut self, attribute: &str, arg: &Arg) -> syn::Result<Vec<Edit>> {
        let only = |json_type, keyword: &str, value| Edit::Set {
            keyword: keyword.into(),
            value,
            only_on: Some(json_type),
        };
        let mut edits = Vec::new();
        match arg.name.to_string().as_str() {
            _ if !self.is_first(arg) => {}
            "required" => self.found.required = true,
            "url" => edits.push(Edit::set("format", "uri".into())),
            format @ ("email" | "ip" | "ipv4" | "ipv6") => {
                edits.push(Edit::set("format", format.into()))
            }
            family @ ("length" | "range") => {
                for bound in arg.list::<Arg>()? {
                    let ends: &[&str] = match bound.name.to_string().as_str() {
                        "min" => &["min"],
                        "max" => &["max"],
                        "equal" => &["min", "max"],
                        _ => continue,
                    };
                    let Some(value) = self.value(&bound, &bound.syntax()?) else { continue };
                    for end in ends {
                        if family == "range" {
                            edits.push(only("number", &format!("{end}imum"), value.clone()));
                        } else {
                            edits.push(only("string", &format!("{end}Length"), value.clone()));
                            edits.push(only("array", &format!("{end}Items"), value.clone()));
                        }
                    }
                }
            }
            name @ ("pattern" | "regex" | "contains") => {
                let expr = pattern_of(arg)?;
                let pattern = self.text(arg, &expr);
                let pattern =
                    pattern.map(|text| if name == "contains" { escape_regex(&text) } else { text });
                edits.extend(pattern.map(|pattern| only("string", "pattern", pattern.into())));
            }
            "inner" if attribute != "validate" => {
                let (limits, required) = (arg.list::<Arg>()?, self.found.required);
                self.depth += 1;
                let of_items: syn::Result<Vec<_>> =
                    limits.iter().map(|limit| self.limits(attribute, limit)).collect();
                self.depth -= 1;
                self.found.required = required;
                edits.extend(of_items?.into_iter().map(Edit::Items));
            }
            _ => {}
        }
        Ok(edits)
    }

    fn kube(&mut self, arg: &Arg) -> syn::Result<()> {
        let name = arg.name.to_string();
        if !matches!(name.as_str(), "validation" | "rule" | "merge_strategy") {
            if name != "crates" {
                self.unknown_option("x_kube", arg);
            }
            return Ok(());
        }
        let (kube, expr, scope) = (
            self.sources.names().stub_path(BuiltIn::Kube),
            arg.expr()?,
            self.scope.with_kube_rules(),
        );
        if name == "merge_strategy" {
            let keywords = self.checked(
                arg,
                self.sources
                    .evaluate(&parse_quote!(#kube::MergeStrategy::from(#expr).keywords()), &scope),
            );
            let keywords = keywords.iter().filter_map(Value::as_object).flatten();
            self.found
                .edits
                .after_default
                .extend(keywords.map(|(keyword, value)| Edit::set(keyword, value.clone())));
            return Ok(());
        }
        let rule = match string_literal(expr) {
            Some(rule) => Some(serde_json::json!({ "rule": rule.value() })),
            // Older releases of kube take only a `Rule`, so their users convert it themselves.
            None if matches!(expr, Expr::MethodCall(call) if call.method == "into") => self
                .checked(
                    arg,
                    self.sources.evaluate(
                        &parse_quote!(::std::convert::identity::<#kube::Rule>(#expr)),
                        &scope,
                    ),
                ),
            None => self.checked(
                arg,
                self.sources.evaluate(&parse_quote!(#kube::Rule::from(#expr)), &scope),
            ),
        };
        self.found.edits.after_default.extend(rule.map(Edit::Rule));
        Ok(())
    }
}

/// The expression in `pattern(X)`, `regex(pattern = X)`, `regex(path = X)` or `regex = "X"`.
fn pattern_of(arg: &Arg) -> syn::Result<Expr> {
    let unquoted =
        |expr: &Expr| string_literal(expr).map_or_else(|| Ok(expr.clone()), parse_quoted);
    if let ArgValue::Expr(expr) = &arg.value {
        return if arg.name == "regex" { unquoted(expr) } else { Ok((**expr).clone()) };
    }
    for expr in arg.list::<Expr>()? {
        let Expr::Assign(pair) = expr else { return Ok(expr) };
        match &*pair.left {
            Expr::Path(key) if key.path.is_ident("pattern") => return Ok(*pair.right),
            Expr::Path(key) if key.path.is_ident("path") => return unquoted(&pair.right),
            _ => {}
        }
    }
    Err(arg.error("expected a pattern"))
}

fn escape_regex(text: &str) -> String {
    let escape = |c: char| r"\.+*?()|[]{}^$#&-~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
