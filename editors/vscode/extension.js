"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {import("vscode-languageclient/node").LanguageClient | undefined} */
let client;

async function activate() {
  const command = vscode.workspace.getConfiguration("flowlock").get("path", "flowlock");
  // The server tells task-graph-mcp's files from others that have such a name.
  const yaml = "**/{config,workflows,workflow-*,overlay-*}.{yaml,yml}";
  client = new LanguageClient(
    "flowlock",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { scheme: "file", language: "flowlock" },
        { scheme: "untitled", language: "flowlock" },
        { scheme: "file", language: "yaml", pattern: yaml },
      ],
    },
  );
  await client.start();
}

async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
