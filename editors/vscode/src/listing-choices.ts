// The commands that choose what the listing shows.

import * as vscode from "vscode";
import type { Choices, Focus } from "./focus.ts";
import type { Listing } from "./listing.ts";
import { explain, pick, pickCommand, type Option } from "./pick.ts";
import type { Compilation, Context, Step } from "./protocol.ts";
import type { Server } from "./server.ts";
import { messageOf } from "./shaders.ts";
import { TARGETS } from "./targets.ts";

const NO_PASS = { after: undefined, diff: false };

export function registerListingChoices(server: Server, focus: Focus, listing: Listing): vscode.Disposable {
  const choose = (placeHolder: string, options: Option<Partial<Choices>>[]) =>
    pick(placeHolder, options, (choices) => {
      focus.choose(choices);
      return listing.show();
    });

  const choosePass = async (shader: vscode.TextDocument, diff: boolean) => {
    const steps = await server.ask<Step[]>("shaderlens/passes", shader, focus.params);
    const options = steps
      .filter((step) => step.changed)
      .map(({ pass, run, description, instructions }) => ({
        label: run === 1 ? pass : `${pass} (run ${String(run)})`,
        description: `${String(instructions.before)} → ${String(instructions.after)} instructions`,
        detail: description,
        value: { after: { pass, run }, diff, ...(diff && { emit: "spvasm" }) },
      }));
    const end = { label: "The end of the pipeline", value: { ...NO_PASS, optimize: true } };
    await choose("The passes that change this shader, in order", [...options, end]);
  };

  const commands: Record<string, (shader: vscode.TextDocument) => unknown> = {
    showSpirv: () => listing.show(),
    toggleOptimisation: () => {
      focus.choose({ ...NO_PASS, optimize: !focus.choices.optimize });
    },
    choosePass: (shader) => choosePass(shader, false),
    diffPass: (shader) => choosePass(shader, true),
    chooseTarget: () =>
      choose(
        "The language to show",
        [...TARGETS].map(([emit, { label }]) => ({ label, value: { emit, diff: false } })),
      ),
    chooseEntryPoint: async (shader) => {
      const { entryPoints } = await server.ask<Compilation>("shaderlens/compile", shader, { optimize: true });
      const options = entryPoints.map((entryPoint) => ({
        label: entryPoint.name,
        description: entryPoint.stage,
        value: { entryPoint },
      }));
      await choose("The entry point to show", [
        ...options,
        { label: "All entry points", value: { entryPoint: undefined } },
      ]);
    },
    configureListing: async (shader) => {
      const { variant } = await server.ask<Context>("shaderlens/context", shader);
      const { emit, optimize, entryPoint, after, diff } = focus.choices;
      await pickCommand("What to change in the listing", [
        { label: "Target language", description: TARGETS.get(emit)?.label, value: "chooseTarget" },
        { label: "Entry point", description: entryPoint?.name ?? "all", value: "chooseEntryPoint" },
        { label: "Variant", description: variant ?? "none", value: "chooseVariant" },
        { label: "Optimisation", description: optimize ? "on" : "off", value: "toggleOptimisation" },
        { label: "The state after a pass", description: diff ? undefined : after?.pass, value: "choosePass" },
        { label: "What one pass changed", description: diff ? after?.pass : undefined, value: "diffPass" },
      ]);
    },
  };
  const register = ([name, run]: [string, (typeof commands)[string]]) =>
    vscode.commands.registerCommand(`shaderlens.${name}`, async (source: unknown) => {
      // A button in a title bar names its document, which need not be the active one.
      const document = source instanceof vscode.Uri ? await vscode.workspace.openTextDocument(source) : undefined;
      if (document) {
        focus.follow(document);
      }
      try {
        await (focus.shader ? run(focus.shader) : vscode.window.showInformationMessage("Open a shader first."));
      } catch (error) {
        await explain(messageOf(error));
      }
    });
  return vscode.Disposable.from(...Object.entries(commands).map(register));
}
