//! The written JSON Schemas, as the real kubeconform reads them.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use crdgen::{Artifact, Generator};

use crate::server::Server;
use crate::{repository, tools};

pub fn command(schemas: &Path) -> Result<Command> {
    let mut command = Command::new(tools::kubeconform()?);
    // With a location of its own, it asks no host for a schema.
    let location = schemas.join("{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json");
    command.args(["-strict", "-schema-location"]).arg(location);
    Ok(command)
}

pub fn reads_the_schemas(_: &Server) -> Result<String> {
    let dir = tempfile::tempdir()?;
    let generator = Generator::new().path(repository("examples/operator"));
    generator.output_of(Artifact::Schema, dir.path()).json_schemas()?.write()?;
    let sample = repository("examples/operator/samples/greeting.yaml");
    tools::output(command(dir.path())?.arg(&sample))?;

    let misspelt = dir.path().join("misspelt.yaml");
    std::fs::write(&misspelt, std::fs::read_to_string(sample)?.replace("shout:", "shuot:"))?;
    let refusal = command(dir.path())?.arg(misspelt).output()?;
    let said = String::from_utf8(refusal.stdout)?;
    ensure!(
        !refusal.status.success() && said.contains("shuot"),
        "kubeconform passes a misspelt field: {said}"
    );
    Ok("it takes the example's object, and refuses a misspelt field".to_owned())
}
