// Pick lists of values.

import * as vscode from "vscode";
import { literally } from "./shaders.ts";

export interface Option<T> {
  label: string;
  description?: string | undefined;
  detail?: string;
  value: T;
}

/** Does nothing if the list is dismissed. */
export async function pick<T>(placeHolder: string, options: Option<T>[], use: (value: T) => unknown): Promise<void> {
  const items = options.map((it) => ({
    ...it,
    label: literally(it.label),
    description: literally(it.description ?? ""),
  }));
  const choice = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (choice) {
    await use(choice.value);
  }
}

/** A list of commands, each with the value that it would change. */
export function pickCommand(placeHolder: string, options: Option<string>[]): Promise<void> {
  return pick(placeHolder, options, (name) => vscode.commands.executeCommand(`shaderlens.${name}`));
}

/** A notification would turn part of a shader's text into a link, and a pick list does not. */
export function explain(reason: string): Promise<void> {
  return pick("There is nothing to choose from", [{ label: reason, value: undefined }], () => undefined);
}
