//! Projects whose meaning only cargo's and rustc's rules decide. Each expected value is theirs.

use std::process::Command;

use crate::support::*;

/// With no `cfg` flags from the environment.
fn sorted_kinds(project: &Project) -> Vec<String> {
    let mut command = project.command("generate");
    let mut kinds =
        run(command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS")).kinds();
    kinds.sort();
    kinds
}

/// The name and the type of each field in a kind's spec.
#[track_caller]
fn fields_of(kind: &str, run: Run) -> String {
    let crds = run.crds();
    let crd = crds.iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
    let fields =
        crd.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties").unwrap();
    let described = fields
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, field)| format!("{name}:{}", field["type"].as_str().unwrap()));
    described.collect::<Vec<_>>().join(" ")
}

fn lock(project: &Project) {
    project.shell("cargo generate-lockfile --offline --quiet").ok();
}

#[test]
fn edition_2015_imports_start_at_the_root() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
legacy = { path = "legacy" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Proxy {
    pub spec: legacy::server::Listen,
}
//- /legacy/Cargo.toml
[package]
name = "legacy"
version = "0.1.0"
//- /legacy/src/lib.rs
pub mod server;
pub mod net {
    pub type Port = i32;
}
//- /legacy/src/server.rs
use net::Port;
pub mod net {
    pub type Port = String;
}
pub struct Listen {
    pub port: Port,
    pub port_name: net::Port,
}
"#,
    );
    assert_eq!(fields_of("Proxy", project.run("generate")), "port:integer port_name:string");
}

#[test]
fn features_follow_the_default_members() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["api", "e2e", "operator"]
resolver = "2"
default-members = ["api", "operator"]
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[features]
canary = []
faults = []
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Upgrade {
    pub spec: UpgradeSpec,
}
pub struct UpgradeSpec {
    pub image: String,
    #[cfg(feature = "canary")]
    pub canary: bool,
    #[cfg(feature = "faults")]
    pub fail_at: String,
}
//- /e2e/Cargo.toml
[package]
name = "e2e"
version = "0.1.0"
edition = "2021"
[dependencies]
api = { path = "../api", features = ["faults"] }
//- /e2e/src/main.rs
fn main() {}
//- /operator/Cargo.toml
[package]
name = "operator"
version = "0.1.0"
edition = "2021"
[dependencies]
api = { path = "../api", features = ["canary"] }
//- /operator/src/main.rs
fn main() {}
"#,
    );
    assert_eq!(fields_of("Upgrade", project.run("generate")), "canary:boolean image:string");
}

#[test]
fn features_of_other_targets_stay_off() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["api", "types"]
resolver = "2"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[dependencies]
types = { path = "../types" }
[target.'cfg(unix)'.dependencies]
types = { path = "../types", features = ["sockets"] }
[target.'cfg(windows)'.dependencies]
types = { path = "../types", features = ["pipes"] }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Listener {
    pub spec: types::Address,
}
//- /types/Cargo.toml
[package]
name = "types"
version = "0.1.0"
edition = "2021"
[features]
pipes = []
sockets = []
//- /types/src/lib.rs
pub struct Address {
    pub host: String,
    #[cfg(feature = "pipes")]
    pub pipe: String,
    #[cfg(feature = "sockets")]
    pub socket: String,
}
"#,
    );
    assert_eq!(fields_of("Listener", project.run("generate")), "host:string socket:string");
}

#[test]
fn features_stay_with_their_package() {
    let project = Project::parse(
        r#"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
storage = { path = "../new" }
storage-old = { package = "storage", path = "../old", features = ["tiers"] }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Claim {
    pub spec: storage::Request,
}
/// +kubebuilder:object:root=true
pub struct OldClaim {
    pub spec: storage_old::Request,
}
//- /new/Cargo.toml
[package]
name = "storage"
version = "2.0.0"
edition = "2021"
[features]
tiers = []
//- /new/src/lib.rs
pub struct Request {
    pub size: String,
    #[cfg(feature = "tiers")]
    pub tier: String,
}
//- /old/Cargo.toml
[package]
name = "storage"
version = "1.0.0"
edition = "2021"
[features]
tiers = []
//- /old/src/lib.rs
pub struct Request {
    pub bytes: i64,
    #[cfg(feature = "tiers")]
    pub tier: String,
}
"#,
    );
    assert_eq!(fields_of("OldClaim", project.run("generate api")), "bytes:integer tier:string");
    assert_eq!(fields_of("Claim", project.run("generate api")), "size:string");
}

