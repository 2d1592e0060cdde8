//! Asks git, and keeps it from running what a checkout names. The repository and its index stay as
//! they are.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

/// git sets these for hooks, so that they tie each call to the hook's repository and folder.
const HOOK_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];
/// Each keeps git from writing into the repository, or from running a program that it names.
const SETTINGS: [&str; 5] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "diff.autoRefreshIndex=false",
    "core.hooksPath=/dev/null",
    // A checkout can hold a bare repository, with a configuration of its own.
    "safe.bareRepository=explicit",
];
/// The endings of the keys that name a program which git runs to fetch.
const FETCH_PROGRAMS: [&str; 7] = [
    ".sshcommand",
    ".askpass",
    ".helper",
    ".uploadpack",
    ".gitproxy",
    ".alternaterefscommand",
    ".vcs",
];

pub(super) struct Repository {
    git_dir: PathBuf,
    pub work_tree: PathBuf,
    /// The variables that turn off the programs which its configuration names.
    guards: Vec<(String, String)>,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).current_dir(folder);
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

pub(super) fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let mut run = || {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipe = child.stdin.take();
        std::thread::scope(|scope| {
            scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
            child.wait_with_output()
        })
    };
    let output = run().map_err(|error: io::Error| {
        Diagnostic::new(Code::Io, format!("cannot run git: {error}")).with_help("install it")
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().next().unwrap_or("the revisions have no common ancestor");
    Err(Diagnostic::new(Code::Usage, format!("git failed: {cause}"))
        .with_help("name a revision of this repository; a shallow clone must fetch it first"))
}

fn line(command: &mut Command) -> Result<String, Diagnostic> {
    Ok(String::from_utf8_lossy(&output(command, &[])?).trim_end_matches(['\r', '\n']).to_owned())
}

/// The files and folders under `root` that git ignores. Outside a repository there are none.
#[cfg(feature = "cli")]
pub(in crate::commands) fn ignored_paths(root: &Path) -> Vec<PathBuf> {
    let arguments =
        ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = output(git(root).args(arguments), &[]).unwrap_or_default();
    let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| root.join(path_of(name))).collect()
}

/// `listed` has the scope and the key of each setting, each followed by a zero byte.
fn guards(listed: &str) -> Vec<(String, String)> {
    let fields = Vec::from_iter(listed.split('\0'));
    // The caller's own settings come by these variables too, as a CI job's token may.
    let mut count: usize =
        std::env::var("GIT_CONFIG_COUNT").ok().and_then(|it| it.parse().ok()).unwrap_or(0);
    let mut protocols = "file:git:http:https:ssh";
    let mut guards = Vec::new();
    for setting in fields.chunks_exact(2) {
        let (scope, key) = (setting[0], setting[1]);
        // `.gitattributes` chooses a filter, whoever has defined it. Empty also reads as `false`.
        if key.starts_with("filter.") {
            guards.push((format!("GIT_CONFIG_KEY_{count}"), key.to_owned()));
            guards.push((format!("GIT_CONFIG_VALUE_{count}"), String::new()));
            count += 1;
        }
        // A partial clone fetches what it lacks.
        let is_of_checkout = matches!(scope, "local" | "worktree");
        if is_of_checkout && FETCH_PROGRAMS.iter().any(|ending| key.ends_with(ending)) {
            protocols = "none";
        }
    }
    guards.push(("GIT_CONFIG_COUNT".to_owned(), count.to_string()));
    guards.push(("GIT_ALLOW_PROTOCOL".to_owned(), protocols.to_owned()));
    guards
}

pub(super) fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}

impl Repository {
    fn new(git_dir: PathBuf, work_tree: PathBuf) -> Self {
        let unguarded = Self { git_dir, work_tree, guards: Vec::new() };
        let listed = output(
            unguarded.git().args(["config", "--list", "--name-only", "--show-scope", "-z"]),
            &[],
        );
        Self { guards: guards(&String::from_utf8_lossy(&listed.unwrap_or_default())), ..unguarded }
    }

