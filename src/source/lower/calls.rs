//! Finds where code outside tests calls `Kind::crd()`: the sign that a kind is the project's own.
//! Where it goes on to merge the versions, it also names the stored one.

use std::sync::Arc;

use crdgen_base::diagnostic::Span;
use rustc_hash::FxHashMap;

use super::Sources;
use super::dead_code::{dead_code, part_at};
use crate::source::Target;
use crate::source::lookup::Lookup;
use crate::source::names::{Item, ModId, Namespace, Res, Site, segments};
use crate::source::syntax::lex::{Lexer, Tok, Token, has_word, outer_tokens};
use crate::source::syntax::skim::ItemKind;
use crate::source::types::Scope;

/// kube's function, and the one that Stackable's `#[versioned]` makes.
const CALLED: [&str; 2] = ["crd", "merged_crd"];

pub(crate) struct CrdCall {
    /// Of the type's path.
    pub span: Span,
    path: Vec<String>,
    module: ModId,
    /// The calls that name a storage version: this one if it is of `merged_crd`, else each `merge_crds` that takes it.
    pub merges: Vec<Merge>,
    /// Whether it gives all versions, as `merged_crd` does.
    pub is_of_all_versions: bool,
}

pub(crate) struct Merge {
    /// The one that names the version.
    pub argument: Span,
    /// What the braces around it hold, outermost first. They may declare constants.
    blocks: Vec<Span>,
}

/// The type in a call.
pub(crate) enum Callee {
    /// With the span of its spec's name, by which a kind is known.
    Kind(Span),
    /// Another type of the project's, with the span of its name.
    Other(Span),
    /// A type of this downloaded crate.
    Dependency(String),
    /// Such as `Self`, a generic parameter, or a name that a function imports for itself.
    Unknown,
}

impl CrdCall {
    pub fn type_name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Whether the file of the call names a type, which a generic call may then stand for.
    pub fn is_near(&self, name: &str) -> bool {
        has_word(&self.span.file.text, name)
    }
}

impl Sources {
    /// Examples count, for many projects print their CRDs from one.
    pub fn crd_calls(&self, target: &Target) -> Vec<CrdCall> {
        let mut modules = self.target_modules(target).unwrap_or_default();
        modules.extend(self.example_modules(target, "crd(").into_iter().flat_map(|(_, all)| all));
        let mut calls = Vec::new();
        for module in modules {
            for item in self.names().items_of(module).iter() {
                if item.raw.kind != ItemKind::Mod
                    && CALLED.iter().any(|name| has_word(item.code(), name))
                {
                    calls.extend(calls_in(item));
                }
            }
        }

        // A wrong guess of a `cfg` here bears on no schema, so it is not reported.
        let mut dead_by_file = FxHashMap::default();
        calls.retain_mut(|call| {
            let file = &call.span.file;
            let dead = dead_by_file
                .entry(Arc::as_ptr(file))
                .or_insert_with(|| dead_code(self.names(), file, call.module));
            call.merges.retain(|merge| part_at(dead, merge.argument.range.start).is_none());
            part_at(dead, call.span.range.start).is_none()
        });
        calls
    }

    /// `None` unless it is a constant.
    pub fn stored_version(&self, call: &CrdCall, merge: &Merge) -> Option<String> {
        let argument = self.names().parser.parse(&merge.argument, |input| input.parse()).ok()?;
        // `merged_crd` takes a variant, such as `KilnVersion::V1Alpha1`.
        if call.is_of_all_versions {
            let syn::Expr::Path(variant) = &argument else { return None };
            let [.., _, name] = &segments(&variant.path)[..] else { return None };
            return Some(name.to_lowercase());
        }
        let in_module = Site { module: call.module, position: call.span.range.start };
        let site = merge
            .blocks
            .iter()
            .fold(in_module, |site, block| self.names().enter_block(site, block));
        let scope = Scope::at(site);
        let value = self.names().assumptions.collect(|| self.evaluate(&argument, &scope)).value;
        value.ok()?.as_str().map(str::to_owned)
    }

    pub fn callee(&self, call: &CrdCall) -> Callee {
        let names = self.names();
        let resolved = names.assumptions.collect(|| {
            names
                .resolve(&call.path, false, call.module, Namespace::Type)
                .and_then(|res| names.follow_reexports(res, Namespace::Type, |path| !path.is_users))
        });
        match resolved.value {
            Lookup::Found(Res::Item(root)) => match names.item(root).derived_from.get() {
                Some(spec) => Callee::Kind(names.item(spec).name_span()),
                None => Callee::Other(names.item(root).name_span()),
            },
            Lookup::Found(Res::Extern(path))
                if names.dependency(&path.alias, path.from).is_some() =>
            {
                Callee::Dependency(path.krate)
            }
            _ => Callee::Unknown,
        }
    }
}

