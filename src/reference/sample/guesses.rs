//! What a person would write in a field, by its name or by its type in Kubernetes. The schema
//! decides which of the guesses stands.

use crdgen_base::names::words;
use crdgen_check::schema::JsonType;
use serde_json::{Value, json};

use crate::reference::kubernetes;
use crate::reference::place::Place;

const IMAGE: &str = "nginx:1.29";

/// The last words of a field's name, and the texts to try for it.
#[rustfmt::skip]
const TEXTS: &[(&str, &[&str])] = &[
    ("pull policy", &["IfNotPresent"]),
    ("dns policy", &["ClusterFirst"]),
    ("restart policy", &["OnFailure"]),
    ("api version", &["v1", "example.com/v1"]),
    ("main class,main class name", &["com.example.Main"]),
    ("display name,title", &["My App"]),
    ("mac,mac address", &["02:00:00:00:00:01"]),
    ("json path,jsonpath", &[".spec.name"]),
    ("field path", &["metadata.name"]),
    ("ca file,cert file,certificate file", &["/etc/tls/tls.crt"]),
    ("key file", &["/etc/tls/tls.key"]),
    ("class name,storage class", &["standard"]),
    ("controller name,controller", &["example.com/controller"]),
    ("time zone,timezone", &["Etc/UTC"]),
    ("image name,image", &[IMAGE]),
    ("namespace", &["default"]),
    ("host name,hostname,host,domain,domain name,fqdn,server,dns name", &["app.example.com"]),
    ("url,uri,endpoint,issuer", &["https://app.example.com", "http://app.example.com"]),
    ("repo,repository", &["https://example.com/my-app.git"]),
    ("address,ip", &["192.0.2.10"]),
    ("cidr,subnet", &["192.0.2.0/24"]),
    ("email,mail", &["admin@example.com"]),
    ("path,dir,directory,prefix", &["/data"]),
    ("file,file name,filename", &["config.yaml"]),
    ("schedule,cron", &["0 3 * * *"]),
    ("timeout,delay,backoff,duration", &["30s"]),
    ("interval,period,ttl,window,age,retention", &["10m"]),
    ("cpu", &["500m"]),
    ("memory,storage,size,capacity", &["1Gi"]),
    ("version,tag", &["1.0.0", "v1.0.0", "v1"]),
    ("branch,revision", &["main"]),
    ("run as group,run as user", &["1000"]),
    ("group", &["example.com"]),
    ("kind", &["ConfigMap"]),
    ("protocol", &["TCP", "HTTP"]),
    ("scheme", &["https"]),
    ("method", &["GET"]),
    ("header", &["X-Example"]),
    ("user,username,user name,owner", &["alice"]),
    ("password,token", &["change-me"]),
    ("region", &["eu-west-1"]),
    ("level", &["info"]),
    ("port", &["http"]),
];

#[rustfmt::skip]
const NUMBERS: &[(&str, i64)] = &[
    ("node port", 30080),
    ("exit code", 1),
    ("redirect code", 302),
    ("at ms,at millis", 1_700_000_000_000),
    ("port,port number", 8080),
    ("seconds,secs,timeout,interval,ttl", 30),
    ("ms,millis,milliseconds", 500),
    ("percent,percentage,weight,utilization", 50),
    ("retries,attempts,threshold,limit", 3),
    ("replicas,instances", 2),
    ("status code,code", 200),
    ("uid,gid,user,group", 1000),
];

/// Words that say how a thing is named, and not what it is.
const OF_NAMING: [&str; 6] = ["name", "ref", "reference", "id", "spec", "selector"];

/// The last part of the path of one of Kubernetes' types. A project may have its own copy of one.
pub(super) fn kubernetes_type(place: &Place<'_>) -> Option<String> {
    let path = place.kubernetes_path().or_else(|| kubernetes::recognize(place.schema))?;
    path.rsplit("::").next().map(str::to_owned)
}

