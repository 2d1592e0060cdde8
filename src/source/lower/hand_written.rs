//! Notices where code builds a CRD, or changes the one of kube's derive. crdgen runs neither.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::Sources;
use crate::source::lookup::Lookup;
use crate::source::names::{Item, Namespace, Res};
use crate::source::syntax::lex::{Lexer, Tok, Token, has_word};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::TypeRef;

const TRAIT: &str = "CustomResourceExt";

/// What a function may call and still give the CRD that crdgen writes.
const PASSING_ON: [&str; 6] = ["crd", "merge_crds", "merged_crd", "vec", "unwrap", "expect"];

impl Sources {
    /// The name of the type that an impl gives a CRD, with the note that says so.
    pub(super) fn hand_written_kind(&self, item: &Item) -> Option<(String, Diagnostic)> {
        if item.raw.kind != ItemKind::Impl {
            return None;
        }
        let reason = if item.name().contains(TRAIT) && self.implements_kubes_trait(item) {
            "it implements `CustomResourceExt` by hand"
        } else if self.own_crd(item).is_some() {
            "its `crd()` is written by hand"
        } else {
            return None;
        };
        let header = item.impl_header().ok()?;
        let TypeRef::Path(ty) = &header.self_ty else { return None };
        let name = ty.last_name();
        if header.generics.type_names().any(|parameter| parameter == name) {
            return None;
        }
        let note = Diagnostic::new(Code::SkippedKind, format!("`{name}` gets no CRD, for {reason}"))
            .at(&item.name_span())
            .with_help(format!(
                "derive `CustomResource`, or use `crdgen generate --from`; to leave it out, add `{name}` to `exclude-kinds`"
            ));
        self.names().is_enabled(item).then(|| (name.to_owned(), note))
    }

    /// `Kind::crd()` calls a function of the type's own before kube's.
    pub(super) fn shadowed_crd(&self, root: &Item) -> Option<Diagnostic> {
        let names = self.names();
        let is_of_root = |block: &Item| {
            let Ok(TypeRef::Path(ty)) = block.impl_header().map(|header| &header.self_ty) else {
                return false;
            };
            let found = names.resolve_path(ty, block.module, Namespace::Type);
            matches!(found, Lookup::Found(Res::Item(id)) if id == root.id)
        };
        let own = names.impls_naming(root.module, root.name()).iter().find_map(|block| {
            self.own_crd(block).filter(|_| is_of_root(block) && names.is_enabled(block))
        })?;
        if own.body().is_some_and(|body| only_passes_on(body.text())) {
            return None;
        }
        let message =
            format!("`{}` has a `crd()` of its own, which crdgen does not run", root.name());
        Some(Diagnostic::new(Code::OwnCrd, message).at(&own.name_span()).with_help(
            "make its changes with markers or settings, let `Generator::verify` confirm them, and allow `own-crd`",
        ))
    }

    fn implements_kubes_trait(&self, block: &Item) -> bool {
        let of_trait = block.impl_header().ok().and_then(|header| header.of_trait.as_ref());
        of_trait.is_some_and(|path| {
            let found = self.names().resolve_path(path, block.module, Namespace::Type);
            path.last_name() == TRAIT && !matches!(found, Lookup::Found(Res::Item(_)))
        })
    }

    /// The `fn crd() -> CustomResourceDefinition` of an inherent impl.
    fn own_crd(&self, block: &Item) -> Option<Rc<Item>> {
        // The text spares nearly every impl its parsing.
        if !block.code().contains("fn crd") || block.impl_header().ok()?.of_trait.is_some() {
            return None;
        }
        let function = self.program.member(block.id, "crd", Namespace::Value)?;
        let (signature, _) = function.code().split_once('{')?;
        (has_word(signature, "CustomResourceDefinition") && !has_word(signature, "self"))
            .then_some(function)
    }
}

/// A CRD is changed through `mut`, by a function, or by a struct that is built from it.
fn only_passes_on(body: &str) -> bool {
    let mut lexer = Lexer::new(body, 0..body.len());
    let tokens: Vec<Token> = std::iter::from_fn(|| lexer.code().ok().flatten()).collect();
    tokens.windows(2).all(|pair| {
        let word = &body[pair[0].start..pair[0].end];
        let is_called = matches!(pair[1].kind, Tok::Open(b'(' | b'{') | Tok::Punct(b'!'));
        pair[0].kind != Tok::Word || (word != "mut" && (!is_called || PASSING_ON.contains(&word)))
    })
}
