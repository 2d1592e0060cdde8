// Slices, vectors, maps and sets.

fn item_count<T>(items: &[T]) -> usize;
fn item_at<T>(items: &[T], index: usize) -> &mut T;
fn items_between<T>(items: &[T], start: usize, end: usize) -> &[T];
fn insert_item<T>(items: &[T], index: usize, item: T);
fn remove_item<T>(items: &[T], index: usize) -> T;

// The names by which the search for inherent impls finds these.
type Slice<T> = [T];
type Array<T, const N: usize> = [T; N];

impl<T> Slice<T> {
    pub fn len(&self) -> usize { item_count(self) }
    pub fn is_empty(&self) -> bool { item_count(self) == 0 }
    pub fn get(&self, index: usize) -> Option<&T> { (index < item_count(self)).then(|| &self[index]) }
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> { (index < item_count(self)).then(|| item_at(self, index)) }
    pub fn first(&self) -> Option<&T> { self.get(0) }
    pub fn last(&self) -> Option<&T> { self.iter().next_back() }
    pub fn iter(&self) -> Iter<&T> { (0..item_count(self)).map(move |index| &*item_at(self, index)) }
    pub fn iter_mut(&mut self) -> Iter<&mut T> { (0..item_count(self)).map(move |index| item_at(self, index)) }
    pub fn contains(&self, item: &T) -> bool { self.iter().any(|other| other == item) }
    pub fn to_vec(&self) -> Vec<T> { self.iter().cloned().collect() }
    pub fn reverse(&mut self) { for index in 0..self.len() / 2 { swap(item_at(self, index), item_at(self, self.len() - 1 - index)); } }
    pub fn sort(&mut self) { self.sort_by(|a, b| if a < b { Ordering::Less } else { Ordering::Greater }) }
    pub fn sort_unstable(&mut self) { self.sort() }
    pub fn sort_by_key<K>(&mut self, key: fn(&T) -> K) { self.sort_by(|a, b| Ord::cmp(&key(a), &key(b))) }
    pub fn sort_by(&mut self, order: fn(&T, &T) -> Ordering) {
        for mut index in 1..self.len() {
            while index > 0 && matches!(order(&self[index], &self[index - 1]), Ordering::Less) {
                swap(item_at(self, index), item_at(self, index - 1));
                index -= 1;
            }
        }
    }
}
impl<T: AsRef<str>> Slice<T> {
    pub fn concat(&self) -> String { self.join("") }
    pub fn join(&self, separator: &str) -> String {
        self.iter().enumerate().fold(String::new(), |text, (index, part)| text + if index == 0 { "" } else { separator } + part.as_ref())
    }
}
impl<T> Index<usize> for [T] { type Output = T; fn index(&self, index: usize) -> &T { item_at(self, index) } }
impl<T> IndexMut<usize> for [T] {}
impl<T, R: Span> Index<R> for [T] {
    type Output = [T];
    fn index(&self, range: R) -> &[T] { let (start, end) = range.ends(self.len()); items_between(self, start, end) }
}
impl<T> ToOwned for [T] { type Owned = Vec<T>; fn to_owned(&self) -> Vec<T> { self.to_vec() } }
impl<T> IntoIterator for &[T] { type Item = &T; type IntoIter = Iter<&T>; fn into_iter(self) -> Iter<&T> { self.iter() } }

impl<T, const N: usize> Array<T, N> {
    pub fn as_slice(&self) -> &[T] { self }
    pub fn map<U>(self, change: fn(T) -> U) -> [U; N] { *unchecked_array(&self.into_iter().map(change).collect::<Vec<U>>()) }
}
fn unchecked_array<T, const N: usize>(items: &[T]) -> &[T; N];
impl<T, const N: usize> IntoIterator for [T; N] { type Item = T; type IntoIter = Iter<T>; fn into_iter(self) -> Iter<T> { self.iter().copied() } }
impl<T, const N: usize> IntoIterator for &[T; N] { type Item = &T; type IntoIter = Iter<&T>; fn into_iter(self) -> Iter<&T> { self.iter() } }

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Vec<T>(&mut [T]);

