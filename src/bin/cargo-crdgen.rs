//! `cargo crdgen`: runs the `crdgen` that is installed beside it.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    // cargo passes the subcommand's name first.
    arguments.next_if(|first| first == "crdgen");
    let beside = std::env::current_exe()
        .map(|program| program.with_file_name(format!("crdgen{}", std::env::consts::EXE_SUFFIX)));
    let program = beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| "crdgen".into());
    match Command::new(program).args(arguments).status() {
        Ok(status) => status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(2).into(),
        Err(error) => {
            eprintln!(
                "error[io]: cannot run `crdgen`: {error}\n  = help: install it beside `cargo-crdgen`"
            );
            2.into()
        }
    }
}
