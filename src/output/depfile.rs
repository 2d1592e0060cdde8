//! Make rules that say when to run again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};

#[derive(Debug)]
pub(super) struct Depfile {
    pub path: PathBuf,
    /// The files that were read, and the folders that were listed.
    pub inputs: BTreeSet<PathBuf>,
    /// Files that were looked for in vain, and would change the output if they were there.
    pub absent: BTreeSet<PathBuf>,
}

/// The side of a rule's colon. Make reads some characters differently on each.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Target,
    Prerequisite,
}

impl Depfile {
    /// The depfile is itself a target, since an unchanged CRD keeps its old time and would
    /// look stale for ever. Each input gets an empty rule, so that make survives its removal.
    pub fn rules(&self, outputs: &[&Path]) -> Result<String, Diagnostic> {
        let inputs: Vec<&Path> = self.inputs.iter().map(PathBuf::as_path).collect();
        let mut needs = escape_all(&inputs, Side::Prerequisite)?;
        for path in &self.absent {
            let name = shown(path).to_string_lossy();
            // Inside a function, make has no escape for its special characters.
            if name.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c)) {
                needs.push(format!("$(wildcard {name})"));
            }
        }
        let rule = |targets: &str, needs: &[String]| {
            format!("{targets}: \\\n  {}\n", needs.join(" \\\n  "))
        };

        let mut text = String::new();
        if !outputs.is_empty() {
            text += &rule(&escape_all(outputs, Side::Target)?.join(" "), &needs);
        }
        needs.extend(escape_all(outputs, Side::Prerequisite)?);
        text += &rule(&escape(&self.path, Side::Target)?, &needs);
        for input in escape_all(&inputs, Side::Target)? {
            text += &format!("{input}:\n");
        }
        Ok(text)
    }

    /// Renaming the depfile into place changes its folder's time, and that folder may be an input.
    pub fn touch(&self) {
        if self.path.is_file() {
            let file = std::fs::File::options().append(true).open(&self.path);
            // At worst make runs once more.
            file.and_then(|file| file.set_modified(std::time::SystemTime::now())).ok();
        }
    }
}

fn escape_all(paths: &[&Path], side: Side) -> Result<Vec<String>, Diagnostic> {
    paths.iter().map(|path| escape(path, side)).collect()
}

/// A path as GNU make reads it back.
fn escape(path: &Path, side: Side) -> Result<String, Diagnostic> {
    let Some(name) = shown(path)
        .to_str()
        .filter(|name| !name.contains(char::is_control) && !name.ends_with('\\'))
    else {
        let message = format!("make has no way to spell the path `{}`", shown(path).display());
        return Err(
            Diagnostic::new(Code::Usage, message).with_help("rename it, or leave out `--depfile`")
        );
    };
    let name = if cfg!(windows) { name.replace('\\', "/") } else { name.to_owned() };

    // Make passes a name with a wildcard through `glob`, which takes one level of backslashes.
    let mut literal = String::new();
    let is_glob = name.contains(['*', '?', '[']);
    for c in name.chars() {
        if is_glob && "*?[\\".contains(c) {
            literal.push('\\');
        }
        literal.push(c);
    }

    let (mut escaped, mut backslashes) = (String::new(), 0);
    for c in literal.chars() {
        let is_special = match c {
            ' ' | '#' | ';' => true,
            ':' => !cfg!(windows),
            '%' => side == Side::Target,
            '|' => side == Side::Prerequisite,
            _ => false,
        };
        if is_special {
            // Backslashes count double only before a special character.
            escaped += &"\\".repeat(backslashes);
        }
        match c {
            // These two are looked for before functions are expanded.
            '=' => escaped += "$(if ,,=)",
            ';' => escaped += "$(if ,,\\;)",
            '$' => escaped += "$$",
            _ if is_special => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    Ok(escaped)
}
