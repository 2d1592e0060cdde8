//! Makes up values of a type, so that a hand-written serializer can show what it writes.

use std::rc::Rc;

use super::{Interpreter, Outcome, Slot, Value};
use crate::model::SAMPLE_TEXT;
use crate::source::lookup::Cause;
use crate::source::types::{Head, Ty};

/// A type may contain itself. What lies deeper is unknown, which stops only code that looks at it.
const DEEPEST: usize = 6;
/// Of one enum.
const MOST_VARIANTS: usize = 64;

/// How many types are around a value.
#[derive(Clone, Copy, Default)]
struct Depth {
    all: usize,
    of_kubernetes: usize,
}

impl Interpreter<'_> {
    /// One value for each variant of an enum, or else just one. An `Option` is `Some`, but deep in a type of Kubernetes'.
    pub fn samples(&self, ty: &Ty) -> Vec<Slot> {
        let mut samples = Vec::new();
        for variant in 0..self.variant_count(ty).min(MOST_VARIANTS) {
            samples.extend(self.sample(ty, variant, Depth::default()).map(Slot::new));
        }
        samples
    }

    fn variant_count(&self, ty: &Ty) -> usize {
        match ty.adt() {
            Some(def) if def == self.program.std("Option") => self.variant_count(&ty.args()[0]),
            Some(def) if self.program.names.built_in_of(def).is_none() => {
                self.program.adt(def).map_or(0, |adt| adt.variants.len())
            }
            _ => 1,
        }
    }

    fn sample(&self, ty: &Ty, variant: usize, depth: Depth) -> Outcome {
        if depth.all > DEEPEST {
            return Err(Cause::new("it is nested too deep"));
        }
        let program = self.program;
        let is_of_kubernetes = ty.adt().is_some_and(|def| {
            program.names.crate_of(program.names.item(def).module).is_k8s_openapi()
        });
        let below = Depth {
            all: depth.all + 1,
            of_kubernetes: depth.of_kubernetes + usize::from(is_of_kubernetes),
        };
        let part = |ty: &Ty, variant: usize| {
            self.sample(ty, variant, below).unwrap_or_else(|cause| Value::Unknown(Rc::new(cause)))
        };
        let record = |variant: usize| -> Outcome {
            let types = self.part_types(ty, variant, 0)?;
            // A serializer may look into a type of Kubernetes'. Those in it write what their schemas say.
            let field = |ty: &Ty| match ty.adt() {
                Some(def) if below.of_kubernetes > 1 && def == program.std("Option") => {
                    Value::option(None)
                }
                _ => part(ty, 0),
            };
            Ok(Value::record_of(variant, types.iter().map(field)))
        };

        match ty.head() {
            Head::Int(_) => Ok(Value::Int(1)),
            // A whole number would pass for an integer.
            Head::Float { .. } => Ok(Value::Float(0.5)),
            Head::Tuple => record(0),
            Head::Adt(def) if *def == program.std("String") => Ok(Value::string(SAMPLE_TEXT)),
            Head::Adt(def) if *def == program.std("Option") => {
                Ok(Value::option(Some(part(&ty.args()[0], variant))))
            }
            Head::Adt(def) if *def == program.std("Vec") => {
                Ok(Value::vec([part(&ty.args()[0], 0)]))
            }
            // A stub's struct has invariants, which only its own code keeps.
            Head::Adt(def)
                if program.names.built_in_of(*def).is_some() && !program.adt(*def)?.is_enum =>
            {
                self.default_of(ty)
            }
            Head::Adt(def) if variant < program.adt(*def)?.variants.len() => record(variant),
            _ => self.default_of(ty),
        }
    }
}
