//! Finds the macro that a call means, and adds the items that calls make. A call that cannot
//! be expanded is remembered, and clouds the names that it mentions.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, shown};
use crdgen_base::limits;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use rustc_hash::FxHashSet;
use syn::parse::Parser as _;

use super::index::words;
use super::{DefId, Extern, Item, KnownMacro, MacroIdentity, ModId, Names, Namespace, Res};
use crate::source::lookup::{Cause, Lookup, found};
use crate::source::syntax::args::comma_separated;
use crate::source::syntax::item::ItemTree;
use crate::source::syntax::lex::has_word;
use crate::source::syntax::macro_rules::expand;
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::tokens::{lazy_statics, paste, stringify, to_source};
use crate::source::syntax::type_ref::PathRef;

const DEEPEST: usize = 64;
const FEW_SEARCHES: u8 = 50;
/// Their macros make a kind only of one that they are given, so no run opens or downloads them to see.
const CRATES_WITHOUT_KINDS: &[&str] = &[
    "bitflags",
    "criterion",
    "inventory",
    "pin_project_lite",
    "proptest",
    "static_assertions",
    "tokio",
    "tonic",
];

/// A place in a module. `macro_rules!` are in scope only below their definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct Site {
    pub module: ModId,
    pub position: usize,
}

pub(in crate::source) enum MacroTarget {
    /// By its name in the table of known macros.
    BuiltIn(&'static str),
    Rules(DefId),
}

impl Names {
    /// The macro that a call at `site` means. A downloaded crate is opened for it.
    pub fn find_macro(
        &self,
        path: &[String],
        is_absolute: bool,
        site: Site,
    ) -> Lookup<MacroTarget> {
        self.called_macro(path, is_absolute, site).and_then(|called| self.target_of(called))
    }

    /// The `macro_rules!` that a call means, if it is the project's or one of these packages'.
    pub fn rules_in(
        &self,
        packages: &FxHashSet<String>,
        path: &PathRef,
        site: Site,
    ) -> Option<DefId> {
        path.names.last().filter(|name| self.index.may_name_rules(name))?;
        let target =
            self.called_macro(&path.names, path.is_absolute, site).and_then(
                |called| match called {
                    MacroIdentity::Foreign(path) if !packages.contains(&path.krate) => {
                        Lookup::Absent
                    }
                    called => self.target_of(called),
                },
            );
        if let Lookup::Found(MacroTarget::Rules(rules)) = target { Some(rules) } else { None }
    }

    /// As `members`, with what each call of a `macro_rules!` among them makes in the place of that call.
    pub fn all_members(&self, owner: &Item) -> Rc<[Rc<Item>]> {
        let expand =
            || self.members(owner).iter().flat_map(|it| self.made_members(it, 0)).collect();
        Rc::clone(owner.all_members.get_or_init(expand))
    }

    fn made_members(&self, member: &Rc<Item>, depth: usize) -> Vec<Rc<Item>> {
        let is_call = member.raw.kind == ItemKind::MacroCall && depth < DEEPEST;
        let made = || {
            let Lookup::Found(MacroIdentity::Rules(rules)) = self.called_by(member) else {
                return None;
            };
            let tokens =
                self.expand_rules(rules, &self.parser.tokens(&member.body()?).ok()?, member.site());
            ItemTree::of_file(&SourceFile::expansion(&member.name_span(), to_source(tokens.ok()?)))
                .ok()
        };
        let Some(tree) = (is_call && self.is_enabled(member)).then(made).flatten() else {
            return vec![Rc::clone(member)];
        };
        let items =
            tree.items.iter().map(|syntax| self.new_item(member.site(), member.owner, syntax));
        items.flat_map(|item| self.made_members(&item, depth + 1)).collect()
    }

    fn target_of(&self, mut identity: MacroIdentity) -> Lookup<MacroTarget> {
        if let MacroIdentity::Foreign(foreign) = identity {
            let is_known = |path: &Extern| Self::known_macro(path).is_some();
            identity = found!(
                self.follow_reexports(Res::Extern(foreign), Namespace::Macro, is_known)
                    .and_then(Self::identity_of)
            );
        }
        match identity {
            MacroIdentity::Rules(id) => Lookup::Found(MacroTarget::Rules(id)),
            MacroIdentity::Known(KnownMacro::Call(name)) => {
                Lookup::Found(MacroTarget::BuiltIn(name))
            }
            MacroIdentity::Known(_) | MacroIdentity::Foreign(_) => Lookup::Absent,
        }
    }

