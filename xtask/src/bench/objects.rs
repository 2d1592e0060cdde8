//! `validate` against kubeconform, which runs no CEL.

use std::process::Command;

use anyhow::Result;

use super::measure::side_by_side;
use super::workload::PODS;
use super::{Bench, ROUNDS, row};
use crate::conformance::kubeconform;
use crate::{repository, tools};

const OBJECTS: usize = 10_000;

/// A valid `Fleet` of `golden/objects`, on which a dozen rules run.
fn fleet(number: usize) -> String {
    let disks = (0..3)
        .map(|disk| format!("  - name: d{disk}\n    size: {}\n    fast: true\n", 1 + number % 200));
    format!(
        "---\napiVersion: objects.example.com/v1\nkind: Fleet\nmetadata:\n  name: fleet-{number}\n  labels:\n    \
         team: core\n    tier: back\nspec:\n  replicas: {}\n  zone: north\n  generation: 3\n  owner: ops\n  \
         tags: [blue, green]\n  peers: [1, 2, 3]\n  disks:\n{}  spares:\n    cold:\n      name: cold\n  \
         template:\n    apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: settings\n    data:\n      mode: fast\n",
        number % 50,
        String::from_iter(disks)
    )
}

impl Bench {
    /// As a commit hook runs it: one object, and a folder with megabytes of CRDs.
    pub(super) fn one_object(&self) -> Result<()> {
        let (dir, crds, schemas) = (self.path("pods"), self.path("out"), self.path("pod-schemas"));
        PODS.write(&dir)?;
        self.clear()?;
        tools::output(&mut self.generate(&dir))?;
        tools::output(Command::new(&self.crdgen).arg("schema").arg(&crds).arg("-o").arg(&schemas))?;
        let samples =
            tools::output(Command::new(&self.crdgen).args(["sample", "--api"]).arg(&crds))?;
        let (object, last) = (self.path("one.yaml"), samples.rsplit("\n---\n").next());
        std::fs::write(&object, last.unwrap_or_default())?;

        let mut ours = Command::new(&self.crdgen);
        ours.arg("validate").arg(&object).arg("--api").arg(&crds);
        let mut theirs = kubeconform::command(&schemas)?;
        theirs.arg(&object);
        let [ours, theirs] = side_by_side(3 * ROUNDS, [ours, theirs], || Ok(()))?;
        row(
            "one object and 10 large CRDs, against kubeconform",
            ours,
            theirs,
            ours.against(theirs),
        );
        Ok(())
    }

    pub(super) fn validate(&self) -> Result<()> {
        let (api, schemas) = (repository("golden/objects"), self.path("schemas"));
        tools::output(Command::new(&self.crdgen).arg("schema").arg(&api).arg("-o").arg(&schemas))?;
        let (stream, folder) = (self.path("fleets.yaml"), self.path("fleets"));
        std::fs::write(&stream, String::from_iter((0..OBJECTS).map(fleet)))?;
        std::fs::create_dir(&folder)?;
        for number in 0..OBJECTS {
            std::fs::write(folder.join(format!("{number}.yaml")), fleet(number))?;
        }
        for (objects, how) in [(stream, "one file"), (folder, "a file each")] {
            let mut ours = Command::new(&self.crdgen);
            ours.arg("validate").arg(&objects).arg("--api").arg(&api);
            let mut theirs = kubeconform::command(&schemas)?;
            theirs.arg(&objects);
            let [ours, theirs] = side_by_side(ROUNDS, [ours, theirs], || Ok(()))?;
            let ratio = format!("{:.1} times as fast", theirs.seconds / ours.seconds);
            row(&format!("10,000 objects in {how}, against kubeconform"), ours, theirs, ratio);
        }
        Ok(())
    }
}
