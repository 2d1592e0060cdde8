//! Which requests the walk finds. Conformance holds what each of kube's calls needs to the server.

use serde_json::Value;

use crate::support::*;

const DEPENDENCIES: &str =
    "[dependencies]\nkube = \"5\"\nk8s-openapi = \"0.29\"\ntokio = \"1\"\nfutures = \"0.3\"\n";
const IMPORTS: &str = "use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, Secret};\n\
    use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch};\n\
    use kube::{Api, Client};\nuse std::sync::Arc;\n";

/// A binary whose `main` has a `client` and runs `body`.
pub fn operator(settings: &str, items: &str, body: &str) -> Project {
    let main = format!(
        "{IMPORTS}{items}\nasync fn main() {{\nlet client = Client::try_default().await?;\n{body}\n}}\n"
    );
    let manifest = manifest(
        "keeper",
        &format!("{DEPENDENCIES}[package.metadata.crdgen]\noffline = true\n{settings}"),
    );
    Project::new(&[("Cargo.toml", &manifest), ("src/main.rs", &main)])
}

/// Such as `pods:get`, with `?` after what is not certain, and `unknown:VERB` for what cannot be told.
fn listed(project: &Project, flags: &str) -> String {
    let run = project.run(&format!("permissions --format json {flags}"));
    let printed: Value = serde_json::from_str(&run.out).expect(&run.err);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let needed = printed["permissions"].as_array().unwrap().iter().map(|it| {
        format!(
            "{}:{}{}",
            text(&it["resource"]),
            text(&it["verb"]),
            if it["certain"] == true { "" } else { "?" }
        )
    });
    let unknown = printed["unknown"].as_array().unwrap();
    assert_eq!(run.code, i32::from(!unknown.is_empty()), "{}", run.err);
    Vec::from_iter(
        needed.chain(unknown.iter().map(|it| format!("unknown:{}", text(&it["verbs"][0])))),
    )
    .join(" ")
}

#[track_caller]
fn assert_needs(cases: &[(&str, &str, &str)]) {
    for (items, body, expected) in cases {
        assert_eq!(listed(&operator("", items, body), ""), *expected, "{items}\n{body}");
    }
}

#[test]
fn the_type_of_an_api_comes_from_any_use() {
    assert_needs(&[
        ("", "let api: Api<Pod> = Api::all(client); api.get_status(n).await;", "pods/status:get"),
        ("", "let s: Secret = Api::all(client).get(n).await.context(c)?;", "secrets:get"),
        ("", "Api::all(client).create(&p, &Node::default()).await;", "nodes:create"),
        (
            "fn keep(_: Api<Node>) {}",
            "let a = Api::all(client); a.delete(n, &p).await; keep(a);",
            "nodes:delete",
        ),
        (
            "async fn f(c: Client) -> Result<Pod> { Ok(Api::all(c).get_opt(n).await?.unwrap_or_default()) }",
            "f(client).await;",
            "pods:get",
        ),
        (
            "type Pods = Api<Pod>; struct C { pods: Option<Pods> } async fn f(c: Arc<C>) { c.pods.as_ref().unwrap().list(&p).await; }",
            "f(c).await;",
            "pods:list",
        ),
        (
            "",
            "let all = vec![Api::<Pod>::all(client)]; for (n, a) in names.iter().zip(&all) { a.evict(n, &p).await; }",
            "pods/eviction:create",
        ),
        (
            "",
            "let by: HashMap<String, Api<Pod>> = x; let by: std::collections::HashMap<String, Api<Pod>> = by; by.get(k); by[k].logs(n, &p).await;",
            "pods/log:get",
        ),
        (
            "struct W(Api<Pod>); impl std::ops::Deref for W { type Target = Api<Pod>; }",
            "W(a).get(n).await;",
            "pods:get",
        ),
        ("", "let a = Api::<Pod>::all(client); Api::delete(&a, n, &p).await;", "pods:delete"),
        (
            "",
            "Api::<kube::core::PartialObjectMeta<Secret>>::all(client).list(&p).await;",
            "secrets:list",
        ),
        ("", "let _unused: Api<Secret> = Api::all(client);", ""),
    ]);
}

