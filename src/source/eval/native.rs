//! The functions that the stubs declare without a body.

use super::structural::{Order, ordering_value};
use super::{Interpreter, Outcome, Slot, Value, number, text};
use crate::source::lookup::Cause;
use crate::source::names::KnownMacro;
use crate::source::syntax::serde_options::Viewpoint;
use crate::source::types::body::{Notation, Spec};
use crate::source::types::{Head, Ty};

pub(super) struct Call<'a> {
    pub name: &'a str,
    pub generics: &'a [Ty],
    pub parameters: &'a [Ty],
    pub result: &'a Ty,
    pub arguments: Vec<Value>,
}

impl Call<'_> {
    fn referent(&self, index: usize) -> Outcome<Slot> {
        self.arguments[index].referent()
    }

    fn text(&self, index: usize) -> Outcome<std::sync::Arc<str>> {
        self.referent(index)?.get().text()
    }

    fn spec(&self, index: usize) -> Outcome<Spec> {
        if let Value::Spec(spec) = &self.arguments[index] {
            Ok(**spec)
        } else {
            Err(self.arguments[index].unfit())
        }
    }

    /// `Self` of a trait's method, or the first generic argument of a function.
    fn subject(&self) -> &Ty {
        &self.generics[0]
    }
}

/// Of a number. `usize` counts as the target has it.
fn bits(ty: &Ty) -> u32 {
    match ty.head() {
        Head::Int(integer) => integer.bits.map_or(64, u32::from),
        Head::Float { bits } => u32::from(*bits),
        _ => u32::MAX,
    }
}

fn out_of_bounds() -> Cause {
    Cause::new("an index is out of bounds")
}

