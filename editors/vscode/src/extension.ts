// Starts `crdgen lsp`. All else is the server's work.

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES: readonly string[] = ["rust", "yaml", "json", "markdown", "mdx"];

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const settings = workspace.getConfiguration("crdgen");
  const command = settings.get<string>("path", "crdgen");
  const args = ["lsp", ...settings.get<string[]>("flags", [])];
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));

  client = new LanguageClient("crdgen", "crdgen", { command, args }, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
