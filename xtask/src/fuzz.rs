//! Builds `fuzz/` with coverage counters, and runs one target from seeds that the repository has.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{repository, tools};

const FLAGS: &str = "--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

const RULES: &str = "\
self.list.all(x, x.startsWith('a') || self.map.exists_one(k, k == x))
has(self.name) && self.name.matches('^[a-z]+(\\\\.b{1,3})?$') ? self.count + 1 > 2 : size(self.name.split(' ')) in [1, 2]
self.?name.orValue('').substring(1, 2) != oldSelf.name && self.map['a'].lowerAscii() == '%d'.format([self.count / 2])
self.list.map(x, {x: 1u}).filter(m, 'a' in m).size() < 3 && self.at < timestamp('2025-01-01T00:00:00Z') + duration('1h')
type(self.port) == int || quantity(self.name).isLessThan(quantity('1Gi')) && sets.contains(self.list, ['a']) && url(self.name).getHost() == ''
self.map.transformMap(k, v, v + k).all(k, v, isIP(v)) || self.list.sortBy(x, x)[0] == string(double(self.count) * self.ratio)";

const VALUES: &str = "\
1.5Gi
https://user@example.com:8443/a?b=c#d
2001:db8::/32
1.2.3-rc.1+build
2030-01-01T00:00:00.5+02:00
1h30m
\"A. B\" <a@example.com>";

const OBJECT: &str = "```yaml\napiVersion: objects.example.com/v1\nkind: Fleet\nmetadata: {name: a}\n\
    spec: {replicas: 1, zone: north, tags: [a], disks: [{name: d, size: 1}]}\n```\n";

const HERE_DOCUMENT: &str = "```sh\ncat <<-'EOF' | kubectl apply -f -\napiVersion: objects.example.com/v1\n\
    kind: Fleet\nmetadata: &m {name: $NAME}\nspec:\n  ...\nEOF\n```\n";

const DUMPS: [&str; 2] = [
    "apiVersion: v1\nitems:\n- apiVersion: objects.example.com/v1\n  kind: Fleet\n  metadata: {name: a}\n  \
     spec:\n    zone: |\n      north\n    gone: 1\n- kind: Fleet\nkind: List\n",
    r#"{"kind": "FleetList", "apiVersion": "objects.example.com/v1", "items": [{"metadata": {"name": "a\""}, "spec": {"replicas": "x"}}]}"#,
];

const PATTERNS: &str = r"^(?i)[[:alpha:]\p{Greek}]{2,5}\b(?P<a>\d+|\x{41}\Qa.\E)*?\z
^[^\s\]-]+(?s:.)\S?(/[a-z0-9]([-a-z0-9]*[a-z0-9])?){1,3}$";

const PROGRAM: &str = r#"use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::{Api, Client, api::{ApiResource, DynamicObject, GroupVersionKind}, runtime::Controller};
macro_rules! each { ($($kind:ty),*) => { $(read::<$kind>(client()).await;)* } }
trait Store { type Kind; async fn api(&self) -> Api<Self::Kind>; }
struct Context { pods: Api<Pod> }
async fn read<K: kube::Resource>(client: Client) -> Option<K> { Api::<K>::all(client).get("a").await.ok() }
// +crdgen:rbac:when=extras
// +kubebuilder:rbac:groups=a,resources=b,verbs=get
async fn main() {
    let client = Client::try_default().await?;
    let Context { pods } = Context { pods: Api::namespaced(client.clone(), "a") };
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("a.b", "v1", "C"));
    for name in ["a"] { match Api::<DynamicObject>::all_with(client, &kind).delete(name).await { Ok(_) => {}, _ => break } }
    each!(Pod, Secret);
    tokio::select! { _ = Controller::new(pods, config).run(|pod, context| async move { context.pods.list(p).await }) => {} }
}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: a}
rules: [{apiGroups: ["", "*"], resources: [pods, "*/status"], verbs: [get], resourceNames: [a]}]
"#;

