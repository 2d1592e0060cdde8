//! What each of kube's calls needs, and what it gives.

use std::rc::Rc;

use super::method::{Call, Style};
use super::{Inference, Request, Sort, Usage, Value};
use crate::model::Doubt;
use crate::source::api_calls::members::Candidate;
use crate::source::api_calls::term::{Term, TermId};
use crate::source::api_calls::ty::{Foreign, Head, Ty};
use crate::source::syntax::outline::Outline;

/// The variant of `Patch` that creates an object which is absent.
pub(in crate::source::api_calls) const APPLY: &str = "Apply";
/// Beside the fields of its `ApiResource`, an `Api` has the name of the function that made it.
pub(in crate::source::api_calls) const MADE_BY: &str = "made by";

type Verbs = &'static [&'static str];
const GET: Verbs = &["get"];
const CREATE: Verbs = &["create"];
const UPDATE: Verbs = &["update"];
const PATCH: Verbs = &["patch"];
/// A watcher that streams its first list could do without `list`, but sees the same data.
const WATCHER: Verbs = &["list", "watch"];

/// A method of `Api` that sends a request.
struct Method {
    verbs: Verbs,
    /// Without the receiver.
    arity: usize,
    on: On,
    gives: Gives,
}

#[derive(Clone, Copy, PartialEq)]
enum On {
    Itself,
    Subresource(&'static str),
    /// The subresource that its first argument names.
    Named,
    /// A subresource, by a WebSocket.
    Stream(&'static str),
}

#[derive(Clone, Copy)]
enum Gives {
    Object,
    Objects,
    Entry,
    Other,
}

fn method(name: &str) -> Option<Method> {
    use Gives::{Entry, Object, Objects, Other};
    use On::{Itself, Named, Stream, Subresource};

    let (verbs, arity, on, gives): (Verbs, _, _, _) = match name {
        "get" | "get_opt" | "get_metadata" | "get_metadata_opt" => (GET, 1, Itself, Object),
        "get_with" | "get_metadata_with" | "get_metadata_opt_with" => (GET, 2, Itself, Object),
        "entry" => (GET, 1, Itself, Entry),
        "list" | "list_metadata" => (&["list"], 1, Itself, Objects),
        "watch" | "watch_metadata" => (&["watch"], 2, Itself, Objects),
        "create" => (CREATE, 2, Itself, Object),
        "replace" => (UPDATE, 3, Itself, Object),
        "delete" | "delete_opt" => (&["delete"], 2, Itself, Object),
        "delete_collection" => (&["deletecollection"], 2, Itself, Objects),
        "patch" | "patch_metadata" => (PATCH, 3, Itself, Object),
        "restart" | "cordon" | "uncordon" => (PATCH, 1, Itself, Object),
        "get_subresource" => (GET, 2, Named, Object),
        "create_subresource" => (CREATE, 4, Named, Other),
        "patch_subresource" => (PATCH, 4, Named, Object),
        "replace_subresource" => (UPDATE, 4, Named, Object),
        "logs" | "log_stream" => (GET, 2, Subresource("log"), Other),
        "exec" => (GET, 3, Stream("exec"), Other),
        "attach" => (GET, 2, Stream("attach"), Other),
        "portforward" => (GET, 2, Stream("portforward"), Other),
        "evict" => (CREATE, 2, Subresource("eviction"), Other),
        "create_token_request" => (CREATE, 3, Subresource("token"), Other),
        _ => return subresource_method(name),
    };
    Some(Method { verbs, arity, on, gives })
}

/// Such as `patch_status`.
fn subresource_method(name: &str) -> Option<Method> {
    let (verb, subject) = name.split_once('_')?;
    let (verbs, arity) = match verb {
        "get" => (GET, 1),
        "patch" => (PATCH, 3),
        "replace" => (UPDATE, 3),
        _ => return None,
    };
    let (subresource, gives) = match subject {
        "status" => ("status", Gives::Object),
        "scale" => ("scale", Gives::Other),
        "resize" => ("resize", Gives::Object),
        "approval" => ("approval", Gives::Object),
        "ephemeral_containers" => ("ephemeralcontainers", Gives::Object),
        _ => return None,
    };
    Some(Method { verbs, arity, on: On::Subresource(subresource), gives })
}

/// Whether a type of kube's has a kind as its generic argument.
pub(super) fn has_kind(name: &str) -> bool {
    ["Api", "Controller", "Store", "Writer", "Entry", "OccupiedEntry", "VacantEntry"]
        .contains(&name)
}

/// Whether a method has the name and the arity of one of `Api`'s.
pub(super) fn is_request(call: &Call) -> bool {
    method(&call.name).is_some_and(|method| method.arity + 1 == call.arguments.len())
}

fn is_raw_request(name: &str) -> bool {
    name.starts_with("request")
        || name.starts_with("kubelet_node")
        || name == "send"
        || name == "connect"
}

impl Inference<'_> {
    pub(super) fn request(&mut self, call: &Call, verbs: Verbs, resource: TermId) -> &mut Request {
        let (span, sort, doubt) = (call.span.clone(), Sort::Other, Doubt::Resource);
        self.body.requests.push_mut(Request {
            span,
            verbs,
            resource,
            subresource: None,
            api: TermId::ANY,
            sort,
            doubt,
        })
    }

    /// A call on a value whose type is not known may be one of kube's.
    pub(super) fn suspect_request(&mut self, call: &Call) {
        let name = &*call.name;
        // Maps and strings have these too, so only an `.await` tells.
        let is_ambiguous = ["get", "entry", "replace"].contains(&name);
        if call.style != Style::Method || self.is_unrelated(&self.table.shallow(&call.self_ty)) {
            return;
        }
        if let ("owns" | "owns_with" | "watches" | "watches_with", [_, api, _, ..]) =
            (name, &call.arguments[..])
            && self.is_handed_client(call)
        {
            self.request_on(call, WATCHER, api, Sort::Other);
        }
        let names_kind = !call.types.is_empty();
        match (method(name), name, call.arguments.len() - 1) {
            _ if is_ambiguous && call.usage == Usage::Passed => {
                self.deferred.suspects.push(call.clone())
            }
            _ if call.usage == Usage::Consumed => {}
            // Those of `Client`.
            (_, "get" | "list", 2) | (_, "request", 1) if names_kind => {
                self.doubt(&call.span, &["*"], Doubt::Receiver);
            }
            _ if is_ambiguous && names_kind => {}
            (_, "commit", 1) => self.doubt(&call.span, &["create", "update"], Doubt::Receiver),
            (Some(method), _, arity) if arity == method.arity => {
                let verbs: Verbs =
                    if name == "patch" { &["patch", "create"] } else { method.verbs };
                self.doubt(&call.span, verbs, Doubt::Receiver);
            }
            (_, "publish", 2) if call.usage == Usage::Awaited => {
                self.doubt(&call.span, &["create", "patch"], Doubt::Receiver);
            }
            (_, "request_text" | "request_stream" | "request_status" | "request_events", 1) => {
                self.doubt(&call.span, &["*"], Doubt::Receiver);
            }
            _ => {}
        }
    }

    /// `None` unless it is a method or a function of one of kube's types that matters here.
    pub(super) fn kube_call(&mut self, call: &Call, self_ty: &Ty) -> Option<Value> {
        let owner = self_ty.head()?.in_kube().filter(|_| call.of_trait.is_none())?;
        let kind = self_ty.args().first();
        if call.style == Style::Named && owner == "Api" {
            let arity = method(&call.name)
                .map_or(1 + usize::from(&*call.name == "namespaced"), |it| it.arity + 1);
            return self.as_function(call, arity, |this, call| this.kube_call(call, self_ty));
        }
        match owner {
            "Api" => self.api_call(call, self_ty, kind?),
            "Controller" => self.controller_call(call, self_ty, kind?),
            "Entry" | "OccupiedEntry" | "VacantEntry" => self.entry_call(call, kind?),
            "Client" => self.client_call(call, self_ty),
            "ClientBuilder" if &*call.name == "build" => Some(Value::of(Ty::of_kube("Client", []))),
            "ClientBuilder" => Some(Value::of(self_ty.clone())),
            "Recorder" if &*call.name == "publish" => Some(self.publish(call)),
            "Store" | "Writer" => store_call(call, kind?),
            "Patch" => Some(Value { ty: self_ty.clone(), term: self.body.terms.text(&call.name) }),
            "GroupVersionKind" | "ApiResource" => {
                Some(Value { term: self.resource_constructor(call)?, ty: self_ty.clone() })
            }
            _ => None,
        }
    }

    /// A function that is only named is called with unknown arguments.
    fn as_function(
        &mut self,
        call: &Call,
        arity: usize,
        run: impl FnOnce(&mut Self, &Call) -> Option<Value>,
    ) -> Option<Value> {
        let arguments = Vec::from_iter((0..arity).map(|_| self.unknown()));
        let parameters = Vec::from_iter(arguments.iter().map(|argument| argument.ty.clone()));
        let result = run(self, &Call { style: Style::Path, arguments, ..call.clone() })?;
        Some(Value::of(Ty::function(parameters, result.ty)))
    }

    fn api_call(&mut self, call: &Call, api: &Ty, kind: &Ty) -> Option<Value> {
        let term_at = |index: usize| call.arguments.get(index).map_or(TermId::ANY, |it| it.term);
        // An `Api` stands for its `ApiResource`.
        let resource = match &*call.name {
            "all" | "namespaced" | "default_namespaced" => TermId::ANY,
            "all_with" | "default_namespaced_with" | "dynamic" => term_at(1),
            "namespaced_with" => term_at(2),
            "constrain" | "unconstrain" | "constrain_default" => term_at(0),
            "into_client" => return Some(Value::of(Ty::of_kube("Client", []))),
            _ => return self.api_request(call, api, kind),
        };
        let made_by = vec![(MADE_BY.into(), self.body.terms.text(&call.name))];
        Some(Value { ty: api.clone(), term: self.body.terms.add(Term::Record(made_by, resource)) })
    }

    fn api_request(&mut self, call: &Call, api: &Ty, kind: &Ty) -> Option<Value> {
        let method = method(&call.name).filter(|_| is_request(call))?;
        let (receiver, last) = (call.arguments.first()?, call.arguments.last()?);
        self.table.unify(&receiver.ty, api);
        if matches!(&*call.name, "create" | "replace") {
            self.table.unify(kind, &last.ty);
        }

        let resource = self.resource_of(kind, receiver.term);
        let (subresource, sort) = match method.on {
            On::Itself if call.name.starts_with("patch") => (None, Sort::Patch(last.term)),
            On::Itself => (None, Sort::Other),
            On::Subresource(name) => (Some(self.body.terms.text(name)), Sort::Other),
            On::Named => (Some(call.arguments[1].term), Sort::Other),
            On::Stream(name) => (Some(self.body.terms.text(name)), Sort::Stream),
        };
        let request = self.request(call, method.verbs, resource);
        (request.subresource, request.api, request.sort) = (subresource, receiver.term, sort);
        Some(match method.gives {
            Gives::Object => Value::of(kind.clone()),
            Gives::Objects => Value::of(Ty::many(kind.clone())),
            Gives::Entry => Value { ty: Ty::of_kube("Entry", [kind.clone()]), term: receiver.term },
            Gives::Other => self.unknown(),
        })
    }

    fn entry_call(&mut self, call: &Call, kind: &Ty) -> Option<Value> {
        let entry = call.arguments.first()?;
        match &*call.name {
            "commit" => {
                let resource = self.resource_of(kind, entry.term);
                self.request(call, &["create", "update"], resource);
                Some(self.unknown())
            }
            "get" | "get_mut" | "into_object" => Some(Value::of(kind.clone())),
            "and_modify" | "or_insert" | "insert" => {
                Some(Value { ty: Ty::of_kube("Entry", [kind.clone()]), term: entry.term })
            }
            _ => None,
        }
    }

    /// A request on the resource of an `Api` that is an argument. Gives that one's kind.
    fn request_on(&mut self, call: &Call, verbs: Verbs, api: &Value, sort: Sort) -> Ty {
        let kind = self.table.fresh();
        self.table.unify(&api.ty, &Ty::of_kube("Api", [kind.clone()]));
        let resource = self.resource_of(&kind, api.term);
        let request = self.request(call, verbs, resource);
        (request.api, request.sort) = (api.term, sort);
        kind
    }

    fn controller_call(&mut self, call: &Call, controller: &Ty, kind: &Ty) -> Option<Value> {
        match (&*call.name, &call.arguments[..]) {
            ("new" | "new_with", [api, ..]) => {
                let watched = self.request_on(call, WATCHER, api, Sort::Controller);
                self.table.unify(kind, &watched);
            }
            (name, [stream, store, ..]) if name.starts_with("for_") => {
                self.table.unify(&store.ty, &Ty::of_kube("Store", [kind.clone()]));
                self.table.unify(&stream.ty, &Ty::many(kind.clone()));
                // It sends nothing itself, but it is a controller of that kind.
                let resource = self.resource_of(kind, TermId::NEVER);
                self.request(call, &[], resource).sort = Sort::Controller;
            }
            ("owns" | "owns_with", [_, api, ..]) => {
                drop(self.request_on(call, WATCHER, api, Sort::Other))
            }
            ("watches" | "watches_with", [_, api, .., mapper]) => {
                let watched = self.request_on(call, WATCHER, api, Sort::Other);
                self.call_value(mapper, [watched]);
            }
            (name, [_, stream, mapper, ..]) if name.starts_with("watches_") => {
                let watched = self.table.fresh();
                self.table.unify(&stream.ty, &Ty::many(watched.clone()));
                self.call_value(mapper, [watched]);
            }
            ("store", _) => return Some(Value::of(Ty::of_kube("Store", [kind.clone()]))),
            ("run", [_, reconciler, error_policy, context]) => {
                self.call_value(reconciler, [kind.clone(), context.ty.clone()]);
                let error = self.table.fresh();
                self.call_value(error_policy, [kind.clone(), error, context.ty.clone()]);
                if let Term::Function(site) = *self.body.terms.get(reconciler.term) {
                    self.body.sites[site].arguments = vec![TermId::ANY, context.term];
                }
                return Some(Value::of(Ty::many(Ty::plain())));
            }
            (name, _) if BUILDING_A_CONTROLLER.iter().any(|start| name.starts_with(start)) => {}
            _ => return None,
        }
        Some(Value::of(controller.clone()))
    }

    fn client_call(&mut self, call: &Call, client: &Ty) -> Option<Value> {
        let kind = self.stated(call);
        let (verbs, result): (Verbs, _) = match (&*call.name, call.arguments.len()) {
            ("try_default", _) => return Some(Value::of(client.clone())),
            _ if self.is_of_projects_trait(call, client) => return None,
            ("get", 3) | ("fetch", 2) => (GET, kind.clone()),
            ("list", 3) => (&["list"], Ty::many(kind.clone())),
            (name, 2..) if is_raw_request(name) => {
                self.doubt(&call.span, &["*"], Doubt::Url);
                return Some(self.unknown());
            }
            _ => return None,
        };
        let resource = self.resource_of(&kind, TermId::ANY);
        self.request(call, verbs, resource);
        Some(Value::of(result))
    }

    /// kube's own `get` and `list` need a feature, so projects add theirs by a trait. Others wrap kube's.
    fn is_of_projects_trait(&self, call: &Call, client: &Ty) -> bool {
        let is_meant = |candidate: &Candidate| {
            let takes_types = |it: &Outline| it.generics.parameters.len() >= call.types.len();
            self.may_be_meant(candidate, call)
                && self.function != Some(candidate.member.id)
                && candidate.member.outline().is_ok_and(takes_types)
        };
        self.walk
            .candidates(&call.name)
            .is_some_and(|all| all.of(client.head()).iter().any(is_meant))
    }

    /// From kube 0.98, which takes the object here, an event that repeats is patched.
    fn publish(&mut self, call: &Call) -> Value {
        let verbs: Verbs = if call.arguments.len() == 2 { CREATE } else { &["create", "patch"] };
        let events = self.body.terms.resource("events.k8s.io", "events");
        self.request(call, verbs, events);
        self.unknown()
    }

    /// Of a `GroupVersionKind` or an `ApiResource`.
    fn resource_constructor(&mut self, call: &Call) -> Option<TermId> {
        let terms = &mut self.body.terms;
        let (group, kind, plural) = match (&*call.name, &call.arguments[..]) {
            ("gvk", [group, _, kind]) => (group.term, kind.term, TermId::ANY),
            ("from_gvk", [gvk]) => {
                let kind = terms.field(gvk.term, "kind");
                (terms.field(gvk.term, "group"), kind, terms.add(Term::PluralOf(kind)))
            }
            ("from_gvk_with_plural", [gvk, plural]) => {
                (terms.field(gvk.term, "group"), terms.field(gvk.term, "kind"), plural.term)
            }
            ("erase", [dynamic]) => {
                return Some(self.resource_of(call.types.first()?, dynamic.term));
            }
            _ => return None,
        };
        Some(terms.record([("group", group), ("kind", kind), ("plural", plural)]))
    }

    /// A function of kube's that belongs to no type.
    pub(super) fn kube_function(&mut self, function: &Rc<Foreign>, call: Call) -> Value {
        let run = |this: &mut Self, call: &Call| this.runtime_function(function, call);
        let value = match call.style {
            Style::Named => self.as_function(&call, 2, run),
            Style::Method | Style::Path => run(self, &call),
        };
        value.unwrap_or_else(|| self.unknown())
    }

    fn runtime_function(&mut self, function: &Foreign, call: &Call) -> Option<Value> {
        let name = function.name();
        if function.owner() == "Patch" {
            return Some(Value { term: self.body.terms.text(name), ..self.unknown() });
        }
        let stated = self.stated(call);
        let (kind, result) = match (name, &call.arguments[..]) {
            ("watcher" | "metadata_watcher" | "watch_object", [api, _]) => {
                let kind = self.request_on(call, WATCHER, api, Sort::Other);
                (kind.clone(), Ty::many(kind))
            }
            ("await_condition", [api, _, condition]) => {
                let kind = self.request_on(call, WATCHER, api, Sort::Other);
                self.call_value(condition, [kind.clone()]);
                (kind.clone(), kind)
            }
            ("delete_and_finalize", [api, ..]) => {
                (self.request_on(call, &["delete", "list", "watch"], api, Sort::Other), Ty::plain())
            }
            ("finalizer", [api, _, object, reconciler]) => {
                let kind = self.request_on(call, PATCH, api, Sort::Other);
                self.table.unify(&kind, &object.ty);
                self.call_value(reconciler, [kind.clone()]);
                (kind, Ty::plain())
            }
            ("store" | "store_shared", _) => {
                let ends = ["Store", "Writer"].map(|end| Ty::of_kube(end, [stated.clone()]));
                (stated.clone(), Ty::new(Head::Tuple, ends))
            }
            ("reflector", [writer, stream]) => {
                self.table.unify(&writer.ty, &Ty::of_kube("Writer", [stated.clone()]));
                self.table.unify(&stream.ty, &Ty::many(stated.clone()));
                (stated.clone(), stream.ty.clone())
            }
            _ => return None,
        };
        self.table.unify(&kind, &stated);
        Some(Value::of(result))
    }
}

/// The starts of the names of the other methods that give the controller back.
const BUILDING_A_CONTROLLER: [&str; 6] = [
    "owns_",
    "with_config",
    "trigger_backoff",
    "reconcile_",
    "graceful_shutdown_on",
    "shutdown_on_signal",
];

fn store_call(call: &Call, kind: &Ty) -> Option<Value> {
    Some(Value::of(match &*call.name {
        "get" | "find" => kind.clone(),
        "state" | "state_filter" | "subscribe" => Ty::many(kind.clone()),
        "as_reader" => Ty::of_kube("Store", [kind.clone()]),
        _ => return None,
    }))
}
