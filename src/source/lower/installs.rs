//! Finds where a program sends `Kind::crd()` to the cluster.
//!
//! The value is not followed there. It is enough that one program both makes it and writes CRDs,
//! unless the function that makes it only prints it, or only its name is taken.

use crdgen_base::diagnostic::Span;
use rustc_hash::FxHashSet;

use super::{Sources, Start};
use crate::source::Target;
use crate::source::api_calls::{Call, Demand, Reach, Scopes, Walk};
use crate::source::syntax::lex::{Lexer, Tok, Token};

const PRINTING: [&str; 6] =
    ["print", "println", "serde_yaml", "to_writer", "to_writer_pretty", "to_string_pretty"];
const OF_THE_NAME: [&str; 5] = ["name", "name_any", "name_unchecked", "meta", "metadata"];

pub(crate) struct Install {
    /// That of the CRD.
    pub name: String,
    pub call: Span,
    pub request: Span,
}

impl Sources {
    pub fn installs(&self, targets: &[&Target], start: Start<'_>) -> Vec<Install> {
        // What the walk cannot read is for `permissions` to report.
        let roots = targets.iter().flat_map(|target| self.roots(target, start, &mut Vec::new()));
        let roots = Vec::from_iter(roots);
        let reach = Walk::new(&roots, self.names()).reach(Scopes::NotWanted);
        self.take_notes();

        let writes = Vec::from_iter(reach.calls.iter().filter(|call| writes_crd(call)));
        let mut found: Vec<Install> = Vec::new();
        for root in reach.roots.iter().filter(|_| !writes.is_empty()) {
            let reached = reached_from(*root, &reach);
            let is_reached = |call: &&Call| reached.contains(&call.functions[0]);
            let Some(write) = writes.iter().copied().find(is_reached) else { continue };
            for call in reach.calls.iter().filter(is_reached) {
                let Demand::DerivedCrd(name) = &call.demand else { continue };
                let own_write = writes.iter().find(|it| it.functions[0] == call.functions[0]);
                if is_printed(call, &reach)
                    || gives_only_its_name(&call.span)
                    || found.iter().any(|it| it.call == call.span && it.name == *name)
                {
                    continue;
                }
                let request = own_write.unwrap_or(&write).span.clone();
                found.push(Install { name: name.clone(), call: call.span.clone(), request });
            }
        }
        found
    }
}

fn writes_crd(call: &Call) -> bool {
    matches!(&call.demand, Demand::Certain(it)
        if it.resource == "customresourcedefinitions" && ["create", "patch", "update"].contains(&it.verb.as_str()))
}

fn reached_from(root: usize, reach: &Reach) -> FxHashSet<usize> {
    let (mut reached, mut waiting) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(function) = waiting.pop() {
        waiting.extend(reach.functions[function].callees.iter().filter(|it| reached.insert(**it)));
    }
    reached
}

/// As in `Kiln::crd().name_any()`.
fn gives_only_its_name(call: &Span) -> bool {
    let text = &call.file.text;
    let mut lexer = Lexer::new(text, call.range.end..text.len());
    let next = std::iter::from_fn(|| lexer.code().ok().flatten()).take(4);
    let next = Vec::from_iter(next.map(|token| &text[token.start..token.end]));
    matches!(next[..], ["(", ")", ".", member] if OF_THE_NAME.contains(&member))
}

fn is_printed(call: &Call, reach: &Reach) -> bool {
    let (function, at) = (&reach.functions[call.functions[0]].whole, call.span.range.start);
    let mut lexer = Lexer::new(&function.file.text, function.range.clone());
    let tokens = Vec::from_iter(std::iter::from_fn(|| lexer.code().ok().flatten()));
    let has_any = |tokens: &[Token], words: &[&str]| {
        tokens.iter().any(|token| words.contains(&&function.file.text[token.start..token.end]))
    };
    // One that neither sends anything nor gives a CRD back can do no more than print it.
    let signature = tokens.split(|it| it.kind == Tok::Open(b'{')).next().unwrap_or_default();
    if !has_any(&tokens, &["await"]) && !has_any(signature, &["CustomResourceDefinition"]) {
        return has_any(&tokens, &PRINTING);
    }
    let mut statements =
        tokens.split(|it| matches!(it.kind, Tok::Punct(b';') | Tok::Open(b'{') | Tok::Close(b'}')));
    let own = statements.find(|statement| statement.iter().any(|token| token.start == at));
    own.is_some_and(|statement| has_any(statement, &PRINTING) && !has_any(statement, &["await"]))
}