impl Interpreter<'_> {
    pub(super) fn native(&self, call: &Call<'_>) -> Outcome {
        Ok(match call.name {
            "stop" => return Err(Cause::new(&*call.text(0)?)),
            "walks_keys_backwards" => Value::Bool(self.walks_keys_backwards()?),
            "is_as_wide" => Value::Bool(bits(&call.generics[0]) <= bits(&call.generics[1])),
            "unchecked_array" => call.referent(0)?.reference(),
            "clone" => self.clone_parts(&call.referent(0)?, call.subject())?,
            "default" => self.default_parts(call.subject())?,
            "eq" => Value::Bool(self.equal_parts(
                &call.referent(0)?,
                &call.referent(1)?,
                call.subject(),
            )?),
            "partial_cmp" => Value::option(
                self.order_parts(
                    &call.referent(0)?,
                    &call.referent(1)?,
                    call.subject(),
                    Order::Partial,
                )?
                .map(ordering_value),
            ),
            "cmp" => self
                .order_parts(&call.referent(0)?, &call.referent(1)?, call.subject(), Order::Total)?
                .map(ordering_value)
                .ok_or_else(|| Cause::new("these have no order"))?,
            "displayed" | "debugged" => {
                let notation =
                    if call.name == "debugged" { Notation::Debug } else { Notation::Display };
                Value::string(&self.shown_by_structure(
                    &call.referent(0)?,
                    call.subject(),
                    &Spec { notation, ..call.spec(1)? },
                )?)
            }
            "is_plain" => Value::Bool(
                Spec { notation: Notation::Display, ..call.spec(0)? } == Spec::default(),
            ),
            "to_json" => self.json_value(&self.to_json(&call.referent(0)?, call.subject())?)?,
            "structure_to_json" => {
                self.json_value(&self.structure_to_json(&call.referent(0)?, call.subject())?)?
            }
            "from_json" => self.read_json(
                &self.to_json(&call.referent(0)?, &self.program.json_type())?,
                call.result,
            )?,
            "json_schema" => {
                let schema_of = self
                    .schema_of
                    .ok_or_else(|| Cause::new("it asks for a schema outside of schema code"))?;
                self.read_json(&schema_of(call.subject(), call.result), call.result)?
            }
            "derived_name" => Value::string(&self.derived_schema_name(call.subject())?),
            "item_count" | "item_at" | "items_between" | "insert_item" | "remove_item" => {
                self.on_items(call)?
            }
            "limit" | "fits" | "parse_number" | "rounded_by" | "power" => self.on_numbers(call)?,
            _ => self.on_text(call)?,
        })
    }

    /// The name that schemars' derive gives to a type of the user's with no generic arguments.
    fn derived_schema_name(&self, ty: &Ty) -> Outcome<String> {
        let unknown = || Cause::new("the name of a derived schema is known only for a plain type");
        let Head::Adt(def) = ty.head() else { return Err(unknown()) };
        let item = self.program.names.item(*def);
        let written = self.program.type_item(&item).map_err(|_| unknown())?;
        let container = written.options.of(Viewpoint::Schemars);
        let borrows_a_name =
            container.is_transparent || container.is_remote || container.read_as().is_some();
        let is_derived = self.program.derives_of(*def).has(KnownMacro::JsonSchema);
        if borrows_a_name || !ty.args().is_empty() || !is_derived {
            return Err(unknown());
        }
        Ok(container.keys.read.clone())
    }

    fn on_items(&self, call: &Call<'_>) -> Outcome {
        let (items, index) =
            (call.referent(0)?, |position: usize| call.arguments[position].index());
        let count = items.get().record()?.1.len();
        match call.name {
            "item_count" => Ok(Value::Int(count as i128)),
            "item_at" if index(1)? < count => items.field(index(1)?).map(Value::Ref),
            "items_between" if index(1)? <= index(2)? && index(2)? <= count => {
                self.spend((index(2)? - index(1)?) / 8)?;
                let fields = items.get().record()?.1[index(1)?..index(2)?].to_vec();
                Ok(Value::Record { variant: 0, fields }.behind_reference())
            }
            "insert_item" if index(1)? <= count => {
                let (at, item) = (index(1)?, Slot::new(call.arguments[2].copy(&mut 0)));
                self.spend((count - at) / 64)?;
                items.change_fields(|fields| fields.insert(at, item)).map(|()| Value::unit())
            }
            "remove_item" if index(1)? < count => {
                let at = index(1)?;
                self.spend((count - at) / 64)?;
                self.copy(&items.change_fields(|fields| fields.remove(at))?)
            }
            _ => Err(out_of_bounds()),
        }
    }

    fn on_numbers(&self, call: &Call<'_>) -> Outcome {
        let ty = call.subject();
        Ok(match (call.name, ty.head()) {
            ("limit", Head::Float { bits }) => {
                let greatest = if *bits == 32 { f32::MAX.into() } else { f64::MAX };
                Value::Float(if call.arguments[0].bool()? { greatest } else { -greatest })
            }
            // The greatest `u128` is all ones, which `not` knows to be too large.
            ("limit", _) if call.arguments[0].bool()? && !number::integer_of(ty)?.signed => {
                number::not(&Value::Int(0), ty)?
            }
            ("limit", _) => {
                let (least, greatest) = number::integer_of(ty)?.bounds();
                Value::Int(if call.arguments[0].bool()? { greatest } else { least })
            }
            ("fits", _) => Value::Bool(
                number::integer_of(ty).is_ok()
                    && number::in_range(Some(call.arguments[0].int()?), ty).is_ok(),
            ),
            ("parse_number", _) => Value::option(number::parse(&call.text(0)?, ty)?),
            ("power", _) => {
                let (base, exponent) = (
                    call.arguments[0].float()?,
                    i32::try_from(call.arguments[1].int()?).map_err(|_| out_of_bounds())?,
                );
                Value::Float(if *ty.head() == (Head::Float { bits: 32 }) {
                    (base as f32).powi(exponent).into()
                } else {
                    base.powi(exponent)
                })
            }
            _ => {
                let operation = match &*call.text(1)? {
                    "floor" => f64::floor,
                    "ceil" => f64::ceil,
                    "round" => f64::round,
                    "trunc" => f64::trunc,
                    "abs" => f64::abs,
                    _ => f64::sqrt,
                };
                number::rounded(operation(call.arguments[0].float()?), ty)
            }
        })
    }

    /// Arguments and results cross as JSON, so that each function on text is one line.
    fn on_text(&self, call: &Call<'_>) -> Outcome {
        let arguments = call
            .arguments
            .iter()
            .zip(call.parameters)
            .map(|(argument, ty)| self.to_json(&Slot::new(argument.copy(&mut 0)), ty));
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        self.spend_on_text(text::cost(call.name, &arguments))?;
        let result = text::apply(call.name, &arguments)
            .ok_or_else(|| Cause::new(format!("`{}` is not supported here", call.name)))?;
        self.read_json(&result, call.result)
    }
}
