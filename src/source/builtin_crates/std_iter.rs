// Iterators and ranges. All of std's iterators are one type here, and they are as lazy as std's.

#[derive(Clone, Copy)]
pub enum End { Front, Back }

pub struct Iter<T>(pub fn(End) -> Option<T>);

// `array::IntoIter::new`.
impl<T> Iter<T> { pub fn new<const N: usize>(items: [T; N]) -> Self { items.into_iter() } }
impl<T> Iterator for Iter<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { (self.0)(End::Front) }
    fn next_back(&mut self) -> Option<T> { (self.0)(End::Back) }
}
impl<I: Iterator> Iterator for &mut I {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { Iterator::next(*self) }
    fn zip<B: IntoIterator>(self, other: B) -> Iter<(I::Item, B::Item)> { stop("std does not say how much `zip` takes of a borrowed iterator") }
}

fn next_at<I: Iterator>(items: &mut I, end: End) -> Option<I::Item> { if let End::Front = end { Iterator::next(items) } else { Iterator::next_back(items) } }
fn forwards<T>(next: fn() -> Option<T>) -> Iter<T> { Iter(move |end| if let End::Front = end { next() } else { not_reversible() }) }
fn not_reversible() -> ! { stop("this iterator cannot be run backwards here") }

pub fn empty<T>() -> Iter<T> { None.into_iter() }
pub fn once<T>(item: T) -> Iter<T> { Some(item).into_iter() }
pub fn repeat<T>(item: T) -> Iter<T> { Iter(move |_| Some(Clone::clone(&item))) }

pub trait Iterator {
    type Item;
    fn next(&mut self) -> Option<Self::Item>;
    fn next_back(&mut self) -> Option<Self::Item> { not_reversible() }

    fn rev(self) -> Iter<Self::Item> { Iter(move |end| next_at(&mut self, if let End::Front = end { End::Back } else { End::Front })) }
    fn map<B, F: FnMut(Self::Item) -> B>(self, change: F) -> Iter<B> { Iter(move |end| Some(change(next_at(&mut self, end)?))) }
    fn filter(self, test: fn(&Self::Item) -> bool) -> Iter<Self::Item> { self.filter_map(move |item| test(&item).then_some(item)) }
    fn filter_map<B>(self, change: fn(Self::Item) -> Option<B>) -> Iter<B> {
        Iter(move |end| loop { if let Some(item) = change(next_at(&mut self, end)?) { return Some(item); } })
    }
    fn flat_map<B: IntoIterator>(self, change: fn(Self::Item) -> B) -> Iter<B::Item> {
        let mut current: Option<B::IntoIter> = None;
        forwards(move || loop {
            if let Some(item) = current.as_mut().and_then(Iterator::next) { return Some(item); }
            current = Some(change(self.next()?).into_iter());
        })
    }
    fn flatten(self) -> Iter<<Self::Item as IntoIterator>::Item> { self.flat_map(identity) }
    fn cloned<T>(self) -> Iter<T> where Self: Iterator<Item = &T> { self.map(Clone::clone) }
    fn copied<T>(self) -> Iter<T> where Self: Iterator<Item = &T> { self.map(|item| *item) }
    fn chain<B: IntoIterator<Item = Self::Item>>(self, other: B) -> Iter<Self::Item> {
        let mut other = other.into_iter();
        Iter(move |end| match end { End::Front => self.next().or_else(|| other.next()), End::Back => other.next_back().or_else(|| self.next_back()) })
    }
    fn zip<B: IntoIterator>(self, other: B) -> Iter<(Self::Item, B::Item)> {
        let mut other = other.into_iter();
        forwards(move || Some((self.next()?, other.next()?)))
    }
    fn enumerate(self) -> Iter<(usize, Self::Item)> { (0..).zip(self) }
    fn take(self, count: usize) -> Iter<Self::Item> { (0..count).zip(self).map(|(_, item)| item) }
    fn skip(self, count: usize) -> Iter<Self::Item> { forwards(move || self.nth(replace(&mut count, 0))) }
    fn step_by(self, step: usize) -> Iter<Self::Item> { let mut gap = 0; forwards(move || self.nth(replace(&mut gap, step - 1))) }
    fn take_while(self, test: fn(&Self::Item) -> bool) -> Iter<Self::Item> {
        let mut goes_on = true;
        forwards(move || { let item = goes_on.then(|| self.next())??; goes_on = test(&item); goes_on.then_some(item) })
    }

