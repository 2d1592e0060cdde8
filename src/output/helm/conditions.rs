//! Puts each rule that has a condition inside the chart's `if`, and takes it out again.
//!
//! Both go by lines, in crdgen's own layout: a rule starts with `- ` at the margin, and the names
//! of its condition are its last key.

use std::collections::BTreeMap;

use crate::manifest::WHEN;

const IF: &str = "{{- if ";
/// The comment that holds the names, so that the way back needs no settings.
const NAMES: (&str, &str) = (" }}{{/* when ", " */}}");
const END: &str = "{{- end }}";
const NAME_ITEM: &str = "  - ";

pub(super) fn wrap(yaml: &str, tests: &BTreeMap<String, String>) -> String {
    let key = format!("  {WHEN}:\n");
    let (mut out, mut rule_start) = (String::new(), 0);
    let mut lines = yaml.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("- ") {
            rule_start = out.len();
        }
        if line != key {
            out += line;
            continue;
        }
        let items = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(NAME_ITEM)));
        let names = Vec::from_iter(
            items.map(|line| line[NAME_ITEM.len()..].trim_end().trim_matches(['"', '\''])),
        );
        let head =
            format!("{IF}{}{}{}{}\n", test_of(&names, tests), NAMES.0, names.join(" "), NAMES.1);
        out.insert_str(rule_start, &head);
        out.extend([END, "\n"]);
    }
    out
}

/// Only a stored file can have a name that the settings lack.
fn test_of(names: &[&str], tests: &BTreeMap<String, String>) -> String {
    let test = |name: &str| tests.get(name).map_or("false", |test| test.trim());
    match names {
        [only] => test(only).to_owned(),
        all => {
            format!("and{}", String::from_iter(all.iter().map(|name| format!(" ({})", test(name)))))
        }
    }
}

pub(super) fn unwrap(template: &str) -> String {
    let (mut out, mut open) = (String::new(), None);
    for line in template.split_inclusive('\n') {
        let head = line.trim_end().strip_prefix(IF).and_then(|rest| rest.strip_suffix(NAMES.1));
        if let Some((_, names)) = head.and_then(|head| head.rsplit_once(NAMES.0)) {
            open = Some(names);
        } else if let Some(names) = open.take_if(|_| line.trim_end() == END) {
            out += &format!("  {WHEN}:\n");
            out.extend(names.split(' ').map(|name| format!("{NAME_ITEM}\"{name}\"\n")));
        } else {
            out += line;
        }
    }
    out
}
