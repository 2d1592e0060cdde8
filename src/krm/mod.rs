//! Edits YAML and JSON manifests. Bytes that an edit does not concern do not change.
//!
//! ```
//! use crdgen::krm::Stream;
//!
//! let text = "# The front end.\nspec:\n  replicas: 1   # until May\n  since: 2021-03-04\n";
//! let mut stream = Stream::parse(text)?;
//! assert_eq!(stream.to_string(), text);
//!
//! stream.documents_mut()[0].edit(|root| root.set("/spec/replicas", &3))?;
//! assert_eq!(stream.to_string(), text.replace(": 1 ", ": 3 "));
//! # Ok::<(), crdgen::Error>(())
//! ```

mod change;
mod comments;
mod commit;
mod data;
mod document;
mod editor;
mod embedded;
mod fault;
mod function;
mod lines;
mod merge;
mod node;
mod pairing;
mod parse;
mod pointer;
mod policy;
mod spelling;
mod stream;
mod tree;
mod verify;
mod write;

pub use comments::Comment;
pub use document::Document;
pub use editor::Editor;
pub use function::ResourceList;
pub use node::Node;
pub use policy::Overrides;
pub use stream::Stream;
