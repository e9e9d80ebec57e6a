import * as vscode from "vscode";
import { Binaries } from "./binaries.ts";
import { Focus } from "./focus.ts";
import { registerInterfaceTree } from "./interface-tree.ts";
import { registerListingChoices } from "./listing-choices.ts";
import { registerListingFeatures } from "./listing-features.ts";
import { Listing } from "./listing.ts";
import { registerPages } from "./pages.ts";
import { Server } from "./server.ts";
import { LISTING_SCHEME } from "./shaders.ts";
import { registerStatus } from "./status.ts";

let server: Server | undefined;

function registerDocuments(listing: Listing, binaries: Binaries): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const forward = changed.fire.bind(changed);
  return vscode.Disposable.from(
    changed,
    listing.onDidChange(forward),
    binaries.onDidChange(forward),
    vscode.workspace.registerTextDocumentContentProvider(LISTING_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => (uri.query ? binaries.provideText(uri) : listing.provideText()),
    }),
  );
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const started = (server = new Server(context.extensionUri));
  const starting = started.restart();
  const focus = new Focus(started);
  const [listing, binaries] = [new Listing(started, focus), new Binaries(started)];
  context.subscriptions.push(
    focus,
    listing,
    binaries,
    registerDocuments(listing, binaries),
    registerListingFeatures(started),
    registerListingChoices(started, focus, listing),
    registerStatus(started, focus),
    registerInterfaceTree(started, focus),
    registerPages(started, focus, context.extensionUri),
    vscode.commands.registerCommand("shaderlens.restart", () => started.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => started.reconfigure(change)),
  );
  await starting;
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
