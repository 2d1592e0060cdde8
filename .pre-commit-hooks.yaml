# Both always run, for pre-commit passes over a commit that only deletes a file.
- id: crdgen
  name: crdgen generate
  description: Regenerates the manifests that the crate's settings name, or those under an `-o` in `args`.
  # pre-commit sees only changes to tracked files, so a new one must fail the hook by itself.
  entry: crdgen generate --exit-code
  language: rust
  pass_filenames: false
  always_run: true
- id: crdgen-check
  name: crdgen generate --check
  description: Fails if the generated files are out of date.
  entry: crdgen generate --check
  language: rust
  pass_filenames: false
  always_run: true
