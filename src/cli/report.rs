//! The flags that every command takes, and all printing.

use std::cell::RefCell;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::{Code, Diagnostic, Generator, Output, Severity};
use clap::{Args, ColorChoice, ValueEnum};
use crdgen_base::diagnostic::printable_lines;
use crdgen_base::diagnostic::{Colour, DiagnosticExt};

use crate::cli::formats;

const MOST_SHOWN: usize = 500;

#[derive(Args)]
#[command(next_help_heading = "Diagnostics")]
pub struct Reporting {
    /// Silence a code, everywhere or at one field such as `spec.name`
    #[arg(long, global = true, value_name = "CODE[:PATH]")]
    allow: Vec<String>,
    /// Turn on advice from the Kubernetes API conventions
    #[arg(long, global = true, value_name = "conventions", value_parser = ["conventions"], hide_possible_values = true)]
    warn: Vec<String>,
    /// Fail on warnings
    #[arg(long, global = true, value_name = "warnings", value_parser = ["warnings"], hide_possible_values = true)]
    deny: Option<String>,
    /// Let the project read and write under this folder, outside its repository
    #[arg(long, global = true, value_name = "DIR")]
    trust: Vec<std::path::PathBuf>,
    /// How diagnostics are printed, on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Whether diagnostics have colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// What goes in the one SARIF log, at the end.
    #[arg(skip)]
    logged: RefCell<Vec<Diagnostic>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
    Short,
    Github,
    Sarif,
}

pub enum Failure {
    Run(crate::Error),
    /// A fault of the command itself, and its remedy.
    Command(Code, String, String),
    /// There are findings, and they have been printed.
    Reported,
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::Run(error)
    }
}

/// Prints to standard output. A reader that has had enough, such as `head`, is no fault.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::Command(
            Code::Io,
            format!("cannot write to standard output: {error}"),
            "redirect it elsewhere".into(),
        )),
        _ => Ok(()),
    }
}

impl Reporting {
    /// For a command that makes one run.
    pub fn generator(&self) -> Generator {
        let mut generator = self.lasting_generator();
        generator.request.ends_process = true;
        generator
    }

    /// For one that makes many, and so must free each.
    pub fn lasting_generator(&self) -> Generator {
        let generator =
            self.allow.iter().fold(Generator::new(), |generator, code| generator.allow(code));
        let generator =
            self.warn.iter().fold(generator, |generator, advice| generator.warn(advice));
        let generator = self.trust.iter().fold(generator, Generator::trust);
        if self.deny.is_some() { generator.deny_warnings(true) } else { generator }
    }

    pub fn show(&self, diagnostics: &[Diagnostic]) {
        let is_human = self.message_format == MessageFormat::Human;
        let shown = if is_human { diagnostics.len().min(MOST_SHOWN) } else { diagnostics.len() };
        // Errors come first when some must be left out.
        let mut diagnostics = Vec::from_iter(diagnostics);
        if shown < diagnostics.len() {
            diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity()));
            let more = diagnostics.split_off(shown).len();
            write_error(&format!(
                "note: {more} more diagnostics are left out; `--message-format json` gives all\n"
            ));
        }
        for diagnostic in diagnostics {
            self.emit(diagnostic);
        }
    }

    pub fn colour(&self, stream: &impl anstream::stream::RawStream) -> Colour {
        let has_colour = match self.color {
            ColorChoice::Auto => {
                anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        };
        if has_colour { Colour::On } else { Colour::Off }
    }

    pub fn note(&self, code: Code, message: &str) {
        if !self.allow.iter().any(|allowed| allowed == code.name()) {
            self.emit(&Diagnostic::new(code, message).with_severity(Severity::Note));
        }
    }

    /// Shows the warnings, and checks, prints or writes.
    pub fn deliver(&self, output: &Output, only_check: bool) -> Result<(), Failure> {
        self.show(output.warnings());
        match output.text() {
            _ if only_check => Ok(output.check()?),
            Some(text) => print(text),
            None => Ok(output.write()?),
        }
    }

    fn emit(&self, diagnostic: &Diagnostic) {
        match self.message_format {
            MessageFormat::Human => {
                let text = diagnostic.render(self.colour(&io::stderr()));
                let gap = if text.contains('\n') { "\n" } else { "" };
                write_error(&format!("{text}\n{gap}"));
            }
            MessageFormat::Json => write_error(&format!("{}\n", formats::json(diagnostic))),
            MessageFormat::Short => write_error(&format!("{}\n", formats::short(diagnostic))),
            MessageFormat::Github => write_error(&format!("{}\n", formats::github(diagnostic))),
            MessageFormat::Sarif => self.logged.borrow_mut().push(diagnostic.clone()),
        }
    }

    /// Says what is left to say, and gives the exit status.
    pub fn finish(&self, outcome: Result<(), Failure>) -> ExitCode {
        let status = outcome.map_or_else(|failure| self.fail(&failure), |()| ExitCode::SUCCESS);
        if self.message_format == MessageFormat::Sarif {
            write_error(&format!("{:#}\n", formats::sarif(&self.logged.take())));
        }
        status
    }

    pub fn fail(&self, failure: &Failure) -> ExitCode {
        match failure {
            Failure::Reported => ExitCode::FAILURE,
            Failure::Run(error) => {
                print(&printable_lines(error.diff().unwrap_or_default())).ok();
                self.show(error.diagnostics());
                error.exit_code().into()
            }
            Failure::Command(code, message, help) => {
                self.emit(
                    &Diagnostic::new(*code, message).with_severity(Severity::Error).with_help(help),
                );
                2.into()
            }
        }
    }
}

fn write_error(text: &str) {
    // With standard error gone, the exit status is all that is left to say it.
    io::stderr().write_all(text.as_bytes()).ok();
}
