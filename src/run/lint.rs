//! Checks CRDs, from Rust source or from files.

use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;

use super::load::{Loading, load, require_some};
use super::on_large_stack;
use super::read::Purpose;
use crate::Generator;

pub(crate) fn lint(generator: &Generator) -> Result<Vec<Diagnostic>, Error> {
    on_large_stack(|| {
        let Loading { crds, report, .. } = load(generator, &Rc::default(), Purpose::Lint)?;
        require_some(&crds, report, generator)
    })
}