#[test]
fn globs_skip_private_items() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
client = { path = "client" }
units = { path = "units" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
use client::*;
use units::*;
/// +kubebuilder:object:root=true
pub struct Webhook {
    pub spec: WebhookSpec,
}
pub struct WebhookSpec {
    pub url: Address,
    pub timeout: Timeout,
}
//- /client/Cargo.toml
[package]
name = "client"
version = "0.1.0"
edition = "2021"
//- /client/src/lib.rs
pub type Address = String;
type Timeout = i64;
pub fn wait(seconds: i64) {
    let _: Timeout = seconds;
}
//- /units/Cargo.toml
[package]
name = "units"
version = "0.1.0"
edition = "2021"
//- /units/src/lib.rs
pub type Timeout = String;
"#,
    );
    assert_eq!(fields_of("Webhook", project.run("generate")), "timeout:string url:string");
}

#[test]
fn hidden_dependency_is_no_feature() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[features]
default = ["metrics"]
metrics = ["dep:exporter", "exporter/push"]
[dependencies]
exporter = { path = "exporter", optional = true }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Scraper {
    pub spec: ScraperSpec,
}
pub struct ScraperSpec {
    pub name: String,
    #[cfg(feature = "exporter")]
    pub old_address: String,
    #[cfg(feature = "metrics")]
    pub port: i32,
}
//- /exporter/Cargo.toml
[package]
name = "exporter"
version = "0.1.0"
edition = "2021"
[features]
push = []
//- /exporter/src/lib.rs
pub fn export() {}
"#,
    );
    assert_eq!(
        fields_of("Scraper", project.run("generate --all-features")),
        "name:string port:integer"
    );
}

#[test]
fn impls_inside_blocks_count() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
schemars = "1"
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Report {
    pub spec: ReportSpec,
}
pub struct ReportSpec {
    pub schedule: Cron,
}
pub struct Cron {
    pub minute: i32,
    pub hour: i32,
}
const _: () = {
    impl schemars::JsonSchema for Cron {
        fn schema_name() -> std::borrow::Cow<'static, str> {
            "Cron".into()
        }
        fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
            schemars::json_schema!({ "type": "string" })
        }
    }
};
"#,
    );
    assert_eq!(fields_of("Report", project.run("generate")), "schedule:string");
}

#[test]
fn macro_path_decides_which_macro() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
ids = { path = "ids" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
macro_rules! id {
    ($name:ident) => {
        pub type $name = i64;
    };
}
id!(Serial);
ids::id!(Owner);
/// +kubebuilder:object:root=true
pub struct Asset {
    pub spec: AssetSpec,
}
pub struct AssetSpec {
    pub owner: Owner,
    pub serial: Serial,
}
//- /ids/Cargo.toml
[package]
name = "ids"
version = "0.1.0"
edition = "2021"
//- /ids/src/lib.rs
#[macro_export]
macro_rules! id {
    ($name:ident) => {
        pub type $name = String;
    };
}
"#,
    );
    assert_eq!(fields_of("Asset", project.run("generate")), "owner:string serial:integer");
}

#[test]
fn no_default_features_keeps_requested_ones() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["api", "types"]
resolver = "2"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[dependencies]
types = { path = "../types", default-features = false, features = ["weights"] }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Route {
    pub spec: types::Backend,
}
//- /types/Cargo.toml
[package]
name = "types"
version = "0.1.0"
edition = "2021"
[features]
default = ["mirror"]
mirror = []
weights = []
//- /types/src/lib.rs
pub struct Backend {
    pub name: String,
    #[cfg(feature = "mirror")]
    pub mirror: bool,
    #[cfg(feature = "weights")]
    pub weight: i32,
}
"#,
    );
    assert_eq!(
        fields_of("Route", project.run("generate --no-default-features")),
        "name:string weight:integer"
    );
}

