// The traits of std, and its pointers and wrappers.
//
// crdgen reads the stubs; rustc never does. They are looser than Rust: there is no borrow
// check, a reference keeps what it refers to alive, and a function is checked only with its
// arguments known, so a bound is written only where it chooses an impl or fixes a type.
// A function with no body is the evaluator's. `golden/methods` holds each to rustc's result.

pub mod array { pub type IntoIter<T, const N: usize> = crate::Iter<T>; }
pub mod borrow { pub use crate::{Borrow, Cow, ToOwned}; }
pub mod boxed { pub use crate::Box; }
pub mod cell { pub use crate::{Cell, LazyLock as LazyCell, RefCell}; }
pub mod clone { pub use crate::Clone; }
pub mod cmp { pub use crate::{Eq, Ord, Ordering, PartialEq, PartialOrd, Reverse, max, min}; }
pub mod collections {
    pub use crate::{BTreeMap, BTreeSet, BinaryHeap, Bound, HashMap, HashSet, LinkedList, VecDeque};
    pub mod btree_map { pub use crate::BTreeMap; }
    pub mod btree_set { pub use crate::BTreeSet; }
    pub mod hash_map { pub use crate::{HashMap, RandomState}; }
    pub mod hash_set { pub use crate::HashSet; }
    pub mod vec_deque { pub use crate::VecDeque; }
}
pub mod convert { pub use crate::{AsMut, AsRef, From, Infallible, Into, TryFrom, TryInto, identity}; }
pub mod default { pub use crate::Default; }
pub mod error { pub use crate::Error; }
pub mod fmt {
    pub use crate::{Arguments, Debug, Display, FormatError as Error, Formatter, Write};
    pub type Result = crate::Result<(), Error>;
}
pub mod hash { pub use crate::{Hash, RandomState}; }
pub mod iter { pub use crate::{Extend, FromIterator, IntoIterator, Iterator, empty, once, repeat}; }
pub mod marker { pub use crate::{Copy, PhantomData, Send, Sized, Sync}; }
pub mod mem { pub use crate::{drop, replace, swap, take}; }
pub mod net { pub use crate::{AddrParseError, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6}; }
pub mod num {
    pub use crate::{NonZero, ParseNumberError as ParseFloatError, ParseNumberError as ParseIntError, TryFromIntError, Wrapping};
    pub type NonZeroU8 = NonZero<u8>;
    pub type NonZeroU16 = NonZero<u16>;
    pub type NonZeroU32 = NonZero<u32>;
    pub type NonZeroU64 = NonZero<u64>;
    pub type NonZeroU128 = NonZero<u128>;
    pub type NonZeroUsize = NonZero<usize>;
    pub type NonZeroI8 = NonZero<i8>;
    pub type NonZeroI16 = NonZero<i16>;
    pub type NonZeroI32 = NonZero<i32>;
    pub type NonZeroI64 = NonZero<i64>;
    pub type NonZeroI128 = NonZero<i128>;
    pub type NonZeroIsize = NonZero<isize>;
}
pub mod ops {
    pub use crate::{Add, AddAssign, BitOr, Bound, Deref, DerefMut, Div, Fn, FnMut, FnOnce, Index, IndexMut, Mul, Neg, Not, Range, RangeInclusive, Sub};
}
pub mod option { pub use crate::Option; }
pub mod path { pub use crate::{Path, PathBuf}; }
pub mod rc { pub use crate::Rc; }
pub mod result { pub use crate::Result; }
pub mod slice { pub type Iter<T> = crate::Iter<&T>; }
pub mod str { pub use crate::FromStr; }
pub mod string { pub use crate::{String, ToString}; }
pub mod sync {
    pub use crate::{Arc, LazyLock, Mutex, RwLock};
    pub mod atomic {
        pub type AtomicBool = crate::Atomic<bool>;
        pub type AtomicU8 = crate::Atomic<u8>;
        pub type AtomicU16 = crate::Atomic<u16>;
        pub type AtomicU32 = crate::Atomic<u32>;
        pub type AtomicU64 = crate::Atomic<u64>;
        pub type AtomicUsize = crate::Atomic<usize>;
        pub type AtomicI8 = crate::Atomic<i8>;
        pub type AtomicI16 = crate::Atomic<i16>;
        pub type AtomicI32 = crate::Atomic<i32>;
        pub type AtomicI64 = crate::Atomic<i64>;
        pub type AtomicIsize = crate::Atomic<isize>;
    }
}
pub mod time { pub use crate::{Duration, SystemTime}; }
pub mod vec { pub use crate::{Iter as IntoIter, Vec, from_elem}; }

pub fn stop(reason: &str) -> !;

pub trait Sized {}
pub trait Send {}
pub trait Sync {}
pub trait Copy {}
pub trait Eq {}
pub trait Hash {}
pub trait Error {}
pub trait Fn {}
pub trait FnMut {}
pub trait FnOnce {}

