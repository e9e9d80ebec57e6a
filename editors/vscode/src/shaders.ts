// Small things that several views need to know of documents.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { Location } from "./protocol.ts";

/** By the id that both VS Code and the server know them by. */
export const LANGUAGES = new Map([
  ["glsl", "GLSL"],
  ["hlsl", "HLSL"],
  ["wgsl", "WGSL"],
  ["wesl", "WESL"],
  ["sksl", "SkSL"],
  ["opencl", "OpenCL C"],
  ["spvasm", "SPIR-V assembly"],
]);
export const SOURCE_SCHEMES = ["file", "untitled"];
/** Of the documents that we make. */
export const LISTING_SCHEME = "shaderlens";

export function isShader(document: vscode.TextDocument): boolean {
  return LANGUAGES.has(document.languageId) && SOURCE_SCHEMES.includes(document.uri.scheme);
}

export function nameOf(uri: vscode.Uri): string {
  return posix.basename(uri.path);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For status items and pick lists, which would draw `$(name)` as an icon. */
export function literally(text: string): string {
  return text.replaceAll(/\$\((?=[\w~-]+\))/g, "\\$(");
}

export function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri.toString());
}

/** Where it is in view already, or else among the other shaders. */
export function showSource(uri: vscode.Uri, options: vscode.TextDocumentShowOptions): Thenable<vscode.TextEditor> {
  const neighbour = editorsOf(uri)[0] ?? vscode.window.visibleTextEditors.find(({ document }) => isShader(document));
  const viewColumn = neighbour?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(uri, { viewColumn, preview: false, ...options });
}

export async function jumpTo({ uri, range: { start, end } }: Location): Promise<void> {
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  await showSource(vscode.Uri.parse(uri), { selection });
}
