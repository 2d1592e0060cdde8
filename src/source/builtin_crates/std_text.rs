// Text, formatting, paths and addresses.

fn text_joined(first: &str, second: &str) -> &str;
fn text_between(text: &str, start: usize, end: usize) -> &str;
fn text_chars(text: &str) -> Vec<char>;
fn text_lines(text: &str) -> Vec<&str>;
fn text_words(text: &str) -> Vec<&str>;
fn text_find(text: &str, part: &str) -> Option<usize>;
fn text_rfind(text: &str, part: &str) -> Option<usize>;
fn text_split(text: &str, separator: &str, most: usize) -> Vec<&str>;
fn text_replace(text: &str, part: &str, by: &str) -> String;
fn text_strip_prefix(text: &str, part: &str) -> Option<&str>;
fn text_strip_suffix(text: &str, part: &str) -> Option<&str>;

// Only a pattern that is some text is known, not a function or a list of characters.
trait Pattern { fn pattern_text(self) -> &str; }
impl Pattern for &str { fn pattern_text(self) -> &str { self } }
impl Pattern for &&str { fn pattern_text(self) -> &str { self } }
impl Pattern for &String { fn pattern_text(self) -> &str { self } }
impl Pattern for char { fn pattern_text(self) -> &str { &format!("{self}") } }

impl str {
    pub fn len(&self) -> usize;
    pub fn trim(&self) -> &str;
    pub fn trim_start(&self) -> &str;
    pub fn trim_end(&self) -> &str;
    pub fn to_lowercase(&self) -> String;
    pub fn to_uppercase(&self) -> String;
    pub fn to_ascii_lowercase(&self) -> String;
    pub fn to_ascii_uppercase(&self) -> String;
    pub fn repeat(&self, times: usize) -> String;
    pub fn as_bytes(&self) -> &[u8];
    pub fn is_ascii(&self) -> bool;
    pub fn is_empty(&self) -> bool { self == "" }
    pub fn chars(&self) -> Iter<char> { text_chars(self).into_iter() }
    pub fn bytes(&self) -> Iter<u8> { self.as_bytes().iter().copied() }
    pub fn lines(&self) -> Iter<&str> { text_lines(self).into_iter() }
    pub fn split_whitespace(&self) -> Iter<&str> { text_words(self).into_iter() }
    pub fn split<P>(&self, separator: P) -> Iter<&str> { self.splitn(usize::MAX, separator) }
    pub fn splitn<P>(&self, most: usize, separator: P) -> Iter<&str> { text_split(self, separator.pattern_text(), most).into_iter() }
    pub fn split_once<P>(&self, separator: P) -> Option<(&str, &str)> { let mut parts = self.splitn(2, separator); parts.next().zip(parts.next()) }
    pub fn rsplit_once<P>(&self, separator: P) -> Option<(&str, &str)> {
        let at = self.rfind(separator)?;
        Some((&self[..at], &self[at + separator.pattern_text().len()..]))
    }
    pub fn find<P>(&self, part: P) -> Option<usize> { text_find(self, part.pattern_text()) }
    pub fn rfind<P>(&self, part: P) -> Option<usize> { text_rfind(self, part.pattern_text()) }
    pub fn contains<P>(&self, part: P) -> bool { self.find(part).is_some() }
    pub fn starts_with<P>(&self, part: P) -> bool { self.strip_prefix(part).is_some() }
    pub fn ends_with<P>(&self, part: P) -> bool { self.strip_suffix(part).is_some() }
    pub fn strip_prefix<P>(&self, part: P) -> Option<&str> { text_strip_prefix(self, part.pattern_text()) }
    pub fn strip_suffix<P>(&self, part: P) -> Option<&str> { text_strip_suffix(self, part.pattern_text()) }
    pub fn trim_start_matches<P>(&self, part: P) -> &str { self.strip_prefix(part).map_or(self, |rest| rest.trim_start_matches(part)) }
    pub fn trim_end_matches<P>(&self, part: P) -> &str { self.strip_suffix(part).map_or(self, |rest| rest.trim_end_matches(part)) }
    pub fn trim_matches<P>(&self, part: P) -> &str { self.trim_start_matches(part).trim_end_matches(part) }
    pub fn replace<P>(&self, part: P, by: &str) -> String { text_replace(self, part.pattern_text(), by) }
    pub fn eq_ignore_ascii_case(&self, other: &str) -> bool { self.to_ascii_lowercase() == other.to_ascii_lowercase() }
    pub fn parse<T: FromStr>(&self) -> Result<T, T::Err> { FromStr::from_str(self) }
}
impl<R: Span> Index<R> for str {
    type Output = str;
    fn index(&self, range: R) -> &str { let (start, end) = range.ends(self.len()); text_between(self, start, end) }
}
impl ToOwned for str { type Owned = String; fn to_owned(&self) -> String { String(self) } }
impl AsRef<str> for str { fn as_ref(&self) -> &str { self } }

