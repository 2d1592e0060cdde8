//! Changing a document.

use crdgen_base::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::data::Data;
use super::fault::Fault;
use super::tree::Tree;
use super::{Comment, Document, Node, pointer};

/// Changes a document, or a part of it, within [`Document::edit`]. Paths are JSON pointers from that part.
///
/// A write at an anchor reaches all its aliases. A write through an alias or a merge key
/// first puts a copy there, so the anchor's other uses stay as they are.
#[derive(Debug)]
pub struct Editor<'a> {
    pub(super) document: &'a mut Document,
    base: Vec<String>,
    keys: Vec<String>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(document: &'a mut Document) -> Self {
        Self { document, base: Vec::new(), keys: Vec::new() }
    }

    /// An editor for the part at a path.
    pub fn at(&mut self, path: &str) -> Result<Editor<'_>, Error> {
        self.node(path)?;
        Ok(Editor { base: self.steps(path)?, keys: self.keys.clone(), document: self.document })
    }

    /// Tells the items of a list apart by these keys. An item with none of them goes by `name`.
    pub fn identify_by(&mut self, keys: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.keys = keys.into_iter().map(Into::into).collect();
        self
    }

    /// The node at a path, with the changes so far.
    pub fn node(&self, path: &str) -> Result<Node<'_>, Error> {
        let steps = self.steps(path)?;
        let id = self.document.tree.find(&steps).map_err(|fault| self.document.error(fault))?;
        Ok(Node::new(self.document, id, pointer::spell(&steps)))
    }

    /// Makes the value at a path equal to `value`, by the fewest changes. Missing maps on the way are made.
    pub fn set(&mut self, path: &str, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let data = self.data(value)?;
        self.apply(path, |tree, steps, keys| tree.set(steps, &data, keys))
    }

    /// Inserts into a list, before an index or at `-` for its end. In a map it sets the key.
    pub fn insert(&mut self, path: &str, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let data = self.data(value)?;
        self.apply(path, |tree, steps, keys| tree.add(steps, &data, keys))
    }

    /// Removes a field or an item, with its comments.
    pub fn remove(&mut self, path: &str) -> Result<(), Error> {
        self.apply(path, |tree, steps, _| tree.remove(steps))
    }

    /// Reads the value at a path as `T`, lets `change` at it, and [writes](Self::write) it back.
    ///
    /// ```
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Spec { replicas: u32, paused: Option<bool> }
    ///
    /// let mut stream = crdgen::krm::Stream::parse("spec:\n  replicas: 1 # enough\n  other: kept\n")?;
    /// stream.documents_mut()[0].edit(|root| root.update("/spec", |spec: &mut Spec| spec.replicas += 1))?;
    /// assert_eq!(stream.to_string(), "spec:\n  replicas: 2 # enough\n  other: kept\n");
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn update<T: Serialize + DeserializeOwned, R>(
        &mut self,
        path: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error> {
        let mut value: T = self.node(path)?.read()?;
        let known = self.data(&value)?;
        let outcome = change(&mut value);
        self.write_over(path, Some(known), &value).map(|()| outcome)
    }

    /// Writes what differs between `value` and what `T` reads at a path.
    ///
    /// Fields that `T` does not know stay. Its defaults are not spelt out, and `None` is left
    /// out unless `T` would then read something else.
    pub fn write<T: Serialize + DeserializeOwned>(
        &mut self,
        path: &str,
        value: &T,
    ) -> Result<(), Error> {
        let present = self.node(path).ok().filter(|node| node.description() != "null");
        let known = present.map(|node| self.data(&node.read::<T>()?)).transpose()?;
        self.write_over(path, known, value)
    }

    fn write_over<T: Serialize + DeserializeOwned>(
        &mut self,
        path: &str,
        known: Option<Data>,
        value: &T,
    ) -> Result<(), Error> {
        let wanted = self.data(value)?;
        if known.as_ref() == Some(&wanted) {
            return Ok(());
        }
        let present = wanted.without_null_fields();
        self.apply(path, |tree, steps, keys| match &known {
            Some(known) => tree
                .claim(steps)
                .and_then(|id| tree.merge(id, Some(&known.without_null_fields()), &present, keys)),
            None => tree.set(steps, &present, keys),
        })?;
        let read = self.node(path)?.read::<T>().ok().map(|read| self.data(&read)).transpose()?;
        let mut nulls = Vec::new();
        lost_nulls(&wanted, read.as_ref(), path, &mut nulls);
        nulls.iter().try_for_each(|null| self.set(null, &()))?;
        self.node(path)?.read::<T>().map(drop)
    }

    /// Sets or removes a comment. `text` has no `#` marks. Each call writes the text anew.
    pub fn set_comment(
        &mut self,
        path: &str,
        which: Comment,
        text: Option<&str>,
    ) -> Result<(), Error> {
        self.apply(path, |tree, steps, _| {
            if tree.comment(tree.find(steps)?, which).as_deref() == text {
                return Ok(());
            }
            tree.claim(steps)?;
            tree.commit(false)?;
            tree.set_comment(tree.find(steps)?, which, text)
        })
    }

    pub(super) fn apply<T>(
        &mut self,
        path: &str,
        change: impl FnOnce(&mut Tree, &[String], &[String]) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let steps = self.steps(path)?;
        change(&mut self.document.tree, &steps, &self.keys)
            .map_err(|fault| self.document.error(fault))
    }

    fn steps(&self, path: &str) -> Result<Vec<String>, Error> {
        Ok([self.base.clone(), pointer::steps(path).map_err(|fault| self.document.error(fault))?]
            .concat())
    }

    fn data(&self, value: &(impl Serialize + ?Sized)) -> Result<Data, Error> {
        Data::of(value).map_err(|error| {
            self.document.error(Fault::new(
                format!("the value is not JSON: {error}"),
                "give its maps string keys",
            ))
        })
    }
}

/// The fields that are null in `wanted`, and are not when read back without them.
fn lost_nulls(wanted: &Data, read: Option<&Data>, path: &str, found: &mut Vec<String>) {
    for (key, value) in wanted.entries() {
        let (read, path) = (read.and_then(|read| read.get(key)), pointer::join(path, key));
        match value.is_null() {
            true => found.extend((!read.is_some_and(Data::is_null)).then_some(path)),
            false => lost_nulls(value, read, &path, found),
        }
    }
    if let Data::List(items) = wanted {
        for (index, item) in items.iter().enumerate() {
            let read =
                read.and_then(
                    |read| if let Data::List(items) = read { items.get(index) } else { None },
                );
            lost_nulls(item, read, &format!("{path}/{index}"), found);
        }
    }
}
