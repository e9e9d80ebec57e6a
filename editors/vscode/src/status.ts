// The status item that shows how the active file is read, and the commands that change that.

import * as vscode from "vscode";
import type { Focus } from "./focus.ts";
import { explain, pick, pickCommand } from "./pick.ts";
import type { Context } from "./protocol.ts";
import { refresher } from "./refresher.ts";
import type { Server } from "./server.ts";
import { isShader, LANGUAGES, literally, messageOf } from "./shaders.ts";

const DETECTED = { label: "Detect it", description: "From shaderlens.toml, the file's name and its text", value: null };

const pathOf = (uri: string) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
const languageOf = ({ language }: Context) => LANGUAGES.get(language) ?? language;

function summary(context: Context): string {
  const parts = [
    [languageOf(context), context.stages.join(" + ")].join(" ").trim(),
    context.variants.length > 0 && `variant: ${context.variant ?? "none"}`,
    context.includer && `included by ${pathOf(context.includer)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

type Command = (shader: vscode.TextDocument, context: Context) => Promise<void>;

function commands(server: Server, focus: Focus): Record<string, Command> {
  /** A header takes its language and its stage from its includer. */
  const rootOf = async (shader: vscode.TextDocument, { includer }: Context) =>
    includer ? vscode.workspace.openTextDocument(vscode.Uri.parse(includer)) : shader;
  return {
    configureShader: (_, context) =>
      pickCommand("What to change in how this file is read", [
        { label: "Language", description: languageOf(context), value: "chooseLanguage" },
        { label: "Stage", description: context.stages.join(", ") || "as each entry point says", value: "chooseStage" },
        { label: "Variant", description: context.variant ?? "none", value: "chooseVariant" },
        {
          label: "Includer",
          description: context.includer ? pathOf(context.includer) : "none",
          value: "chooseIncluder",
        },
      ]),
    chooseLanguage: (shader, context) => {
      const options = [...LANGUAGES].filter(([id]) => id !== "wesl").map(([value, label]) => ({ label, value }));
      return pick("The language to read this file as", [...options, DETECTED], async (chosen) => {
        const root = await rootOf(shader, context);
        await server.change("shaderlens/setLanguage", root, { language: chosen });
        const { language } = await server.ask<Context>("shaderlens/context", root);
        if (language !== context.language && LANGUAGES.has(language)) {
          await vscode.languages.setTextDocumentLanguage(root, language);
        }
      });
    },
    chooseStage: (shader, context) =>
      pick(
        "The stage to read this file as",
        [...context.possibleStages.map((value) => ({ label: value, value })), DETECTED],
        async (stage) => server.change("shaderlens/setStage", await rootOf(shader, context), { stage }),
      ),
    chooseVariant: (shader, { variants }) => {
      if (variants.length === 0) {
        return explain("No shaderlens.toml gives this shader any variants.");
      }
      const usual = { label: "The default", description: "As shaderlens.toml says", value: null };
      return pick(
        "The variant to check and compile",
        [...variants.map((value) => ({ label: value, value })), usual],
        (variant) => server.change("shaderlens/setVariant", shader, { variant }),
      );
    },
    chooseIncluder: async (header) => {
      const options = [
        ...(await server.ask<string[]>("shaderlens/includers", header)).map((uri) => ({
          label: pathOf(uri),
          value: uri,
        })),
        { label: "The nearest", description: "Open shaders come first", value: null },
        { label: "None", description: "Read the file alone", value: header.uri.toString() },
      ];
      await pick("The shader to read this file as part of", options, async (includer) => {
        await server.change("shaderlens/setIncluder", header, { includer });
        focus.follow(header);
      });
    },
  };
}

export function registerStatus(server: Server, focus: Focus): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("context", vscode.StatusBarAlignment.Right);
  const tooltip = "Choose the language, stage, variant or includer";
  Object.assign(item, { name: "Shader", command: "shaderlens.configureShader", tooltip });
  const activeShader = () => [vscode.window.activeTextEditor?.document].find((it) => it && isShader(it));
  const refresh = refresher(async () => {
    const shader = activeShader();
    // The server may not have the document yet, and its diagnostics then bring us back.
    const context = shader && (await server.ask<Context>("shaderlens/context", shader).catch(() => undefined));
    if (context) {
      item.text = literally(summary(context));
      item.show();
    } else {
      item.hide();
    }
  });
  const register = ([name, run]: [string, Command]) =>
    vscode.commands.registerCommand(`shaderlens.${name}`, async () => {
      const shader = activeShader() ?? focus.shader;
      try {
        await (shader && run(shader, await server.ask<Context>("shaderlens/context", shader)));
      } catch (error) {
        await explain(messageOf(error));
      }
    });
  return vscode.Disposable.from(
    item,
    ...Object.entries(commands(server, focus)).map(register),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.languages.onDidChangeDiagnostics(refresh),
    server.onDidInform(refresh),
  );
}