    pub fn containing(folder: &Path) -> Result<Self, Diagnostic> {
        let mut command = git(folder);
        // A repository that lies apart from its files can be found only by these.
        if let (Some(git_dir), Some(work_tree)) =
            (std::env::var_os("GIT_DIR"), std::env::var_os("GIT_WORK_TREE"))
        {
            command
                .env("GIT_DIR", canonical(git_dir.as_ref()))
                .env("GIT_WORK_TREE", canonical(work_tree.as_ref()));
        }
        let folders = line(command.args(["rev-parse", "--show-toplevel", "--absolute-git-dir"]))?;
        let (work_tree, git_dir) = folders.split_once('\n').unwrap_or_default();
        Ok(Self::new(canonical(git_dir.as_ref()), canonical(work_tree.as_ref())))
    }

    pub fn git(&self) -> Command {
        // A submodule may be gone from the work tree, and still be in the repository.
        let folder = if self.work_tree.is_dir() { &self.work_tree } else { &self.git_dir };
        let mut command = git(folder);
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", folder);
        command.envs(self.guards.iter().map(|(name, value)| (name, value)));
        command
    }

    /// `A...` is the merge base of `A` and `HEAD`, as for `git diff`.
    pub fn resolve(&self, revision: &str) -> Result<String, Diagnostic> {
        match revision.split_once("...") {
            None => Ok(revision.to_owned()),
            Some((base, "" | "HEAD")) => {
                line(self.git().args(["merge-base", "--end-of-options", base, "HEAD"]))
            }
            Some((base, _)) => Err(Diagnostic::new(
                Code::Usage,
                "the new side of a diff is always the files on disk",
            )
            .with_help(format!("write `{base}...`"))),
        }
    }

    /// Where a file or a folder was at a revision, if git sees it as moved since.
    pub fn former_paths(&self, revision: &str, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let arguments = [
            "diff",
            "-M",
            "--diff-filter=R",
            "--name-status",
            "-z",
            "--no-relative",
            "--end-of-options",
            revision,
            "--",
        ];
        let listed = output(self.git().args(arguments), &[])?;
        let fields: Vec<&[u8]> = listed.split(|byte| *byte == 0).collect();
        let mut former = Vec::new();
        for rename in fields.chunks_exact(3) {
            let (old, new) = (path_of(rename[1]), path_of(rename[2]));
            if let Ok(below) = new.strip_prefix(path) {
                // A file that also moved within the folder says nothing of where the folder was.
                let folder = old
                    .ancestors()
                    .nth(below.components().count())
                    .filter(|_| old.ends_with(below));
                former.extend(folder.map(Path::to_owned));
            }
        }
        former.sort();
        former.dedup();
        Ok(former)
    }

    /// The repositories that may have the commits of the submodule at `path`.
    /// `checkout` has the `.gitmodules` that names it.
    pub fn submodule(&self, path: &Path, checkout: &Path) -> Vec<Self> {
        let work_tree = self.work_tree.join(path);
        let mut git_dirs = Vec::new();
        if work_tree.join(".git").exists() {
            git_dirs.extend(
                line(git(&work_tree).args(["rev-parse", "--absolute-git-dir"])).map(PathBuf::from),
            );
        }
        let listed = output(
            self.git().args(["config", "-z", "--list", "--file"]).arg(checkout.join(".gitmodules")),
            &[],
        );
        let listed = String::from_utf8_lossy(&listed.unwrap_or_default()).into_owned();
        for (key, value) in listed.split('\0').filter_map(|setting| setting.split_once('\n')) {
            let name = key.strip_prefix("submodule.").and_then(|rest| rest.strip_suffix(".path"));
            if let Some(name) = name.filter(|name| Path::new(value) == path && !name.contains(".."))
            {
                // A linked worktree has its own copies, and the main one's are two levels up.
                git_dirs.extend(
                    ["modules", "../../modules"]
                        .map(|modules| self.git_dir.join(modules).join(name)),
                );
            }
        }
        git_dirs.retain(|git_dir| git_dir.is_dir());
        git_dirs.into_iter().map(|git_dir| Self::new(git_dir, work_tree.clone())).collect()
    }
}
