// Hover and navigation in listings. The language client does not know them: it would send each new listing to
// the server at every keystroke in the shader.

import * as vscode from "vscode";
import {
  DefinitionRequest,
  DocumentHighlightRequest,
  HoverRequest,
  ReferencesRequest,
} from "vscode-languageclient/node";
import type { Server } from "./server.ts";
import { LISTING_SCHEME } from "./shaders.ts";

export function registerListingFeatures(server: Server): vscode.Disposable {
  const selector = { scheme: LISTING_SCHEME, language: "spvasm" };
  const prepare = async (listing: vscode.TextDocument, position: vscode.Position) => {
    const client = await server.share(listing);
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(listing, position);
    return { client, params, convert: client.protocol2CodeConverter };
  };
  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(selector, {
      async provideHover(listing, position, token) {
        const { client, params, convert } = await prepare(listing, position);
        return convert.asHover(await client.sendRequest(HoverRequest.type, params, token));
      },
    }),
    vscode.languages.registerDefinitionProvider(selector, {
      async provideDefinition(listing, position, token) {
        const { client, params, convert } = await prepare(listing, position);
        return convert.asDefinitionResult(await client.sendRequest(DefinitionRequest.type, params, token), token);
      },
    }),
    vscode.languages.registerReferenceProvider(selector, {
      async provideReferences(listing, position, context, token) {
        const { client, params, convert } = await prepare(listing, position);
        const found = await client.sendRequest(ReferencesRequest.type, { ...params, context }, token);
        return convert.asReferences(found, token);
      },
    }),
    vscode.languages.registerDocumentHighlightProvider(selector, {
      async provideDocumentHighlights(listing, position, token) {
        const { client, params, convert } = await prepare(listing, position);
        const found = await client.sendRequest(DocumentHighlightRequest.type, params, token);
        return convert.asDocumentHighlights(found, token);
      },
    }),
    vscode.workspace.onDidCloseTextDocument((document) => void server.withdraw(document)),
  );
}
