//! `cargo xtask gen-crds [--check]`.

use std::path::Path;

fn main() -> Result<(), crdgen::Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let check = arguments == ["gen-crds", "--check"];
    if !check && arguments != ["gen-crds"] {
        eprintln!("usage: cargo xtask gen-crds [--check]");
        std::process::exit(2);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let output = crdgen::Generator::new().path(root).prune(true).generate()?;
    for warning in output.warnings() {
        eprintln!("{warning}\n");
    }
    if check { output.check() } else { output.write() }
}
