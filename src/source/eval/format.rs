//! `Display` and `Debug`, with widths, precisions and notations.

use std::rc::Rc;

use super::{Exit, Frame, Interpreter, Outcome, Slot, Value, number};
use crate::source::lookup::Cause;
use crate::source::types::body::{Align, Notation, Piece, Spec};
use crate::source::types::{Head, Style, Ty};

fn padded(text: &str, spec: &Spec, usual: Align) -> String {
    let spare = spec.width.saturating_sub(text.chars().count());
    let before = match spec.align.unwrap_or(usual) {
        Align::Left => 0,
        Align::Center => spare / 2,
        Align::Right => spare,
    };
    let fill = spec.fill.unwrap_or(' ').to_string();
    [fill.repeat(before), text.to_owned(), fill.repeat(spare - before)].concat()
}

fn padded_text(text: &str, spec: &Spec) -> String {
    padded(
        &String::from_iter(text.chars().take(spec.precision.unwrap_or(usize::MAX))),
        spec,
        Align::Left,
    )
}

fn padded_number(written: &str, prefix: &str, spec: &Spec) -> String {
    let (sign, digits) = written
        .strip_prefix('-')
        .map_or((if spec.has_sign && written != "NaN" { "+" } else { "" }, written), |digits| {
            ("-", digits)
        });
    let lead = [sign, if spec.is_alternate { prefix } else { "" }].concat();
    let zeros =
        if spec.is_zero_padded { spec.width.saturating_sub(lead.len() + digits.len()) } else { 0 };
    padded(&format!("{lead}{}{digits}", "0".repeat(zeros)), spec, Align::Right)
}

fn integer_text(value: i128, ty: &Ty, spec: &Spec) -> Outcome<String> {
    // These notations show the bits of a negative number.
    let spare = 128 - u32::from(number::integer_of(ty)?.bits.unwrap_or(64));
    let bits = (value.cast_unsigned() << spare) >> spare;
    Ok(match spec.notation {
        Notation::Display | Notation::Debug => padded_number(&value.to_string(), "", spec),
        Notation::LowerHex => padded_number(&format!("{bits:x}"), "0x", spec),
        Notation::UpperHex => padded_number(&format!("{bits:X}"), "0x", spec),
        Notation::Octal => padded_number(&format!("{bits:o}"), "0o", spec),
        Notation::Binary => padded_number(&format!("{bits:b}"), "0b", spec),
    })
}

fn float_text<F: std::fmt::Display + std::fmt::Debug>(value: F, spec: &Spec) -> String {
    let written = match (spec.precision, spec.notation) {
        (Some(precision), _) => format!("{value:.precision$}"),
        (None, Notation::Debug) => format!("{value:?}"),
        (None, _) => value.to_string(),
    };
    padded_number(&written, "", spec)
}

impl Interpreter<'_> {
    pub(super) fn format(&self, pieces: &[Piece], frame: &mut Frame<'_>) -> Result<Value, Exit> {
        let mut text = String::new();
        for piece in pieces {
            let before = text.len();
            match piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Value { value, ty, spec } => text.push_str(&self.shown(
                    &self.value(value, frame)?.referent()?,
                    frame.ty(*ty)?,
                    spec,
                )?),
            }
            self.spend_on_text(text.len() - before)?;
        }
        Ok(Value::string(&text))
    }

    pub(super) fn spend_on_text(&self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / 8)
    }

    fn shown(&self, slot: &Slot, ty: &Ty, spec: &Spec) -> Outcome<String> {
        if ty.adt().is_none() {
            return self.shown_by_structure(slot, ty, spec);
        }
        let of_trait = match spec.notation {
            Notation::Display => "Display",
            Notation::Debug => "Debug",
            _ => return Err(Cause::new("this notation is known only for integers")),
        };
        // The stub's `Formatter` has the text so far, and the spec.
        let formatter =
            Slot::new(Value::record_of(0, [Value::string(""), Value::Spec(Rc::new(*spec))]));
        match self
            .call_trait(of_trait, "fmt", &[ty], vec![slot.reference(), formatter.reference()])?
            .record()?
        {
            (0, _) => Ok(formatter.field(0)?.contents()?.get().text()?.to_string()),
            _ => Err(Cause::new("it panics")),
        }
    }

    pub(super) fn shown_by_structure(&self, slot: &Slot, ty: &Ty, spec: &Spec) -> Outcome<String> {
        let is_debug = spec.notation == Notation::Debug;
        self.nested(|| match &*slot.get() {
            Value::Ref(referent) => self.shown(referent, &ty.args()[0], spec),
            Value::Int(value) => integer_text(*value, ty, spec),
            Value::Float(value) if *ty.head() == (Head::Float { bits: 32 }) => {
                Ok(float_text(*value as f32, spec))
            }
            Value::Float(value) => Ok(float_text(value, spec)),
            Value::Bool(flag) => Ok(padded_text(&flag.to_string(), spec)),
            Value::Char(character) if is_debug => Ok(format!("{character:?}")),
            Value::Char(character) => Ok(padded_text(&character.to_string(), spec)),
            Value::Str(text) if is_debug => Ok(format!("{text:?}")),
            Value::Str(text) => Ok(padded_text(text, spec)),
            Value::Record { .. }
                if *spec == (Spec { notation: Notation::Debug, ..Spec::default() }) =>
            {
                self.debug_record(slot, ty, spec)
            }
            Value::Record { .. } => {
                Err(Cause::new("only a plain `{:?}` is supported for this type"))
            }
            other => Err(other.unfit()),
        })
    }

    fn debug_record(&self, slot: &Slot, ty: &Ty, spec: &Spec) -> Outcome<String> {
        let parts = self
            .parts(slot, ty)?
            .iter()
            .map(|(part, ty)| self.shown(part, ty, spec))
            .collect::<Outcome<Vec<_>>>()?;
        self.spend_on_text(parts.iter().map(String::len).sum())?;
        let adt = match ty.head() {
            Head::Adt(def) => self.program.adt(*def)?,
            Head::Tuple if parts.len() == 1 => return Ok(format!("({},)", parts[0])),
            Head::Tuple => return Ok(format!("({})", parts.join(", "))),
            _ => return Ok(format!("[{}]", parts.join(", "))),
        };
        let variant = &adt.variants[slot.variant()?];
        Ok(match variant.style {
            _ if parts.is_empty() => variant.name.clone(),
            Style::Named => {
                let fields: Vec<String> = variant
                    .fields
                    .iter()
                    .zip(&parts)
                    .map(|(field, part)| format!("{}: {part}", field.name))
                    .collect();
                format!("{} {{ {} }}", variant.name, fields.join(", "))
            }
            _ => format!("{}({})", variant.name, parts.join(", ")),
        })
    }
}
