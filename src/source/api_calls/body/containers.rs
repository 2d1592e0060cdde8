//! The types of std and of the usual crates that only hold values, and their methods, by name.

use super::method::{Call, Style};
use super::{Goal, Inference, Value};
use crate::source::api_calls::term::TermId;
use crate::source::api_calls::ty::{Foreign, Head, Standing, Ty};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    /// It is left out, and its first argument stands for it.
    One,
    Many,
    Map,
    Text,
}

pub(super) fn container(ty: &Foreign) -> Option<Container> {
    Some(match (ty.standing, ty.name()) {
        (Standing::Kube, "PartialObjectMeta" | "DeserializeGuard" | "WatchEvent" | "Event") => {
            Container::One
        }
        (Standing::Kube, "ObjectList") => Container::Many,
        (Standing::Unrelated, "Sender" | "Receiver") if ty.owner() == "watch" => Container::One,
        (Standing::Unrelated, name) => match name {
            "Option" | "Result" | "Box" | "Arc" | "Rc" | "Weak" | "Pin" | "Cow" | "Cell"
            | "RefCell" | "Mutex" | "RwLock" | "OnceCell" | "OnceLock" | "Lazy" | "LazyLock"
            | "ArcSwap" | "JoinHandle" | "BoxFuture" | "LocalBoxFuture" | "Either" | "Poll"
            | "State" | "Data" | "Extension" => Container::One,
            "Vec" | "VecDeque" | "BTreeSet" | "IndexSet" | "BoxStream" | "LocalBoxStream"
            | "FuturesUnordered" | "FuturesOrdered" | "JoinSet" | "Sender" | "Receiver"
            | "UnboundedSender" | "UnboundedReceiver" | "LinkedList" | "BinaryHeap"
            | "SelectAll" => Container::Many,
            "BTreeMap" | "IndexMap" | "DashMap" => Container::Map,
            _ if name.ends_with("HashMap") => Container::Map,
            _ if name.ends_with("HashSet") => Container::Many,
            "String" => Container::Text,
            _ => return None,
        },
        _ => return None,
    })
}

/// What a method gives.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// Its receiver, or some of its items.
    Same,
    /// A value of its receiver's type, which may have been changed.
    SameType,
    /// Its receiver's value, as text or as any type.
    Text,
    Converted,
    /// Its receiver or its argument.
    Or,
    /// Its receiver, or what its closure gives.
    OrElse,
    /// What its closure makes of each item.
    Map,
    /// The same, or else its first argument, or what that gives.
    MapOr,
    /// Its first argument, which its closure is given with each item.
    Fold,
    /// What its closure makes of each item, as one flat list.
    FlatMap,
    Flatten,
    /// Some of the items, which its closure is shown.
    Filter,
    /// What its closure makes of one of the items.
    Pick,
    /// Nothing of interest. Its closure is shown the items.
    Visit,
    /// One item, or one value of a map.
    Item,
    /// It takes an item or a value as its last argument.
    Put,
    Values,
    Enumerate,
    Zip,
    /// Its last argument, as `block_on` does.
    Last,
}

