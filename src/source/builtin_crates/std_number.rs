// Numbers and durations. The checker knows which types these three traits are for.

pub trait Integer {}
pub trait Float {}
pub trait Numeric {}

fn limit<T>(is_upper: bool) -> T;
fn fits<T>(number: i128) -> bool;
fn parse_number<T>(text: &str) -> Option<T>;
fn rounded_by<T>(number: T, operation: &str) -> T;
fn power<T>(base: T, exponent: i32) -> T;

fn narrowed<T>(number: i128) -> Option<T> { fits::<T>(number).then(|| number as T) }
fn saturated<T>(number: i128) -> T { narrowed(number).unwrap_or_else(|| limit(number > 0)) }

impl<T: Integer> T {
    pub const MIN: T = limit(false);
    pub const MAX: T = limit(true);
    pub fn abs(self) -> T { if self < 0 { -self } else { self } }
    pub fn pow(self, exponent: u32) -> T { (0..exponent).fold(1, |product, _| product * self) }
    pub fn div_ceil(self, by: T) -> T { self / by + (self % by > 0) as T }
    pub fn checked_add(self, other: T) -> Option<T> { narrowed(self as i128 + other as i128) }
    pub fn checked_sub(self, other: T) -> Option<T> { narrowed(self as i128 - other as i128) }
    pub fn checked_mul(self, other: T) -> Option<T> { narrowed(self as i128 * other as i128) }
    pub fn saturating_add(self, other: T) -> T { saturated(self as i128 + other as i128) }
    pub fn saturating_sub(self, other: T) -> T { saturated(self as i128 - other as i128) }
    pub fn saturating_mul(self, other: T) -> T { saturated(self as i128 * other as i128) }
    pub fn wrapping_add(self, other: T) -> T { (self as i128 + other as i128) as T }
    pub fn wrapping_sub(self, other: T) -> T { (self as i128 - other as i128) as T }
    pub fn wrapping_mul(self, other: T) -> T { (self as i128 * other as i128) as T }
}

impl<T: Float> T {
    pub const MIN: T = limit(false);
    pub const MAX: T = limit(true);
    pub fn abs(self) -> T { rounded_by(self, "abs") }
    pub fn floor(self) -> T { rounded_by(self, "floor") }
    pub fn ceil(self) -> T { rounded_by(self, "ceil") }
    pub fn round(self) -> T { rounded_by(self, "round") }
    pub fn trunc(self) -> T { rounded_by(self, "trunc") }
    pub fn sqrt(self) -> T { rounded_by(self, "sqrt") }
    pub fn powi(self, exponent: i32) -> T { power(self, exponent) }
    pub fn max(self, other: T) -> T { if self < other || self != self { other } else { self } }
    pub fn min(self, other: T) -> T { if other < self || self != self { other } else { self } }
}

#[derive(Clone)]
pub struct TryFromIntError;
#[derive(Clone)]
pub struct ParseNumberError;

// These are wider than std's, which lose nothing. Where one would lose something, a literal has got
// `i32` or `f64` here, and from rustc the one type that converts.
impl<A: Integer, B: Integer> From<A> for B { fn from(number: A) -> B { widened(number) } }
impl<A: Numeric, B: Float> From<A> for B { fn from(number: A) -> B { widened(number) } }
fn widened<A, B>(number: A) -> B {
    if is_as_wide::<A, B>() { number as B } else { stop("only the compiler can tell the type of this number") }
}
fn is_as_wide<A, B>() -> bool;
impl<B: Integer> From<bool> for B { fn from(flag: bool) -> B { flag as B } }
impl<A: Integer, B: Integer> TryFrom<A> for B {
    type Error = TryFromIntError;
    fn try_from(number: A) -> Result<B, TryFromIntError> { narrowed(number as i128).ok_or(TryFromIntError) }
}
impl<T: Numeric> FromStr for T {
    type Err = ParseNumberError;
    fn from_str(text: &str) -> Result<T, ParseNumberError> { parse_number(text).ok_or(ParseNumberError) }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct NonZero<T>(T);
impl<T> NonZero<T> {
    pub const MAX: Self = Self(limit(true));
    pub const MIN: Self = Self::new(limit(false)).unwrap_or(Self(1));
    pub fn new(number: T) -> Option<Self> { (number != 0).then_some(Self(number)) }
    pub fn get(self) -> T { self.0 }
}
impl<T> TryFrom<T> for NonZero<T> {
    type Error = TryFromIntError;
    fn try_from(number: T) -> Result<Self, TryFromIntError> { Self::new(number).ok_or(TryFromIntError) }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Duration { secs: u64, nanos: u32 }
pub struct SystemTime;

const NANOS: u128 = 1_000_000_000;

impl Duration {
    pub const ZERO: Self = Self { secs: 0, nanos: 0 };
    fn of_nanos(nanos: u128) -> Self { Self { secs: narrowed((nanos / NANOS) as i128).unwrap(), nanos: (nanos % NANOS) as u32 } }
    pub fn new(secs: u64, nanos: u32) -> Self { Self::of_nanos(secs as u128 * NANOS + nanos as u128) }
    pub fn from_hours(hours: u64) -> Self { Self::from_secs(hours * 3600) }
    pub fn from_mins(minutes: u64) -> Self { Self::from_secs(minutes * 60) }
    pub fn from_secs(secs: u64) -> Self { Self { secs, nanos: 0 } }
    pub fn from_millis(millis: u64) -> Self { Self::of_nanos(millis as u128 * 1_000_000) }
    pub fn from_micros(micros: u64) -> Self { Self::of_nanos(micros as u128 * 1000) }
    pub fn from_nanos(nanos: u64) -> Self { Self::of_nanos(nanos as u128) }
    pub fn as_secs(&self) -> u64 { self.secs }
    pub fn as_secs_f64(&self) -> f64 { self.secs as f64 + self.nanos as f64 / 1e9 }
    pub fn as_millis(&self) -> u128 { self.as_nanos() / 1_000_000 }
    pub fn as_micros(&self) -> u128 { self.as_nanos() / 1000 }
    pub fn as_nanos(&self) -> u128 { self.secs as u128 * NANOS + self.nanos as u128 }
    pub fn subsec_millis(&self) -> u32 { self.nanos / 1_000_000 }
    pub fn subsec_nanos(&self) -> u32 { self.nanos }
    pub fn is_zero(&self) -> bool { self.as_nanos() == 0 }
}
impl Add for Duration { type Output = Self; fn add(self, other: Self) -> Self { Self::of_nanos(self.as_nanos() + other.as_nanos()) } }
impl Sub for Duration { type Output = Self; fn sub(self, other: Self) -> Self { Self::of_nanos(self.as_nanos() - other.as_nanos()) } }
impl Mul<u32> for Duration { type Output = Self; fn mul(self, by: u32) -> Self { Self::of_nanos(self.as_nanos() * by as u128) } }
impl Div<u32> for Duration { type Output = Self; fn div(self, by: u32) -> Self { Self::of_nanos(self.as_nanos() / by as u128) } }
impl Mul<Duration> for u32 { type Output = Duration; fn mul(self, span: Duration) -> Duration { span * self } }
