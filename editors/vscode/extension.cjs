// Starts `mindfield lsp` for model files and scenarios.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = async function (context) {
  const command = vscode.workspace.getConfiguration("mindfield").get("command", "mindfield");
  const documentSelector = [{ language: "actr" }, { scheme: "file", pattern: "**/*.toml" }];
  const client = new LanguageClient("mindfield", "mindfield", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
};
