//! Whether a chart fits the Secret in which Helm keeps each of its releases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use miniz_oxide::deflate::compress_to_vec;

use super::ChartFolder;
use crate::pool::map_in_order;

const SECRET_BYTES: usize = 1 << 20;
/// Less YAML than this would have to be noise to fill a Secret.
const SURELY_SMALL: usize = 512 << 10;
/// Helm's own level takes ten times as long as the quickest, which settles most charts.
const LEVELS: [u8; 2] = [1, 9];

/// A warning for each chart that these files alone make too large.
pub(in crate::output) fn large_charts(files: &BTreeMap<PathBuf, String>) -> Vec<Diagnostic> {
    if files.values().map(String::len).sum::<usize>() < SURELY_SMALL {
        return Vec::new();
    }
    let mut charts: BTreeMap<PathBuf, Vec<(ChartFolder, &str)>> = BTreeMap::new();
    for (path, text) in files {
        if let Some((chart, folder)) = ChartFolder::with_chart(path) {
            charts.entry(chart).or_default().push((folder, text));
        }
    }
    let warn = |(chart, files): (&PathBuf, &Vec<_>)| {
        let size_at = |level| Some(release_bytes(files, level)).filter(|it| *it > SECRET_BYTES);
        Some(too_large(chart, size_at(LEVELS[0]).and_then(|_| size_at(LEVELS[1]))?))
    };
    charts.iter().filter_map(warn).collect()
}

/// A release has each file in base64, and each template rendered too. All that is gzipped, and put
/// in base64 again. gzip looks back only 32 KiB, so the files can be compressed apart.
fn release_bytes(files: &[(ChartFolder, &str)], level: u8) -> usize {
    let compressed = |text: &str| compress_to_vec(text.as_bytes(), level).len();
    let sizes = map_in_order(files.iter(), |(folder, text)| {
        let rendered = if *folder == ChartFolder::Templates { compressed(text) } else { 0 };
        rendered + compressed(&BASE64_STANDARD.encode(text))
    });
    sizes.into_iter().sum::<usize>() * 4 / 3
}

fn too_large(chart: &Path, bytes: usize) -> Diagnostic {
    let message = format!(
        "a release of the chart `{}` takes about {} KiB, and Helm's Secret holds 1024",
        shown(chart).display(),
        bytes >> 10
    );
    Diagnostic::new(Code::LargeChart, message)
        .with_note("`helm install` fails with \"data: Too long\"")
        .with_help(
            "shorten descriptions with `max-desc-len`, or part the CRDs among several charts",
        )
}
