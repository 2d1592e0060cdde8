//! Where a package is from, as `Cargo.lock` and `cargo metadata` spell it.

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::Dependency;
use super::package::plain_url;

/// `registry+URL` or `git+URL#COMMIT`; nothing for a path.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Origin(Option<String>);

impl Origin {
    pub fn id(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn is_git(&self) -> bool {
        self.id().is_some_and(|id| id.starts_with("git+"))
    }

    pub fn is_at(&self, address: &str) -> bool {
        self.id().is_some_and(|id| plain_url(id).ends_with(&plain_url(address)))
    }

    /// `git`, and then `branch`, `tag` or `rev`, as a manifest would have them.
    pub fn git_keys(&self) -> Option<Vec<(String, String)>> {
        let address = self.id()?.strip_prefix("git+")?.split('#').next()?;
        let (url, query) = address.split_once('?').unwrap_or((address, ""));
        let reference = query.split_once('=').map(|(key, name)| {
            (key.to_owned(), percent_decode_str(name).decode_utf8_lossy().into_owned())
        });
        Some([("git".to_owned(), url.to_owned())].into_iter().chain(reference).collect())
    }

    /// It is not if the manifest names another repository or tag. Registries are not told apart.
    pub fn is_that_of(&self, dependency: &Dependency) -> bool {
        let Some(keys) = self.git_keys() else { return dependency.git().is_none() };
        // The oldest locks leave out a branch that is called `master`.
        let references = |source: &[(String, String)]| {
            let is_stated = |(key, name): &&(String, String)| {
                key != "git" && (key != "branch" || name != "master")
            };
            source.iter().find(is_stated).cloned()
        };
        dependency.git().is_some_and(|url| plain_url(url) == plain_url(&keys[0].1))
            && references(&keys) == references(&dependency.source)
    }
}
