//! Kinds on which the server's steps for objects are tried: formats, libraries, transitions and storage.
//!
//! +groupName=objects.example.com
//! +versionName=v1

pub mod formats;
pub mod libraries;
pub mod lifecycle;
pub mod older;
