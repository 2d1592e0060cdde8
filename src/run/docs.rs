//! Makes the pages of the API reference.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::load::{Loaded, load, require_some};
use super::on_large_stack;
use super::read::Purpose;
use crate::output::Plan;
use crate::reference::{self, Subject};
use crate::{Artifact, Error, Generator, Output};

pub(crate) fn docs(generator: &Generator) -> Result<Output, Error> {
    on_large_stack(|| {
        let (generator, files) = (generator.clone().generators([Artifact::Docs]), Rc::default());
        let (crds, report) = load(&generator, &files, Purpose::Document)?;
        let warnings = require_some(&crds, report, &generator)?;
        let mut plan = Plan::new(&generator, &files, Default::default());
        add_pages(&mut plan, &crds);
        plan.finish(warnings)
    })
}

/// A `.md` file has all groups. A folder has a page for each.
pub(super) fn add_pages(plan: &mut Plan<'_>, crds: &[Loaded]) {
    let mut pages: BTreeMap<Option<PathBuf>, Vec<Subject<'_>>> = BTreeMap::new();
    for Loaded { object, origins, settings } in crds {
        let group = object["spec"]["group"].as_str().unwrap_or_default().replace(['/', '\\'], "_");
        let path = settings.output_of(Artifact::Docs).map(|output| match output.extension() {
            Some(extension) if extension == "md" || extension == "markdown" => output.to_owned(),
            _ => output.join(format!("{group}.md")),
        });
        let kubernetes = settings.kubernetes_version.unwrap_or_default();
        pages.entry(path).or_default().push(Subject {
            crd: object,
            origins: &**origins,
            kubernetes,
        });
    }
    pages.into_iter().for_each(|(path, subjects)| plan.add_page(path, reference::page(&subjects)));
}