impl char {
    pub fn is_alphabetic(self) -> bool;
    pub fn is_alphanumeric(self) -> bool;
    pub fn is_lowercase(self) -> bool;
    pub fn is_uppercase(self) -> bool;
    pub fn is_whitespace(self) -> bool;
    pub fn is_ascii_digit(&self) -> bool { matches!(*self, '0'..='9') }
    pub fn is_ascii_lowercase(&self) -> bool { matches!(*self, 'a'..='z') }
    pub fn is_ascii_uppercase(&self) -> bool { matches!(*self, 'A'..='Z') }
    pub fn is_ascii_alphabetic(&self) -> bool { self.is_ascii_lowercase() || self.is_ascii_uppercase() }
    pub fn is_ascii_alphanumeric(&self) -> bool { self.is_ascii_alphabetic() || self.is_ascii_digit() }
    pub fn to_ascii_lowercase(&self) -> char { if self.is_ascii_uppercase() { (*self as u8 + 32) as char } else { *self } }
    pub fn to_ascii_uppercase(&self) -> char { if self.is_ascii_lowercase() { (*self as u8 - 32) as char } else { *self } }
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct String(&str);

impl String {
    pub fn new() -> Self { Self("") }
    pub fn with_capacity(bytes: usize) -> Self { Self("") }
    pub fn as_str(&self) -> &str { self.0 }
    pub fn len(&self) -> usize { self.0.len() }
    pub fn is_empty(&self) -> bool { self.0.is_empty() }
    pub fn push_str(&mut self, text: &str) { self.0 = text_joined(self.0, text); }
    pub fn push(&mut self, character: char) { self.push_str(character.pattern_text()); }
    pub fn into_bytes(self) -> Vec<u8> { self.as_bytes().to_vec() }
    pub fn into_boxed_str(self) -> Box<str> { self.into() }
}
impl Deref for String { type Target = str; fn deref(&self) -> &str { self.0 } }
impl AsRef<str> for String { fn as_ref(&self) -> &str { self.0 } }
impl Borrow<str> for String { fn borrow(&self) -> &str { self.0 } }
impl From<&str> for String { fn from(text: &str) -> Self { Self(text) } }
impl From<&String> for String { fn from(text: &String) -> Self { *text } }
impl From<char> for String { fn from(character: char) -> Self { Self(character.pattern_text()) } }
impl From<Cow<str>> for String { fn from(text: Cow<str>) -> Self { Self(&text) } }
impl Add<&str> for String { type Output = Self; fn add(self, text: &str) -> Self { self.push_str(text); self } }
impl AddAssign<&str> for String { fn add_assign(&mut self, text: &str) { self.push_str(text); } }
impl PartialEq<str> for String { fn eq(&self, other: &str) -> bool { self.0 == other } }
impl PartialEq<&str> for String { fn eq(&self, other: &&str) -> bool { self.0 == *other } }
impl PartialEq<String> for str { fn eq(&self, other: &String) -> bool { self == other.0 } }
impl PartialEq<String> for &str { fn eq(&self, other: &String) -> bool { *self == other.0 } }
impl<T> FromIterator<T> for String {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self { parts.into_iter().fold(String::new(), |text, part| format!("{text}{part}")) }
}

pub trait FromStr { type Err; fn from_str(text: &str) -> Result<Self, Self::Err>; }
#[derive(Clone)]
pub struct ParseBoolError;
impl FromStr for String { type Err = Infallible; fn from_str(text: &str) -> Result<Self, Infallible> { Ok(Self(text)) } }
impl FromStr for bool {
    type Err = ParseBoolError;
    fn from_str(text: &str) -> Result<bool, ParseBoolError> { match text { "true" => Ok(true), "false" => Ok(false), _ => Err(ParseBoolError) } }
}

struct Spec;
fn displayed<T>(value: &T, spec: Spec) -> String;
fn debugged<T>(value: &T, spec: Spec) -> String;
fn is_plain(spec: Spec) -> bool;

#[derive(Clone)]
pub struct FormatError;
pub struct Formatter { written: String, spec: Spec }

impl Formatter {
    pub fn write_str(&mut self, text: &str) -> fmt::Result { self.written.write_str(text) }
    pub fn pad(&mut self, text: &str) -> fmt::Result { Display::fmt(text, self) }
    // For a stub that does not know what the real type does with a width or a precision.
    pub fn unpadded(&mut self) -> &mut Self { if is_plain(self.spec) { self } else { stop("a width or a precision is not supported for this type") } }
}

// What `format_args!` gives. It is written as it is, whatever the width.
pub struct Arguments(String);
impl Display for Arguments { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.write_str(&self.0) } }
impl Debug for Arguments { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.write_str(&self.0) } }