    fn called_by(&self, call: &Item) -> Lookup<MacroIdentity> {
        self.called_macro(&call_path(call), call.name().starts_with(':'), call.site())
    }

    fn called_macro(
        &self,
        path: &[String],
        is_absolute: bool,
        site: Site,
    ) -> Lookup<MacroIdentity> {
        let textual = match path {
            [name] if !is_absolute => self.macro_above(name, site),
            _ => Lookup::Absent,
        };
        // `#[macro_export(local_inner_macros)]` lets a macro call its siblings by their bare names.
        let exported = || match path {
            [name] => self
                .exported_macro(self.crate_of(site.module).root, name)
                .and_then(Self::identity_of),
            _ => Lookup::Absent,
        };
        textual
            .map(MacroIdentity::Rules)
            .or_else(|| self.macro_identity(path, is_absolute, site.module))
            .or_else(exported)
    }

    /// The nearest `macro_rules!` of this name in the text above `site`.
    fn macro_above(&self, name: &str, site: Site) -> Lookup<DefId> {
        let mut sites =
            std::iter::successors(Some(site), |site| self.module(site.module).declared_at);
        Lookup::first(sites.by_ref().map(|site| {
            let is_block = self.module(site.module).name.is_empty();
            match self.macros_before(name, site).as_slice() {
                [_, _, ..] if is_block => {
                    Lookup::unknown(format!("`{name}!` is defined twice in one block"))
                }
                defined => Lookup::certain(defined.last().map(|(_, id)| *id)),
            }
        }))
    }

    /// The definitions of a macro that one module has before a position, in order, with their positions.
    fn macros_before(&self, name: &str, site: Site) -> Vec<(usize, DefId)> {
        let is_above = |item: &Item| item.position <= site.position;
        let mut defined: Vec<(usize, DefId)> = Vec::new();
        for item in self.index.named(site.module, name) {
            if item.raw.kind == ItemKind::MacroRules && is_above(&item) && self.is_enabled(&item) {
                defined.push((item.position, item.id));
            }
        }
        for item in
            self.index.modules(site.module).iter().filter(|item| item.position < site.position)
        {
            if self.has_active_attr(item, "macro_use") {
                let child = self.child(item);
                self.expand(child);
                let inside = self.macros_before(name, Site { module: child, position: usize::MAX });
                defined.extend(inside.last().map(|(_, id)| (item.position, *id)));
            }
        }
        defined.sort_by_key(|(position, _)| *position);
        defined
    }

    /// `#[macro_export]` puts a macro in the root of its crate, wherever it is defined.
    pub(super) fn exported_macro(&self, root: ModId, name: &str) -> Lookup<Res> {
        let exported_in = |module: ModId| {
            let mut defined = self.index.named(module, name).into_iter();
            defined.find(|item| {
                item.raw.kind == ItemKind::MacroRules && self.has_active_attr(item, "macro_export")
            })
        };
        let anywhere = || {
            let modules = self.modules_so_far(root);
            let is_defined = self.index.has_rules(self.module(root).krate, name);
            modules.iter().filter(|_| is_defined).find_map(|module| exported_in(*module))
        };
        let is_worth_a_walk =
            !self.crate_of(root).is_k8s_openapi() && name.starts_with(char::is_lowercase);
        Lookup::certain(
            exported_in(root)
                .or_else(|| is_worth_a_walk.then(anywhere).flatten())
                .map(|item| Res::Item(item.id)),
        )
    }

    /// `site` is that of the call.
    pub fn expand_rules(
        &self,
        rules: DefId,
        input: &TokenStream,
        site: Site,
    ) -> Result<TokenStream, Cause> {
        let rules = self.item(rules);
        let failed = || Cause::new(format!("the macro `{}!` cannot be expanded", rules.name()));
        let body =
            rules.body().filter(|body| self.spend(body.range.len() / 4)).ok_or_else(failed)?;
        let own_crate = Self::dollar_crate_name(self.module(rules.module).krate);
        let rules_named = |name: &str| {
            let root = self.crate_of(rules.module).root;
            let above = self.macro_above(name, site).map(Res::Item);
            let Lookup::Found(Res::Item(id)) = above.or_else(|| self.exported_macro(root, name))
            else {
                return None;
            };
            self.parser.tokens(&self.item(id).body()?).ok()
        };
        expand(self.parser.tokens(&body)?, input, &own_crate, &rules_named).ok_or_else(failed)
    }

