//! Finds the conditions that a chart's role has around its rules.

use serde_json::Value;

use super::{Effect, Template, effect_of, lines};
use crate::manifest::{RULE_PARTS, WHEN};

impl Template {
    /// The text with the key [`WHEN`] in each rule that is inside a condition, with the tests. One
    /// around the whole role does not count.
    pub fn with_rule_conditions(text: &str) -> Option<String> {
        // `None` for a block that is no `if`.
        let mut open: Vec<Option<String>> = Vec::new();
        let (mut out, mut around_role) = (String::new(), 0);
        for line in lines("".as_ref(), text).ok()? {
            for action in line.actions.iter().map(|action| &line.text[action.clone()]) {
                follow(action, &mut open);
            }
            let code = line.text.trim_start_matches(' ');
            if line.text.starts_with("rules:") {
                around_role = open.len();
            }
            let tests = Value::from_iter(open.iter().skip(around_role).flatten().cloned());
            let indent = &line.text[..line.text.len() - code.len()];
            out += &match code.strip_prefix("- ").filter(|_| tests[0].is_string()) {
                Some(rest)
                    if let Some(rest) =
                        rest.strip_prefix('{').filter(|_| !rest.starts_with("{{")) =>
                {
                    format!("{indent}- {{{WHEN}: {tests}, {rest}")
                }
                Some(rest) if RULE_PARTS.iter().any(|(_, key)| rest.starts_with(key)) => {
                    format!("{indent}- {WHEN}: {tests}\n{indent}  {rest}")
                }
                _ => line.text.to_owned(),
            };
        }
        Some(out)
    }
}

fn follow(action: &str, open: &mut Vec<Option<String>>) {
    let code = action.trim_start_matches(['{', '-']).trim_end_matches(['}', '-']).trim();
    match effect_of(action) {
        Some(Effect::Open) => {
            open.push(code.strip_prefix("if ").map(|test| test.trim().to_owned()))
        }
        Some(Effect::Else) => {
            let otherwise = open.pop().flatten().map(|test| format!("not ({test})"));
            open.push(match (otherwise, code.strip_prefix("else if ")) {
                (Some(otherwise), Some(test)) => Some(format!("and ({otherwise}) ({test})")),
                (otherwise, _) => otherwise,
            });
        }
        Some(Effect::End) => drop(open.pop()),
        None => {}
    }
}
