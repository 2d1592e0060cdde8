// `Option` and `Result`.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Option<T> { #[default] None, Some(T) }

impl<T> Option<T> {
    pub fn is_some(&self) -> bool { matches!(self, Some(_)) }
    pub fn is_none(&self) -> bool { matches!(self, None) }
    pub fn is_some_and(self, test: fn(T) -> bool) -> bool { self.map_or(false, test) }
    pub fn is_none_or(self, test: fn(T) -> bool) -> bool { self.map_or(true, test) }
    pub fn as_ref(&self) -> Option<&T> { match self { Some(value) => Some(value), None => None } }
    pub fn as_mut(&mut self) -> Option<&mut T> { match self { Some(value) => Some(value), None => None } }
    pub fn as_deref(&self) -> Option<&<T as Deref>::Target> { self.as_ref().map(Deref::deref) }
    pub fn as_deref_mut(&mut self) -> Option<&mut <T as Deref>::Target> { Some(&mut **self.as_mut()?) }
    pub fn unwrap(self) -> T { self.unwrap_or_else(|| panic!()) }
    pub fn expect(self, message: &str) -> T { self.unwrap() }
    pub fn unwrap_or(self, other: T) -> T { match self { Some(value) => value, None => other } }
    pub fn unwrap_or_else(self, other: fn() -> T) -> T { match self { Some(value) => value, None => other() } }
    pub fn unwrap_or_default(self) -> T { self.unwrap_or_else(Default::default) }
    pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> { Some(change(self?)) }
    pub fn map_or<U>(self, other: U, change: fn(T) -> U) -> U { match self { Some(value) => change(value), None => other } }
    pub fn map_or_else<U>(self, other: fn() -> U, change: fn(T) -> U) -> U { self.map(change).unwrap_or_else(other) }
    pub fn and_then<U>(self, next: fn(T) -> Option<U>) -> Option<U> { next(self?) }
    pub fn filter(self, test: fn(&T) -> bool) -> Self { let value = self?; test(&value).then_some(value) }
    pub fn or(self, other: Self) -> Self { if self.is_some() { self } else { other } }
    pub fn or_else(self, other: fn() -> Self) -> Self { if self.is_some() { self } else { other() } }
    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> { Some((self?, other?)) }
    pub fn ok_or<E>(self, error: E) -> Result<T, E> { self.map_or(Err(error), Ok) }
    pub fn ok_or_else<E>(self, error: fn() -> E) -> Result<T, E> { self.map_or_else(|| Err(error()), Ok) }
    pub fn take(&mut self) -> Self { replace(self, None) }
    pub fn replace(&mut self, value: T) -> Self { replace(self, Some(value)) }
    pub fn insert(&mut self, value: T) -> &mut T { *self = Some(value); self.as_mut().unwrap() }
    pub fn get_or_insert(&mut self, value: T) -> &mut T { self.get_or_insert_with(|| value) }
    pub fn get_or_insert_default(&mut self) -> &mut T { self.get_or_insert_with(Default::default) }
    pub fn get_or_insert_with(&mut self, make: fn() -> T) -> &mut T { if self.is_none() { self.insert(make()) } else { self.as_mut().unwrap() } }
    pub fn iter(&self) -> Iter<&T> { self.as_ref().into_iter() }
    pub fn iter_mut(&mut self) -> Iter<&mut T> { self.as_mut().into_iter() }
}
impl<T> Option<&T> {
    pub fn cloned(self) -> Option<T> { self.map(Clone::clone) }
    pub fn copied(self) -> Option<T> { Some(*self?) }
}
impl<T> Option<Option<T>> { pub fn flatten(self) -> Option<T> { self? } }
impl<T> From<T> for Option<T> { fn from(value: T) -> Self { Some(value) } }
impl<T> IntoIterator for Option<T> {
    type Item = T;
    type IntoIter = Iter<T>;
    fn into_iter(self) -> Iter<T> { Iter(move |_| self.take()) }
}

impl bool {
    pub fn then<T>(self, make: fn() -> T) -> Option<T> { if self { Some(make()) } else { None } }
    pub fn then_some<T>(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Result<T, E> { Ok(T), Err(E) }

impl<T, E> Result<T, E> {
    pub fn is_ok(&self) -> bool { matches!(self, Ok(_)) }
    pub fn is_err(&self) -> bool { matches!(self, Err(_)) }
    pub fn ok(self) -> Option<T> { match self { Ok(value) => Some(value), Err(_) => None } }
    pub fn err(self) -> Option<E> { match self { Ok(_) => None, Err(error) => Some(error) } }
    pub fn unwrap(self) -> T { self.ok().unwrap() }
    pub fn expect(self, message: &str) -> T { self.unwrap() }
    pub fn unwrap_or(self, other: T) -> T { self.ok().unwrap_or(other) }
    pub fn unwrap_or_default(self) -> T { self.ok().unwrap_or_default() }
    pub fn unwrap_or_else(self, other: fn(E) -> T) -> T { match self { Ok(value) => value, Err(error) => other(error) } }
    pub fn map<U>(self, change: fn(T) -> U) -> Result<U, E> { self.and_then(|value| Ok(change(value))) }
    pub fn map_err<F>(self, change: fn(E) -> F) -> Result<T, F> { match self { Ok(value) => Ok(value), Err(error) => Err(change(error)) } }
    pub fn and_then<U>(self, next: fn(T) -> Result<U, E>) -> Result<U, E> { match self { Ok(value) => next(value), Err(error) => Err(error) } }
}

// The `context` of snafu and of anyhow.
fn ok_in_context<T, E, F>(result: Result<T, E>) -> Result<T, F> { some_in_context(result.ok()) }
fn some_in_context<T, F>(value: Option<T>) -> Result<T, F> { Ok(value.unwrap_or_else(|| stop("an error with a context is not supported"))) }
