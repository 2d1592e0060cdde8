//! Random edits of a project, between random runs of `generate`. No run may lose what a person
//! wrote, or the CRD of a kind that is still in the source.

use std::collections::BTreeMap;

use crdgen::{Artifact, Format, Generator};
use fastrand::Rng;

use crate::support::*;

const CRATES: [&str; 2] = ["a", "b"];
const GROUPS: [&str; 2] = ["example.com", "other.example.com"];
/// A file that a run is told to write whole.
const NAMED: &str = "named.yaml";

struct Kind {
    package: &'static str,
    group: &'static str,
    is_behind_feature: bool,
}

struct World {
    project: Project,
    rng: Rng,
    kinds: BTreeMap<String, Kind>,
    /// Each file with a text that a person put there.
    written: Vec<(String, String)>,
    count: usize,
    log: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let output = ["out", "out/all.yaml", "out/all.json"][rng.usize(..3)];
        let extra = [
            "",
            "rbac-output = \"out\"",
            "role-name = \"manager\"",
            "file-name = \"{group}\"",
            "prune = true",
        ][rng.usize(..5)];
        let root = format!(
            "[workspace]\nmembers = [\"a\", \"b\"]\n[workspace.metadata.crdgen]\noutput = \"{output}\"\n{extra}\n"
        );
        let project = Project::new(&[("Cargo.toml", &root)]);
        for name in CRATES {
            project.write(&format!("{name}/Cargo.toml"), &manifest(name, "[features]\nextra = []"));
        }
        let mut world = Self {
            project,
            rng,
            kinds: BTreeMap::new(),
            written: Vec::new(),
            count: 0,
            log: vec![root],
        };
        (0..3).for_each(|_| world.add_kind());
        world
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    fn some_kind(&mut self) -> Option<String> {
        self.rng.choice(self.kinds.keys()).cloned()
    }

    fn add_kind(&mut self) {
        self.count += 1;
        let (package, group) = (CRATES[self.rng.usize(..2)], GROUPS[self.rng.usize(..2)]);
        let name = format!("{}{}x", self.rng.uppercase(), self.count);
        self.log.push(format!("add {name} to {package}"));
        self.kinds
            .insert(name, Kind { package, group, is_behind_feature: self.rng.usize(..4) == 0 });
        self.write_source();
    }

    fn remove_kind(&mut self) {
        let Some(name) = self.some_kind() else { return };
        self.log.push(format!("remove {name}"));
        self.kinds.remove(&name);
        self.write_source();
    }

    fn write_source(&mut self) {
        for package in CRATES {
            std::fs::remove_dir_all(self.project.path(&format!("{package}/src"))).ok();
            let mut root =
                format!("// +kubebuilder:rbac:groups=apps,resources={package},verbs=get\n");
            for (name, kind) in self.kinds.iter().filter(|(_, kind)| kind.package == package) {
                let source = kube(name, &format!("f{}: bool,", self.count))
                    .replace("example.com", kind.group);
                self.project.write(&format!("{package}/src/{name}.rs"), &source);
                root += if kind.is_behind_feature { "#[cfg(feature = \"extra\")]\n" } else { "" };
                root += &format!("mod {name};\n");
            }
            self.project.write(&format!("{package}/src/lib.rs"), &root);
        }
    }

    fn add_foreign_text(&mut self) {
        self.count += 1;
        let (number, group) = (self.count, GROUPS[self.rng.usize(..2)]);
        let texts = [
            format!("# Note {number}.\n---\nkind: Secret\nmetadata: {{name: s{number}}}\n"),
            format!("---\nkind: ClusterRole\nmetadata:\n  name: viewer{number}\nrules: []\n"),
            format!("---\nsetting{number}: on\n"),
            format!(
                "---\nkind: CustomResourceDefinition\nmetadata:\n  name: v{number}s.{group}\nspec:\n  group: {group}\n  \
                 scope: Cluster\n  names: {{kind: Vendor{number}, plural: v{number}s}}\n"
            ),
        ];
        let text = self.pick(&texts).unwrap();
        let generated =
            Vec::from_iter(self.files().into_keys().filter(|path| path.ends_with(".yaml")));
        let path = match self.pick(&generated).filter(|_| self.rng.bool()) {
            Some(path) => path,
            None => format!("out/hand{number}.yaml"),
        };
        let old = self.files().remove(&path).unwrap_or_default();
        let starts: Vec<usize> = old.match_indices("\n---\n").map(|(at, _)| at + 1).collect();
        let place = self.pick(&starts);
        // Not between someone's comment and its document.
        let place = place
            .filter(|at| self.rng.bool() && old[..*at].ends_with("true\n"))
            .unwrap_or(old.len());
        self.project.write(&path, &format!("{}{text}{}", &old[..place], &old[place..]));
        self.log.push(format!("put {text:?} in {path} at {place}"));
        self.written.push((path, text));
    }

