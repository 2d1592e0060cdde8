//! Which kinds a run takes, and what its stages do to them.

mod first_run;
mod manifest_files;
mod overriders;
mod overrides;