    /// Adds the items that a module's macro calls and derives make.
    pub(super) fn expand(&self, module: ModId) {
        if !self.module(module).is_expanded.replace(true) {
            // A copy, or adding each made item would copy them all.
            let written = self.written_items(module).to_vec();
            self.while_expanding(|| self.expand_all(&written, 0));
        }
    }

    fn while_expanding(&self, work: impl FnOnce()) {
        self.expanding.update(|depth| depth + 1);
        self.assumptions.collect(work);
        self.expanding.update(|depth| depth - 1);
    }

    fn expand_all(&self, items: &[Rc<Item>], depth: usize) {
        for item in items
            .iter()
            .filter(|item| item.raw.kind == ItemKind::MacroCall && self.is_enabled(item))
        {
            // Most calls of a downloaded crate's macro have nothing to do with an API.
            let called = self.called_by(item);
            if matches!(&called, Lookup::Found(MacroIdentity::Foreign(path)) if !self.may_make_kind(item, path))
            {
                self.module(item.module).deferred.borrow_mut().push(Rc::clone(item));
                self.index.note_call(self.module(item.module).krate, item.module);
            } else {
                self.expand_call(item, called, depth);
            }
        }
        // Last, since a macro may have made the import of a derive.
        for item in
            items.iter().filter(|item| matches!(item.raw.kind, ItemKind::Struct | ItemKind::Enum))
        {
            self.add_derived_types(item);
        }
        for item in items.iter().filter(|item| item.raw.kind == ItemKind::Mod) {
            self.add_versions(item);
        }
    }

    /// Whether the call of a downloaded crate's macro may make a kind. In the project's own code,
    /// that macro is read to tell, with those that it calls.
    fn may_make_kind(&self, call: &Item, called: &Extern) -> bool {
        let adds_no_kind =
            !called.is_users && CRATES_WITHOUT_KINDS.contains(&called.krate.as_str());
        let is_given_kind = may_hold_kind(call.text());
        if is_given_kind || adds_no_kind || !self.crate_of(call.module).is_local() {
            return is_given_kind;
        }
        let Lookup::Found(MacroTarget::Rules(first)) =
            self.target_of(MacroIdentity::Foreign(called.clone()))
        else {
            self.note_if_missing(called, || {
                format!("`{}!` is taken to make no kind", called.path())
            });
            return false;
        };
        let (root, mut reached, mut next) =
            (self.crate_of(self.item(first).module).root, vec![first], 0);
        while let Some(rules) = reached.get(next).map(|id| self.item(*id)) {
            if may_hold_kind(rules.code()) {
                return true;
            }
            let heads = rules
                .code()
                .match_indices('!')
                .filter_map(|(at, _)| words(&rules.code()[..at]).next_back());
            for name in
                heads.filter(|name| !Self::is_standard_macro(name) && *name != "macro_rules")
            {
                if let Lookup::Found(Res::Item(id)) = self.exported_macro(root, name)
                    && !reached.contains(&id)
                {
                    reached.push(id);
                }
            }
            next += 1;
        }
        false
    }

    /// Expands the deferred calls of a module that mention a word.
    pub(super) fn expand_deferred(&self, module: ModId, word: &str) {
        self.expand_deferred_if(module, |call| has_word(call.text(), word));
    }

    /// Expands the deferred calls that may define a name. Gives whether there were any.
    pub(super) fn expand_deferred_definitions(&self, module: ModId, name: &str) -> bool {
        self.expand_deferred_if(module, |call| seems_to_define(call, name))
    }

    fn expand_deferred_if(&self, module: ModId, is_due: impl Fn(&Item) -> bool) -> bool {
        let due: Vec<Rc<Item>> =
            self.module(module).deferred.borrow_mut().extract_if(.., |call| is_due(call)).collect();
        for call in &due {
            self.while_expanding(|| self.expand_call(call, self.called_by(call), 0));
        }
        !due.is_empty()
    }

    /// Whether a call that was not expanded may define a name. A file that a build makes may define any.
    pub(super) fn may_define(&self, call: &Item, name: &str) -> bool {
        // The one that k8s-openapi includes has only macros.
        (call.macro_name().starts_with("include") && !self.crate_of(call.module).is_k8s_openapi())
            || seems_to_define(call, name)
    }

