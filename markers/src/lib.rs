//! The `+marker` lines of Kubernetes API comments: their grammar, their registry,
//! and the splitter that parts them from a description.
//!
//! ```
//! use crdgen_markers::{LineKind, classify, parse};
//!
//! let doc = ["Name of the bucket.", "+kubebuilder:validation:MaxLength=63"];
//! assert_eq!(classify(&doc), [LineKind::Text, LineKind::Marker]);
//!
//! let marker = parse(doc[1]).unwrap().unwrap();
//! assert_eq!(marker.definition().name, "kubebuilder:validation:MaxLength");
//! assert_eq!(marker.value(), 63);
//! ```

mod definition;
mod doc;
mod literal;
mod mangled;
mod marker;
mod near_miss;
mod registry;
mod suggest;

pub use definition::{Argument, Definition, Shape, Target, ValueType};
pub use doc::{LineKind, classify, is_marker};
pub use marker::{Marker, MarkerError, MarkerErrorKind, parse, parse_standalone};
pub use registry::{definitions, lookup};
pub use suggest::closest_marker;
// Only for crdgen itself, which pins this crate's version. They may change in any release.
#[doc(hidden)]
pub use {
    definition::Applies, definition::Role, literal::Literal, mangled::buried_marker,
    mangled::has_buried_separator, mangled::is_cut, marker::certain_fix, near_miss::near_miss,
    suggest::closest, suggest::distance,
};
