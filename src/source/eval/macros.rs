//! Macros in expressions: `json!`, `json_schema!`, `vec!`, `format!` and their like.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Token};

use super::value::Val;
use super::{Eval, Frame, Machine, stuck};
use crate::model::Type;
use crate::source::syntax::args::{Arg, comma_separated, last_name};

/// What `json!` takes.
enum Json {
    Null,
    List(Vec<Json>),
    Object(Vec<Entry>),
    Rust(Box<Expr>),
}

struct Entry(Expr, Json);

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let key = input.parse()?;
        input.parse::<Token![:]>()?;
        Ok(Self(key, input.parse()?))
    }
}

impl Parse for Json {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ahead = input.fork();
        let first: TokenTree = ahead.parse()?;
        let json = match first {
            _ if !ahead.is_empty() && !ahead.peek(Token![,]) => None,
            TokenTree::Ident(word) if word == "null" => Some(Self::Null),
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::Bracket => Some(Self::List(comma_separated(group.stream())?)),
                Delimiter::Brace => Some(Self::Object(comma_separated(group.stream())?)),
                _ => None,
            },
            _ => None,
        };
        match json {
            Some(json) => input.parse::<TokenTree>().map(|_| json),
            None => input.parse().map(Self::Rust),
        }
    }
}

fn parsed<T>(result: syn::Result<T>) -> Eval<T> {
    result.or_else(|error| stuck(format!("cannot read the macro's arguments: {error}")))
}