/// The likeliest first.
pub(super) fn for_place(place: &Place<'_>) -> Vec<Value> {
    let (schema, name) = (place.schema, place.names().next().map(phrase).unwrap_or_default());
    let of_kubernetes = kubernetes_type(place).map(|it| of_kubernetes(&it)).unwrap_or_default();
    let described = example_in(place.description());
    let texts = described.into_iter().chain(by_name(TEXTS, &name).into_iter().flatten().copied());
    let texts = texts.map(|text| json!(text));
    let numbers =
        described.and_then(|it| it.parse().ok()).into_iter().chain(by_name(NUMBERS, &name));
    let numbers = numbers.map(Value::from);
    match schema.json_type() {
        // Authors put the usual variant first, and a format has a value of its own.
        _ if !schema.allowed_values().is_empty() => {
            let declared = place.info().into_iter().flat_map(|info| &info.variants);
            texts.chain(declared.map(|(name, _)| json!(name))).collect()
        }
        Some(JsonType::String) if !schema.format().is_empty() => Vec::new(),
        Some(JsonType::String) => texts
            .chain(of_kubernetes)
            .chain(url_for(schema.pattern()))
            .chain(free_texts(place))
            .collect(),
        Some(JsonType::Integer | JsonType::Number) => Vec::from_iter(numbers),
        Some(JsonType::Boolean) => vec![json!(true)],
        _ if schema.is_int_or_string() => numbers.chain(texts).chain(of_kubernetes).collect(),
        _ if schema.map_values().exists() && ["limit", "request"].contains(&&*name) => {
            vec![resources()]
        }
        _ => of_kubernetes,
    }
}

/// The value in words such as ``e.g. `10.0.0.0/8` `` or `Example: 80`.
fn example_in(description: &str) -> Option<&str> {
    let leads = ["e.g.", "E.g.", "Example:", "or example", "or example:"];
    leads.iter().find_map(|lead| {
        let rest = description.split_once(lead)?.1.trim_start_matches([',', ' ']);
        let value = match rest.chars().next()? {
            quote @ ('`' | '"') => rest[1..].split_once(quote)?.0.trim_matches('"'),
            _ => rest.split([' ', '\n', ',', ')']).next()?.trim_end_matches('.'),
        };
        // A bare word may be prose, and one with these signs stands for many values.
        let is_value =
            rest.starts_with(['`', '"']) || value.starts_with(|c: char| c.is_ascii_digit());
        let is_plain =
            !value.is_empty() && !value.contains(['<', '{', '[', '\n']) && !value.contains(": ");
        (is_value && is_plain).then_some(value)
    })
}

/// For the one entry of a map.
pub(super) fn key(map: &Place<'_>) -> String {
    let name = map.names().next().map(phrase).unwrap_or_default();
    let key = match name.rsplit(' ').next() {
        Some("label" | "selector") => "app",
        Some("annotation") => "example.com/note",
        Some("header") => "X-Example",
        Some("env") => "MY_VARIABLE",
        _ => "key",
    };
    key.to_owned()
}

/// Such as `my-http-route`.
pub(super) fn name_after(thing: &str) -> String {
    format!("my-{}", words(thing).join("-").to_lowercase())
}

/// A name in lower-case words, of which the last is a singular.
fn phrase(name: &str) -> String {
    let plural = words(name).join(" ").to_lowercase();
    let is_kept =
        |word: &str| NUMBERS.iter().any(|(names, _)| names.split(',').any(|it| it == word));
    match plural.rsplit(' ').next().unwrap_or_default() {
        word if is_kept(word) || word.len() < 3 => plural,
        word if ["ss", "us", "is", "dns", "tls"].iter().any(|end| word.ends_with(end)) => plural,
        word if word.ends_with("sses") => plural[..plural.len() - 2].to_owned(),
        word if word.ends_with("ies") => format!("{}y", &plural[..plural.len() - 3]),
        _ => plural.strip_suffix('s').unwrap_or(&plural).to_owned(),
    }
}

