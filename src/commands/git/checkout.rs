//! The files of a git revision, in a temporary folder.
//!
//! Only the files that a search of a folder must find are written at once. Any other is written when
//! the source names it, so videos cost nothing, and a partial clone need not have them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use tempfile::TempDir;

use super::repository::{Repository, output, path_of};
use crate::pool::locked;
use crate::settings::Format;
use crate::source::{Disk, FileSystem, is_rust_file};

const SUBMODULE_MODE: &str = "160000";
const LINK_MODE: &str = "120000";
/// With those that mark a vendored crate and a build folder.
const CARGOS_FILES: [&str; 4] =
    ["Cargo.toml", "Cargo.lock", ".cargo-checksum.json", "CACHEDIR.TAG"];

pub(in crate::commands) struct Checkout {
    pub root: PathBuf,
    pub revision: String,
    /// Until it is removed.
    scratch: Mutex<Option<TempDir>>,
    unwritten: Mutex<HashMap<PathBuf, Unwritten>>,
    /// Why git could not give a file that the run wanted.
    failure: OnceLock<Diagnostic>,
}

/// A file that is yet to be written: its index, and its name there.
type Unwritten = (Arc<Index>, Vec<u8>);

/// A commit of the repository or of a submodule, and the folder that its files go to.
struct Index {
    repository: Repository,
    file: PathBuf,
    folder: PathBuf,
}

/// One line of an index.
struct Entry<'a> {
    mode: &'a str,
    object: &'a str,
    name: &'a [u8],
}

/// Which files a run may search for.
struct Searched {
    /// Rust source may reach any file of the repository.
    has_source: bool,
    /// The folders and files that may hold CRDs, in the checkout.
    manifests: Vec<PathBuf>,
}

impl Checkout {
    pub fn new(revision: &str) -> Result<Self, Diagnostic> {
        let scratch = tempfile::tempdir().map_err(|error| {
            Diagnostic::io("write", &std::env::temp_dir(), &error).with_help("set `TMPDIR`")
        })?;
        Ok(Self {
            root: canonical(scratch.path()).join("tree"),
            revision: revision.to_owned(),
            scratch: Some(scratch).into(),
            unwritten: Mutex::default(),
            failure: OnceLock::new(),
        })
    }

    /// Gives those of the paths that the revision has, under the names that they had there, and
    /// some notes.
    pub fn fill(&self, paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Diagnostic>), Diagnostic> {
        let paths = Vec::from_iter(paths.iter().map(|path| canonical(path)));
        let folder = paths[0].ancestors().find(|path| path.is_dir()).unwrap_or(&paths[0]);
        let repository = Repository::containing(folder)?;
        let top = repository.work_tree.clone();
        let wanted: Vec<&Path> =
            paths.iter().map(|path| inside(path, &top)).collect::<Result<_, _>>()?;
        let commit = repository.resolve(&self.revision)?;

        let mut notes = Vec::new();
        let index = self.list(repository, &commit, self.root.clone(), &mut notes)?;
        let mut found = Vec::new();
        for path in wanted {
            let mut then = vec![path.to_owned()];
            if !self.has(&self.root.join(path)) {
                then = index.repository.former_paths(&commit, path)?;
            }
            notes.extend(then.is_empty().then(|| self.new_path(path)));
            found.extend(then.into_iter().map(|old| (path, old)));
        }

        let old_paths =
            Vec::from_iter(found.iter().map(|(_, old)| canonical(&self.root.join(old))));
        self.write_searched(&self.searched(&old_paths))?;
        // A folder may have had no file that is searched for.
        for folder in old_paths.iter().filter(|it| it.starts_with(&self.root) && !it.exists()) {
            std::fs::create_dir_all(folder).map_err(|it| Diagnostic::io("write", folder, &it))?;
        }
        for (now, before) in &found {
            self.copy_lock_files(&top, now, before);
        }
        Ok((found.into_iter().map(|(_, old)| self.root.join(old)).collect(), notes))
    }

