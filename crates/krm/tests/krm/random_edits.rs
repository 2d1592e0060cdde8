//! Random edits of randomly styled documents. serde_yaml, and the same edits on JSON, are the reference.

use crdgen_krm::Stream;
use fastrand::Rng;
use serde_json::{Map, Value, json};

const STRINGS: &[&str] = &[
    "a",
    "two words",
    "on",
    "1.5",
    "",
    " lead",
    "é 😀",
    "it's",
    "say \"x\"",
    "a: b",
    "a #b",
    "[x]",
    "- x",
    "null",
    "x\ny",
    "x\ny\n",
    "x\n\n  y\n",
    "x\n\n",
    "\tx",
    "back\\slash",
    "2021-03-04",
    "one two three four",
    "\u{85}",
    "*x",
    "x,y",
];

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 5 } else { 10 }) {
        0 => json!(rng.i32(-5..100)),
        1 => rng.choice([json!(true), json!(null), json!(0.25)]).unwrap(),
        2..5 => json!(rng.choice(STRINGS)),
        5..7 => (0..rng.usize(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..5))
            .map(|_| (key(rng), value(rng, depth - 1)))
            .collect::<Map<_, _>>()
            .into(),
    }
}

fn key(rng: &mut Rng) -> String {
    rng.choice(["a", "b", "c", "d", "e", "name", "ü", "k k", "a/b"]).unwrap().to_owned()
}

fn join(path: &str, key: &str) -> String {
    format!("{path}/{}", key.replace('/', "~1"))
}

fn members(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), value)).collect(),
        _ => Vec::new(),
    }
}

/// Writes a document, and notes for each line the innermost entry that it is of.
struct Styler<'a> {
    rng: &'a mut Rng,
    lines: Vec<(String, String)>,
    anchors: Vec<(String, Value, String)>,
    /// The paths of anchors that are in use.
    shared: Vec<String>,
}

impl Styler<'_> {
    fn comment(&mut self) -> String {
        if self.rng.usize(..3) == 0 {
            format!("{}# c{}", " ".repeat(self.rng.usize(1..3)), self.rng.u32(..))
        } else {
            String::new()
        }
    }

    fn flow(&mut self, value: &Value) -> String {
        let parts = members(value).into_iter().map(|(key, inner)| {
            if value.is_array() { self.flow(inner) } else { format!("{key}: {}", self.flow(inner)) }
        });
        let parts = parts.collect::<Vec<_>>().join(", ");
        match value {
            Value::Array(_) => format!("[{parts}]"),
            Value::Object(_) => format!("{{ {parts} }}"),
            Value::String(text)
                if ["a", "two words", "é 😀", "it's"].contains(&text.as_str())
                    && self.rng.bool() =>
            {
                text.clone()
            }
            Value::String(text) if !text.contains(['\n', '\u{85}']) && self.rng.bool() => {
                format!("'{}'", text.replace('\'', "''"))
            }
            other => other.to_string().replace('\u{85}', "\\N"),
        }
    }

    fn entries(&mut self, value: &Value, path: &str, column: usize, mut opening: Option<String>) {
        for (key, inner) in members(value) {
            let (own, margin) = (join(path, &key), " ".repeat(column));
            if opening.is_none() {
                if self.rng.usize(..8) == 0 {
                    let loose = format!("{margin}# loose{}", self.rng.u32(..));
                    self.lines.extend(
                        [String::new(), loose, String::new()].map(|line| (line, path.to_owned())),
                    );
                }
                if self.rng.usize(..4) == 0 {
                    self.lines.push((format!("{margin}# head{}", self.rng.u32(..)), own.clone()));
                }
            }
            let start = opening.take().unwrap_or(margin)
                + &if value.is_array() { "-".to_owned() } else { key + ":" };
            self.entry(inner, own, column, start);
        }
    }

    fn entry(&mut self, value: &Value, path: String, column: usize, mut start: String) {
        let (comment, step, is_item) = (self.comment(), self.rng.usize(2..5), start.ends_with('-'));
        if let Some((name, _, anchor)) = self.anchors.iter().find(|(_, own, _)| own == value) {
            self.shared.push(anchor.clone());
            return self.lines.push((format!("{start} *{name}{comment}"), path));
        }
        let name = (self.rng.usize(..6) == 0).then(|| format!("n{}", self.rng.u32(..)));
        start.extend(name.iter().map(|name| format!(" &{name}")));
        let (margin, text) = (" ".repeat(column + step), value.as_str().unwrap_or_default());
        let has_members = !members(value).is_empty();
        let mut own = Vec::new();
        match self.rng.usize(..8) {
            0..5 if has_members && is_item && name.is_none() && self.rng.bool() => {
                self.entries(value, &path, column + 2, Some(start + " "))
            }
            0..5 if has_members => {
                self.lines.push((start + &comment, path.clone()));
                let step = if value.is_array() && !is_item && self.rng.bool() { 0 } else { step };
                self.entries(value, &path, column + step, None);
            }
            5 if has_members => {
                own.push(format!("{start} {}", if value.is_array() { '[' } else { '{' }));
                for (key, inner) in members(value) {
                    let key = if value.is_array() { String::new() } else { key + ": " };
                    own.push(format!("{margin}{key}{},{}", self.flow(inner), self.comment()));
                }
                own.push(format!("{margin}{}{comment}", if value.is_array() { ']' } else { '}' }));
            }
            0..4 if text.starts_with(char::is_alphabetic) && !text.ends_with("\n\n") => {
                let folds = !text.contains('\n') && self.rng.bool();
                own.push(format!(
                    "{start} {}{}{comment}",
                    if folds { '>' } else { '|' },
                    if text.ends_with('\n') { "" } else { "-" }
                ));
                own.extend(
                    text.split_terminator(if folds { ' ' } else { '\n' })
                        .map(|line| format!("{margin}{line}")),
                );
            }
            4 if text.starts_with("one ") => {
                own.extend([format!("{start} one two"), format!("{margin}three four{comment}")])
            }
            0..3 if value.is_null() => own.push(start + &comment),
            5 if value.is_string() => {
                own.push(format!("{start} !!str {}{comment}", self.flow(value)))
            }
            _ => own.push(format!("{start} {}{comment}", self.flow(value))),
        }
        self.lines.extend(own.into_iter().map(|line| (line, path.clone())));
        self.anchors.extend(name.map(|name| (name, value.clone(), path)));
    }
}