#[test]
fn generic_code_counts_once_for_each_use() {
    const PART: &str = "trait Part { type Made; async fn ensure(&self, c: Client) { Api::<Self::Made>::all(c).get(n).await; } }\n\
        struct A; struct B; impl Part for A { type Made = Pod; } impl Part for B { type Made = Node; }";
    const STORE: &str = "trait Store<K> { async fn drop_one(&self); }\n\
        impl<K> Store<K> for Api<K> { async fn drop_one(&self) { self.delete(n, &p).await; } }";
    assert_needs(&[
        (
            "async fn f<K>(c: Client) { Api::<K>::all(c).get(n).await; }",
            "f::<Pod>(client).await; f::<Node>(client).await;",
            "nodes:get pods:get",
        ),
        (PART, "A.ensure(client).await;", "pods:get"),
        (
            PART,
            "let all: Vec<Box<dyn Part>> = x; for part in all { part.ensure(client).await; }",
            "nodes:get pods:get",
        ),
        (STORE, "let store: Box<dyn Store<Secret>> = x; store.drop_one().await;", "secrets:delete"),
        (
            "trait Job { async fn run(&self); } struct Sweep<K>(Api<K>); impl<K> Job for Sweep<K> { async fn run(&self) { self.0.list(&p).await; } }\n\
             fn job(c: Client) -> Box<dyn Job> { Box::new(Sweep::<Pod>(Api::all(c))) }",
            "job(client).run().await;",
            "pods:list",
        ),
        (
            "async fn with<K, F: Fn(Api<K>) -> R, R>(c: Client, f: F) { f(Api::all(c)).await; }",
            "with::<Pod, _, _>(client, |a| a.list(&p)).await;",
            "pods:list",
        ),
        (
            "async fn deeper<K>(c: Client) { Api::<Pod>::all(c).get(n).await; deeper::<Vec<K>>(c).await; }",
            "deeper::<Pod>(client).await;",
            "pods:get",
        ),
    ]);
}

#[test]
fn a_function_counts_wherever_it_may_be_called_from() {
    const WORK: &str = "async fn work(c: Client) { Api::<Pod>::all(c).get(n).await; }";
    let with_work = |items: &str| format!("{WORK}\n{items}");
    assert_needs(&[
        (WORK, "", ""),
        (
            &with_work(
                "fn routes() -> Router { inner() } fn inner() -> Router { Router::new().route(p, get(work)) }",
            ),
            "routes();",
            "pods:get",
        ),
        (
            &with_work(
                "use self::work as job; const ALL: &[Job] = &[job]; fn all() -> Jobs { ALL }",
            ),
            "all();",
            "pods:get",
        ),
        (
            &with_work(
                "struct S; impl tokio::Service for S { async fn call(&self) { work(c).await } } fn make() -> Server { Server::new(S) }",
            ),
            "make();",
            "pods:get",
        ),
        (
            &with_work(
                "struct G; impl Drop for G { fn drop(&mut self) { tokio::spawn(work(c)); } }",
            ),
            "let _guard = G;",
            "pods:get",
        ),
        (
            &with_work("struct S; impl S { async fn serve(&self) { work(c).await } }"),
            "tokio::find().serve().await;",
            "pods:get",
        ),
        (WORK, "async fn inner(c: Client) { work(c).await } inner(client).await;", "pods:get"),
        (
            WORK,
            "#[cfg(test)] work(client).await; #[cfg(feature = \"absent\")] { work(client).await; }",
            "",
        ),
        (WORK, "#[cfg(some_flag)] work(client).await;", "pods:get"),
    ]);
}

