//! Settles which fields an object has, which of them are required, and which variants an enum has.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;

use super::aliases::undeclared;
use super::{Nulls, Repair, Side, WHOLE_LIST_FAILS, as_warning, plain_json_type};
use crate::model::{Edit, Field, Fields, Reads, Tagging, TypeDef, Variant, Writes};
use crate::schema::build::Builder;
use crate::schema::node::Node;

/// One field of an object.
pub(in crate::schema) struct Member {
    pub node: Node,
    pub is_required: bool,
}

impl Builder<'_> {
    /// Whether serde cannot read an object that lacks the field.
    fn is_needed(&self, field: &Field) -> bool {
        let is_option_in_disguise = !field.has_own_reader && self.is_option_to_serde(field);
        field.serde.reads == Reads::Always && !is_option_in_disguise
    }

    fn is_option_to_serde(&self, field: &Field) -> bool {
        self.optional_part(field.serde.own_type.as_ref().unwrap_or(&field.ty)).is_some()
    }

    fn is_written_by_operator(&self, writes: &Writes) -> bool {
        self.side() == Side::Status && matches!(writes, Writes::Always | Writes::Sometimes { .. })
    }

    /// Whether a field is in the schema. If it must stay out at a loss, `parent` gets the fault.
    pub(in crate::schema) fn is_declared(
        &self,
        field: &Field,
        def: &TypeDef,
        parent: &mut Node,
    ) -> bool {
        if !field.serde.is_hidden {
            return true;
        }
        // A transform may be what adds it.
        let mut edits = def.edits.before_default.iter().chain(&def.edits.after_default);
        if edits.any(|edit| matches!(edit, Edit::Transform(_))) {
            return false;
        }

        let needs_keys = || !field.flatten || !self.build(&field.ty).required.is_empty();
        if self.is_needed(field) && needs_keys() {
            let message = format!("serde needs `{}`, which `schemars(skip)` hides", field.name);
            let fault = Diagnostic::new(Code::SerdeRequires, message)
                .at(&field.span)
                .with_note("the server prunes it, and serde can then read no object")
                .with_help("remove `schemars(skip)`, or add `#[serde(default)]`");
            parent.provenance.faults.push(fault);
            return false;
        }
        self.is_written_by_operator(&field.serde.writes)
    }

    /// Repairs a field as the reference has it. Gives the schema under its written name too, if it needs one.
    pub(in crate::schema) fn agree_on_field(
        &self,
        field: &Field,
        def: &TypeDef,
        member: &mut Member,
    ) -> Option<(String, Node)> {
        let has_presence_marker = field
            .comment
            .markers
            .iter()
            .any(|spanned| matches!(spanned.marker.role(), Role::Presence { .. }));
        if field.serde.is_hidden {
            member.is_required = false;
            member.node.provenance.repairs.push(Repair::Written);
        } else if !has_presence_marker {
            self.agree_on_presence(field, def, member);
        }
        member.node.provenance.serde.needs_optional_key =
            !member.is_required && self.is_needed(field);

        let provenance = &mut member.node.provenance;
        provenance.faults.extend(self.one_way_fault(field, def));
        provenance.repairs.extend(field.serde.names.by_schemars.clone().map(Repair::SerdeName));
        self.agree_on_names(field, def, member)
    }

    fn agree_on_presence(&self, field: &Field, def: &TypeDef, member: &mut Member) {
        let Member { node, is_required } = member;
        let (is_status, is_needed) = (self.side() == Side::Status, self.is_needed(field));
        // To the server, a default of `null` is none.
        let has_default =
            node.get("default").is_some_and(|it| !it.is_null()) || has_marker_default(field);

        match &field.serde.writes {
            // The server puts back what serde left out. In a spec, kube's `required` does no harm.
            Writes::Sometimes { skipped: Some(empty) }
                if is_needed
                    && !has_default
                    && !empty.is_null()
                    && (is_status || !*is_required) =>
            {
                node.set("default", empty.clone());
                node.provenance.serde.needs_default = true;
                node.provenance.repairs.push(Repair::SkippedValue);
            }
            Writes::Never | Writes::Sometimes { .. }
                if is_status && *is_required && !is_needed && !field.required =>
            {
                *is_required = false;
                node.provenance.repairs.push(Repair::NeverWritten);
            }
            _ if is_needed && !has_default && !*is_required && !def.optional_by_default => {
                *is_required = true;
                let mut faults = node.provenance.faults.iter_mut();
                match faults.find(|fault| fault.code() == Code::UnknownDefault) {
                    Some(warning) => {
                        let note = "serde has no default for it either, so the field is required";
                        *warning = warning.clone().with_note(note);
                    }
                    None => node.provenance.repairs.push(Repair::Needed),
                }
            }
            _ => {}
        }

        let own_type = field.serde.own_type.as_ref();
        let cannot_read_null = !field.has_own_reader
            && !self.is_option_to_serde(field)
            && own_type.and_then(plain_json_type).is_some();
        if cannot_read_null && node.keywords.remove("nullable").is_some() {
            node.provenance.repairs.push(Repair::UnreadableNull);
        }

        // schemars does not see the `Option` behind `with` or `schema_with`. controller-gen has no
        // `nullable`, which is harmless only where the server may drop the null.
        let is_option_hidden = field.computed.is_some() || own_type.is_some();
        let refuses_null = if self.is_kube() { is_option_hidden } else { *is_required };
        let is_written = is_status || !self.is_kube();
        if refuses_null
            && is_written
            && !field.required
            && !has_default
            && node.provenance.serde.nulls.are_written()
            && !node.is("nullable")
        {
            node.set("nullable", true);
            node.provenance.repairs.push(Repair::NullOfNone);
        }
    }

    /// The fault of a status field for which no schema lets serde read what it has written.
    fn one_way_fault(&self, field: &Field, def: &TypeDef) -> Option<Diagnostic> {
        if self.side() == Side::Spec {
            return None;
        }
        let name = &field.name;
        let fault = |message: String, help: &str| {
            Diagnostic::new(Code::SerdeRequires, message).at(&field.span).with_help(help)
        };
        match (&field.serde.writes, field.serde.reads) {
            (Writes::Never, _) if self.is_needed(field) => Some(
                fault(
                    format!("serde needs `{name}`, and never writes it"),
                    "add `#[serde(default)]`",
                )
                .with_note("so the server refuses each status that the operator writes"),
            ),
            (Writes::Sometimes { skipped: Some(serde_json::Value::Null) }, _)
                if self.is_needed(field) && !has_marker_default(field) =>
            {
                let message = format!("serde needs `{name}`, and leaves it out when it is `None`");
                Some(fault(message, "add `#[serde(default)]`").with_note(
                    "with a function of yours to read it, serde does not take its absence for `None`",
                ))
            }
            (Writes::Sometimes { skipped: None }, _) if self.is_needed(field) => Some(as_warning(
                fault(
                    format!("serde needs `{name}`, and may leave it out"),
                    "add `#[serde(default)]`",
                )
                .with_note("the server refuses a status that lacks it"),
            )),
            (Writes::Always | Writes::Sometimes { .. }, Reads::Never)
                if def.deny_unknown_fields =>
            {
                Some(
                    fault(
                        format!(
                            "serde writes `{name}`, and `deny_unknown_fields` refuses to read it"
                        ),
                        "use `#[serde(default)]` in place of `skip_deserializing`",
                    )
                    .with_note(WHOLE_LIST_FAILS),
                )
            }
            _ => None,
        }
    }

    fn agree_on_names(
        &self,
        field: &Field,
        def: &TypeDef,
        member: &mut Member,
    ) -> Option<(String, Node)> {
        let (name, names) = (&field.name, &field.serde.names);
        let provenance = &mut member.node.provenance;
        for alias in names.aliases.iter().filter(|_| field.serde.reads != Reads::Never) {
            let is_other_written = self.is_written_by_operator(&field.serde.writes)
                && names.written.as_ref() != Some(alias);
            if is_other_written {
                let obstacle = "a patch of the status would add the other name beside it, and serde cannot read both";
                provenance.faults.push(undeclared(alias, name, obstacle).at(&field.span));
            } else {
                provenance.serde.aliases.push(alias.clone());
            }
        }

        let written = names.written.as_ref().filter(|written| !names.aliases.contains(written))?;
        if field.serde.writes == Writes::Never {
            return None;
        }
        let message = format!("serde writes `{name}` as `{written}`, which the server prunes");
        let fault = Diagnostic::new(Code::PrunedName, message)
            .at(&field.span)
            .with_help(format!("use one name, or add `#[serde(alias = \"{written}\")]`"));
        if self.side() == Side::Spec {
            provenance.faults.push(as_warning(fault));
            return None;
        }
        if member.is_required || self.is_needed(field) || def.deny_unknown_fields {
            provenance
                .faults
                .push(fault.with_note("serde could not read it back if the server kept it"));
            return None;
        }

        // The server would store it beside what the operator wrote.
        member.node.keywords.remove("default");
        let mut twin = member.node.clone();
        twin.provenance.serde.aliases.clear();
        member.node.provenance.repairs.push(Repair::SecondName(written.clone()));
        Some((written.clone(), twin))
    }

    /// The names under which a variant is in the schema. `whole` is the enum's node.
    pub(in crate::schema) fn variant_names<'v>(
        &self,
        variant: &'v Variant,
        tagging: &Tagging,
        whole: &mut Node,
    ) -> Vec<&'v str> {
        let (name, serde, provenance) = (&variant.name, &variant.serde, &mut whole.provenance);
        let is_written = self.is_written_by_operator(&serde.writes);
        let has_name = !variant.untagged && !matches!(tagging, Tagging::Untagged);
        let unreadable = |written: &str| {
            let message = format!("serde writes the variant `{written}`, and cannot read it");
            Diagnostic::new(Code::PrunedName, message)
                .at(&variant.span)
                .with_note("so the schema lacks it, and the server refuses a status that has it")
                .with_help("give it one name, and let serde read it")
        };
        let refused_name = |verb: &str, other: &str| {
            let message = format!(
                "serde {verb} `{other}`, which the server refuses: the schema has only `{name}`"
            );
            as_warning(
                Diagnostic::new(Code::PrunedName, message)
                    .at(&variant.span)
                    .with_help("use one name"),
            )
        };

        if serde.reads == Reads::Never && is_written {
            provenance.faults.push(unreadable(name));
        }
        if serde.reads == Reads::Never || (serde.is_hidden && !is_written) {
            return Vec::new();
        }
        if serde.is_hidden {
            provenance.repairs.push(Repair::Written);
        }
        let mut names = vec![name.as_str()];
        if !has_name {
            return names;
        }
        if serde.names.by_schemars.is_some() {
            provenance.repairs.push(Repair::SerdeShape);
        }

        // The server prunes a key that it does not know. It keeps a stored value, and refuses a new one.
        let is_key =
            matches!(tagging, Tagging::External) && !matches!(variant.fields, Fields::Unit);
        for alias in &serde.names.aliases {
            if is_key || (is_written && serde.names.written.as_ref() == Some(alias)) {
                names.push(alias);
                provenance.repairs.push(Repair::SerdeShape);
            } else if self.side() == Side::Spec {
                provenance.faults.push(refused_name("also reads", alias));
            }
        }
        if let Some(written) = &serde.names.written
            && serde.writes != Writes::Never
            && !names.contains(&written.as_str())
        {
            let fault =
                if is_written { unreadable(written) } else { refused_name("writes", written) };
            provenance.faults.push(fault);
        }
        names
    }

    /// Whether serde writes a `null` for a field whose type has the schema `node`.
    pub(in crate::schema) fn nulls_of(&self, field: &Field, node: &Node) -> Nulls {
        let of_type = match node.provenance.serde.nulls {
            Nulls::Unknown | Nulls::Never if self.is_option_to_serde(field) => Nulls::ForNone,
            _ if field.serde.own_type.is_some() && !self.is_option_to_serde(field) => Nulls::Never,
            Nulls::Unknown => Nulls::Never,
            known => known,
        };
        match (&field.serde.writes, of_type) {
            (Writes::Never, _) | (_, Nulls::Never) => Nulls::Never,
            (Writes::Sometimes { skipped: Some(serde_json::Value::Null) }, Nulls::ForNone) => {
                Nulls::Never
            }
            (Writes::Sometimes { skipped: None } | Writes::Unknown, _) => Nulls::Unknown,
            _ => of_type,
        }
    }
}

fn has_marker_default(field: &Field) -> bool {
    field.comment.markers.iter().any(|it| matches!(it.marker.role(), Role::Default { .. }))
}
