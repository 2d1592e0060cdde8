//! The steps by which the server takes or refuses a write, in its order.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use crdgen_base::diagnostic::{Code, Diagnostic};
use serde_json::Value;

use super::decode::Nulls;
use super::gaps::{Gaps, IsGap};
use super::metadata::{self, Naming, split_api_version};
use super::node::{Node, Scope};
use super::pairing::Ratchet;
use super::refusal::{Place, Refusal};
use super::report::{Locate, Reporter};
use super::values::{Subject, ValueCheck};
use super::{decode, lists, scale};
use crate::json::{list, text};
use crate::releases::{Feature, Release};
use crate::schema::StructuralSchema;
use crate::size::json_bytes;
use crate::{KubernetesVersion, Origins};

/// What etcd stores by default.
const STORED_BYTES: usize = 3 << 19;
/// The server cuts a `generateName` to this length, and adds five characters at random.
const PREFIX_BYTES: usize = 58;
const RANDOM_SUFFIX: &str = "bcdfg";

/// What the server sets itself, whatever a create says.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// A write. An update has the stored object.
#[derive(Clone, Copy)]
pub enum Request<'a> {
    Create,
    Update(&'a Value),
    StatusUpdate(&'a Value),
}

/// A CRD that judges objects. Each version's schema is compiled when it is first needed.
pub struct Definition {
    crd: Value,
    origins: Arc<dyn Origins + Send + Sync>,
    pub(super) kubernetes: KubernetesVersion,
    schemas: Vec<OnceLock<Node>>,
}

/// One of a CRD's versions.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub index: usize,
    pub entry: &'a Value,
    pub schema: &'a Node,
}

impl<'a> Version<'a> {
    /// Its schema, as the CRD has it.
    pub(super) fn written(self) -> StructuralSchema<'a> {
        StructuralSchema::of_version(self.entry)
    }

    pub(super) fn has_status(self) -> bool {
        self.entry["subresources"]["status"].is_object()
    }

    /// Gives the fields that it pruned, and the faults of any metadata.
    pub(super) fn decode(self, object: &mut Value) -> Vec<Refusal> {
        self.decode_with(object, Nulls::Dropped)
    }

    fn decode_with(self, object: &mut Value, nulls: Nulls) -> Vec<Refusal> {
        let (mut refusals, root) = (Vec::new(), Place::default());
        decode::prune(object, Some(self.schema), &root, &mut refusals);
        decode::tidy(object, self.schema, nulls, &root, &mut refusals);
        refusals
    }
}

impl Definition {
    pub fn new(
        crd: Value,
        origins: Arc<dyn Origins + Send + Sync>,
        kubernetes: KubernetesVersion,
    ) -> Self {
        let schemas = list(&crd["spec"]["versions"]).iter().map(|_| OnceLock::new()).collect();
        Self { crd, origins, kubernetes, schemas }
    }

    pub fn group(&self) -> &str {
        text(&self.crd["spec"]["group"])
    }

    pub fn kind(&self) -> &str {
        text(&self.crd["spec"]["names"]["kind"])
    }

    pub(super) fn plural(&self) -> &str {
        text(&self.crd["spec"]["names"]["plural"])
    }

    pub fn kubernetes(&self) -> KubernetesVersion {
        self.kubernetes
    }

    /// With the name of each version.
    pub fn schemas(&self) -> impl Iterator<Item = (&str, StructuralSchema<'_>)> {
        let entries = list(&self.crd["spec"]["versions"]).iter();
        entries.map(|entry| (text(&entry["name"]), StructuralSchema::of_version(entry)))
    }

