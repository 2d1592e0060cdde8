//! Seeded changes of a CRD, applied to the real server over stored objects.
//!
//! A few CRDs go through the changes side by side, so that their waits for the server overlap.

mod changes;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use crdgen::{Code, Diagnostic, Generator, Validator};
use fastrand::Rng;
use serde_json::{Value, json};

use super::derive::items;
use super::{number_from_env, require_none};
use crate::server::{CRDS, Server, collection_in, text, wait_for};

const CHANGES: u64 = 1000;
const SIDE_BY_SIDE: u64 = 10;
const STORED: usize = 3;
/// More objects go to `Validator` alone, which the part `objects` holds to the server.
const MADE: usize = 20;

struct Case {
    old: Value,
    new: Value,
    /// Of the new release.
    validator: Validator,
    is_safe: bool,
    /// The report of `diff`.
    report: String,
    objects: Vec<Value>,
}

#[derive(Default)]
struct Counts {
    safe: u64,
    losing: u64,
    frozen: u64,
}

fn storage(crd: &Value) -> &str {
    items(&crd["spec"]["versions"])
        .iter()
        .find(|it| it["storage"] == true)
        .map_or("", |it| text(&it["name"]))
}

impl Case {
    /// `None` if the server would refuse a release, or the old one takes no object.
    fn new(rng: &mut Rng, kind: &str, dir: &Path, release: &str) -> Result<Option<Self>> {
        let [old, new] = changes::pair(rng, kind)?;
        let api = |name: &str, crd: &Value| {
            let generator = Generator::new().path(dir.join(name)).kubernetes_version(release);
            std::fs::write(dir.join(name), crd.to_string())
                .map(|()| generator.allow("lossy-versions"))
        };
        let (old_api, new_api) = (api("old.json", &old)?, api("new.json", &new)?);
        if old == new || old_api.lint().is_err() || new_api.lint().is_err() {
            return Ok(None);
        }
        let changes = new_api.diff(&old_api)?;
        let (is_safe, report) = (!changes.is_breaking(), changes.to_string());
        let count = if is_safe { MADE } else { STORED + 1 };
        let Ok(objects) = old_api.validator()?.examples(kind, storage(&old), rng.u64(..), count)
        else {
            return Ok(None);
        };
        Ok(Some(Self { old, new, validator: new_api.validator()?, is_safe, report, objects }))
    }

    fn store(&self, server: &Server) -> Result<Vec<Value>> {
        let store = |object: &Value| match server
            .post(&collection_in(&self.old, storage(&self.old)), object)?
        {
            Ok(stored) => Ok(stored),
            Err(status) => {
                bail!("the server refuses a made object: {}: {object}", status["message"])
            }
        };
        self.objects[1..=STORED].iter().map(store).collect()
    }

    fn faults(
        &self,
        server: &Server,
        stored: &[Value],
        dump: &Path,
        counts: &mut Counts,
    ) -> Result<Vec<String>> {
        std::fs::write(
            dump,
            json!({ "apiVersion": "v1", "kind": "List", "items": stored }).to_string(),
        )?;
        let predicted =
            self.validator.stored(&[dump]).unwrap_or_else(|error| error.diagnostics().to_vec());

        let mut faults = Vec::new();
        for object in stored {
            let name = text(&object["metadata"]["name"]);
            let of_object = Vec::from_iter(
                predicted.iter().filter(|it| it.objects().any(|other| other == name)),
            );
            let found = self.object_faults(server, object, &of_object, counts)?;
            faults.extend(
                found
                    .into_iter()
                    .map(|fault| format!("{fault}: {} {}", object["spec"], object["status"])),
            );
        }
        for object in self.objects.iter().filter(|_| self.is_safe) {
            let refusal = self.validator.create(object).err();
            faults.extend(refusal.map(|error| {
                format!("safe, but refused: {}: {object}", error.diagnostics()[0].message())
            }));
        }
        counts.safe += u64::from(self.is_safe);
        Ok(Vec::from_iter(faults.first().map(|fault| format!("{fault}\n{}", self.report))))
    }

    fn object_faults(
        &self,
        server: &Server,
        object: &Value,
        predicted: &[&Diagnostic],
        counts: &mut Counts,
    ) -> Result<Vec<String>> {
        let has = |code| predicted.iter().any(|finding| finding.code() == code);
        let path = format!(
            "{}/{}",
            collection_in(&self.new, storage(&self.new)),
            text(&object["metadata"]["name"])
        );
        let mut read = server.get(&path)?;
        let mut faults = Vec::new();

        let mut lost = Vec::new();
        for key in ["spec", "status"] {
            find_lost(&object[key], &read[key], vec![key.to_owned()], &mut lost);
        }
        let pruned = predicted.iter().filter(|it| it.code() == Code::PrunedData);
        let pruned = Vec::from_iter(pruned.filter_map(|it| it.field()));
        let missed = lost
            .iter()
            .filter(|spellings| !spellings.iter().any(|it| pruned.contains(&it.as_str())));
        faults.extend(missed.map(|spellings| format!("`{}` is lost unforeseen", spellings[0])));
        // One version may prune a part of what the next prunes whole.
        let kept = pruned
            .iter()
            .filter(|field| !lost.iter().flatten().any(|it| field.starts_with(it.as_str())));
        faults.extend(kept.map(|field| format!("`{field}` is not lost")));
        counts.losing += u64::from(!lost.is_empty());

        read["metadata"]["labels"] = json!({ "touched": "yes" });
        let update = server.put(&format!("{path}?dryRun=All"), &read)?;
        let stays_in_version = storage(&self.old) == storage(&self.new);
        match update {
            Err(status) if !has(Code::FrozenObject) && !has(Code::UnreadableObject) => {
                faults.push(format!("an update is refused unforeseen: {}", status["message"]));
            }
            Ok(_) if has(Code::FrozenObject) && stays_in_version => {
                faults.push("it is not frozen".to_owned())
            }
            _ => counts.frozen += u64::from(has(Code::FrozenObject)),
        }

        if self.is_safe {
            let mut again = object.clone();
            again["metadata"] = json!({ "name": "again" });
            let url = format!(
                "{}?dryRun=All&fieldValidation=Strict",
                collection_in(&self.new, storage(&self.old))
            );
            let refusal = server.post(&url, &again)?.err();
            faults
                .extend(refusal.map(|status| format!("safe, but refused: {}", status["message"])));
            faults.extend(
                lost.first().map(|spellings| format!("safe, but `{}` is lost", spellings[0])),
            );
        }
        Ok(faults)
    }
}