fn by_name<T: Copy>(table: &[(&str, T)], phrase: &str) -> Option<T> {
    let ends_in = |words: &str| {
        phrase.strip_suffix(words).is_some_and(|start| start.is_empty() || start.ends_with(' '))
    };
    table.iter().find(|(names, _)| names.split(',').any(ends_in)).map(|(_, value)| *value)
}

/// For a pattern such as `^oci://.*$`.
fn url_for(pattern: Option<&str>) -> Option<Value> {
    let (scheme, _) = pattern?.trim_start_matches('^').split_once("://")?;
    Some(json!(format!("{scheme}://example.com/my-app")))
}

/// `secretRef.name` gives `my-secret`.
fn free_texts(place: &Place<'_>) -> Vec<Value> {
    let thing = |name: &str| {
        let phrase = phrase(name);
        let words = Vec::from_iter(phrase.split(' ').filter(|word| !OF_NAMING.contains(word)));
        Some(words.join("-")).filter(|it| !it.is_empty())
    };
    let thing = place.names().find_map(thing).unwrap_or_else(|| "app".to_owned());
    let thing = if thing.ends_with("label") { "app" } else { &thing };
    let last = thing.rsplit('-').next().unwrap_or(thing);
    vec![json!(format!("my-{thing}")), json!(last)]
}

fn resources() -> Value {
    json!({ "cpu": "500m", "memory": "256Mi" })
}

/// The fuller first, for a CRD may declare only a part of a type.
fn of_kubernetes(name: &str) -> Vec<Value> {
    let labels = json!({ "app": "my-app" });
    let container = json!({ "name": "app", "image": IMAGE });
    let pod = json!({ "containers": [container] });
    let template = json!({ "metadata": { "labels": labels }, "spec": pod });
    let job =
        json!({ "template": { "spec": { "containers": [container], "restartPolicy": "Never" } } });
    let claim = json!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } });
    let selector = json!({ "matchLabels": labels });
    let only = match name {
        "PodTemplateSpec" => return vec![template, json!({ "spec": pod })],
        "Container" | "EphemeralContainer" => container,
        "PodSpec" => pod,
        "DeploymentSpec" => json!({ "selector": selector, "template": template }),
        "JobSpec" => job,
        "JobTemplateSpec" => json!({ "spec": job }),
        "PersistentVolumeClaimSpec" => claim,
        "PersistentVolumeClaim" | "PersistentVolumeClaimTemplate" => json!({ "spec": claim }),
        "LabelSelector" => selector,
        "ObjectMeta" => json!({ "labels": labels }),
        "ResourceRequirements" => json!({ "requests": resources() }),
        "Quantity" => json!("1"),
        "EnvVar" => json!({ "name": "LOG_LEVEL", "value": "info" }),
        "EnvFromSource" => json!({ "configMapRef": { "name": "my-config" } }),
        "SecretKeySelector" => json!({ "name": "my-secret", "key": "password" }),
        "ConfigMapKeySelector" => json!({ "name": "my-config", "key": "config.yaml" }),
        "SecretReference" => json!({ "name": "my-secret" }),
        "LocalObjectReference" | "ObjectReference" => json!({ "name": "my-object" }),
        "Volume" => json!({ "name": "data", "emptyDir": {} }),
        "VolumeMount" => json!({ "name": "data", "mountPath": "/data" }),
        "Toleration" => json!({ "key": "dedicated", "operator": "Exists", "effect": "NoSchedule" }),
        "Probe" => json!({ "httpGet": { "path": "/healthz", "port": 8080 } }),
        "PodSecurityContext" | "SecurityContext" => json!({ "runAsNonRoot": true }),
        "TopologySpreadConstraint" => json!({
            "maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "ScheduleAnyway",
        }),
        _ => return Vec::new(),
    };
    vec![only]
}