    pub(super) fn reporter<'a>(
        &'a self,
        version_index: Option<usize>,
        locate: Locate<'a>,
    ) -> Reporter<'a> {
        Reporter { crd: &self.crd, origins: &*self.origins, version_index, locate }
    }

    pub fn is_namespaced(&self) -> bool {
        self.crd["spec"]["scope"] == "Namespaced"
    }

    pub(super) fn version(&self, is_wanted: impl Fn(&Value) -> bool) -> Option<Version<'_>> {
        let entries = list(&self.crd["spec"]["versions"]);
        let index = entries.iter().position(is_wanted)?;
        let entry = &entries[index];
        let schema = self.schemas[index].get_or_init(|| {
            Node::compile(StructuralSchema::of_version(entry), Scope::WHOLE_OBJECT, self.kubernetes)
        });
        Some(Version { index, entry, schema })
    }

    /// Prunes `object` and fills in its defaults, and gives its faults and warnings.
    pub fn admit(
        &self,
        object: &mut Value,
        request: Request<'_>,
        locate: Locate<'_>,
        is_gap: Option<IsGap<'_>>,
    ) -> Vec<Diagnostic> {
        self.admit_with(object, request, Nulls::Dropped, locate, is_gap)
    }

    pub(super) fn admit_with(
        &self,
        object: &mut Value,
        request: Request<'_>,
        nulls: Nulls,
        locate: Locate<'_>,
        is_gap: Option<IsGap<'_>>,
    ) -> Vec<Diagnostic> {
        let name = version_name(object).to_owned();
        let version = self.version(|entry| entry["name"] == *name && entry["served"] == true);
        let reporter = self.reporter(version.map(|version| version.index), locate);
        let Some(version) = version else { return vec![reporter.diagnose(self.not_served(&name))] };

        // Decoding prunes the very keys and metadata that it refuses.
        let as_sent = is_gap.map(|_| object.clone());
        let mut refusals = version.decode_with(object, nulls);
        decode::fill_defaults(object, version.schema);
        let old = match self.old_object(request, version) {
            Ok(old) => old,
            Err(refusal) => return vec![reporter.diagnose(refusal)],
        };
        let has_generated_name = self.prepare(object, request, old.as_ref(), version);
        let schema = version.written();
        let gaps =
            as_sent.as_ref().zip(is_gap).map(|(object, is_gap)| Gaps { object, schema, is_gap });
        withdraw(&mut refusals, gaps.as_ref());
        let may_run_rules = !refusals.iter().any(Refusal::blocks_rules);
        let write = Write { object, old: old.as_ref(), request, version, may_run_rules, gaps };
        let release = Release::new(self.kubernetes);
        refusals.extend(write.validate(&release));
        refusals.extend(deprecation(version));

        let diagnose = |refusals: Vec<Refusal>| {
            Vec::from_iter(refusals.into_iter().map(|refusal| reporter.diagnose(refusal)))
        };
        let mut findings = diagnose(refusals);
        release.add_later_refusals(&mut findings, |later| {
            diagnose(write.validate(&Release::new(later)))
        });
        if let Some(metadata) = object["metadata"].as_object_mut().filter(|_| has_generated_name) {
            metadata.remove("name");
        }
        findings
    }

    /// Turns an object that was admitted into what a read of it gives.
    pub fn store(&self, object: &mut Value) {
        let name = version_name(object);
        if let Some(version) = self.version(|entry| entry["name"] == name) {
            self.read_back(object, version);
        }
    }

    fn not_served(&self, name: &str) -> Refusal {
        let served =
            list(&self.crd["spec"]["versions"]).iter().filter(|entry| entry["served"] == true);
        let served = Vec::from_iter(
            served.map(|entry| format!("`{}/{}`", self.group(), text(&entry["name"]))),
        );
        let cause = format!("names the version `{name}`, in which `{}` is not served", self.kind());
        let help = if served.is_empty() {
            "serve a version".to_owned()
        } else {
            format!("use {}", served.join(" or "))
        };
        Refusal::new(&Place::default().key("apiVersion"), cause, help).with_code(Code::UnknownKind)
    }

    pub(super) fn has_webhook(&self) -> bool {
        crate::has_webhook(&self.crd["spec"])
    }

    /// The stored object, as the server reads it for a request in this version.
    fn old_object(
        &self,
        request: Request<'_>,
        version: Version<'_>,
    ) -> Result<Option<Value>, Refusal> {
        let root = Place::default();
        let old = match request {
            Request::Create => return Ok(None),
            Request::StatusUpdate(_) if !version.has_status() => {
                let cause = "cannot be updated apart, for the kind has no status subresource";
                return Err(Refusal::new(&root.key("status"), cause, "update the whole object"));
            }
            Request::Update(old) | Request::StatusUpdate(old) => old,
        };
        let written_in =
            self.version(|entry| entry["name"] == version_name(old)).unwrap_or(version);
        if written_in.index != version.index && self.has_webhook() {
            let cause =
                "differs from the old object's, and crdgen cannot call the conversion webhook";
            let refusal =
                Refusal::new(&root.key("apiVersion"), cause, "give the old object in this version");
            return Err(refusal.with_code(Code::UnrunRule));
        }
        let mut old = old.clone();
        written_in.decode(&mut old);
        self.read_back(&mut old, version);
        old["apiVersion"] = format!("{}/{}", self.group(), text(&version.entry["name"])).into();
        Ok(Some(old))
    }

    /// What a trip through storage does: only the stored version's defaults apply on the way back.
    /// A webhook's work cannot be known, so it counts as lossless.
    fn read_back(&self, object: &mut Value, version: Version<'_>) {
        let storage = self.version(|entry| entry["storage"] == true && !self.has_webhook());
        let storage = storage.unwrap_or(version);
        storage.decode(object);
        decode::fill_defaults(object, storage.schema);
        if storage.index != version.index {
            version.decode(object);
        }
    }

    /// Takes from the request only what it may write. Gives whether the name is made up.
    fn prepare(
        &self,
        object: &mut Value,
        request: Request<'_>,
        old: Option<&Value>,
        version: Version<'_>,
    ) -> bool {
        let status = match (request, old) {
            (Request::StatusUpdate(_), Some(old)) => {
                std::mem::replace(object, old.clone()).get("status").cloned()
            }
            _ => old.and_then(|old| old.get("status")).cloned(),
        };
        let Some(fields) = object.as_object_mut() else { return false };
        if version.has_status() {
            fields.remove("status");
            fields.extend(status.map(|status| ("status".to_owned(), status)));
        }
        let Some(metadata) = fields.get_mut("metadata").and_then(Value::as_object_mut) else {
            return false;
        };
        if !self.is_namespaced() {
            metadata.remove("namespace");
        }
        if let Some(Value::Array(owners)) = metadata.get_mut("ownerReferences") {
            let mut seen = HashSet::new();
            owners.retain(|owner| seen.insert(owner.clone()));
        }
        if old.is_some() {
            return false;
        }
        metadata.retain(|key, _| !SERVER_METADATA.contains(&key.as_str()));
        let prefix = metadata.get("generateName").and_then(Value::as_str);
        let Some(prefix) = prefix.filter(|_| !metadata.contains_key("name")) else { return false };
        let name =
            format!("{}{RANDOM_SUFFIX}", &prefix[..prefix.floor_char_boundary(PREFIX_BYTES)]);
        metadata.insert("name".to_owned(), name.into());
        true
    }
}