/// Each lost or changed value, by every way to spell its field: a key may be a map's, and so `[*]`.
fn find_lost(before: &Value, after: &Value, spellings: Vec<String>, lost: &mut Vec<Vec<String>>) {
    let below = |steps: &[&str]| {
        Vec::from_iter(
            spellings.iter().flat_map(|path| steps.iter().map(move |step| format!("{path}{step}"))),
        )
    };
    match (before, after) {
        (Value::Object(fields), Value::Object(_)) => {
            for (name, field) in fields {
                find_lost(field, &after[name], below(&[&format!(".{name}"), "[*]"]), lost);
            }
        }
        (Value::Array(list), Value::Array(_)) => {
            for (index, item) in list.iter().enumerate() {
                find_lost(item, &after[index], below(&["[*]"]), lost);
            }
        }
        _ if before.is_null() || before == after => {}
        _ => lost.push(spellings),
    }
}

/// Applies the CRDs, and waits until the server goes by them. It shows that by taking `turn` in a field of its own.
fn switch_to<'a>(
    server: &Server,
    crds: impl Iterator<Item = &'a Value> + Clone,
    turn: u64,
) -> Result<()> {
    for crd in crds.clone() {
        let mut marked = crd.clone();
        for version in marked["spec"]["versions"].as_array_mut().into_iter().flatten() {
            version["schema"]["openAPIV3Schema"]["properties"]["turn"] =
                json!({ "type": "integer", "enum": [turn] });
        }
        if let Err(status) =
            server.apply(&format!("{CRDS}/{}", text(&crd["metadata"]["name"])), &marked)?
        {
            bail!("the server refuses a CRD that `lint` takes: {}", status["message"]);
        }
    }
    crds.into_iter().try_for_each(|crd| {
        let probe = json!({
            "apiVersion": format!("{}/{}", text(&crd["spec"]["group"]), storage(crd)),
            "kind": crd["spec"]["names"]["kind"], "metadata": { "name": "probe" }, "turn": turn,
        });
        let url = format!("{}?dryRun=All&fieldValidation=Strict", collection_in(crd, storage(crd)));
        wait_for("a changed CRD", || server.post(&url, &probe).is_ok_and(|verdict| verdict.is_ok()))
    })
}

pub fn are_predicted(_: &Server) -> Result<String> {
    // Each change of a CRD has the server describe all its others anew, so this one has no others.
    let server = &Server::start()?;
    let (rng, dir) = (&mut Rng::with_seed(number_from_env("SEED", 0)?), tempfile::tempdir()?);
    let rounds = number_from_env("CHANGES", CHANGES)?.div_ceil(SIDE_BY_SIDE);

    let (mut faults, mut counts) = (Vec::new(), Counts::default());
    for round in 0..rounds {
        let mut cases = Vec::new();
        while (cases.len() as u64) < SIDE_BY_SIDE {
            cases.extend(Case::new(
                rng,
                &format!("Case{}", cases.len()),
                dir.path(),
                &server.release,
            )?);
        }
        switch_to(server, cases.iter().map(|case| &case.old), 2 * round)?;
        let stored = cases.iter().map(|case| case.store(server)).collect::<Result<Vec<_>>>()?;
        switch_to(server, cases.iter().map(|case| &case.new), 2 * round + 1)?;
        for (case, stored) in cases.iter().zip(&stored) {
            faults.extend(case.faults(
                server,
                stored,
                &dir.path().join("dump.json"),
                &mut counts,
            )?);
            for object in stored {
                server.delete(&format!(
                    "{}/{}",
                    collection_in(&case.new, storage(&case.new)),
                    text(&object["metadata"]["name"])
                ))?;
            }
        }
    }
    require_none(&faults)?;

    let (total, Counts { safe, losing, frozen }) = (rounds * SIDE_BY_SIDE, counts);
    ensure!(
        safe >= total / 10 && losing >= total / 10,
        "{safe} safe changes and {losing} losses prove little"
    );
    Ok(format!(
        "over {total} changes, `--stored` names just what each of {losing} objects loses, and the {frozen} that cannot be updated; \
         after the {safe} safe ones, no object loses anything or is refused"
    ))
}
