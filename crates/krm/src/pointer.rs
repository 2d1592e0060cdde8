//! JSON pointers (RFC 6901).

use super::fault::Fault;

pub(super) fn steps(pointer: &str) -> Result<Vec<String>, Fault> {
    let has_bad_escape = pointer.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1']));
    if has_bad_escape || !(pointer.is_empty() || pointer.starts_with('/')) {
        return Err(Fault::new(
            format!("`{pointer}` is no JSON pointer"),
            "start each step with `/`; in a key, write `/` as `~1` and `~` as `~0`",
        ));
    }
    Ok(pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
}

pub(super) fn join(pointer: &str, step: &str) -> String {
    format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1"))
}

pub(super) fn spell(steps: &[String]) -> String {
    steps.iter().map(|step| join("", step)).collect()
}

/// The key and the value of a step such as `[name=v1]`, which kustomize's paths have too.
pub(super) fn selector(step: &str) -> Option<(&str, &str)> {
    step.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

/// A negative index counts from the end, as in Karmada's patches.
pub(super) fn index(step: &str, length: usize) -> Option<usize> {
    match step.strip_prefix('-') {
        Some(back) => length.checked_sub(back.parse().ok().filter(|back| *back > 0)?),
        None => step.parse().ok(),
    }
}
