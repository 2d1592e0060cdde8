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

pub use crdgen_krm::{Comment, Document, Editor, Node, Overrides, ResourceList, Stream};
