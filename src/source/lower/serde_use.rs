//! Works out what serde does with a field, a variant or a type.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_derive_internals::attr::{self, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_json::Value as Json;

use super::definition::Lowering;
use crate::model::{OtherNames, Reads, SerdeUse, Writes};
use crate::source::eval::{Interpreter, Slot, Value};
use crate::source::ir::{Ty, View};
use crate::source::names::KnownMacro;
use crate::source::syntax::args::last_name;

impl Lowering<'_> {
    /// A type that derives only `Serialize` is never read. With neither derive, assume that it is.
    pub fn is_read_by_derive(&self) -> bool {
        self.decl.derives(KnownMacro::Deserialize) || !self.decl.derives(KnownMacro::Serialize)
    }

    fn is_written_by_derive(&self) -> bool {
        self.decl.derives(KnownMacro::Serialize) || !self.decl.derives(KnownMacro::Deserialize)
    }

    /// Whether serde's attributes say how the type looks in JSON. Beside hand-written impls or a
    /// conversion they do not, and `#[schemars]` is the author's only word on it.
    pub fn is_shaped_by_serde(&self) -> bool {
        let container = &self.decl.serde.container;
        let is_converted = container.type_from().or(container.type_try_from()).is_some();
        let is_derived = self.decl.derives_any(&[KnownMacro::Serialize, KnownMacro::Deserialize]);
        !self.conventions.is_kube() || (is_derived && !is_converted)
    }

    /// The view that decides names, tags and flattening.
    pub fn wire(&self) -> &View {
        if self.is_shaped_by_serde() { &self.decl.serde } else { self.view }
    }

    /// Whether schemars would tag or flatten the type in another way than serde does.
    pub fn is_reshaped(&self) -> bool {
        !std::ptr::eq(self.wire(), self.view) && outline(self.wire()) != outline(self.view)
    }

    /// `by_schemars` is the name that kube's CRD has for the field.
    pub fn field_use(
        &self,
        field: &attr::Field,
        written: &syn::Field,
        by_schemars: &str,
    ) -> SerdeUse {
        let has_default = !field.default().is_none() || !self.wire().container.default().is_none();
        let reads = if field.skip_deserializing() {
            Reads::Never
        } else if has_default || !self.is_read_by_derive() || self.reads_absence(field, written) {
            Reads::IfPresent
        } else {
            Reads::Always
        };

        let writes = match field.skip_serializing_if() {
            _ if field.skip_serializing() => Writes::Never,
            _ if !self.is_written_by_derive() => Writes::Unknown,
            Some(test) => Writes::Sometimes { skipped: self.skipped_value(test, written, reads) },
            None => Writes::Always,
        };

        let has_name = written.ident.is_some() && !field.flatten();
        let names = match has_name {
            true => other_names(field.name(), field.aliases(), by_schemars),
            false => OtherNames::default(),
        };
        SerdeUse { reads, writes, names, ..SerdeUse::default() }
    }

    pub fn variant_use(&self, variant: &attr::Variant, by_schemars: &attr::Variant) -> SerdeUse {
        let name_by_schemars = &by_schemars.name().deserialize_name().value;
        SerdeUse {
            reads: if variant.skip_deserializing() { Reads::Never } else { Reads::IfPresent },
            writes: if variant.skip_serializing() { Writes::Never } else { Writes::Always },
            names: other_names(variant.name(), variant.aliases(), name_by_schemars),
            is_hidden: by_schemars.skip_deserializing(),
            own_type: None,
        }
    }

    /// serde takes a missing key for `None`, unless a function of the user's reads the field.
    ///
    /// This goes by the spelling, for the type's source may not be at hand. The schema builder
    /// also sees an `Option` behind an alias.
    fn reads_absence(&self, field: &attr::Field, written: &syn::Field) -> bool {
        is_spelt_as_option(&written.ty) && field.deserialize_with().is_none()
    }

    /// The type's own default, if `test` skips it. It is computed only where it bears on the schema.
    fn skipped_value(
        &self,
        test: &syn::ExprPath,
        field: &syn::Field,
        reads: Reads,
    ) -> Option<Json> {
        if last_name(&test.path) == "is_none" {
            return Some(Json::Null);
        }
        let is_option = is_spelt_as_option(&field.ty);
        if reads != Reads::Always && !is_option {
            return None;
        }

        let (program, machine) = (&self.sources.program, Interpreter::new(&self.sources.program));
        let ty = program.settled_type(&field.ty, self.scope);
        let empty = if is_option { Value::option(None) } else { machine.default_of(&ty).ok()? };
        let empty = Slot::new(empty);
        let test = Arc::new(program.check_skip_if(test, &ty, self.scope).ok()?);
        if !machine.is_skipped_by(&test, &empty).ok()? {
            return None;
        }
        machine.to_json(&empty, &ty).ok()
    }

    /// What a `serialize_with` function writes for some values of a field.
    pub fn samples_through(&self, writer: &syn::ExprPath, field: &syn::Field) -> Vec<Json> {
        let program = &self.sources.program;
        let ty = program.settled_type(&field.ty, self.scope);
        let Ok(writer) = program.check_writer(writer, &ty, self.scope).map(Arc::new) else {
            return Vec::new();
        };
        let machine = Interpreter::new(program);
        let samples = machine.samples(&ty);
        samples.iter().filter_map(|sample| machine.to_json_with(&writer, sample).ok()).collect()
    }

    /// What a type's `Serialize` writes for some of its values.
    pub fn samples_of(&self, ty: &Ty) -> Vec<Json> {
        let machine = Interpreter::new(&self.sources.program);
        machine.samples(ty).iter().filter_map(|sample| machine.to_json(sample, ty).ok()).collect()
    }
}

pub(super) fn is_spelt_as_option(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Path(ty) => last_name(&ty.path) == "Option",
        syn::Type::Group(inner) => is_spelt_as_option(&inner.elem),
        _ => false,
    }
}

fn other_names(name: &MultiName, aliases: &BTreeSet<Name>, by_schemars: &str) -> OtherNames {
    let read = &name.deserialize_name().value;
    let if_other = |name: &str| (name != read).then(|| name.to_owned());
    OtherNames {
        aliases: aliases.iter().filter_map(|alias| if_other(&alias.value)).collect(),
        written: if_other(&name.serialize_name().value),
        by_schemars: if_other(by_schemars),
    }
}

/// The keys of the tag, and each flag that moves a part of the type to another level of the JSON.
fn outline(view: &View) -> (Option<Vec<&str>>, Vec<bool>) {
    let tag_keys = match view.container.tag() {
        TagType::External => Some(Vec::new()),
        TagType::Internal { tag } => Some(vec![tag.as_str()]),
        TagType::Adjacent { tag, content } => Some(vec![tag.as_str(), content.as_str()]),
        TagType::None => None,
    };
    let mut flags = vec![view.container.transparent()];
    for shape in &view.shapes {
        flags.extend(shape.variant.as_ref().map(attr::Variant::untagged));
        flags.extend(shape.fields.iter().map(attr::Field::flatten));
    }
    (tag_keys, flags)
}