pub trait Clone { fn clone(&self) -> Self; }
pub trait Default { fn default() -> Self; }

pub trait PartialEq<Other = Self> {
    fn eq(&self, other: &Other) -> bool;
    fn ne(&self, other: &Other) -> bool { !PartialEq::eq(self, other) }
}
impl<A: PartialEq<B>, B> PartialEq<&B> for &A { fn eq(&self, other: &&B) -> bool { PartialEq::eq(*self, *other) } }
impl<A: PartialEq<B>, B> PartialEq<&B> for &mut A { fn eq(&self, other: &&B) -> bool { PartialEq::eq(&**self, *other) } }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering { Less = -1, Equal, Greater }
impl Ordering {
    pub fn reverse(self) -> Self { match self { Self::Less => Self::Greater, Self::Equal => Self::Equal, Self::Greater => Self::Less } }
    pub fn then(self, next: Self) -> Self { if let Self::Equal = self { next } else { self } }
}

pub trait PartialOrd<Other = Self> {
    fn partial_cmp(&self, other: &Other) -> Option<Ordering>;
    fn lt(&self, other: &Other) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Ordering::Less)) }
    fn le(&self, other: &Other) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Ordering::Less | Ordering::Equal)) }
    fn gt(&self, other: &Other) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Ordering::Greater)) }
    fn ge(&self, other: &Other) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Ordering::Greater | Ordering::Equal)) }
}
impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A { fn partial_cmp(&self, other: &&B) -> Option<Ordering> { PartialOrd::partial_cmp(*self, *other) } }

pub trait Ord {
    fn cmp(&self, other: &Self) -> Ordering;
    fn max(self, other: Self) -> Self { if other < self { self } else { other } }
    fn min(self, other: Self) -> Self { if other < self { other } else { self } }
    fn clamp(self, least: Self, greatest: Self) -> Self {
        assert!(least <= greatest);
        if self < least { least } else if self > greatest { greatest } else { self }
    }
}
pub fn max<T>(a: T, b: T) -> T { Ord::max(a, b) }
pub fn min<T>(a: T, b: T) -> T { Ord::min(a, b) }

pub trait From<Source> { fn from(value: Source) -> Self; }
pub trait Into<Target> { fn into(self) -> Target; }
pub trait TryFrom<Source> { type Error; fn try_from(value: Source) -> Result<Self, Self::Error>; }
pub trait TryInto<Target> { type Error; fn try_into(self) -> Result<Target, Self::Error>; }
#[derive(Clone, Debug)]
pub enum Infallible {}
impl<T> From<T> for T { fn from(value: T) -> T { value } }
impl<T, U: From<T>> Into<U> for T { fn into(self) -> U { From::from(self) } }
impl<T, U: TryFrom<T>> TryInto<U> for T {
    type Error = U::Error;
    fn try_into(self) -> Result<U, U::Error> { TryFrom::try_from(self) }
}
pub fn identity<T>(value: T) -> T { value }

pub trait AsRef<Target> { fn as_ref(&self) -> &Target; }
pub trait AsMut<Target> { fn as_mut(&mut self) -> &mut Target; }
pub trait Borrow<Target> { fn borrow(&self) -> &Target; }
pub trait ToOwned { type Owned; fn to_owned(&self) -> Self::Owned; }
impl<T: AsRef<U>, U> AsRef<U> for &T { fn as_ref(&self) -> &U { AsRef::as_ref(*self) } }
impl<T> Borrow<T> for T { fn borrow(&self) -> &T { self } }
impl<T> Borrow<T> for &T { fn borrow(&self) -> &T { *self } }
impl<T: Clone> ToOwned for T { type Owned = T; fn to_owned(&self) -> T { Clone::clone(self) } }

pub trait Deref { type Target; fn deref(&self) -> &Self::Target; }
pub trait DerefMut: Deref { fn deref_mut(&mut self) -> &mut Self::Target; }
pub trait Index<Key> { type Output; fn index(&self, key: Key) -> &Self::Output; }
pub trait IndexMut<Key>: Index<Key> {
    fn index_mut(&mut self, key: Key) -> &mut Self::Output { &mut *Index::index(&*self, key) }
}
pub trait Add<Other = Self> { type Output; fn add(self, other: Other) -> Self::Output; }
pub trait Sub<Other = Self> { type Output; fn sub(self, other: Other) -> Self::Output; }
pub trait Mul<Other = Self> { type Output; fn mul(self, other: Other) -> Self::Output; }
pub trait Div<Other = Self> { type Output; fn div(self, other: Other) -> Self::Output; }
pub trait BitOr<Other = Self> { type Output; fn bitor(self, other: Other) -> Self::Output; }
pub trait AddAssign<Other = Self> { fn add_assign(&mut self, other: Other); }
pub trait Neg { type Output; fn neg(self) -> Self::Output; }
pub trait Not { type Output; fn not(self) -> Self::Output; }
impl Not for bool { type Output = bool; fn not(self) -> bool { !self } }
impl Not for &bool { type Output = bool; fn not(self) -> bool { !*self } }

