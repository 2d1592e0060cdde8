//! Reads the CRDs that a project's own binary prints.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, shown};
use crdgen_base::{Step, input};
use crdgen_krm::manifest::{self, LocatedObject, ManifestSource};
use serde_json::Value;

use crate::manifest::{Locator, Supplied};
use crate::output::CRD;

/// There is at least one. A build that fails in a pipe prints nothing, and must not pass for success.
pub(crate) fn read(path: &Path) -> Result<Vec<Supplied>, Diagnostic> {
    let name = input::name(path);
    let file = SourceFile::normalized(name.to_owned(), input::read_manifest(path)?);
    let mut crds = Vec::new();
    for part in parts(&file) {
        for LocatedObject { value, source } in
            manifest::documents(&part)?.into_iter().flat_map(LocatedObject::into_objects)
        {
            match value {
                Value::Array(items) => {
                    crds.extend(
                        items
                            .into_iter()
                            .enumerate()
                            .map(|(index, crd)| supplied(crd, &source, Some(index))),
                    );
                }
                crd => crds.push(supplied(crd, &source, None)),
            }
        }
    }
    crds.retain(|supplied| supplied.crd["kind"] == CRD);
    if crds.is_empty() {
        let cause = if file.text.trim().is_empty() { "is empty" } else { "holds no CRD" };
        return Err(Diagnostic::new(Code::NoKinds, format!("`{}` {cause}", shown(name).display()))
            .with_help("give it what your binary prints, as YAML or JSON; if that comes through a pipe, see whether it failed"));
    }
    Ok(crds)
}

/// `index` is its place in a JSON array.
fn supplied(crd: Value, source: &ManifestSource, index: Option<usize>) -> Supplied {
    let source = source.clone();
    let locate =
        move |path: &[Step<'_>]| source.locate(&[index.map(Step::Index).as_slice(), path].concat());
    Supplied { crd, locator: Some(Locator(Arc::new(locate))) }
}

/// serde_yaml writes no `---`, so many binaries print one CRD straight after another. As one
/// document, all but the last would be lost, so the text is cut where a top-level key comes again.
fn parts(file: &Arc<SourceFile>) -> Vec<Arc<SourceFile>> {
    let (mut starts, mut keys, mut offset) = (vec![(0, 0)], HashSet::new(), 0);
    for (number, line) in file.text.split_inclusive('\n').enumerate() {
        let key = line
            .split_once(':')
            .map(|(key, _)| key)
            .filter(|key| key.starts_with(char::is_alphabetic));
        if crdgen_base::documents::is_separator(line) {
            keys.clear();
        } else if let Some(key) = key
            && !keys.insert(key)
        {
            keys = HashSet::from([key]);
            starts.push((offset, number));
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([offset]);
    let part = |(&(start, lines_above), end): (&(usize, usize), usize)| {
        SourceFile::excerpt(file.path.clone(), file.text[start..end].to_owned(), lines_above)
    };
    starts.iter().zip(ends).map(part).collect()
}
