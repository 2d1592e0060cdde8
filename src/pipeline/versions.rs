//! Builds the schema of each version of a kind.

use crdgen_base::diagnostic::Diagnostic;

use crate::manifest::Version;
use crate::model::Kind;
use crate::schema::{Builder, Options, RememberedSchemas};
use crate::source::Sources;

pub(super) struct Built {
    pub version: Version,
    pub faults: Vec<Diagnostic>,
}

/// Kinds that are read alike share a builder, and so the schemas of their types.
pub(super) struct Builders<'a> {
    all: Vec<(&'a Sources, Builder<'a>)>,
    remembered: Option<&'a RememberedSchemas>,
}

impl<'a> Builders<'a> {
    pub fn new(remembered: Option<&'a RememberedSchemas>) -> Self {
        Self { all: Vec::new(), remembered }
    }

    pub fn build(&mut self, sources: &'a Sources, kind: &Kind, options: Options) -> Built {
        let known = self.all.iter().position(|(served, builder)| {
            std::ptr::eq(*served, sources) && builder.serves(kind.conventions, &options)
        });
        let index = known.unwrap_or_else(|| {
            let mut builder = Builder::new(sources, kind.conventions, options);
            builder.remembered = self.remembered;
            self.all.push((sources, builder));
            self.all.len() - 1
        });
        let (mut facts, mut faults) = (kind.facts.clone(), kind.faults.clone());
        let (schema, origins) = self.all[index].1.root(kind, &mut facts, &mut faults);
        let is_whole = faults.iter().all(|fault| fault.code().can_be_allowed());
        let conventions = kind.conventions;
        let version = Version { facts, conventions, schema, origins, locator: None, is_whole };
        Built { version, faults }
    }
}
