//! How Go, and so Kubernetes, reads what Rust reads otherwise.

/// A decimal float as `strconv.ParseFloat` takes it, with a `_` only between two digits.
pub fn float(text: &str) -> Option<f64> {
    let is_digit = |c: char| c.is_ascii_digit();
    let parts_digits = |(at, _): (usize, &str)| {
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    text.match_indices('_').all(parts_digits).then(|| text.replace('_', "").parse().ok())?
}
