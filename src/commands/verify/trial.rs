//! A run that only builds the CRDs, to compare them with others.

use crdgen_base::Error;

use crate::Generator;
use crate::pipeline::loading::{Loading, load_source};
use crate::pipeline::{PackageConfig, Readings, configure};

/// The CRDs that the source gives under a generator's settings.
pub(in crate::commands) fn trial(
    generator: &Generator,
    readings: &Readings,
) -> Result<Loading, Error> {
    let config = configure(&generator.request, &readings.files)?;
    Ok(load_source(&config, readings, PackageConfig::schema_options))
}
