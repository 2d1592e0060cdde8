//! Adds the items that macros make: `macro_rules!` calls, `include!`, `cfg_if!`,
//! `lazy_static!` and kube's derive. A call that cannot be expanded is remembered.

use std::rc::Rc;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::Sources;
use super::eval::Scope;
use super::syntax::args::Arg;
use super::syntax::expand::expand;
use super::syntax::skim::ItemKind;
use super::tree::{Item, ModId};
use crate::diagnostic::{Code, Diagnostic, SourceFile, shown};
use crate::limits;

const DEEPEST: usize = 64;

impl Sources {
    pub(super) fn expand_all(&self, module: ModId, items: &[Rc<Item>], depth: usize) {
        for item in items {
            match item.raw.kind {
                ItemKind::Struct | ItemKind::Enum => self.add_derived_root(item),
                ItemKind::MacroCall if self.is_enabled(item) => {
                    // One recursion that is too deep is only left unexpanded. Several are taken for an endless one.
                    let had_room = self.spend(if depth < DEEPEST {
                        item.text().len()
                    } else {
                        limits::EXPANDED_BYTES / 16
                    });
                    let added =
                        (had_room && depth < DEEPEST).then(|| self.expand_call(item)).flatten();
                    if !self.may_expand() && !self.has_overspent.replace(true) {
                        let fault = Diagnostic::new(
                            Code::TooLarge,
                            format!(
                                "macros expand to more than {} MiB",
                                limits::EXPANDED_BYTES >> 20
                            ),
                        );
                        // Wherever it happens, it bears on all that is read later.
                        self.packages.notes.borrow_mut().push(
                            fault
                                .at(&item.name_span())
                                .with_help("look for a macro or an `include!` that calls itself"),
                        );
                    }
                    match added {
                        None if !had_room => {}
                        Some(added) => self.expand_all(module, &added, depth + 1),
                        None => self.module(module).opaque.borrow_mut().push(Rc::clone(item)),
                    }
                }
                _ => {}
            }
        }
    }

    /// Gives whether macros may still expand.
    fn spend(&self, bytes: usize) -> bool {
        self.expanded.set(self.expanded.get() + if bytes == 0 { 0 } else { bytes + 64 });
        self.may_expand()
    }

    fn may_expand(&self) -> bool {
        self.expanded.get() <= limits::EXPANDED_BYTES
    }

    fn expand_call(&self, call: &Item) -> Option<Vec<Rc<Item>>> {
        let name = macro_name(call);
        let input = || self.parser.tokens(&call.body()?).ok();
        let expansion = match (self.find_macro(name, call.module, Some(call)), name) {
            (Some(rules), _) => self.expand_by(&rules, &input()?)?,
            (None, "include") => return self.include(call, input()?),
            (None, "cfg_if") => return self.cfg_if(call, input()?),
            (None, "lazy_static") => lazy_statics(input()?),
            (None, _) => return None,
        };
        let file = SourceFile::expansion(&call.name_span(), expansion.to_string());
        self.spend(file.text.len());
        Some(self.add_items(call.module, &file, 0..file.text.len()))
    }

    pub(super) fn expand_by(&self, rules: &Item, input: &TokenStream) -> Option<TokenStream> {
        let body = rules.body().filter(|body| self.spend(body.range.len() / 4))?;
        expand(self.parser.tokens(&body).ok()?, input)
    }

    /// The `macro_rules!` of this crate that a call in `module` means, if that is beyond doubt.
    pub(super) fn find_macro(
        &self,
        name: &str,
        module: ModId,
        call: Option<&Item>,
    ) -> Option<Rc<Item>> {
        let precedes = |rules: &Rc<Item>| {
            let (rules, call) = (rules.span(), call.map(Item::span));
            let (rules, call) = (rules.visible(), call.as_ref().map(|call| call.visible()));
            call.is_none_or(|call| {
                call.file.path != rules.file.path || rules.range.start <= call.range.start
            })
        };
        let near = self
            .ancestors(module)
            .find_map(|id| self.macros_in(id, name).into_iter().rfind(precedes));
        if near.is_some() || ["include", "cfg_if", "lazy_static"].contains(&name) {
            return near;
        }
        let mut everywhere = self.macros_named(name, module);
        everywhere.pop().filter(|_| everywhere.is_empty())
    }

    /// Every `macro_rules!` of this name in the crate that `module` is in.
    pub(super) fn macros_named(&self, name: &str, module: ModId) -> Vec<Rc<Item>> {
        let modules = self.walk(self.crate_of(module).root, |_| ());
        modules.into_iter().flat_map(|id| self.macros_in(id, name)).collect()
    }

    fn macros_in(&self, module: ModId, name: &str) -> Vec<Rc<Item>> {
        let is_it =
            |item: &Rc<Item>| item.raw.kind == ItemKind::MacroRules && self.is_enabled(item);
        self.index.named(module, name).into_iter().filter(is_it).collect()
    }

    fn include(&self, call: &Item, input: TokenStream) -> Option<Vec<Rc<Item>>> {
        // A path in `OUT_DIR` has no value here: only a build makes that file.
        let path = self.evaluate(&syn::parse2(input).ok()?, &Scope::of(call.module)).ok()?;
        let path = call.file.path.parent()?.join(path.as_str()?);
        match self.files.read(&path) {
            Ok(file) => self
                .spend(file.text.len() / 4)
                .then(|| self.add_items(call.module, &file, 0..file.text.len())),
            Err(_) => {
                let message = format!("cannot read the included file `{}`", shown(&path).display());
                let fault = Diagnostic::new(Code::MissingModule, message).at(&call.name_span());
                self.report(
                    call.module,
                    fault.with_help("create the file, or remove the `include!`"),
                );
                Some(Vec::new())
            }
        }
    }

    fn cfg_if(&self, call: &Item, input: TokenStream) -> Option<Vec<Rc<Item>>> {
        let mut holds = true;
        for token in input {
            let TokenTree::Group(group) = token else { continue };
            if group.delimiter() == proc_macro2::Delimiter::Bracket {
                let predicates: Vec<Arg> = syn::parse2::<Arg>(group.stream()).ok()?.list().ok()?;
                holds = predicates.iter().all(|p| self.holds(p, call.module, &mut Vec::new()));
            } else if std::mem::replace(&mut holds, true) {
                let braces = self.parser.span(group.span())?;
                return Some(self.add_items(
                    call.module,
                    &braces.file,
                    braces.range.start + 1..braces.range.end - 1,
                ));
            }
        }
        Some(Vec::new())
    }
}

/// The name of the macro that an item calls, without its path.
pub(super) fn macro_name(call: &Item) -> &str {
    call.name().rsplit(':').next().unwrap_or_default().trim()
}

/// `static ref NAME: T = ...;` is a plain static, as far as its value goes.
fn lazy_statics(input: TokenStream) -> TokenStream {
    let mut after_static = false;
    let kept = input.into_iter().filter(|token| {
        let is = |word| matches!(token, TokenTree::Ident(ident) if ident == word);
        !(std::mem::replace(&mut after_static, is("static")) && is("ref"))
    });
    quote!(#(#kept)*)
}
