// Read-only documents that show a shader's SPIR-V and follow its text.

import { posix } from "node:path";
import * as vscode from "vscode";
import { LANGUAGES, LISTING_SCHEME, type Server } from "./server.ts";

class Listing {
  readonly uri: vscode.Uri;
  readonly source: vscode.Uri;
  optimised = true;
  /** Why the code does not belong to the source's newest text. */
  staleReason: string | undefined;
  private code = "";
  private updating: Promise<void> | undefined;
  private updatesWanted = 0;

  /** A listing's URI holds its source's, so VS Code can restore the tab after a reload. */
  static uriFor(source: vscode.Uri): vscode.Uri {
    const path = `${posix.basename(source.path)}.spvasm`;
    return vscode.Uri.from({ scheme: LISTING_SCHEME, path, query: source.toString() });
  }

  constructor(uri: vscode.Uri) {
    this.uri = uri;
    this.source = vscode.Uri.parse(uri.query);
  }

  /** Always one line, so that the code does not jump when it turns stale. */
  get heading(): string {
    return this.staleReason === undefined
      ? `${posix.basename(this.source.path)}, ${this.optimised ? "optimised" : "not optimised"}`
      : `STALE: ${this.staleReason.replaceAll(/\s+/g, " ")}`;
  }

  get text(): string {
    return `; ${this.heading}\n${this.code}`;
  }

  /** At most one request is in flight: the server answers it for the newest text that it has. */
  update(server: Server, onChange: () => void): Promise<void> {
    this.updatesWanted++;
    this.updating ??= (async () => {
      let served = 0;
      while (served !== this.updatesWanted) {
        served = this.updatesWanted;
        await this.compile(server);
        onChange();
      }
      this.updating = undefined;
    })();
    return this.updating;
  }

  private async compile(server: Server): Promise<void> {
    try {
      const result = await server.compile(await vscode.workspace.openTextDocument(this.source), this.optimised);
      this.staleReason = result.stale ? (result.reason ?? "the source has errors") : undefined;
      this.code = result.text || this.code;
    } catch (error) {
      this.staleReason = error instanceof Error ? error.message : String(error);
    }
  }
}

export class Listings implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly server: Server;
  private readonly open = new Map<string, Listing>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly flagged = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    color: new vscode.ThemeColor("editorWarning.foreground"),
    backgroundColor: new vscode.ThemeColor("inputValidation.warningBackground"),
  });
  /** Repeats the heading, which is usually scrolled out of view. */
  private readonly status = vscode.window.createStatusBarItem("listing", vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable;

  readonly onDidChange = this.changed.event;

  constructor(server: Server) {
    this.server = server;
    const catchUp = () => {
      this.visible().forEach((listing) => void this.update(listing));
      this.showStatus();
    };
    this.status.name = "SPIR-V listing";
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.dimmed,
      this.flagged,
      this.status,
      vscode.workspace.registerTextDocumentContentProvider(LISTING_SCHEME, this),
      server.onDidInform(catchUp),
      vscode.window.onDidChangeVisibleTextEditors(catchUp),
      // This is how we hear that an included file changed on the disk.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        const changed = new Set(uris.map(String));
        this.visible().filter(({ source }) => changed.has(source.toString())).forEach((it) => void this.update(it));
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        this.decorate(document.uri);
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.open.delete(uri.toString())),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    let listing = this.open.get(uri.toString());
    if (!listing) {
      listing = new Listing(uri);
      this.open.set(uri.toString(), listing);
      await this.update(listing);
    }
    return listing.text;
  }

  async show(source = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (source?.scheme === LISTING_SCHEME) {
      return;
    }
    if (!source || !LANGUAGES.includes((await vscode.workspace.openTextDocument(source)).languageId)) {
      void vscode.window.showInformationMessage("Open a GLSL, HLSL, WGSL or SPIR-V assembly file first.");
      return;
    }
    const placement = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    const isNew = !this.open.has(Listing.uriFor(source).toString());
    const editor = await vscode.window.showTextDocument(Listing.uriFor(source), placement);
    // The declarations fill the first screen or more, and the code is what changes.
    const firstFunction = editor.document.getText().indexOf(" = OpFunction ");
    if (isNew && firstFunction >= 0) {
      const line = editor.document.positionAt(firstFunction).line;
      editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.AtTop);
    }
  }

  /** Without a listing's URI, it applies to all that are visible. */
  toggleOptimisation(uri?: vscode.Uri): void {
    for (const listing of this.visible().filter((it) => !uri || it.uri.toString() === uri.toString())) {
      listing.optimised = !listing.optimised;
      void this.update(listing);
    }
  }

  private visible(): Listing[] {
    const shown = new Set(vscode.window.visibleTextEditors.map(({ document }) => document.uri.toString()));
    return [...this.open].filter(([key]) => shown.has(key)).map(([, listing]) => listing);
  }

  private update(listing: Listing): Promise<void> {
    return listing.update(this.server, () => {
      this.changed.fire(listing.uri);
      this.decorate(listing.uri);
      this.showStatus();
    });
  }

  private showStatus(): void {
    const stale = this.visible().find((listing) => listing.staleReason !== undefined);
    const listing = stale ?? this.visible()[0];
    if (!listing) {
      this.status.hide();
      return;
    }
    this.status.text = `SPIR-V: ${listing.heading}`;
    this.status.backgroundColor = stale && new vscode.ThemeColor("statusBarItem.warningBackground");
    this.status.show();
  }

  private decorate(uri: vscode.Uri): void {
    const listing = this.open.get(uri.toString());
    for (const editor of vscode.window.visibleTextEditors) {
      if (listing && editor.document.uri.toString() === uri.toString()) {
        const isStale = listing.staleReason !== undefined;
        editor.setDecorations(this.flagged, isStale ? [editor.document.lineAt(0).range] : []);
        editor.setDecorations(this.dimmed, isStale ? [new vscode.Range(1, 0, editor.document.lineCount, 0)] : []);
      }
    }
  }
}
