//! controller-gen's command line: `crdgen crd rbac:roleName=NAME paths=./... output:dir=DIR`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Artifact, Code, Generator};
use clap::Parser;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::With;
use crate::commands::generate::generate_together;
use crate::pipeline::on_large_stack;

/// Each generator, with its options.
const GENERATORS: &[(&str, &[&str])] = &[
    (
        "crd",
        &[
            "allowDangerousTypes",
            "crdVersions",
            "deprecatedV1beta1CompatibilityPreserveUnknownFields",
            "generateEmbeddedObjectMeta",
            "headerFile",
            "ignoreUnexportedFields",
            "maxDescLen",
            "omitToolVersion",
            "year",
        ],
    ),
    ("rbac", &["roleName", "fileName", "headerFile", "year"]),
    ("webhook", &["headerFile", "year"]),
    ("schemapatch", &["manifests", "generateEmbeddedObjectMeta", "maxDescLen"]),
    ("object", &["headerFile", "year"]),
    ("applyconfiguration", &["externalApplyConfigurations", "headerFile"]),
];

/// Runs generators as controller-gen does.
#[derive(Parser)]
#[command(name = "crdgen", version)]
pub struct ControllerGen {
    /// Generators (`crd`, `rbac:roleName=NAME`, `webhook`, `schemapatch:manifests=DIR`), `paths=./...`, and output
    /// rules (`output:stdout`, `output:none`, `output:dir=DIR`, `output:crd:artifacts:config=DIR`)
    #[arg(value_name = "OPTION")]
    options: Vec<String>,
    /// Write nothing; print a diff and exit 1 if the output is not up to date
    #[arg(long)]
    check: bool,
    /// Cargo features to turn on, parted by commas
    #[arg(long, short = 'F', value_delimiter = ',')]
    features: Vec<String>,
    /// Never have cargo download a dependency's source
    #[arg(long)]
    offline: bool,
    /// For Go code; it has no effect
    #[arg(long, value_name = "TAGS")]
    load_build_tags: Vec<String>,
    #[command(flatten)]
    pub reporting: Reporting,
}

type Options = BTreeMap<String, String>;

/// Whether an argument is one of controller-gen's, as opposed to a command or a flag.
pub fn is_option(argument: &str) -> bool {
    let (head, _) = split_head(argument);
    argument != "schemapatch"
        && (["paths", "output"].contains(&head) || GENERATORS.iter().any(|(name, _)| *name == head))
}

fn split_head(argument: &str) -> (&str, &str) {
    let argument = argument.trim_start_matches('+');
    argument.split_once([':', '=']).unwrap_or((argument, ""))
}

fn usage(cause: String, help: impl Into<String>) -> Failure {
    Failure::Command(Code::Usage, cause, help.into())
}

fn unknown(what: &str, word: &str, known: &[&str]) -> Failure {
    let help = match crdgen_markers::closest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("give one of {}", known.join(", ")),
    };
    usage(format!("there is no {what} `{word}`"), help)
}

