//! The API server's verdict on objects, offline.

mod documents;
mod fences;
mod files;
mod stored;
mod validator;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;
pub use stored::Stored;
pub use validator::Validator;

use crate::pipeline::on_large_stack;

impl Validator {
    /// What `crdgen validate` does: judges the objects in YAML, JSON and Markdown files or in folders
    /// of them, and gives the warnings. An object that `old` has too counts as an update.
    ///
    /// ```
    /// let validator = crdgen::Validator::new("examples/operator")?;
    /// validator.files(&["examples/operator/samples"], &[])?;
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn files<P: AsRef<std::path::Path>>(
        &self,
        paths: &[P],
        old: &[P],
    ) -> Result<Vec<Diagnostic>, Error> {
        let owned = |paths: &[P]| Vec::from_iter(paths.iter().map(|path| path.as_ref().to_owned()));
        let (paths, old) = (owned(paths), owned(old));
        on_large_stack(|| files::validate(self, &paths, &old))
    }

    /// The findings in a text that need not be on disk. Other APIs' documents have none.
    #[cfg(feature = "cli")]
    pub(super) fn buffer(
        &self,
        path: &std::path::Path,
        text: &str,
    ) -> Result<Vec<Diagnostic>, Error> {
        on_large_stack(|| Ok(files::buffer(self, path, text)))
    }
}