impl Machine<'_> {
    pub(super) fn macro_call(&self, call: &syn::Macro, frame: &mut Frame) -> Eval {
        let (name, tokens) = (last_name(&call.path), call.tokens.clone());
        let args = || parsed(comma_separated::<Expr>(call.tokens.clone()));
        match name.as_str() {
            "json" | "json_schema" => self.json(tokens, frame).map(Val::from),
            "vec" => match parsed(syn::parse2(quote::quote!([#tokens])))? {
                list @ (Expr::Array(_) | Expr::Repeat(_)) => self.expr(&list, frame),
                _ => stuck("cannot read the macro's arguments"),
            },
            "format" => self.format(&args()?, frame),
            // A formatter is a list of the pieces written to it.
            "write" if let Some((formatter, rest)) = args()?.split_first() => self.method(
                self.expr(formatter, frame)?,
                "write_str",
                &[],
                vec![self.format(rest, frame)?],
            ),
            "concat" => self.text(
                self.exprs(&args()?, frame)?
                    .iter()
                    .map(|part| self.display(part))
                    .collect::<Eval<_>>()?,
            ),
            "stringify" if tokens.clone().into_iter().count() == 1 => {
                Ok(Val::Str(tokens.to_string()))
            }
            "cfg" => Ok(Val::Bool(self.sources.holds(
                &parsed(syn::parse2::<Arg>(tokens))?,
                frame.scope.module,
                &mut Vec::new(),
            ))),
            "matches" => {
                let test = call.parse_body_with(|input: ParseStream<'_>| {
                    let (value, _, rest): (Expr, Token![,], TokenStream) =
                        (input.parse()?, input.parse()?, input.parse()?);
                    syn::parse2(quote::quote!(match #value { #rest => true, _ => false }))
                });
                self.expr(&parsed(test)?, frame)
            }
            "env" | "include_str" => {
                let first =
                    self.exprs(args()?.first(), frame)?.pop().unwrap_or(Val::Null).string()?;
                if name == "env" {
                    self.cargo_variable(&first, frame)
                } else {
                    self.include_str(call, &first)
                }
            }
            "assert" | "assert_eq" | "debug_assert" | "debug_assert_eq" => Ok(Val::Null),
            "panic" | "unreachable" | "todo" | "unimplemented" => stuck("this would panic"),
            _ => {
                let rules = self.sources.find_macro(&name, frame.scope.module, None);
                let Some(body) = rules.and_then(|rules| self.sources.expand_by(&rules, &tokens))
                else {
                    return stuck(format!("the macro `{name}!` cannot be expanded"));
                };
                self.spend(100)?;
                self.deeper(|| self.block(&parsed(syn::parse2(quote::quote!({ #body })))?, frame))
            }
        }
    }

    pub(super) fn json(&self, tokens: TokenStream, frame: &mut Frame) -> Eval<Value> {
        self.json_value(&parsed(syn::parse2(tokens))?, frame)
    }

    fn json_value(&self, json: &Json, frame: &mut Frame) -> Eval<Value> {
        match json {
            Json::Null => Ok(Value::Null),
            Json::List(items) => items.iter().map(|item| self.json_value(item, frame)).collect(),
            Json::Object(entries) => {
                let entry = |Entry(key, value): &Entry| {
                    Ok((self.expr(key, frame)?.string()?, self.json_value(value, frame)?))
                };
                entries.iter().map(entry).collect()
            }
            Json::Rust(expr) => self.blame(expr, self.serialize(&self.expr(expr, frame)?)),
        }
    }

    /// Only what the manifest gives; any other variable depends on the machine.
    fn cargo_variable(&self, name: &str, frame: &Frame) -> Eval {
        match (name, &self.sources.crate_of(frame.scope.module).package) {
            ("CARGO_PKG_NAME", Some(package)) => Ok(Val::str(&package.name)),
            ("CARGO_PKG_VERSION", Some(package)) => Ok(Val::str(&package.version)),
            ("CARGO_MANIFEST_DIR", Some(package)) => Ok(Val::str(package.dir().to_string_lossy())),
            _ => stuck(format!("it reads `{name}` from the environment")),
        }
    }

    fn include_str(&self, call: &syn::Macro, path: &str) -> Eval {
        let here =
            self.sources.parser.span_of(&call.path).map(|span| span.file.path.with_file_name(""));
        let file = self.sources.files.read(&here.unwrap_or_default().join(path));
        file.map(|file| Val::str(&file.text)).or_else(|fault| stuck(fault.message()))
    }

    fn format(&self, args: &[Expr], frame: &mut Frame) -> Eval {
        let Some((template, args)) = args.split_first() else {
            return stuck("`format!` has no template");
        };
        let template = self.expr(template, frame)?.string()?;
        let (mut text, mut next, mut rest) = (String::new(), 0, template.as_str());
        while let Some(at) = rest.find(['{', '}']) {
            text.push_str(&rest[..at]);
            if rest[at..].starts_with("{{") || rest[at..].starts_with("}}") {
                text.push_str(&rest[at..=at]);
                rest = &rest[at + 2..];
                continue;
            }
            let Some((slot, after)) = rest[at + 1..].split_once('}') else {
                return stuck("a `{` is not closed");
            };
            let (name, style) = slot.split_once(':').unwrap_or((slot, ""));
            next += usize::from(name.is_empty());
            let index = if name.is_empty() { Some(next - 1) } else { name.parse().ok() };
            let is_named = |arg: &&Expr| matches!(arg, Expr::Assign(pair) if matches!(&*pair.left, Expr::Path(key) if key.path.is_ident(name)));
            let value =
                match index.map_or_else(|| args.iter().find(is_named), |index| args.get(index)) {
                    Some(Expr::Assign(pair)) => self.expr(&pair.right, frame)?,
                    Some(arg) => self.expr(arg, frame)?,
                    None => self.path(&parsed(syn::parse_str(name))?, frame)?,
                };
            match (style, value.plain()?) {
                ("", value) => text.push_str(&self.display(&value)?),
                ("?", Val::Str(value)) => text.push_str(&format!("{value:?}")),
                _ => return stuck(format!("the format `{{:{style}}}` is not supported")),
            }
            rest = after;
        }
        self.text(text + rest)
    }

    pub(super) fn display(&self, value: &Val) -> Eval<String> {
        match value.clone().plain()? {
            Val::Str(text) => Ok(text),
            Val::Int(number) => Ok(number.to_string()),
            Val::Bool(flag) => Ok(flag.to_string()),
            // An `f32` is held widened, and prints shorter than that.
            Val::Float(number) if f64::from(number as f32) == number => {
                Ok((number as f32).to_string())
            }
            Val::Float(number) => Ok(number.to_string()),
            Val::Record(record) => {
                let text = Val::list(Vec::new());
                self.call_impl(
                    &Type::Named(record.ty.clone()),
                    "Display",
                    "fmt",
                    vec![value.clone(), text.clone()],
                )?;
                text.items()?.iter().map(Val::string).collect()
            }
            _ => stuck("cannot display this value"),
        }
    }
}