#[test]
fn calls_inside_macros_count() {
    const PODS: &str = "let api = Api::<Pod>::all(client);";
    assert_needs(&[
        (
            "",
            &format!(
                "{PODS} tokio::select! {{ biased; Ok(p) = api.get(n), if x => {{ api.delete(n, &p).await; }} else => {{}} }}"
            ),
            "pods:delete pods:get",
        ),
        (
            "",
            &format!("{PODS} info!(count = %api.list(&p).await?.items.len(), \"seen\");"),
            "pods:list",
        ),
        ("", &format!("{PODS} json!({{ \"a\": [api.get(n).await?] }});"), "pods:get"),
        (
            "macro_rules! both { ($a:expr) => {{ let api = Api::<Node>::all(c); api.list(&p).await; $a.get(n).await; }} }",
            &format!("{PODS} both!(api);"),
            "nodes:list pods:get",
        ),
        (
            "macro_rules! getter { ($n:ident, $k:ty) => { async fn $n(&self) { Api::<$k>::all(c).get(n).await; } } }\n\
             struct S; impl S { getter!(pod, Pod); getter!(node, Node); }",
            "S.node().await;",
            "nodes:get",
        ),
    ]);
}

#[test]
fn constants_name_a_dynamic_resource() {
    const API: &str = "fn api(c: Client, group: &str, kind: &str) -> Api<DynamicObject> {\n\
        Api::all_with(c, &ApiResource::from_gvk(&GroupVersionKind::gvk(group, \"v1\", kind))) }";
    let with_api = |items: &str| format!("{API}\n{items}");
    assert_needs(&[
        (
            API,
            "api(client, \"a.io\", \"Policy\").get(n).await; api(client, \"a.io\", \"Box\").list(&p).await;",
            "boxes:list policies:get",
        ),
        // A group and a kind that travel together stay together.
        (
            API,
            "for (g, k) in [(\"a.io\", \"Ant\"), (\"b.io\", \"Bee\")] { api(client, g, k).get(n).await; }",
            "ants:get bees:get",
        ),
        (
            &with_api("async fn f(g: &str, k: &str) { api(c, g, k).get(n).await; }"),
            "f(\"a.io\", \"Ant\").await; f(\"b.io\", \"Bee\").await; f(g, k).await;",
            "ants:get bees:get unknown:get",
        ),
        (
            &with_api(
                "struct C { api: Api<DynamicObject> } impl C { fn new(c: Client) -> Self { Self { api: api(c, \"a.io\", \"Ant\") } } async fn go(&self) { self.api.get(n).await; } }",
            ),
            "C::new(client).go().await;",
            "ants:get",
        ),
        (
            API,
            "let mut kind = \"Ant\"; kind = other; api(client, \"a.io\", kind).get(n).await;",
            "unknown:get",
        ),
        (
            "",
            "Api::<DynamicObject>::all_with(client, &ApiResource::erase::<Pod>(&())).get_subresource(\"log\", n).await;",
            "pods/log:get",
        ),
        (
            "struct Ant; impl kube::Resource for Ant { fn group(_: &()) -> Cow<str> { \"a.io\".into() } fn kind(_: &()) -> Cow<str> { \"Ant\".into() } fn plural(_: &()) -> Cow<str> { format!(\"{}s\", \"emmet\").into() } }",
            "Api::<Ant>::all(client).get(n).await;",
            "emmets:get",
        ),
        (
            "#[derive(kube::Resource)] #[resource(inherit = ConfigMap)] struct Typed;",
            "Api::<Typed>::all(client).get(n).await;",
            "configmaps:get",
        ),
    ]);
}

#[test]
fn some_needs_are_not_certain() {
    const PATCH: &str =
        "async fn patch(c: Client, p: &Patch<Pod>) { Api::<Pod>::all(c).patch(n, &pp, p).await; }";
    const CONTROLLER: &str = "kube::runtime::Controller::new(Api::<Node>::all(client), config);";
    assert_needs(&[
        (PATCH, "patch(client, &Patch::Merge(x)).await;", "pods:patch"),
        (
            PATCH,
            "patch(client, &if x { Patch::Merge(x) } else { Patch::Apply(x) }).await;",
            "pods:create? pods:patch",
        ),
        (PATCH, "patch(client, &unknown).await;", "pods:create? pods:patch"),
        ("", "Api::<Pod>::all(client).exec(n, c, &p).await;", "pods/exec:create? pods/exec:get"),
        (
            "fn owner() -> O { O { block_owner_deletion: Some(true) } }",
            &format!("{CONTROLLER} owner();"),
            "nodes:list nodes:watch nodes/finalizers:update?",
        ),
        (
            "fn owner() -> O { O { block_owner_deletion: Some(false) } }",
            &format!("{CONTROLLER} owner();"),
            "nodes:list nodes:watch",
        ),
    ]);
    let exec = operator("", "", "Api::<Pod>::all(client).exec(n, c, &p).await;");
    assert_eq!(listed(&exec, "--kubernetes-version 1.35"), "pods/exec:create pods/exec:get");
}