impl<T> Vec<T> {
    pub fn new() -> Self { vec![] }
    pub fn with_capacity(items: usize) -> Self { vec![] }
    pub fn len(&self) -> usize { item_count(self.0) }
    pub fn is_empty(&self) -> bool { item_count(self.0) == 0 }
    pub fn as_slice(&self) -> &[T] { self.0 }
    pub fn push(&mut self, item: T) { insert_item(self.0, item_count(self.0), item) }
    pub fn pop(&mut self) -> Option<T> { Some(self.remove(self.len().checked_sub(1)?)) }
    pub fn insert(&mut self, index: usize, item: T) { insert_item(self.0, index, item) }
    pub fn remove(&mut self, index: usize) -> T { remove_item(self.0, index) }
    pub fn clear(&mut self) { *self = vec![]; }
    pub fn truncate(&mut self, length: usize) { while self.len() > length { self.pop(); } }
    pub fn append(&mut self, other: &mut Self) { self.extend(take(other)) }
    pub fn extend_from_slice(&mut self, other: &[T]) { self.extend(other.to_vec()) }
    pub fn retain(&mut self, test: fn(&T) -> bool) { *self = take(self).into_iter().filter(test).collect(); }
    pub fn dedup(&mut self) { for item in take(self) { if self.last().is_none_or(|last| item != *last) { self.push(item); } } }
    pub fn into_boxed_slice(self) -> Box<[T]> { self.into() }
}
pub fn from_elem<T>(item: T, count: usize) -> Vec<T> { repeat(item).take(count.saturating_sub(1)).chain(once(item).take(count)).collect() }
impl<T> Deref for Vec<T> { type Target = [T]; fn deref(&self) -> &[T] { self.0 } }
impl<T> From<&[T]> for Vec<T> { fn from(items: &[T]) -> Self { items.to_vec() } }
impl<T, const N: usize> From<[T; N]> for Vec<T> { fn from(items: [T; N]) -> Self { Self(&mut items) } }
impl From<&str> for Vec<u8> { fn from(text: &str) -> Self { text.as_bytes().to_vec() } }
impl<T> IntoIterator for Vec<T> { type Item = T; type IntoIter = Iter<T>; fn into_iter(self) -> Iter<T> { self.iter().copied() } }
impl<T> IntoIterator for &Vec<T> { type Item = &T; type IntoIter = Iter<&T>; fn into_iter(self) -> Iter<&T> { self.iter() } }
impl<T> IntoIterator for &mut Vec<T> { type Item = &mut T; type IntoIter = Iter<&mut T>; fn into_iter(self) -> Iter<&mut T> { self.iter_mut() } }
impl<T> Extend<T> for Vec<T> { fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) { for item in items { self.push(item); } } }
impl<T> FromIterator<T> for Vec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { let mut all = Self::new(); all.extend(items); all }
}

impl<T> FromIterator<T> for Box<[T]> { fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { Vec::from_iter(items).into() } }

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VecDeque<T>(Vec<T>);
#[derive(Clone, Default, Serialize)]
pub struct LinkedList<T>(Vec<T>);
#[derive(Clone, Default, Serialize)]
pub struct BinaryHeap<T>(Vec<T>);
impl<T> VecDeque<T> {
    pub fn new() -> Self { Self(vec![]) }
    pub fn is_empty(&self) -> bool { self.0.is_empty() }
    pub fn push_back(&mut self, item: T) { self.0.push(item) }
}
impl<T> From<Vec<T>> for VecDeque<T> { fn from(items: Vec<T>) -> Self { Self(items) } }
impl<T, const N: usize> From<[T; N]> for VecDeque<T> { fn from(items: [T; N]) -> Self { Self(items.into()) } }
impl<T> FromIterator<T> for VecDeque<T> { fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { Self(Vec::from_iter(items)) } }

// What sets the kinds of map apart: where a key is, or where it would go.
pub trait Order {
    const IS_DEFINED: bool = true;
    const IS_JSON: bool = false;
    // Of two equal keys that it is collected from.
    const KEEPS_LAST: bool = false;
    fn locate<K, V, Q>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
        entries.iter().position(|(other, _)| Borrow::<Q>::borrow(other) == key).ok_or(entries.len())
    }
}
pub struct Sorted;
pub struct Inserted;
pub struct RandomState;
impl Order for Inserted {}
impl Order for RandomState { const IS_DEFINED: bool = false; }
impl Order for Sorted {
    const KEEPS_LAST: bool = true;
    fn locate<K, V, Q>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
        let (mut start, mut end) = (0, item_count(entries));
        while start < end {
            let middle = (start + end) / 2;
            match Ord::cmp(Borrow::<Q>::borrow(&item_at(entries, middle).0), key) {
                Ordering::Less => start = middle + 1,
                Ordering::Equal => return Ok(middle),
                Ordering::Greater => end = middle,
            }
        }
        Err(start)
    }
}