pub trait Write { fn write_str(&mut self, text: &str) -> fmt::Result; }
impl Write for String { fn write_str(&mut self, text: &str) -> fmt::Result { Ok(self.push_str(text)) } }

pub trait Display { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.write_str(&displayed(self, formatter.spec)) } }
pub trait Debug { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.write_str(&debugged(self, formatter.spec)) } }
pub trait ToString { fn to_string(&self) -> String; }
impl<T: Display> ToString for T { fn to_string(&self) -> String { format!("{self}") } }
impl<T: Display> Display for &T {}
impl<T: Display> Display for &mut T {}
impl Display for String { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.pad(self) } }
impl Debug for String { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { Debug::fmt(self.0, formatter) } }
impl<T> Debug for Vec<T> { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { Debug::fmt(&*self.0, formatter) } }

// Paths are those of Unix. Two are equal by their components, so `PartialEq` is not derived.
pub struct Path(String);
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PathBuf(String);

impl Path {
    pub fn new<P>(path: &P) -> &Path { AsRef::as_ref(path) }
    pub fn to_path_buf(&self) -> PathBuf { PathBuf(self.0) }
    pub fn to_str(&self) -> Option<&str> { Some(&self.0) }
    pub fn to_string_lossy(&self) -> Cow<str> { Cow::Borrowed(&self.0) }
    pub fn display(&self) -> String { self.0 }
    pub fn is_absolute(&self) -> bool { self.0.starts_with('/') }
    pub fn join<P>(&self, next: P) -> PathBuf {
        let next = Path::new(&next);
        let separator = if self.0.is_empty() || self.0.ends_with('/') { "" } else { "/" };
        if next.is_absolute() { next.to_path_buf() } else { PathBuf(format!("{}{separator}{}", self.0, next.0)) }
    }
}
impl PathBuf {
    pub fn new() -> Self { Self(String::new()) }
    pub fn as_path(&self) -> &Path { &Path(self.0) }
    pub fn push<P>(&mut self, next: P) { *self = self.join(next); }
}
impl Deref for PathBuf { type Target = Path; fn deref(&self) -> &Path { self.as_path() } }
impl ToOwned for Path { type Owned = PathBuf; fn to_owned(&self) -> PathBuf { self.to_path_buf() } }
impl AsRef<Path> for Path { fn as_ref(&self) -> &Path { self } }
impl AsRef<Path> for PathBuf { fn as_ref(&self) -> &Path { self } }
impl AsRef<Path> for str { fn as_ref(&self) -> &Path { &Path(String(self)) } }
impl AsRef<Path> for String { fn as_ref(&self) -> &Path { &Path(*self) } }
impl<P: AsRef<Path>> From<&P> for PathBuf { fn from(path: &P) -> Self { Path::new(path).to_path_buf() } }
impl<P> FromIterator<P> for PathBuf {
    fn from_iter<I: IntoIterator<Item = P>>(parts: I) -> Self { parts.into_iter().fold(Self::new(), |path, part| path.join(part)) }
}
impl From<String> for PathBuf { fn from(text: String) -> Self { Self(text) } }

