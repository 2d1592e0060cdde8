//! Works out what serde does with a field, a variant or a type.

use std::sync::Arc;

use serde_json::Value as Json;

use super::definition::Lowering;
use crate::model::{OtherNames, Reads, SerdeUse, Writes};
use crate::source::eval::{Interpreter, Slot, Value};
use crate::source::names::KnownMacro;
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::serde_options::{Keys, MemberOptions, Viewpoint};
use crate::source::syntax::type_item::FieldItem;
use crate::source::types::Ty;

impl Lowering<'_> {
    /// A type that derives only `Serialize` is never read. With neither derive, assume that it is.
    pub fn is_read_by_derive(&self) -> bool {
        self.derives.has(KnownMacro::Deserialize) || !self.derives.has(KnownMacro::Serialize)
    }

    fn is_written_by_derive(&self) -> bool {
        self.derives.has(KnownMacro::Serialize) || !self.derives.has(KnownMacro::Deserialize)
    }

    /// Whether serde's attributes say how the type looks in JSON. Beside hand-written impls or a
    /// conversion they do not, and `#[schemars]` is the author's only word on it.
    pub fn is_shaped_by_serde(&self) -> bool {
        let is_converted = self.written.options.serde.read_as().is_some();
        let is_derived = self.derives.has_any(&[KnownMacro::Serialize, KnownMacro::Deserialize]);
        !self.conventions.is_kube() || (is_derived && !is_converted)
    }

    /// Whose reading decides names, tags and flattening.
    pub fn wire(&self) -> Viewpoint {
        if self.is_shaped_by_serde() { Viewpoint::Serde } else { self.reference }
    }

    /// Whether schemars would tag or flatten the type in another way than serde does.
    pub fn is_reshaped(&self) -> bool {
        let (ty, wire, reference) = (self.written, self.wire(), self.reference);
        let of_type = |by| (&ty.options.of(by).tagging, ty.options.of(by).is_transparent);
        let of_variants = |by| ty.variants().iter().map(move |it| it.options.of(by).is_untagged);
        let of_fields = |by| ty.all_fields().map(move |it| it.options.of(by).is_flattened);
        of_type(wire) != of_type(reference)
            || of_variants(wire).ne(of_variants(reference))
            || of_fields(wire).ne(of_fields(reference))
    }

    /// `by_schemars` is the name that kube's CRD has for the field.
    pub fn field_use(&self, written: &FieldItem, by_schemars: &str) -> SerdeUse {
        let field = written.options.of(self.wire());
        let has_default =
            field.default.is_some() || self.written.options.of(self.wire()).default.is_some();
        // serde takes a missing key for `None`, unless a function of the user's reads the field.
        // The type's source may not be at hand. The schema builder also sees an `Option` behind an alias.
        let reads_absence = written.ty.is_spelt_as_option() && !field.has_reader;
        let reads = if field.skips_reading {
            Reads::Never
        } else if has_default || !self.is_read_by_derive() || reads_absence {
            Reads::IfPresent
        } else {
            Reads::Always
        };

        let writes = match &field.skip_if {
            _ if field.skips_writing => Writes::Never,
            _ if !self.is_written_by_derive() => Writes::Unknown,
            Some(test) => Writes::Sometimes { skipped: self.skipped_value(test, written, reads) },
            None => Writes::Always,
        };

        let has_name = written.name.is_some() && !field.is_flattened;
        let names =
            if has_name { other_names(&field.keys, by_schemars) } else { OtherNames::default() };
        SerdeUse { reads, writes, names, ..SerdeUse::default() }
    }

    pub fn variant_use(&self, variant: &MemberOptions, by_schemars: &MemberOptions) -> SerdeUse {
        SerdeUse {
            reads: if variant.skips_reading { Reads::Never } else { Reads::IfPresent },
            writes: if variant.skips_writing { Writes::Never } else { Writes::Always },
            names: other_names(&variant.keys, &by_schemars.keys.read),
            is_hidden: by_schemars.skips_reading,
            own_type: None,
        }
    }

    /// The type's own default, if `test` skips it. It is computed only where it bears on the schema.
    fn skipped_value(&self, test: &Snippet, field: &FieldItem, reads: Reads) -> Option<Json> {
        let (is_option, mut path) = (field.ty.is_spelt_as_option(), test.segments_from_end());
        if path.next() == Some("is_none") && (is_option || path.next() == Some("Option")) {
            return Some(Json::Null);
        }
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
    pub fn samples_through(&self, writer: &Snippet, field: &FieldItem) -> Vec<Json> {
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

fn other_names(keys: &Keys, by_schemars: &str) -> OtherNames {
    let if_other = |name: &str| (name != keys.read).then(|| name.to_owned());
    OtherNames {
        aliases: keys.aliases.clone(),
        written: if_other(keys.written()),
        by_schemars: if_other(by_schemars),
    }
}
