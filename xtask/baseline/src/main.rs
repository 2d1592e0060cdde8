//! Parses each file that it is given, as Rust or as YAML, and does nothing more.

use std::hint::black_box;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        if path.ends_with(".rs") {
            black_box(syn::parse_file(&text)?);
        } else {
            for event in granit_parser::Parser::new_from_str(&text) {
                black_box(event?);
            }
        }
    }
    Ok(())
}