    fn expand_call(&self, call: &Rc<Item>, called: Lookup<MacroIdentity>, depth: usize) {
        // One recursion that is too deep is only left unexpanded. Several are taken for an endless one.
        let had_room = self.spend(if depth < DEEPEST {
            call.text().len()
        } else {
            limits::EXPANDED_BYTES / 16
        });
        let added = (had_room && depth < DEEPEST).then(|| self.made_items(call, called)).flatten();
        if !self.may_expand() && !self.has_overspent.replace(true) {
            // Wherever it happens, it bears on all that is read later.
            self.packages.notes.borrow_mut().push(too_much_expanded().at(&call.name_span()));
        }
        match added {
            Some(added) => self.expand_all(&added, depth + 1),
            None if had_room => {
                let module = self.module(call.module);
                module.opaque.borrow_mut().push(Rc::clone(call));
                self.index.note_call(module.krate, call.module);
            }
            None => {}
        }
    }

    /// Gives whether macros may still expand.
    pub(super) fn spend(&self, bytes: usize) -> bool {
        self.expanded.set(self.expanded.get() + if bytes == 0 { 0 } else { bytes + 64 });
        self.may_expand()
    }

    fn may_expand(&self) -> bool {
        self.expanded.get() <= limits::EXPANDED_BYTES
    }

    /// `None` for a call that cannot be expanded.
    fn made_items(&self, call: &Item, called: Lookup<MacroIdentity>) -> Option<Vec<Rc<Item>>> {
        let Lookup::Found(target) = called.and_then(|called| self.target_of(called)) else {
            return None;
        };
        let input = self.parser.tokens(&call.body()?).ok()?;
        let expansion = match target {
            MacroTarget::Rules(rules) => self.expand_rules(rules, &input, call.site()).ok()?,
            MacroTarget::BuiltIn("include") => return self.include(call, input),
            MacroTarget::BuiltIn("cfg_if") => {
                return self.first_that_holds(call, if_branches(input));
            }
            MacroTarget::BuiltIn("cfg_select") => {
                return self.first_that_holds(call, select_branches(input)?);
            }
            MacroTarget::BuiltIn("lazy_static") => lazy_statics.parse2(input).ok()?,
            MacroTarget::BuiltIn("paste") => paste(input)?,
            MacroTarget::BuiltIn("thread_local" | "compile_error") => return Some(Vec::new()),
            MacroTarget::BuiltIn(_) => return None,
        };
        Some(self.add_expansion(call, expansion))
    }

    /// Adds made items beside the item that they are made from.
    pub fn add_expansion(&self, origin: &Item, tokens: TokenStream) -> Vec<Rc<Item>> {
        let file = SourceFile::expansion(&origin.name_span(), to_source(tokens));
        self.spend(if origin.raw.kind == ItemKind::MacroCall { file.text.len() } else { 0 });
        self.add_items(origin.module, &file, 0..file.text.len(), Some(origin.position))
    }

    fn include(&self, call: &Item, input: TokenStream) -> Option<Vec<Rc<Item>>> {
        // A path in `OUT_DIR` has no value here: only a build makes that file.
        let name = self.literal_text(&syn::parse2(input).ok()?, call.site()).ok()?;
        let path = call.file.path.parent()?.join(&name);
        let unreadable = || {
            let message = format!("cannot read the included file `{}`", shown(&path).display());
            Diagnostic::new(Code::MissingModule, message)
                .with_help("create the file, or remove the `include!`")
        };
        let file = match self.files.read_included(&name, &call.file.path) {
            Ok(file) => file,
            Err(fault) => {
                let fault = if fault.code() == Code::Outside { fault } else { unreadable() };
                self.report(call.module, fault.at(&call.name_span()));
                return Some(Vec::new());
            }
        };
        self.spend(file.text.len() / 4)
            .then(|| self.add_items(call.module, &file, 0..file.text.len(), Some(call.position)))
    }