fn calls_in(item: &Item) -> Vec<CrdCall> {
    let text = &item.file.text;
    let mut lexer = Lexer::new(text, item.raw.range.clone());
    let tokens: Vec<Token> = std::iter::from_fn(|| lexer.code().ok().flatten()).collect();
    let word = |token: &Token| &text[token.start..token.end];

    let mut calls = Vec::new();
    for at in (0..tokens.len()).filter(|at| CALLED.contains(&word(&tokens[*at]))) {
        // In `a::crd::B`, it is a module.
        let is_last = tokens.get(at + 1).is_none_or(|next| {
            matches!(next.kind, Tok::Open(b'(') | Tok::Close(_) | Tok::Punct(b','))
        });
        let Some(mut before) = without_colons(&tokens[..at]).filter(|_| is_last) else { continue };
        // `<Kind as CustomResourceExt>::crd`
        if before.last().is_some_and(|last| last.kind == Tok::Punct(b'>')) {
            before = &before[..before.iter().rposition(|token| word(token) == "as").unwrap_or(0)];
        }
        let mut segments: Vec<&Token> = Vec::new();
        while let Some((segment, rest)) =
            before.split_last().filter(|(last, _)| last.kind == Tok::Word)
        {
            segments.insert(0, segment);
            before = without_colons(rest).unwrap_or_default();
        }
        if let (Some(first), Some(last)) = (segments.first(), segments.last()) {
            let is_of_all_versions = word(&tokens[at]) != "crd";
            let merging =
                if is_of_all_versions { vec![at] } else { merging_calls(item, &tokens, at) };
            let merge = |call: usize| {
                Some(Merge {
                    argument: last_argument(item, &tokens[call..])?,
                    blocks: blocks_around(item, &tokens, call),
                })
            };
            calls.push(CrdCall {
                span: Span::new(&item.file, first.start..last.end),
                path: segments.iter().map(|segment| word(segment).to_owned()).collect(),
                module: item.module,
                merges: merging.into_iter().filter_map(merge).collect(),
                is_of_all_versions,
            });
        }
    }
    calls
}

/// The `merge_crds` whose arguments hold the token at `at`, or else those that take its variable.
fn merging_calls(item: &Item, tokens: &[Token], at: usize) -> Vec<usize> {
    let word = |index: usize| {
        tokens.get(index).map_or("", |token| &item.file.text[token.start..token.end])
    };
    let arguments = |call: usize| argument_list(item, &tokens[call..]);
    let holds_it =
        |call: &usize| arguments(*call).is_some_and(|list| list.range.contains(&tokens[at].start));
    if let Some(around) = (0..at).rfind(|index| word(*index) == "merge_crds").filter(holds_it) {
        return vec![around];
    }

    let declared_at = |index: usize| match (word(index), word(index + 1)) {
        ("let", "mut") => Some(word(index + 2)),
        ("let", name) => Some(name),
        _ => None,
    };
    // The statement is `let all = ...`, or `all.push(...)`.
    let start =
        (0..at).rfind(|index| [";", "{", "}"].contains(&word(*index))).map_or(0, |index| index + 1);
    let Some(variable) = declared_at(start).or((word(start + 1) == ".").then(|| word(start)))
    else {
        return Vec::new();
    };
    let in_scope = (at..tokens.len())
        .take_while(|index| word(*index) != "fn" && declared_at(*index) != Some(variable));
    let takes_it =
        |call: &usize| arguments(*call).is_some_and(|list| has_word(list.text(), variable));
    in_scope.filter(|index| word(*index) == "merge_crds").filter(takes_it).collect()
}

fn blocks_around(item: &Item, tokens: &[Token], at: usize) -> Vec<Span> {
    let mut open = Vec::new();
    for token in &tokens[..at] {
        match token.kind {
            Tok::Open(b'{') => open.push(*token),
            Tok::Close(b'}') => drop(open.pop()),
            _ => {}
        }
    }
    // The members of an impl are not in scope in each other.
    let of_members = usize::from(item.raw.kind != ItemKind::Fn);
    open.into_iter().skip(of_members).filter_map(|token| inside(item, token)).collect()
}

fn inside(item: &Item, open: Token) -> Option<Span> {
    let end = Lexer::new(&item.file.text, open.end..item.raw.range.end).close(open).ok()?;
    Some(Span::new(&item.file, open.end..end - 1))
}

/// `call` starts with the name of a function.
fn argument_list(item: &Item, call: &[Token]) -> Option<Span> {
    inside(item, *call.get(1).filter(|token| token.kind == Tok::Open(b'('))?)
}

fn last_argument(item: &Item, call: &[Token]) -> Option<Span> {
    let list = argument_list(item, call)?;
    let text = list.text().trim_end().trim_end_matches(',');
    let comma =
        outer_tokens(text, 0..text.len()).filter(|token| token.kind == Tok::Punct(b',')).last();
    Some(list.part(comma.map_or(0, |comma| comma.end)..text.len()))
}

/// The tokens before the `::` that these end in.
fn without_colons(tokens: &[Token]) -> Option<&[Token]> {
    let (rest, colons) = tokens.split_last_chunk::<2>()?;
    colons.iter().all(|colon| colon.kind == Tok::Punct(b':')).then_some(rest)
}