    fn new_path(&self, path: &Path) -> Diagnostic {
        let message =
            format!("`{}` has no `{}`, so its kinds count as new", self.revision, path.display());
        Diagnostic::new(Code::NewPath, message).with_help("if it was moved, `git add` the move")
    }

    /// A lock file that is not committed still says which releases are in use.
    fn copy_lock_files(&self, top: &Path, now: &Path, before: &Path) {
        let roots = (Path::new(""), Path::new(""));
        for (now, before) in now.ancestors().zip(before.ancestors()).chain([roots]) {
            let lock = self.root.join(before).join("Cargo.lock");
            if lock.symlink_metadata().is_err() && canonical(&lock).starts_with(&self.root) {
                std::fs::copy(top.join(now).join("Cargo.lock"), lock).ok();
            }
        }
    }

    /// Notes a commit's files, with those of its submodules. Its links are written, for paths lead
    /// through them.
    fn list(
        &self,
        repository: Repository,
        commit: &str,
        folder: PathBuf,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Arc<Index>, Diagnostic> {
        let file = self.root.with_file_name(format!("index-{}", locked(&self.unwritten).len()));
        let index = Arc::new(Index { repository, file, folder });
        output(index.git().args(["read-tree", "--end-of-options", commit]), &[])?;
        let listed = output(index.git().args(["ls-files", "--stage", "-z"]), &[])?;
        let entries = listed.split(|byte| *byte == 0).filter_map(Entry::parse);
        let (submodules, files): (Vec<_>, Vec<_>) =
            entries.partition(|it| it.mode == SUBMODULE_MODE);

        let leads_on = |entry: &&Entry<'_>| entry.mode == LINK_MODE || entry.name == b".gitmodules";
        index.write(files.iter().filter(leads_on).map(|entry| entry.name))?;
        let noted = |it: &Entry<'_>| {
            (index.folder.join(path_of(it.name)), (Arc::clone(&index), it.name.into()))
        };
        locked(&self.unwritten).extend(files.iter().map(noted));

        for entry in submodules {
            let path = path_of(entry.name);
            let candidates = index.repository.submodule(&path, &index.folder);
            // One that was never checked out is missing from both sides alike.
            let is_known = !candidates.is_empty();
            let mut is_read =
                |it| self.list(it, entry.object, index.folder.join(&path), notes).is_ok();
            if is_known && !candidates.into_iter().any(&mut is_read) {
                let message = format!(
                    "the submodule `{}` lacks the commit {} that `{}` records",
                    path.display(),
                    entry.object,
                    self.revision
                );
                notes.push(
                    Diagnostic::new(Code::SkippedFile, message)
                        .with_help("run `git fetch` in the submodule"),
                );
            }
        }
        Ok(index)
    }

    /// Whether the revision has a file at or below a path.
    fn has(&self, path: &Path) -> bool {
        let path = canonical(path);
        locked(&self.unwritten).keys().any(|file| file.starts_with(&path))
    }

    fn searched(&self, paths: &[PathBuf]) -> Searched {
        let unwritten = locked(&self.unwritten);
        let is_crate = |folder: &Path| unwritten.contains_key(&folder.join("Cargo.toml"));
        let has_source = |path: &PathBuf| {
            path.ancestors().any(is_crate)
                || unwritten.keys().any(|it| it.starts_with(path) && is_rust_file(it))
        };
        Searched {
            has_source: paths.iter().any(has_source),
            manifests: paths.iter().filter(|path| !is_crate(path)).cloned().collect(),
        }
    }

