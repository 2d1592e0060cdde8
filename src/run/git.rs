//! The files of a git revision, in a temporary folder. The repository and its index stay as they are.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::diagnostic::{Code, Diagnostic, shown};
use crate::source::canonical;

pub(super) struct Checkout {
    /// Those of the paths that the revision has.
    pub paths: Vec<PathBuf>,
    root: PathBuf,
    revision: String,
    _dir: TempDir,
}

struct Git<'a> {
    dir: &'a Path,
    index: PathBuf,
}

impl Git<'_> {
    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, Diagnostic> {
        let run = || {
            let mut command = Command::new("git");
            command
                .args(arguments)
                .current_dir(self.dir)
                .env("GIT_INDEX_FILE", &self.index)
                .env("GIT_LFS_SKIP_SMUDGE", "1");
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            let pipe = child.stdin.take();
            std::thread::scope(|scope| {
                scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
                child.wait_with_output()
            })
        };
        let output = run().map_err(|error: io::Error| {
            Diagnostic::new(Code::Io, format!("cannot run git: {error}")).with_help("install it")
        })?;
        let said = String::from_utf8_lossy(&output.stderr);
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(Diagnostic::new(
                Code::Usage,
                format!("git failed: {}", said.lines().next().unwrap_or_default()),
            )
            .with_help("name a revision of this repository; a shallow clone must fetch it first")),
        }
    }
}

impl Checkout {
    pub fn of(revision: &str, paths: &[PathBuf]) -> Result<Self, Diagnostic> {
        let paths: Vec<PathBuf> = if paths.is_empty() {
            vec![canonical(".".as_ref())]
        } else {
            paths.iter().map(|path| canonical(path)).collect()
        };
        let dir = tempfile::tempdir().map_err(|error| {
            Diagnostic::io("write", &std::env::temp_dir(), &error).with_help("set `TMPDIR`")
        })?;
        let (index, root) = (dir.path().join("index"), canonical(dir.path()).join("tree"));
        let start = paths[0].ancestors().find(|path| path.is_dir()).unwrap_or(&paths[0]);
        let top =
            Git { dir: start, index: index.clone() }.run(&["rev-parse", "--show-toplevel"], &[])?;
        let top = canonical(String::from_utf8_lossy(&top).trim_end_matches(['\r', '\n']).as_ref());
        let inside = |path: &PathBuf| {
            path.strip_prefix(&top).map(Path::to_owned).map_err(|_| {
                Diagnostic::new(
                    Code::Usage,
                    format!("`{}` is not in the repository", shown(path).display()),
                )
                .with_help("name paths of one repository")
            })
        };
        let inner: Vec<PathBuf> = paths.iter().map(inside).collect::<Result<_, _>>()?;

        let git = Git { dir: &top, index };
        git.run(&["read-tree", "--end-of-options", revision], &[])?;
        // Rust source may reach any file of the repository.
        let is_in_crate = |path: &PathBuf| {
            path.ancestors()
                .take_while(|dir| dir.starts_with(&top))
                .any(|dir| dir.join("Cargo.toml").is_file())
        };
        let needs_all = paths
            .iter()
            .any(|path| is_in_crate(path) || path.extension().is_some_and(|own| own == "rs"));
        let listed = git.run(&["ls-files", "-z"], &[])?;
        let is_needed = |name: &&[u8]| {
            needs_all
                || inner.iter().any(|path| {
                    Path::new(&*String::from_utf8_lossy(&name[..name.len() - 1])).starts_with(path)
                })
        };
        let names: Vec<u8> = listed
            .split_inclusive(|byte| *byte == 0)
            .filter(is_needed)
            .flatten()
            .copied()
            .collect();
        git.run(
            &["checkout-index", "-z", "--stdin", &format!("--prefix={}/", root.display())],
            &names,
        )?;

        // A lock file that is not committed still says which releases are in use.
        for dir in inner
            .iter()
            .flat_map(|path| path.ancestors())
            .filter(|dir| !root.join(dir).join("Cargo.lock").exists())
        {
            std::fs::copy(top.join(dir).join("Cargo.lock"), root.join(dir).join("Cargo.lock")).ok();
        }
        let paths = inner.iter().map(|path| root.join(path)).filter(|path| path.exists()).collect();
        Ok(Self { paths, root, revision: revision.to_owned(), _dir: dir })
    }

    /// A file of the checkout, as git would name it.
    pub fn name(&self, path: &Path) -> Option<PathBuf> {
        Some(format!("{}:{}", self.revision, path.strip_prefix(&self.root).ok()?.display()).into())
    }
}