pub(super) fn version_name(object: &Value) -> &str {
    split_api_version(text(&object["apiVersion"])).map_or("", |(_, version)| version)
}

fn deprecation(version: Version<'_>) -> Option<Refusal> {
    let help = version.entry["deprecationWarning"].as_str().unwrap_or("move to a newer version");
    let refusal =
        || Refusal::new(&Place::default().key("apiVersion"), "names a deprecated version", help);
    (version.entry["deprecated"] == true).then(|| refusal().with_code(Code::DeprecatedVersion))
}

/// An object that is decoded and prepared.
struct Write<'a> {
    object: &'a Value,
    old: Option<&'a Value>,
    request: Request<'a>,
    version: Version<'a>,
    may_run_rules: bool,
    gaps: Option<Gaps<'a>>,
}

fn withdraw(refusals: &mut Vec<Refusal>, gaps: Option<&Gaps<'_>>) {
    if let Some(gaps) = gaps {
        refusals.retain(|refusal| !gaps.may_cause(refusal));
    }
}

impl Write<'_> {
    fn validate(&self, release: &Release) -> Vec<Refusal> {
        let Self { object, old, version, .. } = *self;
        let (root, schema) = (Place::default(), version.schema);
        let mut check = ValueCheck::new(release, Subject::Object);
        if old.is_some() {
            check.ratchet = Ratchet::for_object(object);
        }
        self.metadata(&mut check.refusals);
        let mut scale_paths = &scale::PATHS[..];
        if let Request::StatusUpdate(_) = self.request {
            if let Some((status, schema)) = object.get("status").zip(schema.field("status")) {
                let old = old
                    .and_then(|old| old.get("status"))
                    .filter(|_| release.has(Feature::StatusRatcheting));
                check.check(status, old, schema, &root.key("status"));
            }
            scale_paths = &scale_paths[1..];
        } else {
            check.check(object, old, schema, &root);
            metadata::check_embedded(object, schema, &root, &mut check.refusals);
        }
        scale::check(
            object,
            &version.entry["subresources"]["scale"],
            scale_paths,
            &mut check.refusals,
        );
        // One duplicate in the stored object turns this check off everywhere.
        if old.is_none_or(|old| lists::duplicates(old, schema).is_empty()) {
            check.refusals.extend(lists::duplicates(object, schema));
        }
        withdraw(&mut check.refusals, self.gaps.as_ref());
        if self.may_run_rules && !check.refusals.iter().any(Refusal::blocks_rules) {
            check.rules(object, old, schema, version.written());
            withdraw(&mut check.refusals, self.gaps.as_ref());
        }
        if json_bytes(object) > STORED_BYTES {
            let cause = "is larger than the 1.5 MiB that etcd stores";
            check.refusals.push(Refusal::new(&root, cause, "split it"));
        }
        check.refusals
    }

    fn metadata(&self, refusals: &mut Vec<Refusal>) {
        let (root, metadata) = (Place::default(), &self.object["metadata"]);
        let at = root.key("metadata");
        let naming = if self.old.is_some() { Naming::PathSegment } else { Naming::Subdomain };
        metadata::check(metadata, naming, &at, refusals);
        let Some(old) = self.old.map(|old| &old["metadata"]) else {
            if metadata["name"].is_null() {
                refusals.push(Refusal::new(
                    &at.key("name"),
                    "is required",
                    "add it, or a `generateName`",
                ));
            }
            return;
        };
        if metadata["name"] != old["name"] {
            refusals.push(Refusal::new(
                &at.key("name"),
                "differs from the old object's",
                "create a new object",
            ));
        }
        let is_new = |name| !list(&old["finalizers"]).contains(name);
        if !old["deletionTimestamp"].is_null() && list(&metadata["finalizers"]).iter().any(is_new) {
            let cause = "cannot grow while the object is being deleted";
            refusals.push(Refusal::new(&at.key("finalizers"), cause, "remove the new ones"));
        }
    }
}
