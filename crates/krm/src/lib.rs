//! Reads and edits Kubernetes manifests. Bytes that an edit does not concern do not change.
//!
//! `parse` makes a tree whose nodes know their bytes. An edit changes the nodes, `write` makes the
//! new text from both, and `verify` reads it back before it counts.
//!
//! This is a part of [crdgen](https://docs.rs/crdgen). Use it as `crdgen::krm`, which is stable.

mod aliases;
mod change;
mod comments;
mod commit;
mod data;
mod document;
mod editor;
mod embedded;
mod events;
mod fault;
mod function;
mod json_stream;
mod lines;
#[doc(hidden)]
pub mod manifest;
mod members;
mod merge;
mod node;
mod pairing;
mod parse;
mod plain;
mod pointer;
mod policy;
mod spelling;
mod stream;
mod tree;
mod unparsable;
mod verify;
mod write;

pub use comments::Comment;
pub use document::Document;
pub use editor::Editor;
pub use function::ResourceList;
pub use node::Node;
pub use policy::{Overrides, OverridesExt};
pub use stream::Stream;
#[doc(hidden)]
pub use {node::NodeExt, stream::StreamExt};
