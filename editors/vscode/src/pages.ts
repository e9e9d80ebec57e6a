// The webviews: the control-flow graph and the picture. All that they show reaches them as data, never as markup.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Focus } from "./focus.ts";
import type { Compilation, Context, ControlFlow, FlowGraph, PageEvent, Picture, Update } from "./protocol.ts";
import { refresher } from "./refresher.ts";
import type { Server } from "./server.ts";
import { jumpTo, messageOf, nameOf } from "./shaders.ts";

interface Page<Content> {
  command: string;
  title: string;
  script: string;
  fetch(shader: vscode.TextDocument): Promise<Omit<Update<Content>, "shader">>;
}

function html(webview: vscode.Webview, assets: vscode.Uri, script: string): string {
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address("page.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address(script)}"></script></body>
</html>`;
}

function register<Content>(page: Page<Content>, focus: Focus, assets: vscode.Uri): vscode.Disposable {
  let panel: vscode.WebviewPanel | undefined;
  const refresh = refresher(async () => {
    const document = focus.shader;
    if (!panel?.visible) {
      return;
    }
    const failed = (error: unknown) => ({ heading: document ? nameOf(document.uri) : "", reason: messageOf(error) });
    const found = document ? await page.fetch(document).catch(failed) : failed("Open a shader to see it here.");
    // It may have been closed meanwhile.
    await (panel as vscode.WebviewPanel | undefined)?.webview.postMessage({
      shader: document?.uri.toString() ?? "",
      ...found,
    });
  });
  const open = () => {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [assets],
      retainContextWhenHidden: true,
    };
    const made = vscode.window.createWebviewPanel(page.command, page.title, place, options);
    made.webview.onDidReceiveMessage((event: PageEvent) =>
      event.type === "ready" ? refresh() : jumpTo(event.location),
    );
    made.onDidChangeViewState(refresh);
    made.onDidDispose(() => (panel = undefined));
    made.webview.html = html(made.webview, assets, page.script);
    return made;
  };
  return vscode.Disposable.from(
    focus.onDidChange(refresh),
    vscode.commands.registerCommand(page.command, () => {
      panel?.reveal(undefined, true);
      panel ??= open();
    }),
    new vscode.Disposable(() => void panel?.dispose()),
  );
}

export function registerPages(server: Server, focus: Focus, extension: vscode.Uri): vscode.Disposable {
  const flow: Page<FlowGraph[]> = {
    command: "shaderlens.showControlFlow",
    title: "Control Flow",
    script: "flow.js",
    async fetch(shader) {
      const heading = focus.describe();
      const { functions, reason } = await server.ask<ControlFlow>("shaderlens/controlFlow", shader, focus.params);
      return { heading, reason, content: reason === undefined ? functions : undefined };
    },
  };
  const picture: Page<Picture> = {
    command: "shaderlens.showPicture",
    title: "Picture",
    script: "picture.js",
    async fetch(shader) {
      const chosen = focus.choices.entryPoint?.stage === "fragment" ? focus.choices.entryPoint : undefined;
      const params = { ...focus.params, emit: "essl", stage: "fragment", entryPoint: chosen?.name, single: true };
      const [{ text, reason, entryPoint }, { origin }] = await Promise.all([
        server.ask<Compilation>("shaderlens/compile", shader, params),
        server.ask<Context>("shaderlens/context", shader),
      ]);
      return { heading: focus.describe(entryPoint), reason, content: text ? { code: text, origin } : undefined };
    },
  };
  const assets = vscode.Uri.joinPath(extension, "dist", "webview");
  return vscode.Disposable.from(register(flow, focus, assets), register(picture, focus, assets));
}
