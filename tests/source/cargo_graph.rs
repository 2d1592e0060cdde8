//! Seeded random workspaces: the members and the features that crdgen sees against cargo's own.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::support::*;

const PACKAGES: usize = 5;
const FEATURES: [&str; 3] = ["a", "b", "c"];
const TABLES: [&str; 7] = [
    "dependencies",
    "dependencies",
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "target.'cfg(unix)'.dependencies",
    "target.'cfg(windows)'.dependencies",
];

fn some_features(rng: &mut Rng) -> Vec<String> {
    FEATURES.iter().filter(|_| rng.u8(..3) == 0).map(|name| (*name).to_owned()).collect()
}

/// Package `p{index}`, which may depend on those after it. Its kind has a field for each feature that is on.
fn add_package(project: &Project, index: usize, rng: &mut Rng) {
    let (mut tables, mut implied) = (String::new(), vec![Vec::new(); FEATURES.len()]);
    for other in (index + 1..PACKAGES).filter(|_| rng.u8(..3) > 0).collect::<Vec<_>>() {
        let table = TABLES[rng.usize(..TABLES.len())];
        let is_optional = table != "dev-dependencies" && rng.bool();
        tables += &format!(
            "[{table}.p{other}]\npath = \"../p{other}\"\noptional = {is_optional}\ndefault-features = {}\nfeatures = {:?}\n",
            rng.bool(),
            some_features(rng)
        );
        let feature = FEATURES[rng.usize(..FEATURES.len())];
        let forms = [
            format!("p{other}/{feature}"),
            format!("dep:p{other}"),
            format!("p{other}?/{feature}"),
        ];
        for _ in 0..rng.u8(..3) {
            implied[rng.usize(..FEATURES.len())]
                .push(forms[if is_optional { rng.usize(..3) } else { 0 }].clone());
        }
    }
    implied[0].extend(rng.bool().then(|| "c".to_owned()));
    let features: String = FEATURES
        .iter()
        .zip(&implied)
        .map(|(name, implied)| format!("{name} = {implied:?}\n"))
        .collect();
    project.write(
        &format!("p{index}/Cargo.toml"),
        &manifest(
            &format!("p{index}"),
            &format!("[features]\ndefault = {:?}\n{features}{tables}", some_features(rng)),
        ),
    );
    let fields: String = FEATURES
        .iter()
        .map(|name| format!("#[cfg(feature = \"{name}\")] {name}: bool,\n"))
        .collect();
    project.write(&format!("p{index}/src/lib.rs"), &kube(&format!("P{index}"), &fields));
}

fn cargo(project: &Project, arguments: &[&str]) -> String {
    run(Command::new(env!("CARGO")).args(arguments).arg("--offline").current_dir(project.path("")))
        .ok()
        .out
}

#[test]
fn members_and_features_are_cargos() {
    let rounds = std::env::var("ROUNDS").map_or(30, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let (mut rng, project) = (Rng::with_seed(seed), Project::new(&[]));
        let listed: Vec<String> = (0..PACKAGES)
            .filter(|index| *index == 0 || rng.bool())
            .map(|index| format!("p{index}"))
            .collect();
        project.write(
            "Cargo.toml",
            &format!("[workspace]\nresolver = \"{}\"\nmembers = {listed:?}\n", rng.u8(1..4)),
        );
        (0..PACKAGES).for_each(|index| add_package(&project, index, &mut rng));
        let flags =
            [None, None, Some("--no-default-features"), Some("--all-features")][rng.usize(..4)];

        let crds = project.run(&format!("generate {}", flags.unwrap_or_default())).quiet().crds();
        let package_of =
            |crd: &Value| crd["spec"]["names"]["singular"].as_str().unwrap().to_owned();
        let metadata: Value = serde_json::from_str(&cargo(
            &project,
            &["metadata", "--no-deps", "--format-version=1"],
        ))
        .unwrap();
        let members: BTreeSet<String> = metadata["packages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|package| package["name"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(crds.iter().map(package_of).collect::<BTreeSet<_>>(), members, "seed {seed}");

        let tree = cargo(
            &project,
            &Vec::from_iter(
                ["tree", "--edges=normal", "--depth=0", "--format={lib} {f}"]
                    .into_iter()
                    .chain(flags),
            ),
        );
        for crd in &crds {
            let line = tree.lines().find(|line| line.starts_with(&package_of(crd))).unwrap();
            let expected: Vec<&str> =
                line.split([' ', ',']).filter(|name| FEATURES.contains(name)).collect();
            let fields = crd
                .pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties")
                .and_then(Value::as_object);
            assert_eq!(
                Vec::from_iter(fields.into_iter().flat_map(|fields| fields.keys())),
                expected,
                "seed {seed} with {flags:?}, {line}\n{}",
                project.shell("cat Cargo.toml */Cargo.toml").out
            );
        }
    }
}
