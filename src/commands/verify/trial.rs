//! A run that only builds the CRDs, to compare them with others.

use std::rc::Rc;

use crdgen_base::Error;

use crate::Generator;
use crate::pipeline::loading::{Loading, load_source};
use crate::pipeline::{PackageConfig, configure};
use crate::source::Files;

/// The CRDs that the source gives under a generator's settings.
pub(in crate::commands) fn trial(
    generator: &Generator,
    files: &Rc<Files>,
) -> Result<Loading, Error> {
    let config = configure(&generator.request, files)?;
    Ok(load_source(&config, files, PackageConfig::schema_options))
}
