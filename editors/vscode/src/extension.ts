import * as vscode from "vscode";
import { registerContext } from "./context.ts";
import { registerListingFeatures } from "./listing-features.ts";
import { Listings } from "./listings.ts";
import { Server } from "./server.ts";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const started = (server = new Server());
  const listings = new Listings(started);
  context.subscriptions.push(
    listings,
    registerListingFeatures(started),
    registerContext(started),
    vscode.commands.registerCommand("shaderlens.showSpirv", (source?: vscode.Uri) => listings.show(source)),
    vscode.commands.registerCommand("shaderlens.toggleOptimisation", (listing?: vscode.Uri) => {
      listings.toggleOptimisation(listing);
    }),
    vscode.commands.registerCommand("shaderlens.restart", () => started.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => started.reconfigure(change)),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