#[test]
fn what_cannot_be_told_is_never_silent() {
    const FIND: &str = "fn find<T>() -> T {}";
    assert_needs(&[
        ("", "client.request::<Pod>(request).await;", "unknown:*"),
        (FIND, "find().delete(n, &p).await;", "unknown:delete"),
        (FIND, "futures::try_join!(find().get(n));", "unknown:get"),
        (FIND, "find().get(key);", ""),
        (
            "mod made { include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\")); }",
            "made::start(client.clone());",
            "unknown:*",
        ),
        (FIND, "find().list::<Pod>(&p, &scope).await;", "unknown:*"),
        (FIND, "find().commit(&p).await;", "unknown:create"),
        ("", "tokio::connect(url).await?.get(key).await;", ""),
        ("async fn f(s: Arc<dyn tokio::Store>) { s.get(k).await; }", "f(s).await;", ""),
        (
            "",
            "Api::<k8s_openapi::api::rbac::v1::Role>::all(client).create(&p, &r).await;",
            "roles:create unknown:*",
        ),
    ]);
}

#[test]
fn a_dependency_that_links_kube_is_followed_or_reported() {
    let project = operator("", "", "helper::sweep(client).await;");
    project.replace(
        "Cargo.toml",
        "[dependencies]",
        "[dependencies]\nhelper = { path = \"helper\" }",
    );
    project.write("helper/Cargo.toml", &manifest("helper", DEPENDENCIES));
    project.write(
        "helper/src/lib.rs",
        &format!("{IMPORTS}pub async fn sweep(c: Client) {{ Api::<Pod>::all(c).list(&p).await; }}"),
    );
    assert_eq!(listed(&project, ""), "pods:list");
    // With no binary, its public functions are the start.
    assert_eq!(listed(&project, "helper"), "pods:list");

    project.replace("Cargo.toml", "{ path = \"helper\" }", "{ git = \"file:///absent/helper\" }");
    assert_eq!(listed(&project, ""), "unknown:*");
}

