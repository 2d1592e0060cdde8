//! Calls into the crates that are not followed, kube aside.

use std::rc::Rc;

use super::containers::{Container, container, is_common};
use super::method::{Call, Style};
use super::{Inference, Usage, Value};
use crate::model::Doubt;
use crate::source::api_calls::term::TermId;
use crate::source::api_calls::ty::{Foreign, Head, Standing, Ty};

const KUBERT_LEASE: &[&str] = &["get", "patch"];

impl Inference<'_> {
    pub(super) fn call_foreign_function(&mut self, function: &Rc<Foreign>, call: Call) -> Value {
        if function.standing == Standing::Kube {
            return self.kube_function(function, call);
        }
        let (first, last) = (call.arguments.first().cloned(), call.arguments.last().cloned());
        let value = match (function.standing, function.name()) {
            (Standing::Unrelated, "None" | "Err") => Some(self.never()),
            (Standing::Unrelated, "Some" | "Ok") if call.style == Style::Named => {
                let held = self.table.fresh();
                Some(Value::of(Ty::function([held.clone()], held)))
            }
            (
                Standing::Unrelated,
                "Some" | "Ok" | "ready" | "ok" | "iter" | "join_all" | "try_join_all",
            ) => first,
            (Standing::Unrelated, "take" | "replace") => first.map(|place| Value::of(place.ty)),
            (Standing::Unrelated, "spawn" | "spawn_local" | "timeout" | "block_on")
                if function.krate != "std" =>
            {
                last
            }
            (Standing::Unrelated, "spawn_blocking" | "block_in_place") => {
                last.map(|work| self.result_of(&work))
            }
            (Standing::Unrelated, "join" | "try_join" | "join3" | "try_join3") => {
                Some(self.tuple(&call.arguments))
            }
            (Standing::Unrelated, "channel" | "unbounded_channel" | "unbounded") => {
                let end = self.stated(&call);
                // A `watch` holds one value.
                let end = if function.owner() == "watch" { end } else { Ty::many(end) };
                call.arguments
                    .iter()
                    .filter(|_| function.owner() == "watch")
                    .for_each(|first| self.table.unify(&end, &first.ty));
                Some(Value::of(Ty::new(Head::Tuple, [end.clone(), end])))
            }
            // Such as `serde_json::from_value::<Pod>`.
            (Standing::Unrelated, name) if name.starts_with("from_") => {
                self.note_unrelated(&call);
                Some(call.types.last().cloned().map_or_else(|| call.result.clone(), Value::of))
            }
            _ => None,
        };
        value.unwrap_or_else(|| {
            let ty = Ty::new(Head::Foreign(Rc::clone(function)), []);
            self.start_call(Call { self_ty: ty, ..call })
        })
    }

    /// `Owner::name(..)`, where `args` are the owner's.
    pub(super) fn call_foreign_member(
        &mut self,
        owner: &Rc<Foreign>,
        args: Vec<Ty>,
        call: Call,
    ) -> Value {
        let ty = self.foreign_type(Rc::clone(owner), args);
        let first = call.arguments.first().cloned();
        match (container(owner), owner.name(), &*call.name, first) {
            (Some(Container::One), "Lazy" | "LazyLock", "new", Some(make))
            | (Some(Container::One), _, "new_cyclic", Some(make)) => self.result_of(&make),
            (Some(Container::One), _, "None" | "Err" | "Right", _) => self.never(),
            (Some(Container::One), _, "default" | "new" | "const_new", None) => Value::of(ty),
            (Some(Container::One), _, name, Some(held)) if !name.ends_with("_with") => {
                self.table.unify(&ty, &held.ty);
                // These can be changed through a variable that is not `mut`.
                let is_cell =
                    matches!(owner.name(), "Cell" | "RefCell" | "Mutex" | "RwLock" | "ArcSwap");
                if is_cell { Value::of(ty) } else { Value { ty, ..held } }
            }
            (Some(Container::One), .., None) if is_common(&call.name) || &*call.name == "new" => {
                Value::of(Ty::function([ty.clone()], ty))
            }
            (Some(Container::One), ..) | (_, "Default" | "From" | "Into" | "TryFrom", ..) => {
                self.unknown()
            }
            (_, "Clone", "clone", Some(original)) => original,
            _ => self.start_call(Call { self_ty: ty, ..call }),
        }
    }

    /// A call that has no usual meaning, of a function of `owner`'s crate.
    pub(super) fn call_foreign_method(&mut self, owner: &Rc<Foreign>, call: &Call) {
        let stated = call
            .types
            .first()
            .filter(|_| call.style == Style::Method && owner.standing == Standing::Unrelated);
        // Such as `json::<T>()`, or a web framework's `state::<T>()`.
        if let Some(stated) = stated {
            self.settle(call, &Value::of(stated.clone()));
        }
        if owner.standing == Standing::Unrelated && owner.krate != "std" {
            self.note_unrelated(call);
        }
        self.enter_foreign_crate(owner, call);
    }

    /// A crate that does not link kube can give back only the clients that it has been handed.
    pub(super) fn note_unrelated(&mut self, call: &Call) {
        let is_open = |ty: &Ty| match self.table.shallow(ty) {
            Ty::Of(Head::Function | Head::Item(_) | Head::Dyn(_), _) => true,
            Ty::Of(_, args) => !args.is_empty(),
            unknown => !self.is_unrelated(&unknown),
        };
        // Those may hold a client, or give one.
        let gives_any = is_open(&call.self_ty)
            || call
                .arguments
                .iter()
                .any(|it| self.table.shallow(&it.ty).head() == Some(&Head::Function));
        if self.is_handed_client(call) {
            self.unrelated = None;
        }
        if let Some(all) = self.unrelated.as_mut().filter(|_| !gives_any) {
            all.push(call.result.ty.clone());
        }
    }

    pub(super) fn is_unrelated(&self, unknown: &Ty) -> bool {
        self.unrelated.iter().flatten().any(|it| self.table.shallow(it) == *unknown)
    }

    /// What it needs to hand a client to another crate, or to let that crate run.
    pub(super) fn enter_foreign_crate(&mut self, owner: &Rc<Foreign>, call: &Call) {
        let is_handed = self.is_handed_client(call);
        let of_same_crate = || Value::of(Ty::new(Head::Foreign(Rc::clone(owner)), []));
        match owner.standing {
            Standing::Election(verbs) => {
                let starts = ["new", "spawn"].contains(&&*call.name) && call.arguments.len() > 1;
                if call.style == Style::Path && (is_handed || starts) {
                    self.request_leases(verbs, call);
                }
            }
            Standing::Kubert => {
                let value = self.kubert_call(call, is_handed).unwrap_or_else(of_same_crate);
                self.settle(call, &value);
            }
            // What it gives may hold a client of its own making.
            Standing::Unread => {
                if is_handed || call.usage == Usage::Awaited {
                    self.doubt(&call.span, &["*"], Doubt::Crate(owner.krate.clone()));
                }
                self.settle(call, &of_same_crate());
            }
            Standing::Unrelated if is_handed && self.walk.crates.may_use_client(owner) => {
                self.doubt(&call.span, &["*"], Doubt::Crate(owner.krate.clone()));
            }
            _ => {}
        }
    }

    fn request_leases(&mut self, verbs: &'static [&'static str], call: &Call) {
        let leases = self.body.terms.resource("coordination.k8s.io", "leases");
        self.request(call, verbs, leases);
    }

    /// `None` for a call that gives another of kubert's types.
    fn kubert_call(&mut self, call: &Call, is_handed: bool) -> Option<Value> {
        match &*call.name {
            "client" | "try_client" => Some(Value::of(Ty::of_kube("Client", []))),
            name if name == "spawn_lease" || (name == "init" && is_handed) => {
                self.request_leases(KUBERT_LEASE, call);
                None
            }
            name if name.starts_with("watch") || name.starts_with("cache") => {
                let kind = self.stated(call);
                let takes_api = matches!(name, "watch" | "cache");
                let api = call.arguments.get(1).filter(|_| takes_api);
                api.inspect(|api| self.table.unify(&api.ty, &Ty::of_kube("Api", [kind.clone()])));

                let result = self.resource_of(&kind, api.map_or(TermId::ANY, |api| api.term));
                self.request(call, &["list", "watch"], result);
                let events = Ty::many(kind.clone());
                let with_store =
                    || Ty::new(Head::Tuple, [Ty::of_kube("Store", [kind]), events.clone()]);
                Some(Value::of(if name.starts_with("cache") {
                    with_store()
                } else {
                    events.clone()
                }))
            }
            _ => None,
        }
    }
}
