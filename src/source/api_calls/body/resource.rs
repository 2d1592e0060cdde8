//! The group and the plural of a kind's type.

use super::method::{Call, Style};
use super::{Goal, Inference, Scope, Sort, Usage, Value};
use crate::model::built_in;
use crate::source::api_calls::term::TermId;
use crate::source::api_calls::ty::{Head, Standing, Ty};
use crate::source::kube::KubeAttributes;
use crate::source::names::Item;
use crate::source::syntax::attrs::entries_of;

/// The fields of kube's `ApiResource`, each with the constant that k8s-openapi's `Resource` has for
/// it. kube's `Resource` has a function of the field's name.
const NAMES: [(&str, &str); 3] =
    [("group", "GROUP"), ("plural", "URL_PATH_SEGMENT"), ("kind", "KIND")];

impl Inference<'_> {
    /// As kube's `ApiResource`. For a dynamic object, it is `dynamic`.
    pub(super) fn resource_of(&mut self, kind: &Ty, dynamic: TermId) -> TermId {
        let result = self.unsettled().term;
        self.want(Goal::Resource { kind: kind.clone(), dynamic, result });
        result
    }

    /// As `resource_of`, once the type is known.
    pub(super) fn resource_of_kind(&mut self, kind: &Ty, dynamic: TermId) -> TermId {
        let found = match kind.head() {
            Some(Head::Foreign(it)) if it.standing == Standing::Kubernetes => {
                let group = it.group_module().and_then(built_in::group_of_module);
                group.map(|group| {
                    self.named_resource(group, &built_in::plural(it.name()), it.name())
                })
            }
            Some(Head::Foreign(it)) if it.standing == Standing::Unrelated => {
                self.walk.crates.open(it).and_then(|definition| self.derived_resource(&definition))
            }
            Some(Head::Item(id)) => {
                let definition = self.walk.names.item(*id);
                (self.derived_resource(&definition))
                    .or_else(|| self.inherited_resource(&definition))
                    .or_else(|| self.written_resource(kind, &definition, dynamic))
            }
            _ => None,
        };
        found.unwrap_or(dynamic)
    }

    fn named_resource(&mut self, group: &str, plural: &str, kind: &str) -> TermId {
        let texts = [group, plural, kind].map(|text| self.body.terms.text(text));
        self.body.terms.record(NAMES.iter().map(|(name, _)| *name).zip(texts))
    }

    /// By `derive(CustomResource)`.
    fn derived_resource(&mut self, root: &Item) -> Option<TermId> {
        let names = self.walk.names;
        let spec = names.item(root.derived_from.get()?);
        let mut known = self.walk.derived_kinds.borrow_mut();
        let kind = known.entry(spec.id).or_insert_with(|| {
            KubeAttributes::read(&names.attrs_of(&spec), &names.parser).kind_version
        });
        Some(self.named_resource(&kind.group, &kind.plural, &kind.kind))
    }

    /// By `#[resource(inherit = ConfigMap)]`.
    fn inherited_resource(&mut self, definition: &Item) -> Option<TermId> {
        let attrs = self.walk.names.attrs_of(definition);
        let inherit = entries_of(&attrs, "resource").find(|entry| entry.is("inherit"))?;
        let written = inherit.string().or_else(|| Some(inherit.value()?.text().to_owned()))?;
        let path = Vec::from_iter(written.split("::").map(|name| name.trim().to_owned()));
        let parent = self.named_type(&path, false, Vec::new(), &Scope::at(definition.site()));
        self.descend(|this| Some(this.resource_of(&parent, TermId::ANY)))
    }

    /// By an impl of either `Resource`.
    fn written_resource(
        &mut self,
        kind: &Ty,
        definition: &Item,
        dynamic: TermId,
    ) -> Option<TermId> {
        let mut fields = Vec::new();
        for (field, constant) in NAMES {
            let (name, candidate) = [field, constant].into_iter().find_map(|name| {
                let candidates = self.walk.candidates(name)?;
                let of_type = candidates.of(kind.head()).iter();
                let mut of_resource = of_type.filter(|it| it.implements("Resource"));
                Some((name, of_resource.find(|it| self.is_for(&it.block, kind))?.clone()))
            })?;
            let call = Call {
                self_ty: kind.clone(),
                name: name.into(),
                style: if name == field { Style::Path } else { Style::Named },
                of_trait: None,
                types: Vec::new(),
                arguments: vec![Value { term: dynamic, ..self.unknown() }],
                usage: Usage::Consumed,
                span: definition.name_span(),
                result: self.unknown(),
            };
            let signature = self.signature_for(&candidate, kind)?;
            fields.push((field, self.invoke(&candidate.member, signature, &call).term));
        }
        Some(self.body.terms.record(fields))
    }

    /// `K::group(&())` and its kin, where a derive or k8s-openapi has the impl.
    pub(super) fn resource_function(&mut self, call: &Call, kind: &Ty) -> Option<Value> {
        let name = &*call.name;
        if name == "crd" && call.arguments.is_empty() {
            let resource = self.resource_of(kind, TermId::NEVER);
            self.request(call, &[], resource).sort = Sort::DerivedCrd;
            return Some(Value { ty: Ty::of_crd(), ..self.unknown() });
        }
        let field = NAMES.iter().find(|(field, constant)| [*field, *constant].contains(&name));
        if field.is_none() && name != "api_resource" {
            return None;
        }
        let dynamic = call.arguments.first().map_or(TermId::ANY, |it| it.term);
        let resource = self.descend(|this| Some(this.resource_of(kind, dynamic)))?;
        Some(match field {
            Some((field, _)) => {
                Value { ty: Ty::plain(), term: self.body.terms.field(resource, field) }
            }
            None => Value { ty: Ty::of_kube("ApiResource", []), term: resource },
        })
    }
}
