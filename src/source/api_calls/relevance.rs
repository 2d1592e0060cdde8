//! Finds, by their words alone, the functions that may lead to a request. Parsing is most of a
//! walk, and this spares it the others: those that only compute.
//!
//! It errs to one side. A function counts if its crate links kube and it has to do with futures or
//! with a watch, or if it has the name of a function that counts.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Walk;
use super::members::OfTrait;
use crate::pool::map_in_order;
use crate::source::names::{DefId, Item, ModId};
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::lex::{Lexer, Tok, Token};
use crate::source::syntax::outline::Outline;
use crate::source::syntax::skim::ItemKind;

/// A request is a future or a stream, and nothing can be done with one without some such word.
const OF_FUTURES: &str = "await async Future Stream spawn block_on boxed ::pin join! select!";
/// These need a permission in a function that awaits nothing, and so does a marker.
const OF_NEEDS: &str =
    "Controller .owns watch Lease Elector _owner_deletion OwnerDeletion rbac: ::crd(";
const BATCH: usize = 256;

/// How one function may lead to another.
#[derive(Hash)]
enum Mention<'a> {
    /// Of a free function, a constant, a macro or a type.
    Name(&'a str),
    /// `Type::name`.
    Member(&'a str, &'a str),
    /// `<..>::name`, where the type is not in sight.
    MemberOfAny(&'a str),
    /// `Anything::name`.
    TraitMember(&'a str),
    /// `.name(..)`.
    Method(&'a str),
    /// The same, in a function that has to do with futures.
    AsyncMethod(&'a str),
}

/// Two mentions that share one only make more functions count.
type Key = u64;

impl Mention<'_> {
    fn key(&self) -> Key {
        FxBuildHasher.hash_one(self)
    }
}

/// What a function's words say.
enum Words {
    Counts,
    Mentions(Vec<Key>),
}

/// A function as the pool gets it.
struct Text {
    syntax: Arc<ItemSyntax>,
    self_name: String,
    links_kube: bool,
    /// Its crate has a dependency that may use any client which it is handed.
    has_unread_crate: bool,
}

struct Search<'a> {
    walk: &'a Walk<'a>,
    counting: FxHashSet<DefId>,
    /// The mentions of those.
    leading: FxHashSet<Key>,
    undecided: Vec<(Rc<Item>, Vec<Key>)>,
    /// The other names that `as` or `type` gives to each.
    aliases: FxHashMap<Box<str>, Vec<Box<str>>>,
    /// Whether a crate that does not link kube may call a function that counts, through its trait.
    is_called_from_afar: bool,
}

impl Walk<'_> {
    /// `functions` has those of each followed crate, with their constants and their macros.
    pub(super) fn relevant(&self, functions: &[(ModId, Vec<Rc<Item>>)]) -> FxHashSet<DefId> {
        let mut aliases: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (name, others) in functions.iter().flat_map(|(root, _)| self.names.aliases_in(*root)) {
            aliases.entry(name).or_default().extend(others);
        }
        let (counting, leading, undecided) = Default::default();
        let mut search = Search {
            walk: self,
            counting,
            leading,
            undecided,
            aliases,
            is_called_from_afar: false,
        };
        let (near, far): (Vec<_>, Vec<_>) =
            functions.iter().partition(|(root, _)| self.crates.links_kube(*root));
        search.add(&near);
        if search.is_called_from_afar {
            search.add(&far);
        }
        search.counting
    }
}

impl Search<'_> {
    fn add(&mut self, crates: &[&(ModId, Vec<Rc<Item>>)]) {
        let walk = self.walk;
        let texts = crates.iter().flat_map(|(root, functions)| {
            let (links_kube, has_unread_crate) =
                (walk.crates.links_kube(*root), walk.crates.has_unread_dependency(*root));
            let text = move |it: &Rc<Item>| Text {
                syntax: it.syntax(),
                self_name: self_name(it, walk),
                links_kube,
                has_unread_crate,
            };
            functions.chunks(BATCH).map(move |batch| Vec::from_iter(batch.iter().map(text)))
        });
        let signs = [OF_FUTURES, OF_NEEDS].map(Signs::new);
        let read = map_in_order(texts, |batch| {
            Vec::from_iter(batch.iter().map(|text| text.words(&signs)))
        });

        for (function, words) in
            crates.iter().flat_map(|(_, all)| all).zip(read.into_iter().flatten())
        {
            match words {
                Words::Counts => self.count(function),
                Words::Mentions(keys) => self.undecided.push((Rc::clone(function), keys)),
            }
        }
        loop {
            let leads_on =
                |(_, keys): &mut (_, Vec<Key>)| keys.iter().any(|key| self.leading.contains(key));
            let new = Vec::from_iter(self.undecided.extract_if(.., leads_on));
            if new.is_empty() {
                return;
            }
            new.iter().for_each(|(function, _)| self.count(function));
        }
    }

    fn count(&mut self, function: &Item) {
        self.counting.insert(function.id);
        let (walk, name) = (self.walk, function.name());
        let Some(owner) = function.owner.map(|id| walk.names.item(id)) else {
            return self.add_spellings(name, |name| Mention::Name(name).key());
        };
        let block = walk.read_impl(&owner);
        let self_name = self_name(function, walk);
        // Such a member counts wherever its type is in use.
        if block.as_ref().is_some_and(|it| {
            it.is_called_back || (it.is_generic() && it.of_trait != OfTrait::None)
        }) {
            self.add_spellings(&self_name, |name| Mention::Name(name).key());
        }
        match block.map_or(OfTrait::Followed(owner.id), |block| block.of_trait) {
            OfTrait::Foreign => {}
            OfTrait::None => self.add_spellings(&self_name, |ty| Mention::Member(ty, name).key()),
            OfTrait::Followed(of_trait) => {
                self.leading.insert(Mention::TraitMember(name).key());
                let home = walk.names.crate_of(walk.names.item(of_trait).module).root;
                self.is_called_from_afar |= !walk.crates.links_kube(home);
            }
        }
        self.leading.extend([Mention::MemberOfAny(name).key(), Mention::AsyncMethod(name).key()]);
        let header = &function.file.text[function.raw.attributes_end..function.raw.name.start];
        if !header.contains("async") {
            self.leading.insert(Mention::Method(name).key());
        }
    }

    fn add_spellings(&mut self, name: &str, key: impl Fn(&str) -> Key) {
        let mut waiting = vec![name];
        while let Some(name) = waiting.pop() {
            if self.leading.insert(key(name)) {
                waiting.extend(self.aliases.get(name).into_iter().flatten().map(|other| &**other));
            }
        }
    }
}

