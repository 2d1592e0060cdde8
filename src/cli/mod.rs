//! The `crdgen` command.

mod adopt;
mod controller_gen;
mod diff;
mod docs;
mod fix;
mod formats;
mod generate;
mod lint;
mod lsp;
mod markers;
mod overrides;
mod permissions;
mod report;
mod sample;
mod schema;
mod source;
mod uri;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  crdgen init                        set a project up to keep the CRDs that it commits
  crdgen generate -o crds            write a file for each kind
  crdgen generate -o crds --check    fail if those files are out of date
  crdgen validate examples           say which objects the server would refuse
  crdgen diff --base main...         list what this branch breaks
  crdgen rbac:roleName=manager-role crd webhook paths=./... output:dir=config
                                     controller-gen's form works too

Exit status: 0 fine; 1 faults, findings or drift; 2 wrong usage or I/O.";

/// Generates Kubernetes CRDs from Rust API types, without compiling them.
#[derive(Parser)]
#[command(
    name = "crdgen",
    version,
    after_help = EXAMPLES
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    reporting: report::Reporting,
}

// To describe the flags of all commands would take a tenth of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Add the settings that reproduce a project's committed CRDs to its Cargo.toml
    #[command(after_help = "Examples:\n  crdgen init --dry-run\n  crdgen init crates/api")]
    Init(adopt::Init),
    /// Write the CRDs of the kinds in Rust source
    #[command(
        after_help = "Examples:\n  crdgen generate > crds.yaml\n  crdgen generate api -o config/crd --rbac config/rbac --prune\n  crdgen generate --kind Backup --format json"
    )]
    Generate(Box<generate::Generate>),
    /// Report what the API server would refuse, in Rust source or in CRD files
    #[command(after_help = "Examples:\n  crdgen lint\n  helm template chart | crdgen lint -")]
    Lint(lint::Lint),
    /// Give the API server's verdict on objects, with no cluster
    #[command(
        after_help = "Examples:\n  crdgen validate examples README.md\n  crdgen validate new.yaml --old old.yaml --api config/crd"
    )]
    Validate(validate::Validate),
    /// Print a valid object of a kind, with each field's description
    #[command(
        after_help = "Examples:\n  crdgen sample Backup > backup.yaml\n  crdgen sample Gateway --api config/crd --full"
    )]
    Sample(sample::Sample),
    /// Write JSON Schemas, for editors and kubeconform
    #[command(after_help = "Examples:\n  crdgen schema -o schemas")]
    Schema(schema::Schema),
    /// Show that crdgen's CRDs equal those that your binary prints
    #[command(after_help = "Examples:\n  cargo run --bin crdgen | crdgen verify --from -")]
    Verify(adopt::Verify),
    /// List what a new release of the API breaks, and exit 1 if anything
    #[command(
        after_help = "Examples:\n  crdgen diff old/crds new/crds\n  crdgen diff --base origin/main... --format markdown --allow removed-field:spec.legacy"
    )]
    Diff(diff::Diff),
    /// List what a program needs of the API server, or audit its roles
    #[command(
        after_help = "Examples:\n  crdgen permissions --bin operator\n  helm template chart | crdgen permissions --against -"
    )]
    Permissions(permissions::Permissions),
    /// Write the API reference, in Markdown
    #[command(
        after_help = "Examples:\n  crdgen docs -o docs/api.md\n  crdgen docs config/crd -o docs"
    )]
    Docs(docs::Docs),
    /// Apply a Karmada override policy to manifests, and keep their comments
    #[command(
        after_help = "Examples:\n  crdgen override -f policy.yaml < app.yaml\n  crdgen override -f policy.yaml --cluster east --in-place deploy/*.yaml"
    )]
    Override(overrides::Override),
    /// `generate --in-place`, by controller-gen's name
    #[command(after_help = "Examples:\n  crdgen schemapatch -o deploy")]
    Schemapatch(Box<generate::Generate>),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = "Examples:\n  crdgen lsp --all-features")]
    Lsp(lsp::Lsp),
    /// List the markers, or explain one
    #[command(after_help = "Examples:\n  crdgen markers MaxLength")]
    Markers(markers::Markers),
    /// Print a shell's completions
    #[command(after_help = "Examples:\n  source <(crdgen completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `crdgen` command on the process's arguments.
pub fn main() -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if words
        .iter()
        .take_while(|word| !Command::has_subcommand(word) && *word != "help")
        .any(|word| controller_gen::is_option(word))
    {
        let command = controller_gen::ControllerGen::parse();
        return command.reporting.finish(command.run());
    }
    let Arguments { command, reporting } = match overrides::is_function_call() {
        true => Arguments::parse_from(["crdgen", "override"]),
        false => Arguments::parse(),
    };
    let outcome = match command {
        Command::Init(command) => command.run(&reporting),
        Command::Verify(command) => command.run(&reporting),
        Command::Generate(command) => command.run(&reporting),
        Command::Lint(command) => command.run(&reporting),
        Command::Validate(command) => command.run(&reporting),
        Command::Sample(command) => command.run(&reporting),
        Command::Schema(command) => command.run(&reporting),
        Command::Diff(command) => command.run(&reporting),
        Command::Permissions(command) => command.run(&reporting),
        Command::Docs(command) => command.run(&reporting),
        Command::Override(command) => command.run(&reporting),
        Command::Schemapatch(mut command) => {
            command.in_place = true;
            command.run(&reporting)
        }
        Command::Lsp(command) => command.run(&reporting),
        Command::Markers(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "crdgen", &mut script);
            report::print(&String::from_utf8_lossy(&script))
        }
    };
    reporting.finish(outcome)
}
