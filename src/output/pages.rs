//! Adds the files that describe the API to a layout: pages, samples and JSON Schemas.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::paths::canonical;

use super::Layout;
use super::leftovers::Area;
use super::style::Style;
use super::target::Target;
use crate::settings::{Artifact, Format, Settings};

impl Layout<'_> {
    #[cfg(feature = "docs")]
    pub fn has_read_all_source(&self) -> bool {
        self.coverage.covers_workspace && !self.coverage.whole_crates.is_empty()
    }

    /// One that sums up all kinds. With no `path`, it is printed.
    #[cfg(feature = "docs")]
    pub fn add_summary(&mut self, path: Option<PathBuf>, text: String, is_redirected: bool) {
        let is_partial = !is_redirected && !self.coverage.covers_workspace;
        match path {
            Some(path) => self.pages.push(Target::Page { path, text, is_partial }),
            None => self.printed_page = Some(text),
        }
    }

    /// One of the files in a folder that has one for each kind or version.
    pub fn add_page(&mut self, path: PathBuf, text: String) {
        self.pages.push(Target::Page { path, text, is_partial: false });
    }

    /// Notes such a folder as a place for the leftovers of these crates.
    pub fn prune_pages(
        &mut self,
        artifact: Artifact,
        folder: &Path,
        settings: &Settings,
        crates: &[&str],
    ) -> Result<(), Diagnostic> {
        let style = Style::new(Format::Json, None, &Settings::default(), self.sources)?;
        self.add_prune_area(Area::Pages(canonical(folder), artifact), style, settings, crates);
        Ok(())
    }
}