/// The name of the type that a member's impl is for. Empty for any other function.
fn self_name(function: &Item, walk: &Walk<'_>) -> String {
    let Some(owner) = function.owner.map(|id| walk.names.item(id)) else { return String::new() };
    let header = owner.name();
    // It is the last word outside angle brackets, before any `where`.
    let mut lexer = Lexer::new(header, 0..header.len());
    let (mut depth, mut last) = (0_usize, "");
    while let Ok(Some(token)) = lexer.code() {
        match (token.kind, &header[token.start..token.end]) {
            (Tok::Word, "where") => break,
            (Tok::Word, word) if depth == 0 => last = word,
            (Tok::Punct(b'<'), _) => depth += 1,
            (Tok::Punct(b'>'), _) if !header[..token.start].ends_with('-') => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
    }
    last.to_owned()
}

/// Finds any of some words.
struct Signs(Vec<memchr::memmem::Finder<'static>>);

impl Signs {
    fn new(words: &'static str) -> Self {
        Self(words.split(' ').map(memchr::memmem::Finder::new).collect())
    }

    fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|word| word.find(text.as_bytes()).is_some())
    }
}

impl Text {
    fn words(&self, [of_futures, of_needs]: &[Signs; 2]) -> Words {
        let (code, raw) = (self.syntax.code(), &self.syntax.raw);
        let has_futures = of_futures.are_in(code);
        let has_marker = self.syntax.file.text[raw.lead..raw.attributes_end].contains("rbac:");
        let may_hand_on =
            self.has_unread_crate && ["lient", "Api", "api"].iter().any(|word| code.contains(word));
        if has_marker || (self.links_kube && (has_futures || may_hand_on || of_needs.are_in(code)))
        {
            return Words::Counts;
        }

        let mut lexer = Lexer::new(code, 0..code.len());
        let tokens = Vec::from_iter(std::iter::from_fn(|| lexer.code().ok().flatten()));
        let word = |token: &Token| code[token.start..token.end].trim_start_matches("r#");
        let mut keys = Vec::new();
        for (at, token) in tokens.iter().enumerate().filter(|(_, it)| it.kind == Tok::Word) {
            let name = word(token);
            let before =
                |count: usize| at.checked_sub(count).map_or("", |place| word(&tokens[place]));
            let after = |count: usize| tokens.get(at + count).map_or("", word);
            let mut add = |mention: Mention<'_>| keys.push(mention.key());
            match [before(3), before(2), before(1)] {
                [_, first, "."] if first != "." && !["(", ":"].contains(&after(1)) => {}
                [_, first, "."] if first != "." && has_futures => add(Mention::AsyncMethod(name)),
                [_, first, "."] if first != "." => add(Mention::Method(name)),
                [">", ":", ":"] => add(Mention::MemberOfAny(name)),
                [owner, ":", ":"] if owner.starts_with(char::is_uppercase) => {
                    add(Mention::Member(
                        if owner == "Self" { &self.self_name } else { owner },
                        name,
                    ));
                    add(Mention::TraitMember(name));
                }
                // The name of a field or of a parameter.
                _ if after(1) == ":" && after(2) != ":" => {}
                [.., "fn" | "let"] => {}
                _ => add(Mention::Name(name)),
            }
        }
        Words::Mentions(keys)
    }
}

/// Whether an item has words that may lead to a function.
pub(super) fn has_code(item: &Item) -> bool {
    Outline::exists_for(item) || item.raw.kind == ItemKind::MacroRules
}