#[test]
fn one_kind_equals_the_full_run() {
    let project = Project::parse(
        r#"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
audit = { path = "../audit" }
types = { path = "../types" }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Archive {
    pub spec: audit::Trail,
}
/// +kubebuilder:object:root=true
pub struct Backup {
    pub spec: types::Retention,
}
//- /audit/Cargo.toml
[package]
name = "audit"
version = "0.1.0"
edition = "2021"
[dependencies]
types = { path = "../types", features = ["hold"] }
//- /audit/src/lib.rs
pub struct Trail {
    pub sink: String,
}
//- /types/Cargo.toml
[package]
name = "types"
version = "0.1.0"
edition = "2021"
[features]
hold = []
//- /types/src/lib.rs
pub struct Retention {
    pub days: i32,
    #[cfg(feature = "hold")]
    pub legal_hold: bool,
}
"#,
    );
    assert_eq!(fields_of("Backup", project.run("generate api")), "days:integer legal_hold:boolean");
    assert_eq!(
        fields_of("Backup", project.run("generate api --kind Backup")),
        "days:integer legal_hold:boolean"
    );
}

#[test]
fn own_crate_is_not_the_known_one() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["api", "bytes"]
resolver = "2"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[dependencies]
bytes = { path = "../bytes" }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Disk {
    pub spec: bytes::Bytes,
}
//- /bytes/Cargo.toml
[package]
name = "bytes"
version = "0.1.0"
edition = "2021"
//- /bytes/src/lib.rs
pub struct Bytes {
    pub amount: i64,
    pub unit: String,
}
"#,
    );
    assert_eq!(fields_of("Disk", project.run("generate")), "amount:integer unit:string");
}

#[test]
fn resolver_one_unifies_build_features() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["api", "types"]
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[dependencies]
types = { path = "../types" }
[build-dependencies]
types = { path = "../types", features = ["burst"] }
//- /api/build.rs
fn main() {}
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Quota {
    pub spec: types::Limits,
}
//- /types/Cargo.toml
[package]
name = "types"
version = "0.1.0"
edition = "2021"
[features]
burst = []
//- /types/src/lib.rs
pub struct Limits {
    pub rate: i32,
    #[cfg(feature = "burst")]
    pub burst: i32,
}
"#,
    );
    assert_eq!(fields_of("Quota", project.run("generate")), "burst:integer rate:integer");

    project.append("Cargo.toml", "resolver = \"2\"\n");
    assert_eq!(fields_of("Quota", project.run("generate")), "rate:integer");
}

#[test]
fn unread_import_does_not_fall_to_a_glob() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
//- /build.rs
fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/output.rs"), "pub type Level = i32;").unwrap();
}
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
use common::*;
use generated::Level;
pub mod common {
    pub type Level = String;
    pub type Target = String;
}
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/output.rs"));
}
/// +kubebuilder:object:root=true
pub struct Logger {
    pub spec: LoggerSpec,
}
pub struct LoggerSpec {
    pub level: Level,
    pub target: Target,
}
/// +kubebuilder:object:root=true
pub struct Sink {
    pub spec: SinkSpec,
}
pub struct SinkSpec {
    pub target: Target,
}
"#,
    );
    assert_eq!(
        fields_of("Sink", project.run("generate --kind Sink --deny warnings")),
        "target:string"
    );
    project.run("generate").reports(1, expect![[r#"
        error[unresolved-type]: cannot find the type `Level`
          --> src/lib.rs:17:16
           |
        17 |     pub level: Level,
           |                ^^^^^
           |
          ::: src/lib.rs:10:5
           |
        10 |     include!(concat!(env!("OUT_DIR"), "/output.rs"));
           |     ------- the cause
           |
           = note: the macro `include!` may define it, but cannot be expanded without compiling
           = note: at `spec.level`
           = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
}

#[test]
fn files_that_are_no_target_give_no_kinds() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
autobins = false
[workspace]
[[bin]]
name = "manager"
//- /src/bin/draft.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Sketch {
    pub spec: String,
}
fn main() {}
//- /src/bin/manager.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Lease {
    pub spec: String,
}
fn main() {}
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Cluster {
    pub spec: String,
}
"#,
    );
    assert_eq!(sorted_kinds(&project), ["Cluster", "Lease"]);
}

