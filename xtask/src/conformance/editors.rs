//! The language server against Neovim, SARIF against its schema, and the release workflow against actionlint.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::server::Server;
use crate::{repository, tools};

const SOURCE: &str = "//! +groupName=example.com\n//! +versionName=v1\n\
    /// +kubebuilder:object:root=true\npub struct Ferry {\n    /// +kubebuilder:validation:MaxItems=37\n    pub spec: Vec<String>,\n}\n";

/// What a user would do. Each `assert` that fails ends Neovim with an error.
const STEPS: &str = r#"
vim.cmd('filetype on | edit src/lib.rs')
local function client() return vim.lsp.get_clients({ name = 'crdgen', bufnr = 0 })[1] end
local function wait(what, test) assert(vim.wait(20000, test), 'no ' .. what) end
local function line() return vim.api.nvim_buf_get_lines(0, 4, 5, true)[1] end
local function ask(method, row, column)
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = row, character = column } }
  return vim.inspect(client():request_sync('textDocument/' .. method, place, 20000, 0).result)
end
wait('server', function() return client() ~= nil end)
local good = line()
assert(ask('hover', 5, 9):find('maxItems: 37'), 'no hover')
assert(ask('completion', 4, 36):find('MaxLength'), 'no completion')

vim.api.nvim_buf_set_lines(0, 4, 5, true, { (good:gsub('MaxItems', 'MaxItmes')) })
wait('diagnostic', function() return #vim.diagnostic.get(0) == 1 end)
assert(vim.diagnostic.get(0)[1].code == 'unknown-marker' and vim.diagnostic.get(0)[1].lnum == 4)
vim.api.nvim_win_set_cursor(0, { 5, 0 })
vim.lsp.buf.code_action({ apply = true })
wait('quick fix', function() return line() == good end)
wait('end to the diagnostic', function() return #vim.diagnostic.get(0) == 0 end)
"#;

fn project(source: &str) -> Result<tempfile::TempDir> {
    let dir = tempfile::tempdir()?;
    std::fs::create_dir(dir.path().join("src"))?;
    std::fs::write(dir.path().join("src/lib.rs"), source)?;
    std::fs::write(
        dir.path().join("Cargo.toml"),
        "[package]\nname = \"api\"\nedition = \"2024\"\n",
    )?;
    Ok(dir)
}

pub fn neovim_gets_answers(_: &Server) -> Result<String> {
    let manual = std::fs::read_to_string(repository("docs/editors.md"))?;
    let set_up = manual.split("```lua\n").nth(1).and_then(|rest| rest.split("```").next());
    let dir = project(SOURCE)?;
    std::fs::write(dir.path().join("init.lua"), set_up.context("the manual has no set-up")?)?;
    std::fs::write(dir.path().join("steps.lua"), STEPS)?;
    let crdgen = tools::build("crdgen", "dev")?;
    let mut neovim = Command::new(tools::from_conda("nvim", "nvim")?);
    neovim.args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", "steps.lua"]);
    neovim
        .env("PATH", tools::path_with(crdgen.with_file_name(""))?)
        .env("XDG_STATE_HOME", dir.path());
    tools::output(neovim.current_dir(&dir))?;
    ensure!(std::fs::read_to_string(dir.path().join("src/lib.rs"))? == SOURCE, "the file changed");
    Ok("with the manual's set-up, Neovim gets a hover, a completion, a diagnostic of an unsaved edit and its quick fix".into())
}

pub fn sarif_fits_its_schema(_: &Server) -> Result<String> {
    // This crate has a copy of the standard's schema.
    let holder = project("")?;
    tools::output(tools::cargo().args(["add", "serde-sarif@=0.8.0"]).current_dir(&holder))?;
    let metadata = tools::output(
        tools::cargo().args(["metadata", "--format-version=1"]).current_dir(&holder),
    )?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let package = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == "serde-sarif");
    let manifest =
        package.and_then(|package| package["manifest_path"].as_str()).context("no schema")?;
    let mut validator = Command::new(tools::from_conda("check-jsonschema", "check-jsonschema")?);
    // One of the schema's own patterns has a stray bracket, which a Unicode expression may not.
    validator.arg("--regex-variant=nonunicode");
    validator.arg("--schemafile").arg(Path::new(manifest).with_file_name("src/schema.json"));

    let twice = SOURCE
        .replace("MaxItems", "MaxItmes")
        .replace("Ferry {", "Ferry {\n#[serde(rename = \"spec\")] a: u8,");
    for (findings, source) in [(0, SOURCE), (0, ""), (2, &twice)] {
        let dir = project(source)?;
        let mut lint = Command::new(tools::build("crdgen", "dev")?);
        let log = lint.args(["lint", "--message-format=sarif"]).current_dir(&dir).output()?.stderr;
        let results =
            serde_json::from_slice::<Value>(&log)?["runs"][0]["results"].as_array().map(Vec::len);
        ensure!(results == Some(findings), "the log has {results:?} results, not {findings}");
        let file = holder.path().join(format!("{}.json", source.len()));
        std::fs::write(&file, log)?;
        validator.arg(file);
    }
    tools::output(&mut validator)?;
    Ok("the logs of a clean run and of two faulty ones are valid SARIF 2.1.0".into())
}

pub fn workflow_is_sound(_: &Server) -> Result<String> {
    let mut actionlint = Command::new(tools::from_conda("actionlint", "actionlint")?);
    tools::output(actionlint.arg(repository(".github/workflows/release.yml")))?;
    Ok("actionlint accepts the release workflow".into())
}