#[test]
fn markers_answer_a_call_or_leave_a_function_out() {
    let project = operator(
        "",
        "async fn raw(c: Client) { c.request(r).await; }\n\
         async fn shared(c: Client) { Api::<Pod>::all(c).get(n).await; }\n\
         // +crdgen:rbac:ignore\nasync fn install(c: Client) { shared(c).await; only(c).await; }\n\
         // +kubebuilder:rbac:groups=core,resources=secrets,verbs=delete\n\
         async fn only(c: Client) { Api::<Node>::all(c).get(n).await; }",
        "install(client).await; shared(client).await; raw(client).await;",
    );
    project.run("permissions").reports(
        1,
        expect![[r#"
        error[unknown-permission]: cannot tell what this call needs
         --> src/main.rs:5:29
          |
        5 | async fn raw(c: Client) { c.request(r).await; }
          |                             ^^^^^^^
          |
          = note: it is a request to any URL
          = help: state what it needs in a `+kubebuilder:rbac` marker on this function

    "#]],
    );
    project.replace(
        "src/main.rs",
        "async fn raw",
        "// +kubebuilder:rbac:groups=core,resources=nodes/proxy,verbs=get\nasync fn raw",
    );
    expect![[r#"
        nodes/proxy
          get  src/main.rs:5:4
        pods
          get  src/main.rs:7:49
    "#]]
    .assert_eq(&project.run("permissions").quiet().out);

    project.replace(
        "src/main.rs",
        "async fn shared",
        "// +crdgen:rbac:ignore\nstruct S;\nasync fn shared",
    );
    project.run("permissions").reports(
        1,
        expect![[r#"
        error[misplaced-marker]: this marker stands on no function
         --> src/main.rs:7:4
          |
        7 | // +crdgen:rbac:ignore
          |    ^^^^^^^^^^^^^^^^^^^
          |
          = help: put it above a function or a method that is not inside another

    "#]],
    );
}

#[test]
fn each_binary_has_its_own_needs() {
    let project = operator("", "", "Api::<Pod>::all(client).get(n).await;");
    project.write(
        "src/bin/warden.rs",
        &format!("{IMPORTS}async fn main() {{ Api::<Node>::all(c).cordon(n).await; }}"),
    );
    assert_eq!(listed(&project, ""), "nodes:patch pods:get");
    assert_eq!(listed(&project, "--bin warden"), "nodes:patch");
    project.run("permissions --bin absent").reports(
        2,
        expect![[r#"
        error[usage]: no package here has a binary `absent`
         |
         = help: the binaries are keeper, warden

    "#]],
    );
}

#[test]
fn a_request_is_found_behind_adapters_loops_and_namesakes() {
    const DELETE: &str =
        "async fn remove(c: Client) { Api::<Secret>::all(c).delete(n, &p).await; }";
    let with = |items: &str| format!("{DELETE} struct A; {items}");
    let twins = with(
        "impl A { async fn go(&self, c: Client) {} } trait R { async fn go(&self, c: Client); }\n\
         impl R for A { async fn go(&self, c: Client) { remove(c).await } }\n\
         async fn run(it: impl R, c: Client) { it.go(c).await }",
    );
    assert_needs(&[
        (
            &with("impl A { async fn go(&self, c: Client) { remove(c).await } }"),
            "A.go(client).unheard_of().await;",
            "secrets:delete",
        ),
        (&twins, "run(A, client).await;", "secrets:delete"),
        (&twins, "A.go(client).await;", ""),
        (
            "",
            "let a = loop { break Api::<Pod>::all(client) }; futures::future::join_all(names.map(|n| a.get(n))).await;",
            "pods:get",
        ),
        (
            "",
            "ns.map_or_else(|| Api::<Pod>::all(client), |n| Api::namespaced(client, n)).get(n).await;",
            "pods:get",
        ),
        (
            "",
            "all.iter().fold(kube::runtime::Controller::new(Api::<Pod>::all(client), w), |it, n| it.owns(Api::<Node>::all(client), w));",
            "nodes:list nodes:watch pods:list pods:watch",
        ),
        (
            "",
            "kube::client::ClientBuilder::try_from(c)?.build().list::<Pod>(&p, &scope).await;",
            "pods:list",
        ),
        (
            "",
            "kube_leader_election::LeaseLock::new(client, ns, p).try_acquire_or_renew().await;",
            "leases:create leases:get leases:patch",
        ),
    ]);
}

#[test]
fn a_marker_answers_only_the_verbs_that_it_has() {
    let items = "// +kubebuilder:rbac:groups=a.io,resources=foos,verbs=get\n\
        async fn both(a: Api<DynamicObject>) { a.get(n).await; a.delete(n, &p).await; }";
    assert_needs(&[(items, "both(a).await;", "foos:get unknown:delete")]);
}

#[test]
fn an_own_crate_is_read_whatever_its_name() {
    let project = operator("", "", "kube_leader_election::elect(client).await;");
    let path = "[dependencies]\nkube-leader-election = { path = \"election\" }\n";
    project.write("Cargo.toml", &project.read("Cargo.toml").replace("[dependencies]\n", path));
    project.write("election/Cargo.toml", &manifest("kube-leader-election", DEPENDENCIES));
    let code =
        "pub async fn elect(c: Client) { Api::<ConfigMap>::all(c).replace(n, &p, &m).await; }";
    project.write("election/src/lib.rs", &format!("{IMPORTS}{code}"));
    assert_eq!(listed(&project, ""), "configmaps:update");
}

const JOB: &str = "struct Job(Client);\n\
    impl Job { async fn run(&self) { Api::<Secret>::all(self.0.clone()).delete(n, &p).await; } }\n";
const STEP: &str = "trait Step { async fn apply(&self); }\nstruct Idle;\n\
    impl Step for Idle { async fn apply(&self) {} }\n\
    impl Step for Job { async fn apply(&self) { self.run().await } }\n";

#[track_caller]
fn assert_runs_job(cases: &[(&str, &str)]) {
    for (items, body) in cases {
        assert_needs(&[(&format!("{JOB}{items}"), body, "secrets:delete")]);
    }
}

#[test]
fn a_holder_that_is_not_listed_hides_no_method() {
    assert_runs_job(&[
        ("", "streams::Wrapper::new(rx).for_each(|job| async move { job.run().await }).await;"),
        ("", "for (_, job) in other::Table::<String, Job>::new() { job.run().await; }"),
        ("", "let all: hashes::FxHashMap<String, Job> = make(); all[n].run().await;"),
        ("", "for entry in dashmap::DashMap::<String, Job>::new().iter() { entry.run().await; }"),
        ("", "Arc::new_cyclic(|_| Job(client)).run().await;"),
        (
            "fn check(_: &Job) {}",
            "let job = serde_json::from_str(t)?; check(&job); job.run().await;",
        ),
        (
            "struct Plan; impl Plan { async fn run(&self) {} } impl IntoIterator for Plan { type Item = Job; }",
            "for job in Plan { job.run().await; }",
        ),
        (STEP, "other::chosen().unwrap_or_else(|| Arc::new(Idle)).apply().await;"),
    ]);
}

#[test]
fn a_future_may_pass_through_any_adapter() {
    let with_step = |rest: &str| format!("let step: Box<dyn Step> = Box::new(Job(client)); {rest}");
    assert_runs_job(&[
        (STEP, &with_step("step.apply().context(Failed).await;")),
        (STEP, &with_step("step.apply().traced().await;")),
        (STEP, &with_step("let (work, _) = step.apply().remote_handle(); work.await;")),
    ]);
}

#[test]
fn a_get_on_an_unknown_value_is_reported_wherever_it_is_awaited() {
    let context = "#[derive(getset::Getters)] struct Context { pods: Api<Pod> }";
    let with = |rest: &str| format!("let context = Context {{ pods: Api::all(client) }}; {rest}");
    assert_needs(&[
        (context, &with("let pod = context.pods().get(n); pod.await;"), "unknown:get"),
        (
            context,
            &with("futures::future::join_all(names.iter().map(|n| context.pods().get(n))).await;"),
            "unknown:get",
        ),
        (context, &with("(|| context.pods().get(n)).retry(policy).await;"), "unknown:get"),
        (context, &with("let label = context.labels().get(n); keep(label);"), ""),
        ("", "flag.then(|| Api::<Pod>::all(client))?.get(n).await;", "pods:get"),
    ]);
}

#[test]
fn a_parameter_that_is_off_is_not_counted() {
    let pool = "struct Pool; impl Pool { async fn start(&self, #[cfg(any())] port: &u16, job: Job) { job.run().await } }";
    assert_runs_job(&[
        (pool, "Pool.start(#[cfg(any())] &port, Job(client)).await;"),
        (pool, "Pool.start(#[cfg(any())] ports[0] as u16, Job(client)).await;"),
        (pool, "Pool::start(&Pool, Job(client)).await;"),
    ]);
}

#[test]
fn items_under_an_undecided_cfg_count_or_are_reported() {
    let get = |kind: &str| {
        format!("pub async fn go(c: Client) {{ Api::<{kind}>::all(c).get(n).await; }}")
    };
    assert_needs(&[
        (
            &format!("#[cfg(gateway)] {} #[cfg(not(gateway))] {}", get("Pod"), get("Secret")),
            "go(client).await;",
            "pods:get secrets:get",
        ),
        (
            &format!("#[cfg(gateway)] mod routes {{ use super::*; {} }}", get("Pod")),
            "#[cfg(gateway)] routes::go(client).await;",
            "unknown:*",
        ),
    ]);
}

#[test]
fn code_that_other_crates_call_counts() {
    assert_runs_job(&[(
        "async fn purge(job: Job) { job.run().await } runtime::extension!(rules, ops = [purge]);",
        "",
    )]);
    assert_needs(&[
        (
            "struct Setup; impl From<Setup> for kube::runtime::Controller<Pod> { fn from(_: Setup) -> Self { Self::new(Api::all(c), d) } }",
            "let controller: kube::runtime::Controller<Pod> = Setup.into();",
            "pods:list pods:watch",
        ),
        ("", "kubert::client::Api::<Pod>::all(client).get(n).await;", "pods:get"),
    ]);
}

#[test]
fn the_projects_own_list_on_a_client_is_not_kubes() {
    assert_runs_job(&[(
        "trait Lists { async fn list<K>(&self, a: &str, b: &str); }\n\
         impl Lists for Client { async fn list<K>(&self, a: &str, b: &str) { Job(self.clone()).run().await } }",
        "client.list::<ConfigMap>(a, b).await;",
    )]);
}

#[test]
fn a_kind_that_can_change_with_no_mut_variable_is_unknown() {
    let get = "Api::<DynamicObject>::all_with(client, &ApiResource::from_gvk(&GroupVersionKind::gvk(\"\", \"v1\", KIND))).get(n).await;";
    let in_cell = format!(
        "let kind = std::cell::RefCell::new(\"Pod\"); {}",
        get.replace("KIND", "&kind.borrow()")
    );
    let borrowed = format!("let it = &mut (\"Pod\",); {}", get.replace("KIND", "it.0"));
    assert_needs(&[("", &in_cell, "unknown:get"), ("", &borrowed, "unknown:get")]);
}

#[test]
fn a_value_of_the_projects_keeps_its_api_when_another_crate_gives_it() {
    let context = "struct Context(Client); impl Context { fn pods(&self) -> Api<Pod> { Api::all(self.0.clone()) } }";
    assert_needs(&[
        (
            context,
            "caches::open().lookup(k).unwrap_or_else(|| Context(client)).pods().delete(n, &p).await;",
            "pods:delete",
        ),
        (context, "caches::open().lookup(k).pods().delete(n, &p).await;", "unknown:delete"),
        (
            "",
            "let all: lists::NonEmpty<Api<Pod>> = make(); for api in all { api.get(n).await; }",
            "pods:get",
        ),
    ]);
}

#[test]
fn a_trait_that_wraps_the_clients_own_get_hides_no_request() {
    assert_needs(&[(
        "trait Pods { async fn get(&self, n: &str, ns: &str); }\n\
         impl Pods for Client { async fn get(&self, n: &str, ns: &str) { self.get::<Pod>(n, &ns).await; } }",
        "client.get(n, ns).await; client.get::<Node>(n, &()).await;",
        "nodes:get pods:get",
    )]);
}

#[test]
fn the_calls_of_other_crates_are_no_requests() {
    assert_needs(&[
        ("", "let (store, path) = stores::parse_url(u)?; store.list(path).next().await;", ""),
        ("", "pools::from_url(u)?.get(k).await;", ""),
        (
            "async fn get<K>(api: Api<K>) { api.get(n).await; } statics::lazy! { NAME = CONFIG.get(a); }",
            "",
            "",
        ),
    ]);
}

#[test]
fn an_unlisted_holder_or_adapter_hides_no_request() {
    let each =
        |adapter: &str| format!("for api in unknown {{ api.delete(n, &p){adapter}.await; }}");
    assert_needs(&[
        (
            "fn apis(c: Client) -> Vec<Api<Pod>> { vec![] }",
            "for api in lists::Short::new(apis(client)) { api.delete(n, &p).await; }",
            "unknown:delete",
        ),
        ("", &each(".or_cancel()"), "unknown:delete"),
        ("", &each(".send()"), ""),
    ]);
}

#[test]
fn a_function_that_another_crates_macro_is_given_by_its_path_counts() {
    let with = |argument: &str| {
        format!(
            "mod hooks {{ use super::*; pub async fn sweep(api: Api<Pod>) {{ api.delete(n, &p).await; }} }}
             async fn find<K>(api: Api<K>) {{ api.get(n).await; }}
             inventory::submit! {{ Hook::new({argument}) }}"
        )
    };
    assert_needs(&[
        (&with("hooks::sweep"), "", "pods:delete"),
        (&with("crate::hooks::sweep"), "", "pods:delete"),
        (&with("other::sweep"), "", ""),
        (&with("find::<Pod>"), "find::<Node>(Api::all(client)).await;", "nodes:get unknown:get"),
    ]);
}