const VERSIONED: &str = r#"#[stackable_versioned::versioned(version(name = "v1alpha1"), version(name = "v1"))]
pub mod versioned {
    #[versioned(crd(group = "example.com", namespaced))]
    #[derive(kube::CustomResource, serde::Serialize, schemars::JsonSchema)]
    struct KilnSpec {
        #[versioned(added(since = "v1"))] heat: Option<HeatFragment>,
        #[versioned(changed(since = "v1", from_name = "size", from_type = "u8"))] room: u16,
    }
}
#[derive(stackable_operator::config::fragment::Fragment)]
#[fragment_attrs(derive(serde::Serialize, schemars::JsonSchema), serde(rename_all = "camelCase"))]
struct Heat { #[fragment_attrs(serde(default))] top_speed: u8 }
fn print() { Kiln::merged_crd(KilnVersion::V1); }"#;

const SHIPPING: &str = r#"a.example:5000/b/c:1@sha256:00112233445566778899aabbccddeeff
"all[*].name" +crdgen:column:name=A,priority=1
one.name +kubebuilder:validation:Enum={a:b,c}
{"objectSelector":{"matchExpressions":[{"key":"a","operator":"In","values":["b"]}]},"clientConfig":{"service":{"port":1}}}
{targetCluster: {labelSelector: {matchLabels: {a: b}}}, overriders: {argsOverrider: [{containerName: a, operator: remove, value: [b]}]}}
imageOverrider: [{component: Registry, operator: replace, value: a.b, predicate: {path: /spec/containers/0/image}}]"#;

/// `@` stands for `crate::schemars::schema::`.
const KUBERNETES: &str = r#"crate::schemars::json_schema!({"type": "object", "required": ["a"], "properties": {"a": {"type": "array", "items": (__gen.subschema_for::<crate::Lid>())}}})
crate::schemars::json_schema!({"type": "object", "properties": {"a": ({let mut schema_obj = __gen.subschema_for::<crate::Lid>(); schema_obj.ensure_object().insert("description".into(), "A \"b\"\n".into()); schema_obj})}})
@Schema::Object(@SchemaObject {instance_type: Some(@SingleOrVec::Single(Box::new(@InstanceType::String))), format: Some("byte".to_owned()), ..Default::default()})
@Schema::Object(@SchemaObject {instance_type: Some(@SingleOrVec::Single(Box::new(@InstanceType::Object))), object: Some(Box::new(@ObjectValidation {required: ["a".into()].into(), properties: [("a".into(), {let mut schema_obj = __gen.subschema_for::<crate::Lid>().into_object(); schema_obj.metadata = Some(Box::new(@Metadata {description: Some("b".into()), ..Default::default()})); @Schema::Object(schema_obj)})].into(), ..Default::default()})), ..Default::default()})"#;

fn texts(dir: &str, extension: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(repository(dir)).sort_by_file_name().into_iter().flatten();
    files
        .filter(|file| file.path().extension().is_some_and(|found| found == extension))
        .filter_map(|file| std::fs::read_to_string(file.path()).ok())
        .collect()
}

fn seeds(target: &str) -> Result<Vec<String>> {
    let comments = || {
        let runs = |text: &String| {
            let lines: Vec<Option<&str>> =
                text.lines().map(|line| line.trim_start().strip_prefix("//")).collect();
            let runs = lines.split(Option::is_none).map(|run| {
                Vec::from_iter(
                    run.iter()
                        .flatten()
                        .map(|line| line.trim_start_matches(['/', '!']).replacen(' ', "", 1)),
                )
                .join("\n")
            });
            runs.collect::<Vec<_>>()
        };
        texts("golden", "rs").iter().flat_map(runs).collect::<Vec<_>>()
    };
    // The tests of the editor hold their documents in string literals.
    let literals = |text: &String| {
        text.split('"')
            .filter(|part| part.contains("\\n"))
            .map(|part| part.replace("\\n", "\n"))
            .collect::<Vec<_>>()
    };
    Ok(match target {
        "markers" => comments().into_iter().filter(|text| text.contains('+')).collect(),
        "descriptions" => comments(),
        "evaluator" => [
            texts("golden/agree", "rs"),
            texts("golden/shapes", "rs"),
            texts("tests/check/faulty", "rs"),
            vec![VERSIONED.to_owned()],
        ]
        .concat(),
        "editor" => texts("tests/pipeline/override_cases", "yaml")
            .into_iter()
            .chain(texts("crates/krm/tests/krm/edits.rs", "rs").iter().flat_map(literals))
            .collect(),
        "cel" => RULES.lines().map(str::to_owned).collect(),
        "rules" => {
            let lines = RULES.lines().chain(PATTERNS.lines());
            lines.map(|line| format!("{line}\n{}", line.replace('2', "1"))).collect()
        }
        "objects" => {
            let files = [OBJECT, HERE_DOCUMENT].into_iter().chain(DUMPS);
            VALUES.lines().chain(files).map(str::to_owned).collect()
        }
        "calls" => {
            texts("golden/calls/src", "rs").into_iter().chain([PROGRAM.to_owned()]).collect()
        }
        "kubernetes" => {
            KUBERNETES.lines().map(|body| body.replace('@', "crate::schemars::schema::")).collect()
        }
        "shipping" => SHIPPING
            .lines()
            .map(str::to_owned)
            .chain(texts("examples/operator/chart", "yaml"))
            .collect(),
        _ => bail!("there is no such target; `cargo xtask` lists them"),
    })
}

pub fn run(target: &str, seconds: &str) -> Result<()> {
    let (dir, seeds) = (repository("target/fuzz"), seeds(target)?);
    let corpus = dir.join("corpus").join(target);
    std::fs::create_dir_all(&corpus)?;
    for (number, seed) in seeds.iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    // With a target named, build scripts are left without the counters.
    let version = tools::output(tools::cargo().arg("-vV"))?;
    let host = version
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .context("cargo names no host")?;
    let mut build = tools::cargo();
    tools::output(
        build
            .args(["build", "--release", "--target", host, "--target-dir"])
            .arg(&dir)
            .env("RUSTFLAGS", FLAGS)
            .current_dir(repository("fuzz")),
    )?;
    let mut fuzz = Command::new(dir.join(host).join("release/fuzz"));
    fuzz.arg(&corpus).args([
        &format!("-max_total_time={seconds}"),
        "-timeout=10",
        "-rss_limit_mb=1024",
        "-max_len=6000",
        "-print_final_stats=1",
    ]);
    ensure!(
        fuzz.env("FUZZ_TARGET", target).current_dir(&dir).status()?.success(),
        "its input is in {}",
        dir.display()
    );
    Ok(())
}
