// Opens a `.spv` file as read-only assembly, which follows the file on the disk.

import * as vscode from "vscode";
import type { Server } from "./server.ts";
import { LISTING_SCHEME, messageOf, nameOf } from "./shaders.ts";

export class Binaries implements vscode.CustomReadonlyEditorProvider, vscode.Disposable {
  private readonly server: Server;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions: vscode.Disposable;

  readonly onDidChange = this.changed.event;

  constructor(server: Server) {
    this.server = server;
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.window.registerCustomEditorProvider("shaderlens.binary", this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.watchers.get(uri.toString())?.dispose();
        this.watchers.delete(uri.toString());
      }),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watchers.values()).dispose();
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  /** A custom editor is a web page. It makes way for a text editor, which has search, hover and navigation. */
  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    // The text's URI holds the file's, so VS Code can restore the tab after a reload.
    const text = vscode.Uri.from({ scheme: LISTING_SCHEME, path: `${nameOf(uri)}.spvasm`, query: uri.toString() });
    const place = { viewColumn: panel.viewColumn ?? vscode.ViewColumn.Active, preview: false };
    void vscode.window.showTextDocument(text, place).then(() => void panel.dispose());
  }

  async provideText(text: vscode.Uri): Promise<string> {
    const file = vscode.Uri.parse(text.query);
    if (!this.watchers.has(text.toString())) {
      this.watchers.set(text.toString(), this.watch(file, text));
    }
    const explain = (error: unknown) => `; ${nameOf(file)} cannot be read: ${messageOf(error)}\n`;
    return this.server.request<string>("shaderlens/disassemble", { uri: file.toString() }).catch(explain);
  }

  private watch(file: vscode.Uri, text: vscode.Uri): vscode.Disposable {
    // The file's name is no pattern: it may have brackets in it.
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*"),
    );
    const reload = (uri: vscode.Uri) => {
      if (uri.toString() === file.toString()) {
        this.changed.fire(text);
      }
    };
    return vscode.Disposable.from(watcher, watcher.onDidChange(reload), watcher.onDidCreate(reload));
  }
}