pub type BTreeMap<K, V> = MapOf<K, V, Sorted>;
pub type HashMap<K, V, S = RandomState> = MapOf<K, V, RandomState>;
pub type BTreeSet<T> = SetOf<T, Sorted>;
pub type HashSet<T, S = RandomState> = SetOf<T, RandomState>;

// `hidden` carries the keys by which the schema builder knows a schema again. Code never sees them.
#[derive(Clone, Default, Eq, Serialize, Deserialize)]
pub struct MapOf<K, V, O> { entries: Vec<(K, V)>, hidden: Vec<(String, u64)>, order: PhantomData<O> }

impl<K, V, O: Order> MapOf<K, V, O> {
    pub fn new() -> Self { Self { entries: vec![], hidden: vec![], order: PhantomData } }
    pub fn with_capacity(entries: usize) -> Self { Self::new() }
    pub fn len(&self) -> usize { self.entries.len() }
    pub fn is_empty(&self) -> bool { self.entries.is_empty() }
    pub fn clear(&mut self) { self.entries.clear() }
    pub fn contains_key<Q>(&self, key: &Q) -> bool { O::locate(self.entries.0, key).is_ok() }
    pub fn get<Q>(&self, key: &Q) -> Option<&V> { Some(&item_at(self.entries.0, O::locate(self.entries.0, key).ok()?).1) }
    pub fn get_mut<Q>(&mut self, key: &Q) -> Option<&mut V> { Some(&mut *self.get(key)?) }
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match O::locate(self.entries.0, &key) {
            Ok(at) => Some(replace(&mut item_at(self.entries.0, at).1, value)),
            Err(at) => { insert_item(self.entries.0, at, (key, value)); None }
        }
    }
    pub fn shift_remove<Q>(&mut self, key: &Q) -> Option<V> { Some(self.entries.remove(O::locate(self.entries.0, key).ok()?).1) }
    pub fn append(&mut self, other: &mut Self) { self.extend(take(other)) }
    pub fn retain(&mut self, test: fn(&K, &mut V) -> bool) {
        let is_backwards = O::IS_JSON && self.len() > 1 && walks_keys_backwards();
        if is_backwards { self.entries.reverse(); }
        self.entries.retain(|(key, value)| test(key, &mut *value));
        if is_backwards { self.entries.reverse(); }
    }
    pub fn iter_mut(&mut self) -> Iter<(&K, &mut V)> {
        if !O::IS_DEFINED && self.len() > 1 { stop("the order of a hashed collection differs from run to run") }
        let entries = self.entries.iter_mut().map(|(key, value)| (&*key, value));
        if O::IS_JSON && self.len() > 1 && walks_keys_backwards() { entries.rev() } else { entries }
    }
    pub fn iter(&self) -> Iter<(&K, &V)> { Self::iter_mut(&mut *self).map(|(key, value)| (key, &*value)) }
    pub fn keys(&self) -> Iter<&K> { self.iter().map(|(key, _)| key) }
    pub fn values(&self) -> Iter<&V> { self.iter().map(|(_, value)| value) }
    pub fn values_mut(&mut self) -> Iter<&mut V> { self.iter_mut().map(|(_, value)| value) }
    pub fn into_keys(self) -> Iter<K> { self.keys().copied() }
    pub fn into_values(self) -> Iter<V> { self.values().copied() }
}

// serde_json's map takes anything that converts to its key. Its order depends on a cargo feature.
pub struct JsonOrder;
fn walks_keys_backwards() -> bool;
impl Order for JsonOrder {
    const IS_JSON: bool = true;
    fn locate<K, V, Q>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> { Sorted::locate(entries, key) }
}
trait TakesOwnKey {}
impl TakesOwnKey for Sorted {}
impl TakesOwnKey for Inserted {}
impl TakesOwnKey for RandomState {}
impl<K, V, O: TakesOwnKey> MapOf<K, V, O> { pub fn entry(&mut self, key: K) -> Entry<K, V, O> { Entry { map: self, key } } }
impl<V> MapOf<String, V, JsonOrder> { pub fn entry<S: Into<String>>(&mut self, key: S) -> Entry<String, V, JsonOrder> { Entry { map: self, key: key.into() } } }

// indexmap's `remove` moves the last entry into the gap, so it is left out.
trait KeepsOrderOnRemoval {}
impl KeepsOrderOnRemoval for Sorted {}
impl KeepsOrderOnRemoval for JsonOrder {}
impl KeepsOrderOnRemoval for RandomState {}
impl<K, V, O: KeepsOrderOnRemoval> MapOf<K, V, O> { pub fn remove<Q>(&mut self, key: &Q) -> Option<V> { self.shift_remove(key) } }