fn paths(value: &Value, path: String, found: &mut Vec<String>) {
    members(value).into_iter().for_each(|(key, inner)| paths(inner, join(&path, &key), found));
    found.push(path);
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn check(seed: u64) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let mut model = json!({ "a": value(rng, 3), "b": value(rng, 3), "c": value(rng, 2) });
    let mut styler = Styler { rng, lines: Vec::new(), anchors: Vec::new(), shared: Vec::new() };
    styler.entries(&model, "", 0, None);
    let Styler { lines, shared, .. } = styler;
    let newline = if rng.usize(..4) == 0 { "\r\n" } else { "\n" };
    let text: String = lines.iter().flat_map(|(line, _)| [line.as_str(), newline]).collect();
    assert_eq!(serde_yaml::from_str::<Value>(&text).unwrap(), model, "{text}");

    let (mut stream, mut touched, mut log) =
        (Stream::parse(&text).unwrap(), Vec::new(), Vec::new());
    let outcome = stream.documents_mut()[0].edit(|root| {
        for _ in 0..rng.usize(1..4) {
            let mut all = Vec::new();
            paths(&model, String::new(), &mut all);
            let (path, new) = (rng.choice(all).unwrap(), value(rng, 2));
            let (parent, step) = path.rsplit_once('/').unwrap_or_default();
            // An edit at an anchor reaches its aliases, and one in a list renumbers what follows.
            let renumbers = |done: &String| {
                done.rsplit_once('/').is_some_and(|(list, last)| {
                    last.parse::<u8>().is_ok() && is_within(&path, list)
                })
            };
            if shared.iter().any(|anchor| is_within(anchor, &path) || is_within(&path, anchor))
                || touched.iter().any(renumbers)
            {
                continue;
            }
            let choice = rng.usize(..4);
            log.push(format!("{choice} {path} {new}"));
            match (choice, model.pointer_mut(&path).unwrap()) {
                (0, Value::Array(items)) => {
                    let index = rng.usize(..=items.len());
                    root.insert(&format!("{path}/{index}"), &new)?;
                    items.insert(index, new);
                    touched.push(format!("{path}/99"));
                }
                (0, Value::Object(entries)) => {
                    root.set(&join(&path, "new"), &new)?;
                    entries.insert("new".into(), new);
                    touched.push(join(&path, "new"));
                }
                (1, Value::Array(items)) => {
                    rng.shuffle(items);
                    root.set(&path, items)?;
                    touched.push(path);
                }
                (2, _) if !path.is_empty() => {
                    root.remove(&path)?;
                    match model.pointer_mut(parent).unwrap() {
                        Value::Array(items) => drop(items.remove(step.parse().unwrap())),
                        other => {
                            drop(other.as_object_mut().unwrap().remove(&step.replace("~1", "/")))
                        }
                    }
                    touched.push(path);
                }
                (_, old) => {
                    root.set(&path, &new)?;
                    *old = new;
                    touched.push(path);
                }
            }
        }
        Ok(())
    });
    let edited = stream.to_string();
    let context = format!("seed {seed}, {log:?}\n{text}\n-----\n{edited}");
    outcome.unwrap_or_else(|error| panic!("{context}\n{error}"));
    assert_eq!(serde_yaml::from_str::<Value>(&edited).ok(), Some(model), "{context}");
    assert!(newline == "\n" || !edited.replace("\r\n", "").contains('\n'), "{context}");

    let mut rest = edited.lines();
    for (line, owner) in
        lines.iter().filter(|(_, owner)| !touched.iter().any(|path| is_within(owner, path)))
    {
        // A line of the edited entry's parent may change, and so may one that has or gains a dash.
        let shares_dash = |path: &String| {
            path.rsplit_once('/').is_some_and(|(parent, _)| {
                is_within(owner, parent) && parent.ends_with(|c: char| c.is_ascii_digit())
            })
        };
        let is_near = touched.iter().any(|path| is_within(path, owner) || shares_dash(path));
        let is_flow_item = line.contains(',') && touched.iter().any(|path| is_within(path, owner));
        match line.rsplit_once("# ") {
            Some((_, comment)) if is_near && !is_flow_item => {
                assert!(edited.contains(comment), "{comment} is lost: {context}")
            }
            _ => assert!(is_near || rest.any(|own| own == line), "{line:?} changed: {context}"),
        }
    }
    edited != text
}

#[test]
fn edits_mean_what_was_intended_and_leave_the_rest() {
    let rounds = std::env::var("ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    assert!((0..rounds).filter(|seed| check(*seed)).count() as u64 > rounds / 2);
}