    fn write_searched(&self, searched: &Searched) -> Result<(), Diagnostic> {
        let is_searched = |file: &Path| {
            let is_cargos = CARGOS_FILES.iter().any(|name| file.ends_with(name));
            let is_manifest = |path: &PathBuf| {
                file == path || (file.starts_with(path) && Format::of_path(file).is_some())
            };
            let name = file.file_name().unwrap_or_default();
            let is_kustomization =
                name.to_string_lossy().to_lowercase().starts_with("kustomization");
            is_cargos
                || (searched.has_source && is_rust_file(file))
                || (is_kustomization && !searched.manifests.is_empty())
                || searched.manifests.iter().any(is_manifest)
        };
        let mut unwritten = locked(&self.unwritten);
        // A link may lead to a file of any name, anywhere.
        let links = unwritten.keys().filter(|file| is_searched(file) && file.is_symlink());
        let targets = Vec::from_iter(links.map(|link| canonical(link)));

        let chosen = unwritten.extract_if(|file, _| is_searched(file) || targets.contains(file));
        let mut chosen = Vec::from_iter(chosen.map(|(_, entry)| entry));
        chosen.sort_by(|(a, first), (b, second)| (&a.file, first).cmp(&(&b.file, second)));
        chosen
            .chunk_by(|(a, _), (b, _)| a.file == b.file)
            .try_for_each(|of_one| of_one[0].0.write(of_one.iter().map(|(_, name)| &name[..])))
    }

    /// A reader may pass over a file that it cannot have, and the old side would then be wrong.
    pub fn require_all_taken(&self) -> Result<(), Diagnostic> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// A file of the checkout, as git would name it.
    pub fn name(&self, path: &Path) -> Option<PathBuf> {
        Some(format!("{}:{}", self.revision, path.strip_prefix(&self.root).ok()?.display()).into())
    }

    /// What has been read may hold on to this for as long as the process runs.
    pub fn remove(&self) {
        locked(&self.unwritten).clear();
        locked(&self.scratch).take();
    }
}

/// The disk, on which the revision's other files appear as they are read.
impl FileSystem for Checkout {
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        let mut unwritten = locked(&self.unwritten);
        if let Some((index, name)) = unwritten.remove(path) {
            let written = index.write([&name[..]].into_iter());
            written.map_err(|fault| self.failure.get_or_init(|| fault).clone())?;
        }
        drop(unwritten);
        Disk.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        let may_be_unwritten = path.starts_with(&self.root) && !is_rust_file(path);
        Disk.is_file(path)
            || (may_be_unwritten && locked(&self.unwritten).contains_key(&canonical(path)))
    }

    fn repository_to_search(&self, dir: &Path) -> PathBuf {
        if !dir.starts_with(&self.root) {
            return Disk.repository_to_search(dir);
        }
        let all = Searched { has_source: false, manifests: vec![self.root.clone()] };
        if let Err(fault) = self.write_searched(&all) {
            self.failure.get_or_init(|| fault);
        }
        self.root.clone()
    }
}

fn inside<'a>(path: &'a Path, repository: &Path) -> Result<&'a Path, Diagnostic> {
    path.strip_prefix(repository).map_err(|_| {
        let message = format!("`{}` is not in the repository", shown(path).display());
        Diagnostic::new(Code::Usage, message).with_help("name paths of one repository")
    })
}

impl Index {
    fn git(&self) -> Command {
        let mut command = self.repository.git();
        command.env("GIT_INDEX_FILE", &self.file);
        command
    }

    fn write<'a>(&self, names: impl Iterator<Item = &'a [u8]>) -> Result<(), Diagnostic> {
        let names = Vec::from_iter(names.flat_map(|name| name.iter().chain(b"\0")).copied());
        if names.is_empty() {
            return Ok(());
        }
        let mut prefix = OsString::from("--prefix=");
        prefix.extend([self.folder.as_os_str(), "/".as_ref()]);
        let mut git = self.git();
        output(git.args(["checkout-index", "--force", "-z", "--stdin"]).arg(prefix), &names)
            .map(drop)
            .map_err(|fault| {
                fault.with_help("if this is a partial clone, fetch the revision's files first")
            })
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
