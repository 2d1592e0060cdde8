//! Turns the requests of the reached functions into permissions, at places in the user's source.

use std::rc::Rc;

use crdgen_base::diagnostic::Span;
use rustc_hash::FxHashSet;

use super::body::{APPLY, MADE_BY, Request, Sort};
use super::constants::{Outcome, outcomes};
use super::reach::{CallEdge, Graph, InstanceId};
use super::{Call, Demand, Scopes, Walk};
use crate::model::{Doubt, Permission, Reaches};

const RBAC: &str = "rbac.authorization.k8s.io";
/// From this minor version, a WebSocket to a pod needs `create` beside `get`.
const CREATE_FOR_STREAMS: u32 = 35;

struct Collector<'a> {
    walk: &'a Walk<'a>,
    graph: &'a Graph,
    scopes: Scopes,
    calls: Vec<Call>,
    /// The resources of the controllers.
    controlled: Vec<Permission>,
}

pub(super) fn calls(graph: &Graph, walk: &Walk<'_>, scopes: Scopes) -> Vec<Call> {
    let mut collector =
        Collector { walk, graph, scopes, calls: Vec::new(), controlled: Vec::new() };
    for (id, instance) in graph.instances.iter().enumerate() {
        for request in &instance.body.requests {
            collector.add_request(id, request);
        }
    }
    // Some clusters let only those block an owner's deletion who may update its finalizers.
    for (id, instance) in graph.instances.iter().enumerate() {
        let Some(span) = &instance.body.blocks_owner_deletion else { continue };
        for Permission { group, resource, .. } in collector.controlled.clone() {
            let permission = Permission::new(&group, &format!("{resource}/finalizers"), "update");
            collector.add(&Demand::Uncertain(permission), Reaches::AnyScope, id, span, &[]);
        }
    }
    collector.calls
}

impl Collector<'_> {
    fn add_request(&mut self, id: InstanceId, request: &Request) {
        if matches!(request.sort, Sort::DerivedCrd) {
            return self.add_derived_crd(id, request);
        }
        let mut wanted =
            vec![(request.resource, Some("group")), (request.resource, Some("plural"))];
        wanted.extend(request.subresource.map(|name| (name, None)));
        let mut found = outcomes(self.graph, id, &wanted);
        // What seems to have no value at all may come by a way that is not followed.
        if found.is_empty() {
            found.push(Outcome { texts: None, callers: Vec::new() });
        }
        let (may_create, reaches) = (self.may_apply(id, request), self.reaches(id, request));
        for Outcome { texts, callers } in found {
            let demands = match texts {
                Some(texts) => self.demands(request, &texts, may_create),
                None => {
                    let verbs = request.verbs.iter().copied().chain(may_create.then_some("create"));
                    vec![Demand::Unknown(verbs.collect(), request.doubt.clone())]
                }
            };
            for demand in &demands {
                self.add(demand, reaches, id, &request.span, &callers);
            }
        }
    }

    fn add_derived_crd(&mut self, id: InstanceId, request: &Request) {
        let wanted = ["group", "plural"].map(|field| (request.resource, Some(field)));
        for texts in outcomes(self.graph, id, &wanted).into_iter().filter_map(|it| it.texts) {
            let name = format!("{}.{}", texts[1], texts[0]);
            self.add(&Demand::DerivedCrd(name), Reaches::AnyScope, id, &request.span, &[]);
        }
    }

    /// An operator that chooses at run time may well be held to one namespace.
    fn reaches(&self, id: InstanceId, request: &Request) -> Reaches {
        let is_of_all = |it: &Outcome| it.texts.as_ref().is_some_and(|by| by[0].starts_with("all"));
        let makers = match self.scopes {
            Scopes::Wanted => outcomes(self.graph, id, &[(request.api, Some(MADE_BY))]),
            Scopes::NotWanted => Vec::new(),
        };
        match !makers.is_empty() && makers.iter().all(is_of_all) {
            true => Reaches::WholeCluster,
            false => Reaches::AnyScope,
        }
    }

    fn may_apply(&self, id: InstanceId, request: &Request) -> bool {
        let Sort::Patch(patch) = request.sort else { return false };
        let may_be_it = |it: &Outcome| it.texts.as_ref().is_none_or(|texts| *texts[0] == *APPLY);
        request.subresource.is_none()
            && outcomes(self.graph, id, &[(patch, None)]).iter().any(may_be_it)
    }

    /// `texts` are the group, the plural, and perhaps the subresource.
    fn demands(&mut self, request: &Request, texts: &[Rc<str>], may_create: bool) -> Vec<Demand> {
        let (group, resource) = (&*texts[0], texts[1..].join("/"));
        // Every account may ask about itself.
        if resource.starts_with("selfsubject") && group.ends_with(".k8s.io") {
            return Vec::new();
        }
        let on_it = |verb| Permission::new(group, &resource, verb);
        let mut demands =
            Vec::from_iter(request.verbs.iter().map(|verb| Demand::Certain(on_it(verb))));
        demands.extend(may_create.then(|| Demand::Uncertain(on_it("create"))));

        let is_new_enough =
            |minor| self.walk.names.options.kubernetes_version.is_some_and(|it| it >= minor);
        match request.sort {
            Sort::Stream if is_new_enough(CREATE_FOR_STREAMS) => {
                demands.push(Demand::Certain(on_it("create")))
            }
            Sort::Stream => demands.push(Demand::Uncertain(on_it("create"))),
            Sort::Controller => self.controlled.push(on_it("list")),
            Sort::Patch(_) | Sort::DerivedCrd | Sort::Other => {}
        }
        let writes = request.verbs.iter().any(|verb| ["create", "update", "patch"].contains(verb));
        if writes && group == RBAC {
            demands.push(Demand::Unknown(vec!["*"], Doubt::Escalation));
        } else if writes && resource == "certificatesigningrequests/approval" {
            demands.push(Demand::Unknown(vec!["approve"], Doubt::Signer));
        }
        demands
    }

    /// A request in a dependency counts at each call by which the project's own code gets there.
    fn add(
        &mut self,
        demand: &Demand,
        reaches: Reaches,
        id: InstanceId,
        span: &Span,
        callers: &[CallEdge],
    ) {
        let graph = self.graph;
        let is_own = |id: InstanceId| self.walk.is_own(&graph.instances[id].function);
        let site = |edge: &CallEdge| &graph.body(edge.caller).sites[edge.site].span;
        let mut path = Vec::from_iter(
            [(id, span)].into_iter().chain(callers.iter().map(|it| (it.caller, site(it)))),
        );
        if let Some(first) = path.iter().position(|(id, _)| is_own(*id)) {
            let functions = path[first..].iter().map(|(id, _)| *id).collect();
            return self.calls.push(Call {
                demand: demand.clone(),
                reaches,
                span: path[first].1.clone(),
                request: span.clone(),
                functions,
            });
        }

        let mut waiting = Vec::from_iter(path.pop().map(|(id, _)| id));
        let mut seen = FxHashSet::from_iter(waiting.clone());
        while let Some(callee) = waiting.pop() {
            for edge in graph.callers(callee) {
                if is_own(edge.caller) {
                    let (demand, request, span) =
                        (demand.clone(), span.clone(), site(edge).clone());
                    self.calls.push(Call {
                        demand,
                        reaches,
                        span,
                        request,
                        functions: vec![edge.caller],
                    });
                } else if seen.insert(edge.caller) {
                    waiting.push(edge.caller);
                }
            }
        }
    }
}