fn effect(method: &str) -> Option<Effect> {
    Some(match method {
        "clone" | "cloned" | "copied" | "to_owned" | "into_owned" | "as_ref" | "as_deref"
        | "borrow" | "borrow_and_update" | "unwrap" | "expect" | "ok" | "ok_or" | "ok_or_else"
        | "map_err" | "inspect_err" | "err_into" | "context" | "with_context" | "wrap_err"
        | "wrap_err_with" | "transpose" | "iter" | "into_iter" | "to_vec" | "as_slice"
        | "boxed" | "fuse" | "instrument" | "in_current_span" | "deref" | "rev" => Effect::Same,
        "lock" | "read" | "write" | "try_lock" | "blocking_lock" | "load" | "load_full"
        | "as_mut" | "borrow_mut" | "get_ref" | "into_inner" | "upgrade" | "take" | "skip"
        | "peekable" | "iter_mut" | "drain" | "chain" | "collect" | "try_collect"
        | "unwrap_or_default" | "or_default" | "buffered" | "buffer_unordered" | "take_until"
        | "applied_objects" | "touched_objects" | "default_backoff" | "backoff"
        | "predicate_filter" | "reflect" | "reflect_shared" => Effect::SameType,
        "to_string" | "as_str" => Effect::Text,
        "into" | "try_into" => Effect::Converted,
        "unwrap_or" | "or" | "or_insert" | "get_or_insert" => Effect::Or,
        "unwrap_or_else" | "or_else" | "or_insert_with" | "get_or_insert_with" | "get_or_init"
        | "get_or_try_init" => Effect::OrElse,
        "map" | "map_ok" | "and_then" | "then" | "filter_map" | "try_filter_map" => Effect::Map,
        "map_or" | "map_or_else" => Effect::MapOr,
        "fold" | "try_fold" => Effect::Fold,
        "flat_map" => Effect::FlatMap,
        "find_map" => Effect::Pick,
        "flatten" => Effect::Flatten,
        "filter" | "try_filter" | "inspect" | "inspect_ok" | "take_while" | "modify" => {
            Effect::Filter
        }
        "for_each"
        | "try_for_each"
        | "for_each_concurrent"
        | "try_for_each_concurrent"
        | "any"
        | "all"
        | "is_some_and"
        | "is_none_or"
        | "is_ok_and"
        | "position" => Effect::Visit,
        "get" | "get_mut" | "index" | "entry" | "remove" | "first" | "last" | "next"
        | "try_next" | "pop" | "pop_front" | "find" | "recv" | "join_next" => Effect::Item,
        "push" | "push_back" | "insert" | "send" | "try_send" | "spawn" => Effect::Put,
        "values" | "values_mut" | "into_values" => Effect::Values,
        "enumerate" => Effect::Enumerate,
        "zip" => Effect::Zip,
        "block_on" | "then_some" => Effect::Last,
        _ => return None,
    })
}

pub(super) fn is_common(method: &str) -> bool {
    effect(method).is_some()
}

