//! Quantities such as `1.5Gi`.

use std::cmp::Ordering;

use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{comparison, unreadable};
use crate::format::split_digits;

/// Nothing is finer than a billionth.
const FINEST: i32 = -9;
const TOO_MANY_DIGITS: Stop = Stop::Unsupported("it has a quantity of more than 38 digits");

/// `digits` times ten to the power of `power`.
#[derive(Clone, Copy)]
#[repr(Rust, packed(8))]
pub(in crate::cel::run) struct Quantity {
    digits: i128,
    power: i32,
    /// Whether the server holds it in 64 bits. If not, it is no integer, whatever its value.
    is_compact: bool,
}

enum Suffix {
    PowerOfTen(i32),
    PowerOfTwo(u32),
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
        let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
        if let Some((_, power)) =
            decimal.iter().zip((FINEST..).step_by(3)).find(|(name, _)| **name == text)
        {
            return Some(Self::PowerOfTen(power));
        }
        if let Some((_, power)) =
            binary.iter().zip((10..).step_by(10)).find(|(name, _)| **name == text)
        {
            return Some(Self::PowerOfTwo(power));
        }
        // Go cuts the exponent to 32 bits.
        Some(Self::PowerOfTen(text.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32))
    }
}

/// A quantity as it is written.
struct Written<'t> {
    is_negative: bool,
    /// With no zeros in front.
    whole: &'t str,
    fraction: &'t str,
    suffix: Suffix,
}

impl<'t> Written<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (is_negative, suffix) = (text.starts_with('-'), Suffix::parse(rest)?);
        let written = Self { is_negative, whole: whole.trim_start_matches('0'), fraction, suffix };
        // With no digit at all, only the server's quick path gives a value: zero.
        let has_value = !(whole.is_empty() && fraction.is_empty()) || written.is_compact();
        (!text.is_empty() && has_value).then_some(written)
    }

    fn is_compact(&self) -> bool {
        let length = self.whole.len().max(1) + self.fraction.len();
        match self.suffix {
            Suffix::PowerOfTen(power) => {
                length <= 18 && i64::from(power) - self.fraction.len() as i64 >= FINEST.into()
            }
            Suffix::PowerOfTwo(power) => {
                self.fraction.is_empty() && length + power as usize * 3 / 10 <= 14
            }
        }
    }

    fn value(&self) -> Option<Quantity> {
        let is_compact = self.is_compact();
        let fraction = if is_compact { self.fraction } else { self.fraction.trim_end_matches('0') };
        let mut digits: i128 = format!("0{}{fraction}", self.whole).parse().ok()?;
        let mut power = -i32::try_from(fraction.len()).ok()?;
        match self.suffix {
            Suffix::PowerOfTen(more) => power = power.checked_add(more)?,
            Suffix::PowerOfTwo(more) => digits = digits.checked_mul(1 << more)?,
        }
        if power < FINEST {
            let divisor = 10_u128.checked_pow(FINEST.abs_diff(power)).unwrap_or(u128::MAX);
            (digits, power) = (digits.unsigned_abs().div_ceil(divisor) as i128, FINEST);
        }
        let mut size = Quantity { digits, power, is_compact };
        let largest = Quantity { is_compact, ..Quantity::of(i64::MAX) };
        if matches!(self.suffix, Suffix::PowerOfTwo(_)) && size.compare(largest).is_gt() {
            size = largest;
        }
        Some(if self.is_negative { size.negated() } else { size })
    }
}

impl Quantity {
    fn of(number: i64) -> Self {
        Self { digits: number.into(), power: 0, is_compact: true }
    }

    fn negated(self) -> Self {
        Self { digits: -self.digits, ..self }
    }

    /// Its digits at a power that is no higher than its own.
    fn digits_at(self, power: i32) -> Option<i128> {
        match self.digits {
            0 => Some(0),
            digits => digits.checked_mul(10_i128.checked_pow(self.power.abs_diff(power))?),
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let power = self.power.min(other.power);
        match (self.digits_at(power), other.digits_at(power)) {
            (Some(ours), Some(theirs)) => ours.cmp(&theirs),
            // The one that overflows is the further from zero.
            (None, _) => { self.digits }.cmp(&0),
            (_, None) => 0.cmp(&{ other.digits }),
        }
    }

    fn plus(self, other: Self) -> Outcome<'static> {
        let is_compact = self.is_compact && other.is_compact;
        if self.digits == 0 || other.digits == 0 {
            let sum = if other.digits == 0 { self } else { other };
            return Ok(Val::Quantity(Self { is_compact, ..sum }));
        }
        let power = self.power.min(other.power);
        let (ours, theirs) =
            self.digits_at(power).zip(other.digits_at(power)).ok_or(TOO_MANY_DIGITS)?;
        let digits =
            ours.checked_add(theirs).filter(|sum| *sum != i128::MIN).ok_or(TOO_MANY_DIGITS)?;
        let all_fit =
            [ours, theirs, digits].into_iter().all(|digits| i64::try_from(digits).is_ok());
        Ok(Val::Quantity(Self { digits, power, is_compact: is_compact && all_fit }))
    }

    fn integer(self) -> Option<i64> {
        (self.is_compact && self.power >= 0).then(|| self.digits_at(0)?.try_into().ok())?
    }

    fn approximate(self) -> f64 {
        // The server keeps a long quantity in billionths, which shows in the last digit.
        let billionths = self.digits_at(FINEST).filter(|_| !self.is_compact);
        let (digits, power) =
            billionths.map_or((self.digits, self.power), |digits| (digits, FINEST));
        let scale = 10_f64.powi(power.saturating_abs());
        digits as f64 * if power < 0 { 1.0 / scale } else { scale }
    }
}

pub(super) fn call(function: &str, args: &[Val<'_>]) -> Outcome<'static> {
    match (function, args) {
        ("isQuantity", [Val::String(text)]) => Ok(Val::Bool(Written::parse(text).is_some())),
        ("quantity", [Val::String(text)]) => {
            let written = Written::parse(text).ok_or_else(|| unreadable(text, "quantity"))?;
            written.value().map(Val::Quantity).ok_or(TOO_MANY_DIGITS)
        }
        ("sign", [Val::Quantity(quantity)]) => Ok(Val::Int(quantity.digits.signum() as i64)),
        ("isInteger", [Val::Quantity(quantity)]) => Ok(Val::Bool(quantity.integer().is_some())),
        ("asInteger", [Val::Quantity(quantity)]) => {
            quantity.integer().map(Val::Int).ok_or(error("the quantity is no integer"))
        }
        ("asApproximateFloat", [Val::Quantity(quantity)]) => {
            Ok(Val::Double(quantity.approximate()))
        }
        ("add", [Val::Quantity(a), Val::Quantity(b)]) => a.plus(*b),
        ("sub", [Val::Quantity(a), Val::Quantity(b)]) => a.plus(b.negated()),
        ("add", [Val::Quantity(a), Val::Int(b)]) => a.plus(Quantity::of(*b)),
        ("sub", [Val::Quantity(a), Val::Int(b)]) => a.plus(Quantity::of(*b).negated()),
        (_, [Val::Quantity(a), Val::Quantity(b)]) => comparison(function, a.compare(*b)),
        _ => Err(NO_OVERLOAD),
    }
}