#[test]
fn modules_inside_macros_keep_their_kinds() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
gates = { path = "gates" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
gates::unix_only! {
    pub mod mounts;
}
/// +kubebuilder:object:root=true
pub struct Node {
    pub spec: String,
}
//- /src/mounts.rs
/// +kubebuilder:object:root=true
pub struct Mount {
    pub spec: String,
}
//- /gates/Cargo.toml
[package]
name = "gates"
version = "0.1.0"
edition = "2021"
//- /gates/src/lib.rs
#[macro_export]
macro_rules! unix_only {
    ($($item:item)*) => {
        $(#[cfg(unix)] $item)*
    };
}
"#,
    );
    assert_eq!(sorted_kinds(&project), ["Mount", "Node"]);
}

#[test]
fn path_dependencies_are_members() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "operator"
version = "0.1.0"
edition = "2021"
[workspace]
exclude = ["upstream"]
[dependencies]
backups = { path = "backups" }
upstream = { path = "upstream" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Cluster {
    pub spec: String,
}
//- /backups/Cargo.toml
[package]
name = "backups"
version = "0.1.0"
edition = "2021"
//- /backups/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Backup {
    pub spec: String,
}
//- /upstream/Cargo.toml
[package]
name = "upstream"
version = "0.1.0"
edition = "2021"
//- /upstream/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Issuer {
    pub spec: String,
}
"#,
    );
    assert_eq!(sorted_kinds(&project), ["Backup", "Cluster"]);
}

#[test]
fn rustflags_of_the_project_set_cfgs() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
//- /.cargo/config.toml
[target.'cfg(target_os = "linux")']
rustflags = ["--cfg", "preview"]
[target.x86_64-pc-windows-msvc]
rustflags = ["--cfg", "desktop"]
//- /src/drives.rs
/// +kubebuilder:object:root=true
pub struct Drive {
    pub spec: String,
}
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
#[cfg(desktop)]
pub mod drives;
#[cfg(preview)]
pub mod snapshots;
/// +kubebuilder:object:root=true
pub struct Volume {
    pub spec: String,
}
//- /src/snapshots.rs
/// +kubebuilder:object:root=true
pub struct Snapshot {
    pub spec: String,
}
"#,
    );
    assert_eq!(sorted_kinds(&project), ["Snapshot", "Volume"]);
}