    /// An unknown condition is reported where an item of the chosen branch is used.
    fn first_that_holds(
        &self,
        call: &Item,
        branches: Vec<(Option<TokenStream>, Group)>,
    ) -> Option<Vec<Rc<Item>>> {
        let mut warnings = Vec::new();
        for (condition, group) in branches {
            let holds = self.assumptions.collect(|| {
                condition.is_none_or(|predicate: TokenStream| {
                    let place = self.parser.span_of(&predicate);
                    self.holds(&predicate.to_string(), place.as_ref(), call.module)
                })
            });
            warnings.extend(holds.warnings);
            if holds.value {
                let braces = self.parser.span(group.span())?;
                let added = self.add_items(
                    call.module,
                    &braces.file,
                    braces.range.start + 1..braces.range.end - 1,
                    Some(call.position),
                );
                added.iter().for_each(|item| self.assume_enabled(item, &warnings));
                return Some(added);
            }
        }
        Some(Vec::new())
    }

    /// The text of a literal, or of a call of the compiler's macros that gives one.
    pub fn literal_text(&self, expr: &syn::Expr, site: Site) -> Result<String, Cause> {
        let call = match expr {
            syn::Expr::Group(inner) => return self.literal_text(&inner.expr, site),
            syn::Expr::Paren(inner) => return self.literal_text(&inner.expr, site),
            syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
                return Ok(format!("-{}", self.literal_text(expr, site)?));
            }
            syn::Expr::Lit(literal) => {
                return match &literal.lit {
                    syn::Lit::Str(text) => Ok(text.value()),
                    syn::Lit::Char(character) => Ok(character.value().into()),
                    syn::Lit::Int(number) => Ok(number.base10_digits().to_owned()),
                    syn::Lit::Float(number) => Ok(number.base10_digits().to_owned()),
                    syn::Lit::Bool(flag) => Ok(flag.value.to_string()),
                    _ => Err(Cause::new("this literal has no text")),
                };
            }
            syn::Expr::Macro(call) => &call.mac,
            _ => return Err(Cause::new("a literal is needed here")),
        };
        let text = self
            .descend(|| self.macro_text(call, site))
            .unwrap_or_else(|| Err(Cause::new("it recurses too deep")));
        text.map_err(|cause| cause.or_at(self.parser.span_of(&call.path).as_ref()))
    }

    pub fn macro_text(&self, call: &syn::Macro, site: Site) -> Result<String, Cause> {
        let path = super::segments(&call.path);
        let unreadable =
            |error: syn::Error| Cause::new(format!("cannot read the macro's arguments: {error}"));
        let arguments = || -> Result<Vec<String>, Cause> {
            comma_separated(call.tokens.clone())
                .map_err(unreadable)?
                .iter()
                .map(|argument| self.literal_text(argument, site))
                .collect()
        };
        let first = || {
            arguments()?.into_iter().next().ok_or_else(|| Cause::new("the macro needs an argument"))
        };
        match self
            .find_macro(&path, call.path.leading_colon.is_some(), site)
            .required(|| format!("cannot find the macro `{}!`", path.join("::")))?
        {
            MacroTarget::BuiltIn("concat") => Ok(arguments()?.concat()),
            MacroTarget::BuiltIn("stringify") => stringify(call.tokens.clone())
                .ok_or_else(|| Cause::new("only rustc knows how it spaces these tokens")),
            MacroTarget::BuiltIn("env" | "option_env") => {
                self.cargo_variable(&first()?, site.module)
            }
            MacroTarget::BuiltIn("include_str") => {
                let span = self.parser.span(call.bang_token.span);
                let includer = span.map(|span| span.file.path.clone()).unwrap_or_default();
                Ok(self.files.included_text(&first()?, &includer)?)
            }
            MacroTarget::BuiltIn(name) => Err(Cause::new(format!("`{name}!` gives no literal"))),
            MacroTarget::Rules(rules) => self.literal_text(
                &syn::parse2(self.expand_rules(rules, &call.tokens, site)?).map_err(unreadable)?,
                site,
            ),
        }
    }

