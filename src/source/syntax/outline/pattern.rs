//! The outlines of patterns.

use syn::Pat;

use super::expr::member_name;
use super::{Outliner, Pattern};
use crate::source::syntax::args::name_of;

impl Outliner<'_> {
    pub(super) fn pattern(&self, pattern: &Pat) -> Pattern {
        let boxed = |pattern| Box::new(self.pattern(pattern));
        match pattern {
            // By custom, such a name is a constant's or a variant's.
            Pat::Ident(it) if name_of(&it.ident).starts_with(char::is_uppercase) => {
                Pattern::Other(Vec::new())
            }
            Pat::Ident(it) => {
                let name = name_of(&it.ident).into();
                let variable = Pattern::Variable { name, is_mutable: it.mutability.is_some() };
                match &it.subpat {
                    Some((_, inner)) => Pattern::Each(vec![variable, self.pattern(inner)]),
                    None => variable,
                }
            }
            Pat::Type(it) => Pattern::Typed(boxed(&it.pat), self.parser.type_ref(&it.ty)),
            Pat::Paren(it) => self.pattern(&it.pat),
            Pat::Reference(it) => self.pattern(&it.pat),
            Pat::Guard(it) => Pattern::Guarded(boxed(&it.pat), Box::new(self.expr(&it.guard))),
            Pat::Or(it) => Pattern::Each(it.cases.iter().map(|case| self.pattern(case)).collect()),
            Pat::Slice(it) => Pattern::Slice(self.in_order(&it.elems)),
            Pat::Tuple(it) => Pattern::Tuple(self.in_order(&it.elems)),
            Pat::TupleStruct(it) => {
                let numbered = self.in_order(&it.elems).into_iter().enumerate();
                let fields = numbered.map(|(number, field)| (number.to_string().into(), field));
                Pattern::Fields(Box::new(self.path(it.qself.as_ref(), &it.path)), fields.collect())
            }
            Pat::Struct(it) => {
                let fields =
                    it.fields.iter().map(|it| (member_name(&it.member), self.pattern(&it.pat)));
                Pattern::Fields(Box::new(self.path(it.qself.as_ref(), &it.path)), fields.collect())
            }
            _ => Pattern::Other(Vec::new()),
        }
    }

    /// After a `..`, the place of a part is not known.
    fn in_order<'p>(&self, parts: impl IntoIterator<Item = &'p Pat>) -> Vec<Pattern> {
        let mut is_after_rest = false;
        let part = |part: &Pat| {
            is_after_rest |= matches!(part, Pat::Rest(_));
            let pattern = self.pattern(part);
            if is_after_rest { Pattern::Other(vec![pattern]) } else { pattern }
        };
        parts.into_iter().map(part).collect()
    }
}