pub fn drop<T>(value: T) {}
pub fn replace<T>(place: &mut T, value: T) -> T { let old = *place; *place = value; old }
pub fn take<T>(place: &mut T) -> T { replace(place, Default::default()) }
pub fn swap<T>(a: &mut T, b: &mut T) { *a = replace(b, *a); }

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Box<T>(&mut T);
impl<T> Box<T> { pub fn new(value: T) -> Self { Self(&mut value) } }
impl<T> Deref for Box<T> { type Target = T; fn deref(&self) -> &T { self.0 } }
impl<T> AsRef<T> for Box<T> { fn as_ref(&self) -> &T { self.0 } }
impl<T> AsMut<T> for Box<T> { fn as_mut(&mut self) -> &mut T { self.0 } }
impl<T> From<T> for Box<T> { fn from(value: T) -> Self { Self(&mut value) } }
impl From<&str> for Box<str> { fn from(text: &str) -> Self { Self(&mut *text) } }
impl From<String> for Box<str> { fn from(text: String) -> Self { Self(&mut *text) } }
impl<T> From<Vec<T>> for Box<[T]> { fn from(items: Vec<T>) -> Self { Self(&mut *items) } }

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Arc<T>(&T);
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Rc<T>(&T);
impl<T> Arc<T> { pub fn new(value: T) -> Self { Self(&value) } }
impl<T> Rc<T> { pub fn new(value: T) -> Self { Self(&value) } }
impl<T> Deref for Arc<T> { type Target = T; fn deref(&self) -> &T { self.0 } }
impl<T> Deref for Rc<T> { type Target = T; fn deref(&self) -> &T { self.0 } }
impl<T> From<T> for Arc<T> { fn from(value: T) -> Self { Self(&value) } }
impl From<&str> for Arc<str> { fn from(text: &str) -> Self { Self(text) } }
impl From<String> for Arc<str> { fn from(text: String) -> Self { Self(&text) } }
impl From<&str> for Rc<str> { fn from(text: &str) -> Self { Self(text) } }

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Cow<T: ToOwned> { Borrowed(&T), Owned(T::Owned) }
impl<T: ToOwned> Cow<T> {
    pub fn into_owned(self) -> T::Owned { match self { Self::Borrowed(value) => ToOwned::to_owned(value), Self::Owned(value) => value } }
}
impl<T: ToOwned> Deref for Cow<T> {
    type Target = T;
    fn deref(&self) -> &T { match self { Self::Borrowed(value) => *value, Self::Owned(value) => Borrow::borrow(value) } }
}
impl<T: ToOwned> AsRef<T> for Cow<T> { fn as_ref(&self) -> &T { Deref::deref(self) } }
impl<T: ToOwned> Default for Cow<T> { fn default() -> Self { Self::Owned(Default::default()) } }
impl<T: ToOwned + Display> Display for Cow<T> { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { Display::fmt(Deref::deref(self), formatter) } }
impl From<&str> for Cow<str> { fn from(text: &str) -> Self { Self::Borrowed(text) } }
impl From<String> for Cow<str> { fn from(text: String) -> Self { Self::Owned(text) } }

// A static is computed anew at each use, so nothing that changes one in place is here.
pub struct LazyLock<T>(fn() -> T);
impl<T> LazyLock<T> { pub fn new(make: fn() -> T) -> Self { Self(make) } }
impl<T> Deref for LazyLock<T> { type Target = T; fn deref(&self) -> &T { &(self.0)() } }

#[derive(Clone, Default, Serialize)]
pub struct Cell<T>(T);
#[derive(Clone, Default, Serialize)]
pub struct RefCell<T>(T);
#[derive(Default, Serialize)]
pub struct Mutex<T>(T);
#[derive(Default, Serialize)]
pub struct RwLock<T>(T);
#[derive(Default, Serialize)]
pub struct Atomic<T>(T);
impl<T> Cell<T> { pub fn new(value: T) -> Self { Self(value) } }
impl<T> RefCell<T> { pub fn new(value: T) -> Self { Self(value) } }
impl<T> Mutex<T> { pub fn new(value: T) -> Self { Self(value) } }
impl<T> RwLock<T> { pub fn new(value: T) -> Self { Self(value) } }
impl<T> Atomic<T> { pub fn new(value: T) -> Self { Self(value) } }

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhantomData<T>;
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Wrapping<T>(pub T);
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Reverse<T>(pub T);
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Bound<T> { Included(T), Excluded(T), Unbounded }