#[test]
fn cfg_of_a_build_script_is_named_until_it_is_stated() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
//- /build.rs
fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_gpu)");
    println!("cargo::rustc-cfg=has_gpu");
}
//- /src/cpu.rs
pub struct Device {
    pub cores: i32,
}
//- /src/gpu.rs
pub struct Device {
    pub cores: i32,
    pub gpus: i32,
}
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
pub mod cpu;
pub mod gpu;
#[cfg(not(has_gpu))]
use cpu::Device;
#[cfg(has_gpu)]
use gpu::Device;
/// +kubebuilder:object:root=true
pub struct Worker {
    pub spec: Device,
}
"#,
    );
    project.run("generate").reports(1, expect![[r#"
        error[unknown-cfg]: `cfg(has_gpu)` is taken to be off
         --> src/lib.rs:5:7
          |
        5 | #[cfg(not(has_gpu))]
          |       ^^^^^^^^^^^^
          |
          = note: at `spec`
          = help: if your builds set it, list it under `cfg` in the settings; if not, allow `unknown-cfg`

    "#]]);
    project.append("Cargo.toml", "[package.metadata.crdgen]\ncfg = [\"has_gpu\"]\n");
    assert_eq!(fields_of("Worker", project.run("generate").quiet()), "cores:integer gpus:integer");
}

#[test]
fn kind_behind_an_unknown_cfg_is_named_and_other_code_there_is_not() {
    let source =
        format!("#[cfg(nightly)] mod tools;\n#[cfg(preview)] mod beta;\n{}", kube("Thing", ""));
    let project = Project::with_settings("", &source);
    project.write("src/tools.rs", "pub fn help() {}");
    project.write("src/beta.rs", &kube("Other", ""));
    let run = project
        .run("generate")
        .reports(0, expect![[r#"
            warning[unknown-cfg]: `cfg(preview)` is taken to be off
             --> src/lib.rs:2:7
              |
            2 | #[cfg(preview)] mod beta;
              |       ^^^^^^^
              |
              = note: so a kind may be left out
              = help: if your builds set it, list it under `cfg` in the settings; if not, allow `unknown-cfg`

        "#]]);
    assert!(!run.err.contains("nightly"), "{}", run.err);
}

#[test]
fn empty_cargo_cache_gives_the_same_crd() {
    let project = Project::parse(
        r#"
//- /api/Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
pool = { git = "file://HERE/pool" }
types = { git = "file://HERE/types" }
//- /api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Database {
    pub spec: types::Timeouts,
}
//- /pool/Cargo.toml
[package]
name = "pool"
version = "0.1.0"
edition = "2021"
[dependencies]
types = { git = "file://HERE/types", features = ["idle"] }
//- /pool/src/lib.rs
pub fn open(_: &types::Timeouts) {}
//- /types/Cargo.toml
[package]
name = "types"
version = "0.1.0"
edition = "2021"
[features]
idle = []
//- /types/src/lib.rs
pub struct Timeouts {
    pub connect: i32,
    #[cfg(feature = "idle")]
    pub idle: i32,
}
"#,
    );
    for manifest in ["api/Cargo.toml", "pool/Cargo.toml"] {
        project.replace(manifest, "HERE", project.path("").to_str().unwrap().trim_end_matches('/'));
    }
    let commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm change";
    project.shell(&format!("(cd types && {commit}) && (cd pool && {commit})")).ok();
    let at_home = |command: &mut Command, home| {
        run(command.env("CARGO_HOME", project.path(home)).env_remove("CARGO_NET_OFFLINE"))
    };
    at_home(
        Command::new(env!("CARGO")).args(["fetch", "--quiet"]).current_dir(project.path("api")),
        "warm",
    )
    .ok();
    for home in ["warm", "cold"] {
        assert_eq!(
            fields_of("Database", at_home(&mut project.command("generate api"), home)),
            "connect:integer idle:integer"
        );
    }
}

#[test]
fn derive_of_another_crate_is_not_taken_for_serdes() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
serde = "1"
wire = { path = "wire" }
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Plugin {
    pub spec: PluginSpec,
}
pub struct PluginSpec {
    pub version: Version,
}
#[derive(wire::Serialize)]
pub struct Version {
    pub major: i32,
    pub minor: i32,
}
impl serde::Serialize for Version {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{}.{}", self.major, self.minor))
    }
}
//- /wire/Cargo.toml
[package]
name = "wire"
version = "0.1.0"
edition = "2021"
[lib]
proc-macro = true
//- /wire/src/lib.rs
use proc_macro::TokenStream;
/// Stands in for the derive of a binary format.
#[proc_macro_derive(Serialize)]
pub fn serialize(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
"#,
    );
    project.run("generate").reports(
        1,
        expect![[r#"
        error[custom-serialization]: serde writes `Version` in a form that its schema does not take
          --> src/lib.rs:15:1
           |
        15 | impl serde::Serialize for Version {
           | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
           |
           = note: one value is written as `"1.1"`
           = note: at `spec.version`
           = help: state its schema, as with `+kubebuilder:validation:Type=string`

    "#]],
    );
    project.replace(
        "src/lib.rs",
        "\n#[derive",
        "\n/// +kubebuilder:validation:Type=string\n#[derive",
    );
    assert_eq!(fields_of("Plugin", project.run("generate")), "version:string");
}

#[test]
fn unknown_derive_matters_only_where_it_may_give_what_is_needed() {
    let with = |derives: &str| {
        generate(
            &(kube("Thing", "a: Inner,")
                + &format!(
                    "#[derive(Serialize, Deserialize, {derives})] struct Inner {{ n: u8 }}"
                )),
        )
    };
    with("JsonSchema, other::Builder").quiet();
    with("other::Schema").reports(1, expect![[r#"
        error[unknown-macro]: `Inner` may have a schema of its own, so its fields may not be its schema
         --> api.rs:6:57
          |
        6 | #[derive(Serialize, Deserialize, other::Schema)] struct Inner { n: u8 }
          |                                                         ^^^^^
          |
          = note: the derive `other::Schema` may implement `JsonSchema` for `Inner`, and only a compiler can run it
          = note: at `spec.a`
          = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
}

#[test]
fn missing_member_is_named() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[workspace]
members = ["core-api", "billing-api"]
resolver = "2"
//- /billing-api/Cargo.toml
[package]
name = "billing-api"
version = "0.1.0"
edition = "2021"
//- /billing-api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Invoice {
    pub spec: String,
}
//- /core-api/Cargo.toml
[package]
name = "core-api"
version = "0.1.0"
edition = "2021"
//- /core-api/src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Account {
    pub spec: String,
}
"#,
    );
    assert_eq!(project.run("generate").quiet().kinds().len(), 2);
    std::fs::remove_file(project.path("billing-api/Cargo.toml")).unwrap();
    project.run("generate").reports(0, expect![[r#"
        warning[missing-source]: the member `billing-api` has no `Cargo.toml`, so its kinds are left out
         --> Cargo.toml:2:25
          |
        2 | members = ["core-api", "billing-api"]
          |                         ^^^^^^^^^^^
          |
          = help: check it out, or take it off the list

    "#]]);
}

#[test]
fn one_kind_reports_a_broken_file_that_may_hold_its_impl() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
schemars = "1"
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
mod schemas;
/// +kubebuilder:object:root=true
pub struct Report {
    pub spec: ReportSpec,
}
pub struct ReportSpec {
    pub schedule: Cron,
}
pub struct Cron {
    pub minute: i32,
    pub hour: i32,
}
//- /src/schemas.rs
impl schemars::JsonSchema for crate::Cron {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Cron".into()
    }
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string" })
    }
}
"#,
    );
    assert_eq!(fields_of("Report", project.run("generate --kind Report")), "schedule:string");
    project.append("src/schemas.rs", "fn unfinished() {\n");
    project.run("generate --kind Report").reports(
        1,
        expect![[r#"
        error[parse]: cannot parse this as Rust: this `{` is never closed
         --> src/schemas.rs:9:17
          |
        9 | fn unfinished() {
          |                 ^
          |
          = help: fix the syntax; `cargo check` may say more

    "#]],
    );
}

#[test]
fn patch_outranks_a_stale_lock_which_stays_as_it_is() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
exclude = ["fork"]
[dependencies]
rollout = "1"
//- /.cargo/config.toml
[source.crates-io]
replace-with = "vendored"
[source.vendored]
directory = "vendor"
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Release {
    pub spec: rollout::Strategy,
}
//- /fork/Cargo.toml
[package]
name = "rollout"
version = "1.0.0"
edition = "2021"
//- /fork/src/lib.rs
pub struct Strategy {
    pub steps: i32,
    pub paused: bool,
}
//- /vendor/rollout/Cargo.toml
[package]
name = "rollout"
version = "1.0.0"
edition = "2021"
//- /vendor/rollout/.cargo-checksum.json
{"files":{}}
//- /vendor/rollout/src/lib.rs
pub struct Strategy {
    pub steps: i32,
}
"#,
    );
    lock(&project);
    let before = project.read("Cargo.lock");
    assert_eq!(fields_of("Release", project.run("generate --offline")), "steps:integer");
    project.append(".cargo/config.toml", "[patch.crates-io]\nrollout = { path = \"fork\" }\n");
    assert_eq!(
        fields_of("Release", project.run("generate --offline")),
        "paused:boolean steps:integer"
    );
    assert_eq!(project.read("Cargo.lock"), before);
}

#[test]
fn renamed_patches_each_apply() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
exclude = ["forks"]
[dependencies]
probes = "2"
probes-old = { package = "probes", version = "1" }
[patch.crates-io]
probes-one = { package = "probes", path = "forks/one" }
probes-two = { package = "probes", path = "forks/two" }
//- /.cargo/config.toml
[source.crates-io]
replace-with = "vendored"
[source.vendored]
directory = "vendor"
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Check {
    pub spec: probes::Http,
}
/// +kubebuilder:object:root=true
pub struct OldCheck {
    pub spec: probes_old::Http,
}
//- /forks/one/Cargo.toml
[package]
name = "probes"
version = "1.0.0"
edition = "2021"
//- /forks/two/Cargo.toml
[package]
name = "probes"
version = "2.0.0"
edition = "2021"
//- /forks/one/src/lib.rs
pub struct Http {
    pub url: String,
    pub insecure: bool,
}
//- /forks/two/src/lib.rs
pub struct Http {
    pub path: String,
    pub insecure: bool,
}
//- /vendor/probes-1.0.0/Cargo.toml
[package]
name = "probes"
version = "1.0.0"
edition = "2021"
//- /vendor/probes/Cargo.toml
[package]
name = "probes"
version = "2.0.0"
edition = "2021"
//- /vendor/probes-1.0.0/.cargo-checksum.json
{"files":{}}
//- /vendor/probes-1.0.0/src/lib.rs
pub struct Http {
    pub url: String,
}
//- /vendor/probes/.cargo-checksum.json
{"files":{}}
//- /vendor/probes/src/lib.rs
pub struct Http {
    pub path: String,
}
"#,
    );
    lock(&project);
    assert_eq!(
        fields_of("OldCheck", project.run("generate --offline")),
        "insecure:boolean url:string"
    );
    assert_eq!(
        fields_of("Check", project.run("generate --offline")),
        "insecure:boolean path:string"
    );
}

#[test]
fn unlinked_crates_turn_nothing_on() {
    let project = Project::parse(
        r#"
//- /Cargo.toml
[package]
name = "api"
version = "0.1.0"
edition = "2021"
[workspace]
[dependencies]
clock = "1"
[dev-dependencies]
testkit = "1"
//- /.cargo/config.toml
[source.crates-io]
replace-with = "vendored"
[source.vendored]
directory = "vendor"
//- /src/lib.rs
//! +groupName=example.com
//! +versionName=v1
/// +kubebuilder:object:root=true
pub struct Timer {
    pub spec: clock::Interval,
}
//- /vendor/clock/Cargo.toml
[package]
name = "clock"
version = "1.0.0"
edition = "2021"
[features]
mock = []
//- /vendor/testkit/Cargo.toml
[package]
name = "testkit"
version = "1.0.0"
edition = "2021"
[dependencies]
clock = { version = "1", features = ["mock"] }
//- /vendor/clock/.cargo-checksum.json
{"files":{}}
//- /vendor/clock/src/lib.rs
pub struct Interval {
    pub seconds: i64,
    #[cfg(feature = "mock")]
    pub frozen_at: i64,
}
//- /vendor/testkit/.cargo-checksum.json
{"files":{}}
//- /vendor/testkit/src/lib.rs
pub fn advance(_: &clock::Interval) {}
"#,
    );
    lock(&project);
    assert_eq!(fields_of("Timer", project.run("generate --offline")), "seconds:integer");
}

#[test]
fn a_glob_takes_only_what_its_module_may_see() {
    let with = |visibility: &str| {
        let modules = format!(
            "mod first {{ pub mod inner {{ pub({visibility}) type Limit = bool; }} }}\n\
             mod second {{ pub type Limit = i32; }}\n\
             use first::inner::*;\nuse second::*;\n"
        );
        fields_of("Thing", generate(&(kube("Thing", "limit: Limit,") + &modules)))
    };
    for hidden in ["in crate::first", "in crate::first::inner", "super", "in super", "self"] {
        assert_eq!(with(hidden), "limit:integer", "{hidden}");
    }
    for visible in ["crate", "in super::super"] {
        assert_eq!(with(visible), "limit:boolean", "{visible}");
    }
}

#[test]
fn spaces_in_an_attribute_change_nothing() {
    let stub = |group: &str| kube("Pod", "").replace("group = \"example.com\"", group);
    for group in ["group = \"\"", "group=\"\"", "group /* core */ = r\"\""] {
        assert_eq!(generate(&(kube("Thing", "") + &stub(group))).quiet().kinds(), ["Thing"]);
    }
}

#[test]
fn a_type_is_a_list_only_beside_its_kind() {
    let root = |name: &str| {
        format!("/// +kubebuilder:object:root=true\npub struct {name} {{ items: Vec<String> }}\n")
    };
    let source = marked("") + &root("ThingList") + &root("AllowList");
    assert_eq!(generate(&source).kinds(), ["AllowList", "Thing"]);
    let elsewhere =
        format!("mod lists {{ {} }}", root("ThingList").replace("String", "super::Thing"));
    assert_eq!(generate(&(marked("") + &elsewhere)).kinds(), ["Thing"]);
}
