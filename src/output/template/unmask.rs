//! The way back from edited YAML to a template.
//!
//! An edit is refused unless every action stays, and every line keeps to its conditions.

use std::collections::HashMap;
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use serde_json::Value;

use super::{Effect, Template, key_of};
use crate::output::helm::escape;

impl Template {
    /// Puts back each string of `old` that has an action in it. The chart decides those.
    pub fn keep_actions(&self, old: &Value, new: &mut Value) {
        match (old, new) {
            (Value::String(text), new) if text.contains(&self.prefix) => *new = old.clone(),
            (Value::Object(old), Value::Object(new)) => {
                for (key, value) in old {
                    match new.get_mut(key) {
                        Some(generated) => self.keep_actions(value, generated),
                        None if value.as_str().is_some_and(|text| text.contains(&self.prefix)) => {
                            drop(new.insert(key.clone(), value.clone()))
                        }
                        None => {}
                    }
                }
            }
            (Value::Array(old), Value::Array(new)) => {
                for (index, generated) in new.iter_mut().enumerate() {
                    let is_namesake = |item: &&Value| item["name"] == generated["name"];
                    let stored = if generated["name"].is_string() {
                        old.iter().find(is_namesake)
                    } else {
                        old.get(index)
                    };
                    self.keep_actions(stored.unwrap_or(&Value::Null), generated);
                }
            }
            _ => {}
        }
    }

    /// The template that an edit of the masked text stands for.
    pub fn unmask(&self, path: &Path, edited: &str) -> Result<String, Diagnostic> {
        let refusal = |cause: String| {
            Diagnostic::new(
                Code::Edit,
                format!("`{}` cannot be updated in place: {cause}", shown(path).display()),
            )
            .with_help("make this change in the template by hand, and run again")
        };
        let escaped = escape(edited);
        let (mut rest, mut text) = (escaped.as_str(), String::new());
        for (number, piece) in self.pieces.iter().enumerate() {
            let mask = format!("{}{}{number}_", if piece.is_line { "#" } else { "" }, self.prefix);
            let lost = || refusal(format!("it would lose `{}`", piece.text));
            let (before, after) = rest.split_once(&mask).ok_or_else(lost)?;
            text.extend([before, &piece.text]);
            rest = after;
        }
        // A list's items have one key, so they are counted.
        let mut known: HashMap<_, usize> = HashMap::new();
        for line in self.conditional_lines(&self.masked) {
            *known.entry(line).or_default() += 1;
        }
        for line @ (key, _) in self.conditional_lines(edited) {
            match known.get_mut(&line) {
                Some(count @ 1..) => *count -= usize::from(key.starts_with('-')),
                _ => {
                    return Err(refusal(format!(
                        "`{key}` would land on the wrong side of a condition"
                    )));
                }
            }
        }
        Ok(text + rest + &self.tail)
    }

    /// Whether a condition holds only some items of a list, such as a role's rules.
    pub fn has_inner_conditions(&self) -> bool {
        self.conditional_lines(&self.masked).iter().any(|(key, _)| key.starts_with('-'))
    }

    /// The key of each line that is not in the same block as its parent, with the piece that opens its block.
    fn conditional_lines<'t>(&self, masked: &'t str) -> Vec<(&'t str, Option<usize>)> {
        let mut found = Vec::new();
        let mut blocks: Vec<usize> = Vec::new();
        let mut parents: Vec<(usize, Option<usize>)> = Vec::new();
        for line in masked.lines() {
            if let Some((indent, key)) = key_of(line) {
                // The items of a list may stand as far left as its key.
                let depth = 2 * indent + usize::from(key.starts_with('-'));
                parents.retain(|(parent_depth, _)| *parent_depth < depth);
                let block = blocks.last().copied();
                if block != parents.last().and_then(|(_, block)| *block) {
                    found.push((key, block));
                }
                parents.push((depth, block));
            }
            let numbers = line
                .split(&self.prefix)
                .skip(1)
                .filter_map(|rest| rest.split('_').next()?.parse::<usize>().ok());
            for number in numbers {
                for effect in self.pieces.get(number).into_iter().flat_map(|piece| &piece.effects) {
                    if *effect != Effect::Open {
                        blocks.pop();
                    }
                    if *effect != Effect::End {
                        blocks.push(number);
                    }
                }
            }
        }
        found
    }
}