impl Inference<'_> {
    /// What a loop or a closure gets of a value. An `Option` gives its own.
    pub(super) fn item_of(&mut self, all: &Ty) -> Ty {
        match all {
            Ty::Of(Head::Many, item) => item[0].clone(),
            Ty::Of(Head::Map, pair) => Ty::Of(Head::Tuple, pair.clone()),
            Ty::Of(Head::Item(_), _) => {
                self.associated_type(all, "Item").unwrap_or_else(|| all.clone())
            }
            // It may be a stream or a collection that is not listed.
            Ty::Of(Head::Foreign(it), args) if it.standing == Standing::Unrelated => {
                match &args[..] {
                    [item] => item.clone(),
                    _ => self.table.fresh(),
                }
            }
            Ty::Of(..) => all.clone(),
            Ty::Unknown | Ty::Var(_) => self.table.fresh(),
        }
    }

    /// `None` for a call that has no usual meaning on this type, which may be unknown.
    pub(super) fn common_call(&mut self, call: &Call, self_ty: &Ty) -> Option<Value> {
        if call.style != Style::Method {
            return self.common_function(call, self_ty);
        }
        let (term, last) = (call.arguments[0].term, call.arguments[1..].last());
        let is_many = matches!(self_ty.head(), Some(Head::Many | Head::Map));
        let held = match self_ty {
            Ty::Of(Head::Many | Head::Map, args) => args.last().cloned(),
            Ty::Of(Head::Plain, _) => Some(Ty::plain()),
            _ => None,
        };
        let effect = effect(&call.name)?;
        let item = self.item_of(self_ty);
        let receiver = Value { ty: self_ty.clone(), term };

        let value = match effect {
            Effect::Same
                if matches!(self_ty.head(), Some(Head::Map)) && call.name.contains("iter") =>
            {
                Value::of(Ty::many(item))
            }
            Effect::Same => receiver,
            // An `Option` stands for its value, and so does a loop over it.
            Effect::SameType
                if &*call.name == "collect" && matches!(self_ty.head(), Some(Head::Item(_))) =>
            {
                Value::of(Ty::many(receiver.ty))
            }
            Effect::SameType => Value::of(receiver.ty),
            Effect::Text => Value { ty: Ty::plain(), term },
            // A conversion of the project's may make any value of another.
            Effect::Converted if matches!(self_ty.head(), Some(Head::Item(_))) => self.unknown(),
            Effect::Converted => Value { ty: self.table.fresh(), term },
            Effect::Or => self.or(&call.name, receiver, last?.clone()),
            Effect::OrElse => {
                let other = self.result_of(last?);
                self.or(&call.name, receiver, other)
            }
            // The closure of a `bool`'s `then` takes nothing.
            Effect::Map
                if &*call.name == "then" && self.table.shallow(&last?.ty).args().len() == 1 =>
            {
                self.result_of(last?)
            }
            Effect::Map if is_many => Value::of(Ty::many(self.call_value(last?, [item]).ty)),
            Effect::Map | Effect::Pick => Value::of(self.call_value(last?, [item]).ty),
            Effect::MapOr => {
                let other = call.arguments.get(1)?;
                let other =
                    if call.name.ends_with("else") { self.result_of(other) } else { other.clone() };
                let made = self.call_value(last?, [item]);
                Value::of(self.one_of(vec![other, made]).ty)
            }
            Effect::Fold => {
                let start = call.arguments.get(1)?.ty.clone();
                self.call_value(last?, [start.clone(), item]);
                Value::of(start)
            }
            Effect::FlatMap => {
                let made = self.call_value(last?, [item]).ty;
                Value::of(Ty::many(self.item_in(&made)))
            }
            Effect::Flatten if is_many => Value::of(Ty::many(self.item_in(&item))),
            Effect::Flatten => receiver,
            Effect::Filter => {
                self.call_value(last?, [item]);
                Value::of(receiver.ty)
            }
            Effect::Visit => {
                self.call_value(last?, [item]);
                self.unknown()
            }
            Effect::Item => {
                last.filter(|_| &*call.name == "find").map(|test| self.call_value(test, [item]));
                // A cell's `get` takes no argument.
                Value::of(
                    held.or_else(|| {
                        (last.is_none() && &*call.name == "get").then_some(receiver.ty)
                    })?,
                )
            }
            Effect::Put => {
                self.table.unify(&held.filter(|_| is_many)?, &last?.ty);
                self.unknown()
            }
            Effect::Values => Value::of(Ty::many(held?)),
            Effect::Enumerate => Value::of(Ty::many(Ty::new(Head::Tuple, [Ty::plain(), item]))),
            Effect::Zip => {
                let other = self.item_in(&last?.ty);
                let pair = Ty::new(Head::Tuple, [self.item_in(self_ty), other]);
                Value::of(Ty::many(pair))
            }
            Effect::Last => last?.clone(),
        };
        call.types.first().inspect(|stated| self.table.unify(stated, &value.ty));
        Some(value)
    }

    /// What a loop over it gives, once its type is known.
    pub(super) fn item_in(&mut self, all: &Ty) -> Ty {
        let result = self.table.fresh();
        self.want(Goal::Item { all: all.clone(), result: result.clone() });
        result
    }

    /// A cell may hold what was put there before.
    fn or(&mut self, method: &str, receiver: Value, other: Value) -> Value {
        // The receiver may be a `dyn`, of which the other is only one impl.
        let [held, given] = [&receiver, &other].map(|value| self.table.shallow(&value.ty));
        if held.head().is_none()
            && let Some(&Head::Item(id)) = given.head()
            && self.walk.shares_a_trait(id)
        {
            return self.unknown();
        }
        let value = self.one_of(vec![receiver, other]);
        if method.contains("_in") { Value::of(value.ty) } else { value }
    }

    /// What a closure gives, whatever it takes.
    pub(super) fn result_of(&mut self, function: &Value) -> Value {
        match self.table.shallow(&function.ty) {
            Ty::Of(Head::Function, all) => self.call_value(function, all[..all.len() - 1].to_vec()),
            _ => self.unknown(),
        }
    }

    /// A function of a type that no impl in sight has, as by a derive.
    fn common_function(&mut self, call: &Call, self_ty: &Ty) -> Option<Value> {
        if let Some(value) = self.resource_function(call, self_ty) {
            return Some(value);
        }
        let name = &*call.name;
        let makes_one = ["new", "default", "parse", "try_parse", "clone", "deserialize"]
            .contains(&name)
            || ["new_", "from", "try_from", "with_"].iter().any(|start| name.starts_with(start));
        let is_plain = self_ty.head() == Some(&Head::Plain);
        let term = match &call.arguments[..] {
            [only] if is_plain && name == "from" => only.term,
            _ => TermId::ANY,
        };
        (makes_one && call.style == Style::Path).then(|| Value { ty: self_ty.clone(), term })
    }
}
