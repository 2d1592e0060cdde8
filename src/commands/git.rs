//! The files of a git revision, in a temporary folder. The repository and its index stay as they are.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use tempfile::TempDir;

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
const SUBMODULE_MODE: &str = "160000";

pub(super) struct Checkout {
    /// Those of the paths that the revision has, under the names that they had there.
    pub paths: Vec<PathBuf>,
    pub notes: Vec<Diagnostic>,
    pub root: PathBuf,
    revision: String,
    scratch: TempDir,
}

struct Repository {
    git_dir: PathBuf,
    work_tree: PathBuf,
    /// The variables that turn off the programs which its configuration names.
    guards: Vec<(String, String)>,
}

/// One line of an index.
struct Entry<'a> {
    mode: &'a str,
    object: &'a str,
    name: &'a [u8],
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).current_dir(folder);
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, Diagnostic> {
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
pub(super) fn ignored_paths(root: &Path) -> Vec<PathBuf> {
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

fn path_of(name: &[u8]) -> PathBuf {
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

    fn containing(folder: &Path) -> Result<Self, Diagnostic> {
        let ask = |question: &str| {
            let mut command = git(folder);
            // A repository that lies apart from its files can be found only by these.
            if let (Some(git_dir), Some(work_tree)) =
                (std::env::var_os("GIT_DIR"), std::env::var_os("GIT_WORK_TREE"))
            {
                command
                    .env("GIT_DIR", canonical(git_dir.as_ref()))
                    .env("GIT_WORK_TREE", canonical(work_tree.as_ref()));
            }
            line(command.args(["rev-parse", question])).map(|path| canonical(path.as_ref()))
        };
        let work_tree = ask("--show-toplevel")?;
        Ok(Self::new(ask("--absolute-git-dir")?, work_tree))
    }

    fn git(&self) -> Command {
        // A submodule may be gone from the work tree, and still be in the repository.
        let folder = if self.work_tree.is_dir() { &self.work_tree } else { &self.git_dir };
        let mut command = git(folder);
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", folder);
        command.envs(self.guards.iter().map(|(name, value)| (name, value)));
        command
    }

    /// `A...` is the merge base of `A` and `HEAD`, as for `git diff`.
    fn resolve(&self, revision: &str) -> Result<String, Diagnostic> {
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
    fn former_paths(&self, revision: &str, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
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
    fn submodule(&self, path: &Path, checkout: &Path) -> Vec<Self> {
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

impl Checkout {
    pub fn of(revision: &str, paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        let here = [crate::source::project_around(Path::new("."))];
        let paths: Vec<PathBuf> = if paths.is_empty() { &here[..] } else { paths }
            .iter()
            .map(|path| canonical(path))
            .collect();
        let repository = Repository::containing(
            paths[0].ancestors().find(|path| path.is_dir()).unwrap_or(&paths[0]),
        )?;
        let top = &repository.work_tree;
        let inside = |path: &PathBuf| {
            path.strip_prefix(top).map(Path::to_owned).map_err(|_| {
                Diagnostic::new(
                    Code::Usage,
                    format!("`{}` is not in the repository", shown(path).display()),
                )
                .with_help("name paths of one repository")
            })
        };
        let wanted: Vec<PathBuf> = paths.iter().map(inside).collect::<Result<_, _>>()?;
        let commit = repository.resolve(revision)?;

        let scratch = tempfile::tempdir().map_err(|error| {
            Diagnostic::io("write", &std::env::temp_dir(), &error).with_help("set `TMPDIR`")
        })?;
        let root = canonical(scratch.path()).join("tree");
        let mut checkout = Self {
            paths: Vec::new(),
            notes: Vec::new(),
            root: root.clone(),
            revision: revision.to_owned(),
            scratch,
        };

        // Rust source may reach any file of the repository, and so may a link.
        let is_source = |path: &PathBuf| {
            let mut folders = path.ancestors().take_while(|folder| folder.starts_with(top));
            crate::source::is_rust_file(path)
                || folders.any(|folder| folder.join("Cargo.toml").is_file())
        };
        let only = if paths.iter().any(is_source) { None } else { Some(&wanted[..]) };
        checkout.extract(&repository, &commit, &root, only)?;

        for path in &wanted {
            let mut then = vec![path.clone()];
            if !root.join(path).exists() {
                then = repository.former_paths(&commit, path)?;
                if only.is_some() {
                    checkout.extract(&repository, &commit, &root, Some(&then))?;
                }
            }
            if then.is_empty() {
                let message =
                    format!("`{revision}` has no `{}`, so its kinds count as new", path.display());
                checkout.notes.push(
                    Diagnostic::new(Code::NewPath, message)
                        .with_help("if it was moved, `git add` the move"),
                );
            }
            for old in then {
                // A lock file that is not committed still says which releases are in use.
                for (now, before) in
                    path.ancestors().zip(old.ancestors()).chain([("".as_ref(), "".as_ref())])
                {
                    let lock = root.join(before).join("Cargo.lock");
                    if lock.symlink_metadata().is_err() && canonical(&lock).starts_with(&root) {
                        std::fs::copy(top.join(now).join("Cargo.lock"), lock).ok();
                    }
                }
                checkout.paths.push(root.join(old));
            }
        }
        Ok(checkout)
    }

    /// Writes a commit's files under `folder`, with those of its submodules. `only` limits them to some paths.
    fn extract(
        &mut self,
        repository: &Repository,
        commit: &str,
        folder: &Path,
        only: Option<&[PathBuf]>,
    ) -> Result<(), Diagnostic> {
        let index = self.scratch.path().join("index");
        let git = || {
            let mut command = repository.git();
            command.env("GIT_INDEX_FILE", &index);
            command
        };
        output(git().args(["read-tree", "--end-of-options", commit]), &[])?;
        let listed = output(git().args(["ls-files", "--stage", "-z"]), &[])?;
        let is_needed = |entry: &Entry<'_>| {
            let name = path_of(entry.name);
            let is_related = |path: &PathBuf| name.starts_with(path) || path.starts_with(&name);
            only.is_none_or(|paths| entry.name == b".gitmodules" || paths.iter().any(is_related))
        };
        let entries = listed.split(|byte| *byte == 0).filter_map(Entry::parse).filter(is_needed);
        let (submodules, files): (Vec<_>, Vec<_>) =
            entries.partition(|entry| entry.mode == SUBMODULE_MODE);

        let names: Vec<u8> =
            files.iter().flat_map(|entry| entry.name.iter().chain(b"\0")).copied().collect();
        let mut prefix = OsString::from("--prefix=");
        prefix.extend([folder.as_os_str(), "/".as_ref()]);
        output(git().args(["checkout-index", "--force", "-z", "--stdin"]).arg(prefix), &names)?;

        for entry in submodules {
            let path = path_of(entry.name);
            let candidates = repository.submodule(&path, folder);
            let is_read = candidates
                .iter()
                .any(|inner| self.extract(inner, entry.object, &folder.join(&path), None).is_ok());
            // One that was never checked out is missing from both sides alike.
            if !is_read && !candidates.is_empty() {
                let message = format!(
                    "the submodule `{}` lacks the commit {} that `{}` records",
                    path.display(),
                    entry.object,
                    self.revision
                );
                self.notes.push(
                    Diagnostic::new(Code::SkippedFile, message)
                        .with_help("run `git fetch` in the submodule"),
                );
            }
        }
        Ok(())
    }

    /// A file of the checkout, as git would name it.
    pub fn name(&self, path: &Path) -> Option<PathBuf> {
        Some(format!("{}:{}", self.revision, path.strip_prefix(&self.root).ok()?.display()).into())
    }
}

impl<'a> Entry<'a> {
    /// `MODE OBJECT STAGE`, a tab, and the name.
    fn parse(line: &'a [u8]) -> Option<Self> {
        let tab = line.iter().position(|byte| *byte == b'\t')?;
        let mut words = str::from_utf8(&line[..tab]).ok()?.split(' ');
        Some(Self { mode: words.next()?, object: words.next()?, name: &line[tab + 1..] })
    }
}