    fn files(&self) -> BTreeMap<String, String> {
        let paths = self.project.list("out").into_iter().map(|name| format!("out/{name}"));
        paths.map(|path| (path.clone(), self.project.read(&path))).collect()
    }

    fn random_generator(&mut self) -> Generator {
        let mut generator = Generator::new();
        let part =
            self.some_kind().map(|name| format!("{}/src/{name}.rs", self.kinds[&name].package));
        let paths = ["", "", "", "a", "b", "a/src", part.as_deref().unwrap_or_default()];
        let path = self.pick(&paths).unwrap().to_owned();
        generator = generator.path(self.project.path(&path));
        for _ in 0..self.rng.usize(..4) {
            generator = match self.rng.usize(..10) {
                0 => self.some_kind().into_iter().fold(generator, Generator::kind),
                1 | 2 => generator.all_features(true),
                3 => generator.in_place(true),
                4 => generator.output(self.project.path("out")),
                5 => generator.output(self.project.path("out").join(NAMED)),
                6 => generator.output(self.project.path("out")).format(Format::Json),
                7 => generator.generators([Artifact::Crd]),
                _ => generator.prune(true),
            };
        }
        generator
    }

    fn generate(&mut self) -> bool {
        let (before, generator) = (self.files(), self.random_generator());
        self.log.push(format!("{generator:?}"));
        let outcome = generator.generate().and_then(|output| output.write());
        let (after, log) = (self.files(), self.log.join("\n"));
        if outcome.is_err() {
            assert_eq!(before, after, "{log}");
        }
        let holds = |path: &str, text: &str| after.get(path).is_some_and(|now| now.contains(text));
        for (path, text) in &self.written {
            assert!(holds(path, text), "{path} lost {text:?}:\n{log}");
        }
        for (path, old) in before.iter().filter(|(path, _)| !path.ends_with(NAMED)) {
            for name in self.kinds.keys().filter(|name| old.contains(*name)) {
                assert!(holds(path, name), "{path} lost {name}:\n{log}");
            }
        }
        outcome.is_ok()
    }

    /// Keeping everything would pass the checks above, so a whole run must also settle, and let go.
    fn finish(self) {
        let whole = || {
            Generator::new().path(self.project.path("")).all_features(true).prune(true).generate()
        };
        if let Ok(output) = whole() {
            output.write().unwrap();
            assert_eq!(
                whole().unwrap().write_changes().unwrap(),
                Vec::<std::path::PathBuf>::new(),
                "{}",
                self.log.join("\n")
            );
        }
    }
}

#[test]
fn no_run_loses_a_persons_text_or_a_live_crd() {
    let rounds = std::env::var("ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let (mut succeeded, mut deleted) = (0, 0);
    for seed in 0..rounds {
        let mut world = World::new(seed);
        for _ in 0..20 {
            match world.rng.usize(..8) {
                0 => world.add_kind(),
                1 => world.remove_kind(),
                2 => {
                    world.remove_kind();
                    world.add_kind();
                }
                3 => world.add_foreign_text(),
                _ => {
                    let files = world.files().len();
                    succeeded += u64::from(world.generate());
                    deleted += u64::from(world.files().len() < files);
                }
            }
        }
        world.finish();
    }
    assert!(
        succeeded > rounds * 5 && deleted > 0,
        "{succeeded} runs succeeded, and {deleted} deleted a file"
    );
}
