//! Make rules that say when to run again.

use std::path::Path;

use super::Output;
use crate::diagnostic::shown;

/// The depfile is itself a target, since an unchanged CRD keeps its old time and
/// would look stale for ever. Each file gets an empty rule, so that make survives its removal.
pub(super) fn rules(depfile: &Path, output: &Output) -> String {
    let inputs: Vec<String> = output.inputs().map(escape).collect();
    let outputs: Vec<String> = output.files().map(|(path, _)| escape(path)).collect();
    let rule =
        |targets: &str, needs: &[String]| format!("{targets}: \\\n  {}\n", needs.join(" \\\n  "));
    let mut text = rule(&outputs.join(" "), &inputs);
    text += &rule(&escape(depfile), &[&inputs[..], &outputs[..]].concat());
    text.extend(inputs.iter().map(|input| format!("{input}:\n")));
    text
}

fn escape(path: &Path) -> String {
    let text = shown(path).to_string_lossy().replace('$', "$$");
    let special: &[char] = if cfg!(windows) { &[' ', '#'] } else { &[' ', '#', ':'] };
    text.chars().flat_map(|c| special.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}
