use crdgen::{Artifact, Generator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This copy is compiled in. The committed files are left to the xtask.
    let generator =
        Generator::from_build_script()?.output_of(Artifact::Rust, std::env::var("OUT_DIR")?);
    Ok(generator.generate()?.write()?)
}
