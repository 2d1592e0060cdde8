//! `format!` and its kin.

use super::expr::place_of;
use super::{Checked, Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::syntax::args::as_expr;
use crate::source::types::body::{Align, Expr, LocalId, Notation, Pat, Piece, Spec, TyId};

/// The widest that rustc lets a width or a precision be.
type Count = u16;

enum Part<'a> {
    Text(String),
    Placeholder { argument: &'a str, spec: &'a str },
}

/// An argument, which is evaluated once however often it is shown.
struct Argument {
    name: Option<String>,
    local: LocalId,
    ty: TyId,
}

fn split(mut template: &str) -> Option<Vec<Part<'_>>> {
    let mut parts = Vec::new();
    while let Some(at) = template.find(['{', '}']) {
        let (text, rest) = template.split_at(at);
        parts.push(Part::Text(text.to_owned()));
        if rest.starts_with("{{") || rest.starts_with("}}") {
            parts.push(Part::Text(rest[..1].to_owned()));
            template = &rest[2..];
        } else {
            let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
            let (argument, spec) = inside.split_once(':').unwrap_or((inside, ""));
            parts.push(Part::Placeholder { argument: argument.trim(), spec: spec.trim_end() });
            template = after;
        }
    }
    parts.push(Part::Text(template.to_owned()));
    Some(parts)
}

/// `None` for a width or a precision that comes from an argument, and for the rarer notations.
fn parse_spec(text: &str) -> Option<Spec> {
    let align = |sign| {
        [('<', Align::Left), ('^', Align::Center), ('>', Align::Right)]
            .into_iter()
            .find(|(known, _)| *known == sign)
            .map(|(_, align)| align)
    };
    let (mut spec, mut rest) = (Spec::default(), text);
    let mut start = text.chars();
    match (start.next(), start.next().and_then(align)) {
        (fill, Some(found)) => (spec.fill, spec.align, rest) = (fill, Some(found), start.as_str()),
        (Some(first), None) if align(first).is_some() => {
            (spec.align, rest) = (align(first), &text[1..])
        }
        _ => {}
    }
    let mut take = |flag| rest.strip_prefix(flag).map(|after| rest = after).is_some();
    (spec.has_sign, spec.is_alternate, spec.is_zero_padded) = (take('+'), take('#'), take('0'));
    let (numbers, notation) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
    let (width, precision) = numbers
        .split_once('.')
        .map_or((numbers, None), |(width, precision)| (width, Some(precision)));
    spec.width = if width.is_empty() { 0 } else { width.parse::<Count>().ok()?.into() };
    spec.precision = precision.map(str::parse::<Count>).transpose().ok()?.map(usize::from);
    spec.notation = match notation {
        "" => Notation::Display,
        "?" => Notation::Debug,
        "x" => Notation::LowerHex,
        "X" => Notation::UpperHex,
        "o" => Notation::Octal,
        "b" => Notation::Binary,
        _ => return None,
    };
    Some(spec)
}

impl Checker<'_> {
    pub(super) fn format(&mut self, written: &[syn::Expr], ending: &str) -> Checked {
        let template = written
            .first()
            .map(|template| self.program.names.literal_text(template, self.scope.site))
            .transpose()?
            .unwrap_or_default()
            + ending;
        let parts =
            split(&template).ok_or_else(|| Cause::new("the braces of the format do not pair"))?;
        let (mut steps, mut arguments) = (Vec::new(), Vec::new());
        for argument in written.iter().skip(1) {
            arguments.push(match argument {
                syn::Expr::Assign(named) => self.format_argument(
                    Some(quote::ToTokens::to_token_stream(&named.left).to_string()),
                    &named.right,
                    &mut steps,
                ),
                positional => self.format_argument(None, positional, &mut steps),
            });
        }
        let (mut pieces, mut positions) = (Vec::new(), 0..);
        for part in parts {
            let (argument, spec) = match part {
                Part::Placeholder { argument, spec } => (argument, spec),
                Part::Text(text) => {
                    if !text.is_empty() {
                        pieces.push(Piece::Text(text));
                    }
                    continue;
                }
            };
            let spec = parse_spec(spec)
                .ok_or_else(|| Cause::new(format!("the format `{{:{spec}}}` is not supported")))?;
            let stated = || {
                arguments
                    .iter()
                    .position(|known: &Argument| known.name.as_deref() == Some(argument))
            };
            let index = if argument.is_empty() {
                positions.next()
            } else {
                argument.parse().ok().or_else(stated)
            };
            if index.is_none() {
                let mut name: syn::Ident = syn::parse::Parser::parse_str(
                    <syn::Ident as syn::ext::IdentExt>::parse_any,
                    argument,
                )
                .map_err(super::macros::unreadable)?;
                name.set_span(place_of(&written[0]));
                arguments.push(self.format_argument(
                    Some(argument.to_owned()),
                    &syn::Expr::Path(as_expr(name)),
                    &mut steps,
                ));
            }
            let shown = arguments
                .get(index.unwrap_or(arguments.len().saturating_sub(1)))
                .ok_or_else(|| Cause::new("the format has too few arguments"))?;
            pieces.push(Piece::Value { value: Expr::Local(shown.local), ty: shown.ty, spec });
        }
        steps.push(Expr::Format(pieces));
        Ok(Typed { expr: Expr::Block(steps), ty: self.program.std_type("String", Vec::new()) })
    }

    /// const_format's macros, which give a `&str`. Their notations differ from std's, so none is taken.
    pub(super) fn constant_text(&mut self, written: &[syn::Expr]) -> Checked {
        let template =
            written.first().map(|it| self.program.names.literal_text(it, self.scope.site));
        let has_notation =
            |part: &Part<'_>| matches!(part, Part::Placeholder { spec, .. } if !spec.is_empty());
        if split(&template.transpose()?.unwrap_or_default())
            .is_some_and(|parts| parts.iter().any(has_notation))
        {
            self.require("a notation of const_format's")?;
        }
        // The stub's `String` is a struct around its text.
        Ok(Typed {
            expr: Expr::Field(Box::new(self.format(written, "")?.expr), 0),
            ..self.text("")
        })
    }

    fn format_argument(
        &mut self,
        name: Option<String>,
        written: &syn::Expr,
        steps: &mut Vec<Expr>,
    ) -> Argument {
        let (value, local) = (self.expr(written, None), self.local());
        steps.push(Expr::Let(Box::new(Pat::bind(local)), Box::new(value.expr.borrowed())));
        Argument { name, local, ty: self.type_id(&value.ty) }
    }
}