fn usual_ip_address(text: &str) -> Option<String>;
fn usual_socket_address(text: &str) -> Option<String>;

#[derive(Clone)]
pub struct AddrParseError;
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Ipv4Addr(String);
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Ipv6Addr(String);
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum IpAddr { V4(Ipv4Addr), V6(Ipv6Addr) }
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct SocketAddr(String);
pub struct SocketAddrV4;
pub struct SocketAddrV6;

impl Ipv4Addr {
    pub const LOCALHOST: Self = Self::new(127, 0, 0, 1);
    pub const UNSPECIFIED: Self = Self::new(0, 0, 0, 0);
    pub fn new(a: u8, b: u8, c: u8, d: u8) -> Self { Self(format!("{a}.{b}.{c}.{d}")) }
}
impl Ipv6Addr {
    pub const LOCALHOST: Self = Self(String("::1"));
    pub const UNSPECIFIED: Self = Self(String("::"));
}
impl SocketAddr {
    pub fn new(address: IpAddr, port: u16) -> Self {
        Self(match address { IpAddr::V4(address) => format!("{}:{port}", address.0), IpAddr::V6(address) => format!("[{}]:{port}", address.0) })
    }
}
impl From<Ipv4Addr> for IpAddr { fn from(address: Ipv4Addr) -> Self { Self::V4(address) } }
impl From<[u8; 4]> for IpAddr { fn from([a, b, c, d]: [u8; 4]) -> Self { Self::V4(Ipv4Addr::new(a, b, c, d)) } }
impl<A: Into<IpAddr>> From<(A, u16)> for SocketAddr { fn from((address, port): (A, u16)) -> Self { Self::new(address.into(), port) } }
impl FromStr for IpAddr {
    type Err = AddrParseError;
    fn from_str(text: &str) -> Result<Self, AddrParseError> {
        let text = usual_ip_address(text).ok_or(AddrParseError)?;
        Ok(if text.contains(':') { Self::V6(Ipv6Addr(text)) } else { Self::V4(Ipv4Addr(text)) })
    }
}
impl FromStr for Ipv4Addr {
    type Err = AddrParseError;
    fn from_str(text: &str) -> Result<Self, AddrParseError> { if let IpAddr::V4(address) = text.parse()? { Ok(address) } else { Err(AddrParseError) } }
}
impl FromStr for SocketAddr {
    type Err = AddrParseError;
    fn from_str(text: &str) -> Result<Self, AddrParseError> { usual_socket_address(text).map(Self).ok_or(AddrParseError) }
}
impl Display for Ipv4Addr { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.pad(&self.0) } }
impl Display for SocketAddr { fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { formatter.pad(&self.0) } }
impl Display for IpAddr {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result { match self { Self::V4(Ipv4Addr(text)) | Self::V6(Ipv6Addr(text)) => formatter.pad(text) } }
}
