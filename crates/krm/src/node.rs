//! Reading a document.

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Location, Span};
use serde::de::DeserializeOwned;

use super::data::Data;
use super::tree::{Id, Kind};
use super::{Comment, Document, pointer};

/// A value in a document. Aliases and merge keys are followed.
///
/// ```
/// use crdgen::krm::{Comment, Stream};
///
/// let stream = Stream::parse("ports:\n- 80 # web\n- 443\n")?;
/// let ports = stream.documents()[0].root().at("/ports").unwrap();
/// assert_eq!(ports.read::<Vec<u16>>()?, [80, 443]);
/// assert_eq!(ports.items()[0].comment(Comment::Line).as_deref(), Some("web"));
/// # Ok::<(), crdgen::Error>(())
/// ```
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    id: Id,
    pointer: String,
}

impl<'a> Node<'a> {
    pub(super) fn new(document: &'a Document, id: Id, pointer: String) -> Self {
        Self { document, id, pointer }
    }

    /// The node at a JSON pointer from this one, such as `/spec/ports/0`.
    pub fn at(&self, pointer: &str) -> Option<Self> {
        let id = pointer::steps(pointer)
            .ok()?
            .iter()
            .try_fold(self.id, |id, step| self.document.tree.child(id, step))?;
        Some(Self::new(self.document, id, format!("{}{pointer}", self.pointer)))
    }

    /// The JSON pointer by which it was reached, from the document's root.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// Its value as a Rust type. Bare words mean what they do to kubectl.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_path_to_error::deserialize(self.data()?.to_json()).map_err(|error| {
            let deeper = error.path().iter().map(|segment| match segment {
                serde_path_to_error::Segment::Seq { index } => format!("/{index}"),
                other => pointer::join("", &other.to_string()),
            });
            let node = deeper.fold(self.clone(), |node, step| node.at(&step).unwrap_or(node));
            let message = format!("cannot read `{}`: {}", node.pointer, error.inner());
            node.report(Code::Edit, message, "fix the value, or read it as another type").into()
        })
    }

    /// Its characters, if it is a string.
    pub fn as_str(&self) -> Option<&'a str> {
        let (tree, id) = (&self.document.tree, self.document.tree.resolve(self.id));
        tree.scalar(id)?.is_string().then(|| tree.characters(id))
    }

    /// The string at a pointer from this node.
    pub fn str_at(&self, pointer: &str) -> Option<&'a str> {
        self.at(pointer)?.as_str()
    }

    /// A map's keys and values, in the text's order and then those that it merges. Other nodes have none.
    pub fn fields(&self) -> Vec<(&'a str, Self)> {
        let tree = &self.document.tree;
        let field = |id| {
            (
                tree.key_of(id),
                Self::new(self.document, id, pointer::join(&self.pointer, tree.key_of(id))),
            )
        };
        tree.members(self.id)
            .into_iter()
            .filter(|id| tree[*id].key().is_some())
            .map(field)
            .collect()
    }

    /// A list's items. Other nodes have none.
    pub fn items(&self) -> Vec<Self> {
        let tree = &self.document.tree;
        let Kind::List(items) = &tree[tree.resolve(self.id)].kind else { return Vec::new() };
        items
            .iter()
            .enumerate()
            .map(|(index, id)| Self::new(self.document, *id, format!("{}/{index}", self.pointer)))
            .collect()
    }

    /// This node and all that is written under it, in the text's order. It does not go into aliases.
    pub fn walk(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (tree, mut pending) = (&self.document.tree, vec![self.clone()]);
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let children =
                node.items().into_iter().chain(node.fields().into_iter().map(|(_, value)| value));
            pending.extend(
                children
                    .filter(|child| tree[child.id].parent() == node.id && child.id > node.id)
                    .rev(),
            );
            Some(node)
        })
    }

    /// One of its entry's comments, without the `#` marks.
    pub fn comment(&self, which: Comment) -> Option<String> {
        self.document.tree.comment(self.id, which)
    }

    /// Where its key stands, or the value if it has none.
    pub fn location(&self) -> Location {
        self.span().locate()
    }

    pub(super) fn span(&self) -> Span {
        let range = self.document.tree.range(self.id);
        self.document.origin.span(&self.document.tree.text, range.unwrap_or_default())
    }

    /// As `span`, without another copy of the text that `sibling` has.
    pub(super) fn span_in(&self, sibling: &Span) -> Span {
        Span::new(&sibling.file, self.document.tree.range(self.id).unwrap_or_default())
    }

    pub(super) fn data(&self) -> Result<Data, Error> {
        let tree = &self.document.tree;
        tree.require_meaning()
            .and_then(|()| tree.data(self.id))
            .map_err(|fault| self.document.error(fault))
    }

    pub(super) fn description(&self) -> &'static str {
        self.document.tree.describe(self.id)
    }

    pub(super) fn object_api_version(&self) -> Option<&'a str> {
        self.str_at("/apiVersion").or_else(|| self.typed_list()?.str_at("/apiVersion"))
    }

    fn typed_list(&self) -> Option<Self> {
        let root = self.document.root();
        (self.pointer.starts_with("/items/")
            && !matches!(root.str_at("/kind"), Some("List" | "ResourceList")))
        .then_some(root)
    }
}

/// What `crdgen` needs of a node, and does not export.
#[doc(hidden)]
pub trait NodeExt<'a>: Sized {
    fn report(&self, code: Code, message: String, help: impl Into<String>) -> Diagnostic;
    /// The Kubernetes objects in a document: itself, or the items of a list.
    fn objects(&self) -> Vec<Self>;
    /// A kind's name may merely end in `List`. Such an object has a name, and a list has none.
    fn is_list_of_objects(&self) -> bool;
    /// An object's `kind`. The items of a typed list, such as a `PodList`, may leave it to the list.
    fn object_kind(&self) -> Option<&'a str>;
}

impl<'a> NodeExt<'a> for Node<'a> {
    fn report(&self, code: Code, message: String, help: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).at(&self.span()).with_help(help)
    }

    fn objects(&self) -> Vec<Self> {
        if self.is_list_of_objects() {
            self.at("/items").map(|items| items.items()).unwrap_or_default()
        } else if self.description() == "null" {
            Vec::new()
        } else {
            vec![self.clone()]
        }
    }

    fn is_list_of_objects(&self) -> bool {
        match self.str_at("/kind") {
            Some("List" | "ResourceList") => true,
            Some(kind) => {
                kind.ends_with("List")
                    && self.at("/items").is_some()
                    && self.at("/metadata/name").is_none()
            }
            None => false,
        }
    }

    fn object_kind(&self) -> Option<&'a str> {
        self.str_at("/kind").or_else(|| self.typed_list()?.str_at("/kind")?.strip_suffix("List"))
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Node({:?})", self.pointer)
    }
}
