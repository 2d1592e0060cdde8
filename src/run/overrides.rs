//! Applies the policies that the settings name to generated CRDs.

use std::path::PathBuf;

use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Overrides, Stream};
use crate::source::Files;
use crate::{Error, output};

/// Gives the warnings.
pub(super) fn apply(
    paths: &[PathBuf],
    mut crds: Vec<&mut Value>,
    files: &Files,
) -> Result<Vec<Diagnostic>, Error> {
    let mut overrides = Overrides::new();
    for path in paths {
        let file =
            files.read(path).map_err(|fault| fault.with_help("mend the `overrides` setting"))?;
        overrides = overrides.add_all(&Stream::named(&file.path, &file.text)?)?;
    }
    let as_stream = |crd: &&mut Value| {
        let text = output::yaml(crd).map_err(|cause| Diagnostic::new(Code::TooLarge, cause))?;
        Stream::named(
            format!("<generated {}>", crd["metadata"]["name"].as_str().unwrap_or_default())
                .as_ref(),
            &text,
        )
    };
    let mut streams: Vec<Stream> = crds.iter().map(as_stream).collect::<Result<_, _>>()?;
    let warnings = overrides.apply(&mut streams)?;
    for (crd, stream) in crds.iter_mut().zip(&streams) {
        **crd = stream.documents()[0].root().read()?;
    }
    Ok(warnings)
}
