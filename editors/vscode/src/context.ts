// Shows which shader a header is read with and which variant is in force, and lets the user choose others.

import * as vscode from "vscode";
import { LANGUAGES, type Server } from "./server.ts";

/** The result of `shaderlens/context`. */
interface Context {
  includer: string | null;
  variant: string | null;
  variants: string[];
}

interface Choice extends vscode.QuickPickItem {
  value: string | null;
}

const nameOf = (uri: string) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri));

function activeShader(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && LANGUAGES.includes(document.languageId) && document.uri.scheme === "file" ? document : undefined;
}

function statusItem(command: string, tooltip: string): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(command, vscode.StatusBarAlignment.Right);
  return Object.assign(item, { command, tooltip, name: tooltip });
}

function show(item: vscode.StatusBarItem, text: string | undefined): void {
  item.text = text ?? "";
  if (text) {
    item.show();
  } else {
    item.hide();
  }
}

async function chooseIncluder(server: Server, header: vscode.TextDocument): Promise<void> {
  const choices = server.ask<string[]>("shaderlens/includers", header).then((uris): Choice[] => [
    ...uris.map((uri) => ({ label: nameOf(uri), value: uri })),
    { label: "The nearest", description: "Open shaders come first", value: null },
    { label: "None", description: "Read the file alone", value: header.uri.toString() },
  ]);
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "The shader to read this file as part of" });
  if (choice) {
    await server.change("shaderlens/setIncluder", header, { includer: choice.value });
  }
}

async function chooseVariant(server: Server, shader: vscode.TextDocument): Promise<void> {
  const { variants } = await server.ask<Context>("shaderlens/context", shader);
  if (variants.length === 0) {
    void vscode.window.showInformationMessage("No shaderlens.toml gives this shader any variants.");
    return;
  }
  const choices: Choice[] = [
    ...variants.map((name) => ({ label: name, value: name })),
    { label: "The default", description: "As shaderlens.toml says", value: null },
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "The variant to check and compile" });
  if (choice) {
    await server.change("shaderlens/setVariant", shader, { variant: choice.value });
  }
}

export function registerContext(server: Server): vscode.Disposable {
  const includer = statusItem("shaderlens.chooseIncluder", "The shader that this file is read as part of");
  const variant = statusItem("shaderlens.chooseVariant", "The variant that is checked and compiled");
  let newest = 0;
  const refresh = async () => {
    const [turn, shader] = [++newest, activeShader()];
    // The server may not have the document yet, and its diagnostics then bring us back.
    const context = shader && (await server.ask<Context>("shaderlens/context", shader).catch(() => undefined));
    if (turn === newest) {
      show(includer, context?.includer ? `Included by ${nameOf(context.includer)}` : undefined);
      show(variant, context?.variants.length ? `Variant: ${context.variant ?? "none"}` : undefined);
    }
  };
  const command = (name: string, choose: typeof chooseVariant) =>
    vscode.commands.registerCommand(name, async () => {
      const shader = activeShader();
      if (shader) {
        await choose(server, shader);
        await refresh();
      }
    });
  return vscode.Disposable.from(
    includer,
    variant,
    command("shaderlens.chooseIncluder", chooseIncluder),
    command("shaderlens.chooseVariant", chooseVariant),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.languages.onDidChangeDiagnostics(refresh),
    server.onDidInform(refresh),
  );
}