    /// Only what the manifest and cargo's `[env]` give. Any other variable depends on the machine.
    fn cargo_variable(&self, name: &str, module: ModId) -> Result<String, Cause> {
        let part = |version: &str, index| {
            version.split(['.', '-', '+']).nth(index).unwrap_or_default().to_owned()
        };
        match (name, &self.crate_of(module).package) {
            (_, Some(package)) if package.sets_variable(name, &self.files) => {
                Err(Cause::new(format!("it reads `{name}`, which the build script sets")))
            }
            ("CARGO_PKG_NAME", Some(package)) => Ok(package.name.clone()),
            ("CARGO_PKG_VERSION", Some(package)) => Ok(package.version.clone()),
            ("CARGO_PKG_VERSION_MAJOR", Some(package)) => Ok(part(&package.version, 0)),
            ("CARGO_PKG_VERSION_MINOR", Some(package)) => Ok(part(&package.version, 1)),
            ("CARGO_PKG_VERSION_PATCH", Some(package)) => Ok(part(&package.version, 2)),
            ("CARGO_MANIFEST_DIR", Some(package)) => {
                Ok(package.dir().to_string_lossy().into_owned())
            }
            (_, Some(package)) if package.may_set_variables(&self.files) => {
                Err(Cause::new(format!("it reads `{name}`, which a build script may set")))
            }
            _ => (self.packages.variable(name).map(str::to_owned))
                .ok_or_else(|| Cause::new(format!("it reads `{name}` from the environment"))),
        }
    }

    /// The text of the `macro_rules!` that a call which was not expanded means.
    pub fn rules_text(&self, call: &Item) -> Option<String> {
        if !self.index.may_name_rules(call.macro_name()) {
            return None;
        }
        match self.called_by(call) {
            Lookup::Found(MacroIdentity::Rules(id)) => Some(self.item(id).text().to_owned()),
            _ => None,
        }
    }
}

pub(super) fn too_much_expanded() -> Diagnostic {
    let message = format!("macros expand to more than {} MiB", limits::EXPANDED_BYTES >> 20);
    Diagnostic::new(Code::TooLarge, message)
        .with_help("look for a macro or an `include!` that calls itself")
}

/// Whether some text may define a kind, or declare a module that does.
fn may_hold_kind(text: &str) -> bool {
    has_word(text, "mod") || has_word(text, "CustomResource") || text.contains("object:root")
}

/// The branches of a `cfg_if!`, each with its condition. The last may have none.
fn if_branches(input: TokenStream) -> Vec<(Option<TokenStream>, Group)> {
    let (mut branches, mut condition) = (Vec::new(), None);
    for token in input {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
                condition = Some(group.stream())
            }
            TokenTree::Group(group) => branches.push((condition.take(), group)),
            _ => {}
        }
    }
    branches
}

/// As `if_branches`, for a `cfg_select!`. `None` if an arm has no braces.
fn select_branches(input: TokenStream) -> Option<Vec<(Option<TokenStream>, Group)>> {
    let (mut branches, mut tokens) = (Vec::new(), input.into_iter());
    let is = |token: &TokenTree, sign| matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign);
    loop {
        let head =
            tokens.by_ref().skip_while(|token| is(token, ',')).take_while(|token| !is(token, '>'));
        let mut head = Vec::from_iter(head);
        if head.pop().is_none() {
            return Some(branches);
        }
        let Some(TokenTree::Group(body)) = tokens.next() else { return None };
        let condition = TokenStream::from_iter(head);
        branches.push((Some(condition).filter(|it| it.to_string() != "_"), body));
    }
}

fn call_path(call: &Item) -> Vec<String> {
    call.name()
        .split("::")
        .map(str::trim)
        .filter(|segment| !segment.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether a name stands in a call as a definition would: first, in a list of names, or after a keyword.
fn seems_to_define(call: &Item, name: &str) -> bool {
    let body = call.raw.body.clone().map_or("", |body| &call.file.text[body]);
    // Most calls are asked about a name or two, and a search is quicker than listing all.
    if call.searches.replace(call.searches.get().saturating_add(1)) < FEW_SEARCHES
        && !body.contains(name)
    {
        return false;
    }
    let is_definition = |word: &&str| {
        let at = word.as_ptr().addr() - body.as_ptr().addr();
        let before = body[..at].trim_end();
        let last_word = before.rsplit(|c: char| !c.is_ascii_lowercase()).next().unwrap_or_default();
        before.is_empty()
            || before.ends_with([',', ';', ']', '}'])
            || matches!(
                last_word,
                "struct" | "enum" | "type" | "fn" | "const" | "static" | "ref" | "mod" | "pub"
            )
            || body[before.len()..at].contains('\n')
    };
    let list = || Box::new(FxHashSet::from_iter(words(body).filter(is_definition).map(Box::from)));
    call.defined_names.get_or_init(list).contains(name)
}
