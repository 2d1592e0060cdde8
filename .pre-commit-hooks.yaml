- id: crdgen
  name: crdgen generate
  description: Regenerates the manifests that the crate's settings name, or those under an `-o` in `args`.
  entry: crdgen generate
  language: rust
  pass_filenames: false
  files: (\.rs|\.ya?ml|\.json|Cargo\.(toml|lock))$
- id: crdgen-check
  name: crdgen generate --check
  description: Fails if the generated files are out of date.
  entry: crdgen generate --check
  language: rust
  pass_filenames: false
  files: (\.rs|\.ya?ml|\.json|\.md|Cargo\.(toml|lock))$
