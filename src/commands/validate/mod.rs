//! The API server's verdict on objects, offline.

mod documents;
mod dump;
mod examples;
mod excerpts;
mod fences;
mod files;
mod list_items;
#[cfg(feature = "cli")]
pub(super) mod needed;
mod round_trip;
mod stored;
mod tally;
mod validator;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;
use crdgen_check::object::Way;
#[cfg(feature = "cli")]
pub(crate) use documents::may_hold_objects;
use round_trip::Side;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use stored::Stored;
#[cfg(feature = "cli")]
pub(super) use validator::Kind;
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

    /// Whether [`files`](Self::files) gives the verdict of `kubectl apply --server-side`. Without it,
    /// the verdict is that of a create, and what only `kubectl apply` refuses is a warning.
    #[must_use]
    pub fn server_side(self, is_on: bool) -> Self {
        Self { way_of_files: if is_on { Way::ServerSide } else { Way::Kubectl }, ..self }
    }

    /// What `crdgen validate --stored` does: says what this API does to the objects in dumps, as
    /// from `kubectl get kilns -A -o yaml`. Each cause is one diagnostic, with its
    /// [objects](Diagnostic::objects).
    ///
    /// ```
    /// let validator = crdgen::Validator::new("examples/operator")?;
    /// validator.stored(&["examples/operator/samples/greeting.yaml"])?;
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn stored<P: AsRef<std::path::Path>>(&self, dumps: &[P]) -> Result<Vec<Diagnostic>, Error> {
        let paths = Vec::from_iter(dumps.iter().map(|path| path.as_ref().to_owned()));
        on_large_stack(|| dump::validate(self, &paths))
    }

    /// Valid objects of one version, with their status. The same seed gives the same ones. Some
    /// hundreds have each optional field, each variant and each bound among them.
    ///
    /// ```
    /// let validator = crdgen::Validator::new("examples/operator")?;
    /// for greeting in validator.examples("Greeting", "v1", 7, 20)? {
    ///     validator.create(&greeting)?;
    /// }
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn examples(
        &self,
        kind: &str,
        version: &str,
        seed: u64,
        count: usize,
    ) -> Result<Vec<Value>, Error> {
        on_large_stack(|| self.kind_version(kind, version)?.examples(seed, count))
    }

    /// Tests a conversion in both directions, on [examples](Self::examples) of both versions. Each
    /// version comes with the function that converts from it.
    ///
    /// It fails where a converted object is refused or pruned, or does not come back equal, and
    /// where a function panics. The error has the path, and a small object that shows it.
    ///
    /// ```
    /// use serde_json::Value;
    ///
    /// let relabel = |api_version: &'static str| move |mut greeting: Value| {
    ///     greeting["apiVersion"] = api_version.into();
    ///     greeting
    /// };
    /// let (up, down) = (relabel("example.com/v1"), relabel("example.com/v1alpha1"));
    /// let validator = crdgen::Validator::new("examples/operator")?;
    /// let error = validator.round_trip("Greeting", ("v1alpha1", up), ("v1", down)).unwrap_err();
    /// assert_eq!(error.diagnostics()[0].code(), crdgen::Code::PrunedData);
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn round_trip<A, B>(
        &self,
        kind: &str,
        (first, from_first): (&str, impl Fn(A) -> B + Send),
        (second, from_second): (&str, impl Fn(B) -> A + Send),
    ) -> Result<(), Error>
    where
        A: Serialize + DeserializeOwned,
        B: Serialize + DeserializeOwned,
    {
        on_large_stack(move || {
            let (first, second) =
                (self.kind_version(kind, first)?, self.kind_version(kind, second)?);
            round_trip::check(
                &Side::new(first, from_first),
                &Side::new(second, from_second),
                first.settings,
            )
        })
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
