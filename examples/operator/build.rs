fn main() -> Result<(), crdgen::Error> {
    crdgen::Generator::from_build_script()?.generate()?.write()
}
