//! Finds the conditions that a chart's role has around its rules, and what else its values decide.

use serde_json::Value;

use super::{Effect, Line, Template, effect_of, key_of, lines};
use crate::manifest::{RULE_PARTS, WHEN};

/// The key of a rule that no marker can stand for, and of a role whose actions may add rules.
pub(crate) const BY_VALUES: &str = "x-crdgen-by-values";

/// An `if`, a `with` or a `range` that is open.
#[derive(Default)]
struct Block {
    /// Those of the branches above this one.
    failed: Vec<String>,
    /// None in an `else`.
    test: Option<String>,
    /// Inside it, `.` is not the chart's root.
    moves_dot: bool,
    /// A test means something else in a named template, for it reads a variable or a moved `.`.
    is_local: bool,
}

/// A rule, or the `rules:` of a role.
struct Entry {
    line: usize,
    /// The line of its first key, which may be below a lone `-`.
    first_key: Option<usize>,
    indent: usize,
    tests: Vec<String>,
    is_by_values: bool,
}

#[derive(Default)]
struct Reader {
    open: Vec<Block>,
    rules: Vec<Entry>,
    roles: Vec<Entry>,
    /// While the lines are a role's rules, how many blocks are around that role.
    around_role: Option<usize>,
    /// Whether an action has stood on a line of its own since the last line of YAML.
    follows_action: bool,
}

impl Template {
    /// The text with the key [`WHEN`] in each rule that is inside a condition, with the tests, and
    /// with [`BY_VALUES`]. A condition around the whole role does not count.
    pub fn with_rule_conditions(text: &str) -> Option<String> {
        let (lines, mut reader) = (lines("".as_ref(), text).ok()?, Reader::default());
        for (number, line) in lines.iter().enumerate() {
            reader.read(number, line);
        }
        let mut marked = Vec::from_iter(lines.iter().map(|line| line.text.to_owned()));
        for role in reader.roles.iter().filter(|role| role.is_by_values) {
            marked[role.line].insert_str(0, &format!("{BY_VALUES}: true\n"));
        }
        for rule in &reader.rules {
            rule.mark(&mut marked[rule.first_key.unwrap_or(rule.line)]);
        }
        Some(marked.concat())
    }
}

impl Reader {
    fn read(&mut self, number: usize, line: &Line<'_>) {
        let actions = line.actions.iter().map(|action| &line.text[action.clone()]);
        actions.clone().for_each(|action| self.follow(action));
        if line.is_only_actions() {
            self.follows_action |= actions.clone().any(|it| effect_of(it).is_some() || prints(it));
            for action in actions.filter(|it| prints(it)) {
                self.note_printed(printed_indent(action, line));
            }
            return;
        }
        if line.text.starts_with("---") {
            self.around_role = None;
        }
        let Some((indent, key)) = key_of(line.text) else { return };
        let follows_action = std::mem::take(&mut self.follows_action);
        let first_key = (key != "-").then_some(number);
        let entry =
            Entry { line: number, first_key, indent, tests: Vec::new(), is_by_values: false };
        if indent == 0 && !key.starts_with('-') {
            self.around_role = (key == "rules").then_some(self.open.len());
            return self.roles.extend(self.around_role.map(|_| entry));
        }
        let (Some(around_role), Some(role)) = (self.around_role, self.roles.last()) else { return };
        match self.rules.last_mut().filter(|rule| rule.line > role.line && rule.indent < indent) {
            Some(rule) => {
                rule.is_by_values |= follows_action;
                rule.first_key.get_or_insert(number);
            }
            None => {
                let blocks = self.open.iter().skip(around_role);
                let tests = blocks.clone().filter_map(Block::condition).collect();
                let is_by_values = blocks.clone().any(|block| block.is_local);
                self.rules.push(Entry { tests, is_by_values, ..entry });
            }
        }
    }

    /// What an action prints among a role's rules is more rules, or a part of the last one.
    fn note_printed(&mut self, indent: usize) {
        let (Some(_), Some(role)) = (self.around_role, self.roles.last_mut()) else { return };
        role.is_by_values = true;
        if let Some(rule) = self.rules.last_mut().filter(|rule| rule.line > role.line) {
            rule.is_by_values |= indent > rule.indent;
        }
    }

    fn follow(&mut self, action: &str) {
        let mut block = match effect_of(action) {
            Some(Effect::Open) => Block::default(),
            Some(Effect::Else) => self.open.pop().unwrap_or_default(),
            Some(Effect::End) => return drop(self.open.pop()),
            None => return,
        };
        let branch = code_of(action).trim_start_matches("else").trim_start();
        let (keyword, test) = branch.split_once(char::is_whitespace).unwrap_or((branch, ""));
        block.failed.extend(block.test.take());
        block.test = Some(test.trim().to_owned()).filter(|test| !test.is_empty());
        block.moves_dot = matches!(keyword, "with" | "range");

        let is_dot_moved = self.open.iter().any(|outer| outer.moves_dot);
        let is_local = |word: &str| match word.strip_prefix('$') {
            Some(variable) => variable.starts_with(|c: char| c != '.'),
            None => is_dot_moved && word.starts_with('.'),
        };
        block.is_local |= test.split([' ', '(', ')']).any(is_local);
        self.open.push(block);
    }
}

impl Block {
    fn condition(&self) -> Option<String> {
        let failed = self.failed.iter().map(|test| format!("not ({test})"));
        let mut all = Vec::from_iter(failed.chain(self.test.clone()));
        if all.len() > 1 { Some(format!("and ({})", all.join(") ("))) } else { all.pop() }
    }
}

impl Entry {
    /// Gives a rule's first line one more key.
    fn mark(&self, line: &mut String) {
        let pair = match &self.tests[..] {
            _ if self.is_by_values => format!("{BY_VALUES}: true"),
            [] => return,
            tests => format!("{WHEN}: {}", Value::from(tests)),
        };
        let rest = line.trim_start_matches([' ', '-']);
        let lead = &line[..line.len() - rest.len()];
        let is_first_key = |key| rest.trim_start_matches(['"', '\'']).starts_with(key);
        if let Some(rest) = rest.strip_prefix('{').filter(|rest| !rest.starts_with('{')) {
            *line = format!("{lead}{{{pair}, {rest}");
        } else if RULE_PARTS.iter().any(|(_, key)| is_first_key(key)) {
            *line = format!("{lead}{pair}\n{}{rest}", " ".repeat(lead.len()));
        }
    }
}

/// That which `indent` or `nindent` gives, or else the line's own.
fn printed_indent(action: &str, line: &Line<'_>) -> usize {
    let given = code_of(action).rsplit_once("indent ").and_then(|(_, it)| it.trim().parse().ok());
    given.unwrap_or_else(|| line.text.len() - line.text.trim_start().len())
}

fn code_of(action: &str) -> &str {
    action.trim_start_matches(['{', '-']).trim_end_matches(['}', '-']).trim()
}

/// Whether it is none of a block's, no comment and no assignment.
fn prints(action: &str) -> bool {
    let code = code_of(action);
    effect_of(action).is_none() && !code.starts_with("/*") && !code.contains(":=")
}
