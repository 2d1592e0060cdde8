//! How CEL spells the names of properties.

const CEL_RESERVED: &[&str] = &[
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// A property's name as a CEL rule spells it.
pub fn cel_name(name: &str) -> String {
    if CEL_RESERVED.contains(&name) {
        return format!("__{name}__");
    }
    name.replace("__", "__underscores__")
        .replace('.', "__dot__")
        .replace('-', "__dash__")
        .replace('/', "__slash__")
}

/// The property that a rule spells so.
#[cfg(feature = "cel")]
pub(crate) fn json_name(spelt: &str) -> std::borrow::Cow<'_, str> {
    if !spelt.contains("__") {
        return spelt.into();
    }
    let word = spelt.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(reserved) = word.filter(|word| CEL_RESERVED.contains(word)) {
        return reserved.into();
    }
    let escapes = [("dot__", "."), ("dash__", "-"), ("slash__", "/"), ("underscores__", "__")];
    let (mut name, mut rest) = (String::new(), spelt);
    while let Some((plain, after)) = rest.split_once("__") {
        name += plain;
        let escape =
            escapes.iter().find_map(|(escape, text)| Some((*text, after.strip_prefix(escape)?)));
        let text;
        (text, rest) = escape.unwrap_or(("_", &rest[plain.len() + 1..]));
        name += text;
    }
    (name + rest).into()
}