    fn collect<B: FromIterator<Self::Item>>(self) -> B { FromIterator::from_iter(self) }
    fn fold<B>(self, start: B, add: fn(B, Self::Item) -> B) -> B { while let Some(item) = self.next() { start = add(start, item); } start }
    fn for_each(self, act: fn(Self::Item)) { self.fold((), |_, item| act(item)) }
    fn count(self) -> usize { self.fold(0, |count, _| count + 1) }
    fn last(self) -> Option<Self::Item> { self.fold(None, |_, item| Some(item)) }
    fn sum<S: Sum<Self::Item>>(self) -> S { self.fold(Sum::<Self::Item>::nothing(), |sum, item| sum + item) }
    fn product<S: Sum<Self::Item>>(self) -> S { self.fold(1u8 as S, |product, item| product * item) }
    fn max(self) -> Option<Self::Item> { let first = self.next()?; Some(self.fold(first, |best, item| if let Ordering::Greater = Ord::cmp(&best, &item) { best } else { item })) }
    fn min(self) -> Option<Self::Item> { let first = self.next()?; Some(self.fold(first, |best, item| if let Ordering::Greater = Ord::cmp(&best, &item) { item } else { best })) }
    fn nth(&mut self, index: usize) -> Option<Self::Item> { for _ in 0..index { self.next()?; } self.next() }
    fn find_map<B>(&mut self, change: fn(Self::Item) -> Option<B>) -> Option<B> { loop { if let Some(found) = change(self.next()?) { return Some(found); } } }
    fn find(&mut self, test: fn(&Self::Item) -> bool) -> Option<Self::Item> { self.find_map(|item| test(&item).then_some(item)) }
    fn position(&mut self, test: fn(Self::Item) -> bool) -> Option<usize> { let mut count = 0; self.find_map(|item| { count += 1; test(item).then_some(count - 1) }) }
    fn any(&mut self, test: fn(Self::Item) -> bool) -> bool { self.position(test).is_some() }
    fn all(&mut self, test: fn(Self::Item) -> bool) -> bool { !self.any(|item| !test(item)) }
}

// std's sum of no floats is minus zero.
pub trait Sum<Item> { fn nothing() -> Self { -(0u8 as Self) } }
impl<T: Numeric> Sum<T> for T {}
impl<T: Numeric> Sum<&T> for T {}

pub trait IntoIterator { type Item; type IntoIter; fn into_iter(self) -> Self::IntoIter; }
pub trait FromIterator<T> { fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self; }
pub trait Extend<T> { fn extend<I: IntoIterator<Item = T>>(&mut self, items: I); }

impl<I: Iterator> IntoIterator for I { type Item = I::Item; type IntoIter = I; fn into_iter(self) -> I { self } }
impl<T, E, C: FromIterator<T>> FromIterator<Result<T, E>> for Result<C, E> {
    fn from_iter<I: IntoIterator<Item = Result<T, E>>>(items: I) -> Self {
        let mut all = Vec::new();
        for item in items { all.push(item?); }
        Ok(FromIterator::from_iter(all))
    }
}
impl<T, C: FromIterator<T>> FromIterator<Option<T>> for Option<C> {
    fn from_iter<I: IntoIterator<Item = Option<T>>>(items: I) -> Self { items.into_iter().map(|item| item.ok_or(())).collect::<Result<C, ()>>().ok() }
}

#[derive(Clone, PartialEq, Eq, Default, Serialize)]
pub struct Range<T> { pub start: T, pub end: T }
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct RangeInclusive<T> { start: T, end: T, #[serde(skip)] is_spent: bool }
pub struct RangeFrom<T> { pub start: T }
pub struct RangeTo<T> { pub end: T }
pub struct RangeToInclusive<T> { pub end: T }
pub struct RangeFull;

impl<T> Range<T> { pub fn contains(&self, item: &T) -> bool { self.start <= *item && *item < self.end } }
impl<T> RangeInclusive<T> {
    pub fn new(start: T, end: T) -> Self { start..=end }
    pub fn start(&self) -> &T { &self.start }
    pub fn end(&self) -> &T { &self.end }
    pub fn contains(&self, item: &T) -> bool { !self.is_spent && self.start <= *item && *item <= self.end }
    fn take_at(&mut self, end: End) -> Option<T> {
        if self.is_spent || self.start > self.end { return None; }
        self.is_spent = self.start == self.end;
        let step = !self.is_spent as T;
        Some(if let End::Front = end { replace(&mut self.start, self.start + step) } else { replace(&mut self.end, self.end - step) })
    }
}
impl<T: Integer> Iterator for Range<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { if self.start < self.end { self.start += 1; Some(self.start - 1) } else { None } }
    fn next_back(&mut self) -> Option<T> { if self.start < self.end { self.end -= 1; Some(self.end) } else { None } }
}
impl<T: Integer> Iterator for RangeInclusive<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { self.take_at(End::Front) }
    fn next_back(&mut self) -> Option<T> { self.take_at(End::Back) }
}
impl<T: Integer> Iterator for RangeFrom<T> { type Item = T; fn next(&mut self) -> Option<T> { self.start += 1; Some(self.start - 1) } }

// A range as an index.
pub trait Span { fn ends(self, length: usize) -> (usize, usize); }
impl Span for Range<usize> { fn ends(self, length: usize) -> (usize, usize) { (self.start, self.end) } }
impl Span for RangeInclusive<usize> { fn ends(self, length: usize) -> (usize, usize) { (self.start, self.end + 1) } }
impl Span for RangeFrom<usize> { fn ends(self, length: usize) -> (usize, usize) { (self.start, length) } }
impl Span for RangeTo<usize> { fn ends(self, length: usize) -> (usize, usize) { (0, self.end) } }
impl Span for RangeToInclusive<usize> { fn ends(self, length: usize) -> (usize, usize) { (0, self.end + 1) } }
impl Span for RangeFull { fn ends(self, length: usize) -> (usize, usize) { (0, length) } }
