//! A generated CRD on its way from `build` to the outputs that want it.

use super::origins::SourceOrigins;
use super::select::Owner;
use crate::model::KindVersion;

#[derive(Clone)]
pub(crate) struct Crd {
    pub names: KindVersion,
    pub object: serde_json::Value,
    /// `None` if a stand-in takes the place of an unknown part. Such a CRD is not checked.
    pub origins: Option<SourceOrigins>,
}

/// A CRD in some form, and the outputs for which it is the same.
pub(crate) struct Shared<'a, T> {
    pub crd: T,
    /// There is at least one.
    pub uses: Vec<Use<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    /// The place of its selection among those that were built together.
    pub output: usize,
    pub owner: Owner<'a>,
}

impl<'a, T> Shared<'a, T> {
    /// All its uses are of one package, and differ only in where and how they write it.
    pub fn owner(&self) -> Owner<'a> {
        self.uses[0].owner
    }
}
