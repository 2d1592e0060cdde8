//! A throw-away kube-apiserver and etcd, on loopback.

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tools;

pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub struct Server {
    pub release: String,
    programs: PathBuf,
    dir: TempDir,
    children: Vec<Child>,
    /// `kubectl proxy`, which saves a process and a TLS handshake for each request.
    proxy: String,
    agent: ureq::Agent,
}

/// What the server stored, or the `Status` with which it refused.
pub type Verdict = Result<Value, Value>;

impl Server {
    pub fn start() -> Result<Self> {
        Self::of_release(
            &std::env::var("KUBERNETES").unwrap_or(tools::NEWEST_KUBERNETES.to_owned()),
        )
    }

    pub fn of_release(release: &str) -> Result<Self> {
        let held = [(); 4].map(|()| TcpListener::bind("127.0.0.1:0"));
        let ports: Vec<u16> = held
            .into_iter()
            .map(|listener| Ok(listener?.local_addr()?.port()))
            .collect::<Result<_>>()?;
        let [client, peer, secure, proxy] = ports[..] else { bail!("no free ports") };
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let mut server = Self {
            release: release.to_owned(),
            programs: tools::kubernetes(release)?,
            dir: tempfile::tempdir()?,
            children: Vec::new(),
            proxy: format!("http://127.0.0.1:{proxy}"),
            agent: config.timeout_global(Some(Duration::from_secs(120))).build().into(),
        };
        let dir = server.dir.path();
        let token =
            tools::output(Command::new("openssl").args(["rand", "-hex", "16"]))?.trim().to_owned();
        tools::output(
            Command::new("openssl").args(["genrsa", "-out", "sa.key", "2048"]).current_dir(dir),
        )?;
        std::fs::write(dir.join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        let cluster = json!({ "server": format!("https://127.0.0.1:{secure}"), "insecure-skip-tls-verify": true });
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{ "name": "local", "cluster": cluster }],
            "users": [{ "name": "admin", "user": { "token": token } }],
            "contexts": [{ "name": "local", "context": { "cluster": "local", "user": "admin" } }],
        });
        std::fs::write(server.kubeconfig(), kubeconfig.to_string())?;

        let etcd = format!("http://127.0.0.1:{client}");
        server.spawn("etcd", &format!(
            "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={etcd} --advertise-client-urls={etcd} \
             --listen-peer-urls=http://127.0.0.1:{peer}"
        ))?;
        server.spawn("kube-apiserver", &format!(
            "--etcd-servers={etcd} --cert-dir=certs --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --secure-port={secure} --endpoint-reconciler-type=none --service-cluster-ip-range=127.77.0.0/24 \
             --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-key-file=sa.key \
             --service-account-signing-key-file=sa.key --service-account-issuer=https://localhost \
             --disable-admission-plugins=ServiceAccount"
        ))?;
        server.spawn("kubectl", &format!("proxy --address=127.0.0.1 --port={proxy}"))?;
        let log = || {
            std::fs::read_to_string(server.dir.path().join("kube-apiserver.log"))
                .unwrap_or_default()
        };
        wait_for("the API server", || server.get("/api/v1/namespaces/default").is_ok())
            .with_context(log)?;
        Ok(server)
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.path().join("kubeconfig")
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.dir.path().join("cache"));
        command
    }

    fn spawn(&mut self, program: &str, arguments: &str) -> Result<()> {
        let log = File::create(self.dir.path().join(format!("{program}.log")))?;
        let mut command = self.command(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.dir)
            .stdout(log.try_clone()?)
            .stderr(log);
        self.children.push(command.spawn().with_context(|| format!("cannot start {program}"))?);
        Ok(())
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        let response = self.agent.get(format!("{}{path}", self.proxy)).call()?;
        verdict(response)?.or_else(|status| bail!("GET {path}: {}", status["message"]))
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Verdict> {
        verdict(
            self.agent
                .post(format!("{}{path}", self.proxy))
                .content_type("application/json")
                .send(body.to_string())?,
        )
    }

    pub fn put(&self, path: &str, body: &Value) -> Result<Verdict> {
        let request = self.agent.put(format!("{}{path}", self.proxy));
        verdict(request.content_type("application/json").send(body.to_string())?)
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        let response = self.agent.delete(format!("{}{path}", self.proxy)).call()?;
        verdict(response)?.map(drop).or_else(|status| bail!("DELETE {path}: {}", status["message"]))
    }

    /// Server-side apply.
    pub fn apply(&self, path: &str, body: &Value) -> Result<Verdict> {
        let request = self.agent.patch(format!("{}{path}?fieldManager=xtask", self.proxy));
        verdict(request.content_type("application/apply-patch+yaml").send(body.to_string())?)
    }

    /// Asks the authorizer itself. `kubectl auth can-i` guesses the group while discovery lags.
    pub fn allows(&self, user: &str, group: &str, resource: &str, verb: &str) -> Result<bool> {
        let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let asked = json!({ "group": group, "resource": resource, "subresource": subresource, "verb": verb });
        let review = json!({ "spec": { "user": user, "resourceAttributes": asked } });
        match self.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", &review)? {
            Ok(answer) => Ok(answer["status"]["allowed"] == true),
            Err(status) => bail!("the server refuses a review: {}", status["message"]),
        }
    }

    /// What the server says of a CRD, without keeping it.
    pub fn judge(&self, crd: &Value) -> Result<Verdict> {
        Ok(match self.post(&format!("{CRDS}?dryRun=All&fieldValidation=Strict"), crd)? {
            // It is looked for only once it has passed validation.
            Err(status) if status["reason"] == "AlreadyExists" => Ok(crd.clone()),
            verdict => verdict,
        })
    }

    /// Creates the CRDs, and waits until they are served.
    pub fn install<'a>(&self, crds: impl Iterator<Item = &'a Value> + Clone) -> Result<()> {
        for crd in crds.clone() {
            if let Err(status) = self.post(&format!("{CRDS}?fieldValidation=Strict"), crd)? {
                bail!("the server refuses a CRD: {}", text(&status["message"]));
            }
        }
        crds.into_iter().try_for_each(|crd| {
            wait_for(text(&crd["metadata"]["name"]), || self.get(&collection(crd)).is_ok())
        })
    }

    /// What the server would store of an object with this spec.
    pub fn store(&self, crd: &Value, spec: &Value) -> Result<Verdict> {
        let names = &crd["spec"];
        let object = json!({
            "apiVersion": format!("{}/{}", text(&names["group"]), text(&names["versions"][0]["name"])),
            "kind": names["names"]["kind"], "metadata": { "name": "sample" }, "spec": spec,
        });
        match self.post(&format!("{}?dryRun=All", collection(crd)), &object)? {
            Err(status) if status["reason"] != "Invalid" => bail!("the server failed: {status}"),
            verdict => Ok(verdict.map(|mut stored| stored["spec"].take())),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for child in &mut self.children {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn collection(crd: &Value) -> String {
    let versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let served = versions.into_iter().find(|version| version["served"] == true);
    collection_in(crd, served.map_or("", |version| text(&version["name"])))
}

pub fn collection_in(crd: &Value, version: &str) -> String {
    let spec = &crd["spec"];
    let namespace = if spec["scope"] == "Namespaced" { "namespaces/default/" } else { "" };
    format!(
        "/apis/{}/{version}/{namespace}{}",
        text(&spec["group"]),
        text(&spec["names"]["plural"])
    )
}

fn verdict(response: ureq::http::Response<ureq::Body>) -> Result<Verdict> {
    let is_success = response.status().is_success();
    let text = std::io::read_to_string(response.into_body().into_reader())?;
    // A server that panics on a request answers in plain text.
    let body = serde_json::from_str(&text)
        .unwrap_or_else(|_| json!({ "reason": "Crash", "message": text }));
    Ok(if is_success { Ok(body) } else { Err(body) })
}

pub fn wait_for(what: &str, mut is_ready: impl FnMut() -> bool) -> Result<()> {
    let start = Instant::now();
    while !is_ready() {
        if start.elapsed() > Duration::from_secs(120) {
            bail!("{what} did not become ready");
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
