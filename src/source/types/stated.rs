//! Matches types with the keys of the `types` table. A key is a path that may leave out its first segments.

use super::Program;
use crate::source::names::Item;

impl Program {
    pub fn stated_path(&self, path: &str) -> Option<&str> {
        let fits = |key: &&String| {
            path.strip_suffix(key.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
        };
        self.names
            .options
            .stated
            .iter()
            .filter(fits)
            .max_by_key(|key| key.len())
            .map(String::as_str)
    }

    pub fn stated_item(&self, item: &Item) -> Option<&str> {
        if !self.names.options.stated.iter().any(|key| key.ends_with(item.name())) {
            return None;
        }
        let krate = self.names.crate_of(item.module);
        if krate.built_in.is_some() {
            return self.names.published_paths(item).iter().find_map(|path| self.stated_path(path));
        }
        let path = self.names.path_in_crate(item).join("::");
        let from_inside =
            || self.stated_path(&format!("crate::{path}")).filter(|_| krate.is_local());
        self.stated_path(&format!("{}::{path}", krate.name)).or_else(from_inside)
    }

    /// The only key that ends in this name.
    pub fn stated_by_name(&self, name: &str) -> Option<&str> {
        let mut keys =
            self.names.options.stated.iter().filter(|key| key.rsplit("::").next() == Some(name));
        keys.next().filter(|_| keys.next().is_none()).map(String::as_str)
    }
}