/// Splits at marks that are outside quotes and braces.
fn split<'a>(text: &'a str, marks: &'a [char]) -> impl Iterator<Item = &'a str> {
    let (mut depth, mut quote) = (0, None);
    let parts = text.split(move |c| {
        match (quote, c) {
            (None, '"' | '`') => quote = Some(c),
            (Some(opener), _) if opener == c => quote = None,
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            _ => {}
        }
        quote.is_none() && depth == 0 && marks.contains(&c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

fn bare(value: &str) -> &str {
    value.trim_matches(['"', '`'])
}

fn items(value: &str) -> impl Iterator<Item = &str> {
    split(value.trim_start_matches('{').trim_end_matches('}'), &[';', ','])
        .flat_map(|item| bare(item).split(';'))
}

fn options(text: &str, known: &[&str]) -> Result<Options, Failure> {
    let option = |pair: &str| match pair
        .split_once('=')
        .map(|(key, value)| (key.trim_end_matches(':'), value))
    {
        Some((key, value)) if known.contains(&key) => Ok((key.to_owned(), bare(value).to_owned())),
        Some((key, _)) => Err(unknown("option", key, known)),
        None => Err(usage(format!("`{pair}` has no value"), "write it as `name=value`")),
    };
    split(text, &[',']).map(option).collect()
}

/// `None` for no output at all.
fn output_rule(rule: &str) -> Result<Option<PathBuf>, Failure> {
    match split_head(rule) {
        ("none", "") => Ok(None),
        ("stdout", "") => Ok(Some("-".into())),
        // The slash makes it a folder, whatever its name.
        ("dir", dir) if !dir.is_empty() => {
            Ok(Some(Path::new(bare(dir.trim_start_matches('='))).join("")))
        }
        ("artifacts", rest) => match options(rest, &["config", "code"])?.remove("config") {
            Some(dir) => Ok(Some(Path::new(&dir).join(""))),
            None if rest.contains("code") => Ok(None),
            None => Err(usage(
                "`output:artifacts` needs `config`".into(),
                "write `output:artifacts:config=DIR`",
            )),
        },
        (other, _) => {
            Err(unknown("output rule", other, &["artifacts", "dir=DIR", "stdout", "none"]))
        }
    }
}

fn value<T: std::str::FromStr>(
    options: &Options,
    key: &str,
    form: &str,
) -> Result<Option<T>, Failure> {
    options
        .get(key)
        .map(|text| {
            text.parse()
                .map_err(|_| usage(format!("`{key}` cannot be `{text}`"), format!("give {form}")))
        })
        .transpose()
}

impl ControllerGen {
    pub fn run(&self) -> Result<(), Failure> {
        let names: Vec<&str> = GENERATORS.iter().map(|(name, _)| *name).collect();
        let mut base = self
            .reporting
            .generator()
            .features(&self.features)
            .with(self.offline.then_some(true), Generator::offline);
        let (mut asked, mut rules) = (Vec::new(), BTreeMap::new());
        for option in &self.options {
            match split_head(option) {
                ("paths", paths) => {
                    base = base.with(
                        items(paths.trim_start_matches('='))
                            .map(|path| Path::new(".").join(path.trim_end_matches("..."))),
                        Generator::path,
                    )
                }
                ("output", rule) => match split_head(rule) {
                    (name, rule) if names.contains(&name) => {
                        drop(rules.insert(name, output_rule(rule)?))
                    }
                    _ => drop(rules.insert("", output_rule(rule)?)),
                },
                (name, rest) => {
                    let (_, known) = GENERATORS
                        .iter()
                        .find(|(known, _)| *known == name)
                        .ok_or_else(|| unknown("generator", name, &names))?;
                    asked.push((name, options(rest, known)?));
                }
            }
        }
        if asked.is_empty() {
            return Err(usage(
                "no generator is named".into(),
                "add `crd`, `rbac:roleName=NAME` or `webhook`",
            ));
        }
        if let Some(name) = rules
            .keys()
            .find(|name| !name.is_empty() && asked.iter().all(|(known, _)| known != *name))
        {
            return Err(usage(
                format!("an output rule is for `{name}`, which is not run"),
                format!("add `{name}`, or remove the rule"),
            ));
        }

        let (mut to_files, mut others) = (Vec::new(), Vec::new());
        for (name, options) in &asked {
            if matches!(*name, "object" | "applyconfiguration") {
                self.reporting
                    .note(Code::GoOnly, &format!("`{name}` makes only Go code, so it is skipped"));
                continue;
            }
            let rule = rules
                .get(name)
                .or(rules.get(""))
                .cloned()
                .unwrap_or_else(|| Some(Path::new("config").join(name)));
            let place = rule.as_deref().unwrap_or("-".as_ref());
            let generator = configure(base.clone(), name, options, place)?;
            if place == Path::new("-") {
                others.push((generator, rule.is_some()));
            } else {
                to_files.push(generator);
            }
        }
        self.generate(&to_files, &others)
    }

    /// Each of the `others` comes with whether its text is printed, or only checked.
    fn generate(
        &self,
        to_files: &[Generator],
        others: &[(Generator, bool)],
    ) -> Result<(), Failure> {
        let mut outcomes =
            Vec::from_iter(others.iter().map(|(it, is_wanted)| (it.generate(), *is_wanted)));
        if !to_files.is_empty() {
            let requests = Vec::from_iter(to_files.iter().map(|generator| &generator.request));
            outcomes.push((on_large_stack(|| generate_together(&requests)), true));
        }

        // Nothing is delivered unless every generator succeeds.
        let errors = outcomes.iter().filter_map(|(outcome, _)| outcome.as_ref().err());
        let mut failures = Vec::from_iter(errors.cloned().map(Failure::from));
        if let Some(last) = failures.pop() {
            for failure in &failures {
                self.reporting.fail(failure);
            }
            return Err(last);
        }
        for (outcome, is_wanted) in outcomes {
            let output = outcome?;
            if is_wanted {
                self.reporting.deliver(&output, self.check)?;
            } else {
                self.reporting.show(output.warnings());
            }
        }
        Ok(())
    }
}

fn configure(
    generator: Generator,
    name: &str,
    options: &Options,
    output: &Path,
) -> Result<Generator, Failure> {
    let flag = |key| value::<bool>(options, key, "`true` or `false`");
    // Floats need no permission, and serde decides which fields count.
    flag("allowDangerousTypes").and(flag("ignoreUnexportedFields"))?;
    if options
        .get("crdVersions")
        .is_some_and(|versions| items(versions).any(|version| version != "v1"))
    {
        return Err(usage("CRDs can only be of version `v1`".into(), "remove `crdVersions`"));
    }
    let preserves = flag("deprecatedV1beta1CompatibilityPreserveUnknownFields")?;
    if preserves == Some(true) {
        return Err(usage(
            "the server refuses `preserveUnknownFields: true`".into(),
            "mark fields `+kubebuilder:pruning:PreserveUnknownFields` instead",
        ));
    }
    let required = |key: &str| {
        options.get(key).ok_or_else(|| {
            usage(format!("`{name}` needs `{key}`"), format!("write `{name}:{key}=VALUE`"))
        })
    };
    let (artifact, generator) = match name {
        "rbac" => (Artifact::Rbac, generator.role_name(required("roleName")?)),
        "webhook" => (Artifact::Webhook, generator),
        "schemapatch" => (Artifact::Crd, generator.patch_from(required("manifests")?)),
        _ => (Artifact::Crd, generator),
    };
    let output = match options.get("fileName").filter(|_| output != Path::new("-")).map(Path::new) {
        Some(file)
            if file.file_name() == Some(file.as_os_str())
                && file.extension().is_some_and(|extension| {
                    extension == "yaml" || extension == "yml" || extension == "json"
                }) =>
        {
            output.join(file)
        }
        Some(file) => {
            return Err(usage(
                format!("`{}` is no name for a manifest", file.display()),
                "give a name with no folder that ends in `.yaml`",
            ));
        }
        None => output.to_owned(),
    };
    Ok(generator
        .generators([artifact])
        .output_of(artifact, output)
        .with(options.get("headerFile"), Generator::header_file)
        .with(options.get("year"), Generator::header_year)
        .with(preserves.map(|_| true), Generator::explicit_pruning)
        .with(flag("generateEmbeddedObjectMeta")?, Generator::embedded_metadata)
        .with(value(options, "maxDescLen", "a whole number")?, Generator::max_desc_len))
}