impl<K, V, O> PartialEq for MapOf<K, V, O> {
    fn eq(&self, other: &Self) -> bool { self.len() == other.len() && self.entries.iter().all(|(key, value)| other.get(key) == Some(value)) }
}
impl<K, V, O, Q> Index<&Q> for MapOf<K, V, O> { type Output = V; fn index(&self, key: &Q) -> &V { self.get(key).unwrap() } }
impl<K, V, O, Q> IndexMut<&Q> for MapOf<K, V, O> {}
impl<K, V, O, const N: usize> From<[(K, V); N]> for MapOf<K, V, O> { fn from(entries: [(K, V); N]) -> Self { Self::from_iter(entries) } }
impl<K, V, O> Extend<(K, V)> for MapOf<K, V, O> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) { for (key, value) in entries { self.insert(key, value); } }
}
impl<K, V, O: Order> FromIterator<(K, V)> for MapOf<K, V, O> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        for (key, value) in entries {
            if O::KEEPS_LAST { map.shift_remove(&key); }
            map.insert(key, value);
        }
        map
    }
}
impl<K, V, O> IntoIterator for MapOf<K, V, O> {
    type Item = (K, V);
    type IntoIter = Iter<(K, V)>;
    fn into_iter(self) -> Iter<(K, V)> { self.iter().map(|(key, value)| (*key, *value)) }
}
impl<K, V, O> IntoIterator for &MapOf<K, V, O> { type Item = (&K, &V); type IntoIter = Iter<(&K, &V)>; fn into_iter(self) -> Iter<(&K, &V)> { self.iter() } }
impl<K, V, O> IntoIterator for &mut MapOf<K, V, O> {
    type Item = (&K, &mut V);
    type IntoIter = Iter<(&K, &mut V)>;
    fn into_iter(self) -> Iter<(&K, &mut V)> { self.iter_mut() }
}

pub struct Entry<K, V, O> { map: &mut MapOf<K, V, O>, key: K }
impl<K, V, O> Entry<K, V, O> {
    pub fn or_insert(self, value: V) -> &mut V { self.or_insert_with(|| value) }
    pub fn or_default(self) -> &mut V { self.or_insert_with(Default::default) }
    pub fn or_insert_with(self, make: fn() -> V) -> &mut V {
        if !self.map.contains_key(&self.key) { self.map.insert(self.key, make()); }
        self.map.get_mut(&self.key).unwrap()
    }
    pub fn and_modify(self, change: fn(&mut V)) -> Self { self.map.get_mut(&self.key).map(change); self }
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<T>", from = "Vec<T>")]
pub struct SetOf<T, O>(MapOf<T, (), O>);

impl<T, O> SetOf<T, O> {
    pub fn new() -> Self { Self(MapOf::new()) }
    pub fn len(&self) -> usize { self.0.len() }
    pub fn is_empty(&self) -> bool { self.0.is_empty() }
    pub fn contains<Q>(&self, item: &Q) -> bool { self.0.contains_key(item) }
    pub fn insert(&mut self, item: T) -> bool { self.0.insert(item, ()).is_none() }
    pub fn remove<Q>(&mut self, item: &Q) -> bool { self.0.remove(item).is_some() }
    pub fn clear(&mut self) { self.0.clear() }
    pub fn retain(&mut self, test: fn(&T) -> bool) { self.0.retain(|item, _| test(item)) }
    pub fn iter(&self) -> Iter<&T> { self.0.keys() }
}
// These two are for serde alone: std has neither.
impl<T, O> From<SetOf<T, O>> for Vec<T> { fn from(set: SetOf<T, O>) -> Self { Self::from_iter(set) } }
impl<T, O> From<Vec<T>> for SetOf<T, O> { fn from(items: Vec<T>) -> Self { Self::from_iter(items) } }
impl<T, O, const N: usize> From<[T; N]> for SetOf<T, O> { fn from(items: [T; N]) -> Self { Self::from_iter(items) } }
impl<T, O> Extend<T> for SetOf<T, O> { fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) { for item in items { self.insert(item); } } }
impl<T, O> FromIterator<T> for SetOf<T, O> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { Self(items.into_iter().map(|item| (item, ())).collect()) }
}
impl<T, O> IntoIterator for SetOf<T, O> { type Item = T; type IntoIter = Iter<T>; fn into_iter(self) -> Iter<T> { self.0.into_keys() } }
impl<T, O> IntoIterator for &SetOf<T, O> { type Item = &T; type IntoIter = Iter<&T>; fn into_iter(self) -> Iter<&T> { self.iter() } }
