//! Has the pool read files and parse types before they are asked for.
//!
//! It only guesses, from the text, what will be wanted. A wrong guess wastes time and changes no
//! result: what a run reads and says is decided by the thread that resolves names.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use heck::ToSnakeCase;

use super::trees::{RustFile, TreeCache};
use crate::pool::in_background;
use crate::source::syntax::item::{ItemSyntax, ItemTree};
use crate::source::syntax::skim::ItemKind;

/// So many items make a job that is worth waking a thread for.
const BATCH: usize = 8;
/// Inline modules are looked into no deeper than this.
const DEEPEST: usize = 8;

/// What a file is a part of, which says what it leads to.
#[derive(Clone)]
pub(in crate::source) enum FileRole {
    /// A module of the project's own, with the folder of its children. All of those will be read.
    Local { children: PathBuf },
    /// A module of k8s-openapi. The types that its schema names will be read.
    Kubernetes,
    /// A module of another dependency, of which a kind may need very little.
    Dependency,
}

/// The jobs of one run. Those that have not begun when it is dropped do nothing.
pub(super) struct ReadAhead {
    pub trees: Arc<TreeCache>,
}

impl ReadAhead {
    /// The files need not be there.
    pub fn read(self: &Arc<Self>, files: Vec<(PathBuf, FileRole)>) {
        // The reader takes them from the first on. Starting at the last, the two meet only once.
        for (path, role) in files.into_iter().rev() {
            self.start(move |this| {
                let nested = || path.with_extension("").join("mod.rs");
                let path = if this.trees.system.is_file(&path) { path.clone() } else { nested() };
                if this.trees.system.is_file(&path)
                    && let Some(file) = this.trees.get_if_first(&path)
                {
                    this.follow(&file, &role);
                }
            });
        }
    }

    /// Starts on what a file leads to.
    pub fn follow(self: &Arc<Self>, file: &RustFile, role: &FileRole) {
        let Ok(tree) = &file.tree else { return };
        match role {
            FileRole::Local { children } => {
                let has_markers = file.file.text.contains("+kubebuilder:");
                if ["XValidation", "x_kube"].iter().any(|it| file.file.text.contains(it)) {
                    in_background(crdgen_check::prepare_for_rules);
                }
                self.follow_module(tree, children, has_markers, 0);
            }
            FileRole::Kubernetes => self.read(types_in_schema(tree, &file.file.path)),
            FileRole::Dependency => {}
        }
    }

    fn follow_module(
        self: &Arc<Self>,
        tree: &ItemTree,
        folder: &Path,
        has_markers: bool,
        depth: usize,
    ) {
        let mut files = Vec::new();
        for module in tree.items.iter().filter(|item| item.raw.kind == ItemKind::Mod) {
            if module.attributes_span().text().contains("cfg(test)") {
                continue;
            }
            let children = folder.join(module.name());
            match module.children() {
                None => files.push((children.with_extension("rs"), FileRole::Local { children })),
                Some(Ok(inner)) if depth < DEEPEST => {
                    self.follow_module(inner, &children, has_markers, depth + 1);
                }
                Some(_) => {}
            }
        }
        // The reader will have a single file before a thread has woken.
        if files.len() > 1 {
            self.read(files);
        }

        let is_api_type = |item: &&Arc<ItemSyntax>| {
            matches!(item.raw.kind, ItemKind::Struct | ItemKind::Enum)
                && (has_markers || item.attributes_span().text().contains("Schema"))
        };
        let types = Vec::from_iter(tree.items.iter().filter(is_api_type).cloned());
        let is_worth_a_thread =
            types.len() > BATCH / 2 || rayon_core::current_thread_index().is_some();
        for batch in types.chunks(BATCH).filter(|_| is_worth_a_thread).map(<[_]>::to_vec) {
            self.start(move |_| parse_types(&batch));
        }
    }

    fn start(self: &Arc<Self>, job: impl FnOnce(&Arc<Self>) + Send + 'static) {
        let run: Weak<Self> = Arc::downgrade(self);
        in_background(move || {
            if let Some(run) = run.upgrade() {
                job(&run);
            }
        });
    }
}

fn parse_types(types: &[Arc<ItemSyntax>]) {
    // One with conditions is parsed again once they are decided.
    for item in types.iter().filter(|item| !item.may_have_conditional_shape()) {
        item.unexpanded_type().ok();
    }
    // proc-macro2 keeps all the text that a thread has lexed. No span of this thread's is left.
    proc_macro2::extra::invalidate_current_thread_spans();
}

/// The files of the types that the schema function in a file of k8s-openapi asks for.
fn types_in_schema(tree: &ItemTree, path: &Path) -> Vec<(PathBuf, FileRole)> {
    // Each Kubernetes version has a folder such as `src/v1_34`, which `crate` stands for.
    let is_version = |folder: &&Path| folder.parent().is_some_and(|above| above.ends_with("src"));
    let Some(root) = path.ancestors().find(is_version) else { return Vec::new() };
    let file_of = |type_path: &String| {
        let (modules, name) = type_path.strip_prefix("crate::")?.rsplit_once("::")?;
        let file = root.join(modules.replace("::", "/")).join(name.to_snake_case() + ".rs");
        Some((file, FileRole::Kubernetes))
    };

    let impls = tree.items.iter().filter(|item| item.name().contains("JsonSchema for"));
    let members = impls.filter_map(|block| block.children()?.ok()).flat_map(|block| &block.items);
    let functions = members.filter(|member| member.name() == "json_schema");
    let schemas = functions.filter_map(|function| function.generated_schema());
    schemas.flat_map(|schema| &schema.paths).filter_map(file_of).collect()
}
