//! Bounds on numbers. The server holds each bound as a float, and each value as a float or an `int64`.

use serde_json::Value;

use super::node::Bound;
use crate::schema::{JsonType, Keyword};

#[derive(Clone, Copy)]
pub(super) enum Number {
    Whole(i64),
    Float(f64),
}

/// 2^63, the first float that is beyond `int64`.
pub(crate) const BEYOND_INT64: f64 = i64::MAX as f64;

/// Go's conversion on x86-64, which gives the least integer for all that is out of range.
pub(super) fn truncated(number: f64) -> i64 {
    if number < BEYOND_INT64 { number as i64 } else { i64::MIN }
}

/// Whether a float passes for an integer. The server lets a billionth go, above zero.
pub(super) fn is_nearly_whole(number: f64) -> bool {
    const LARGEST_EXACT: f64 = ((1_u64 << 53) - 1) as f64;
    let is_near = number >= 1.0 && number.fract() / (number + number.trunc()) < 1e-9;
    number.abs() <= LARGEST_EXACT && (number.fract() == 0.0 || is_near)
}

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        value.as_i64().map(Self::Whole).or_else(|| value.as_f64().map(Self::Float))
    }

    pub fn meets(self, bound: &Bound) -> bool {
        let order = match (bound.keyword, self) {
            (Keyword::MultipleOf, Self::Whole(number)) => {
                let step = truncated(bound.limit);
                return step > 0 && number % step == 0;
            }
            (Keyword::MultipleOf, Self::Float(number)) => {
                let step = bound.limit;
                return step > 0.0
                    && is_nearly_whole(if step < 1.0 {
                        1.0 / step * number
                    } else {
                        number / step
                    });
            }
            (_, Self::Whole(number)) => number.cmp(&truncated(bound.limit)),
            (_, Self::Float(number)) => {
                number.partial_cmp(&bound.limit).unwrap_or(std::cmp::Ordering::Equal)
            }
        };
        let inside = if bound.keyword == Keyword::Minimum { order } else { order.reverse() };
        inside.is_gt() || (inside.is_eq() && !bound.is_exclusive)
    }
}

/// What servers with `Feature::NumberFormats` hold both values and bounds to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NumberFormat {
    Int32,
    Int64,
    Float,
}

impl NumberFormat {
    pub fn of(json_type: Option<JsonType>, format: &str) -> Option<Self> {
        match (json_type?, format) {
            (JsonType::Integer, "int32") => Some(Self::Int32),
            (JsonType::Integer, _) => Some(Self::Int64),
            (JsonType::Number, "float") => Some(Self::Float),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Float => "float",
        }
    }

    /// The server prints a float and parses the digits, in which even -2^63 is out of range.
    pub fn holds(self, number: f64) -> bool {
        match self {
            Self::Int32 => {
                number.fract() == 0.0
                    && (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&number)
            }
            Self::Int64 => number.fract() == 0.0 && number.abs() < BEYOND_INT64,
            Self::Float => (number as f32).is_finite(),
        }
    }

    pub(super) fn holds_value(self, number: Number) -> bool {
        match number {
            Number::Whole(number) => self != Self::Int32 || i32::try_from(number).is_ok(),
            Number::Float(number) => self.holds(number),
        }
    }
}

/// The values of the Rust integer that schemars gives this format, as far as the server keeps them whole.
#[cfg(feature = "cel")]
pub(super) fn integer_range(format: &str) -> Option<std::ops::RangeInclusive<i64>> {
    Some(match format {
        "int8" => i8::MIN.into()..=i8::MAX.into(),
        "int16" => i16::MIN.into()..=i16::MAX.into(),
        "int32" => i32::MIN.into()..=i32::MAX.into(),
        "int64" | "int" => i64::MIN..=i64::MAX,
        "uint8" => 0..=u8::MAX.into(),
        "uint16" => 0..=u16::MAX.into(),
        "uint32" => 0..=u32::MAX.into(),
        "uint64" | "uint" => 0..=i64::MAX,
        _ => return None,
    })
}
