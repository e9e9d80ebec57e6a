// The read-only document that shows the compiled code of the shader in focus.

import * as vscode from "vscode";
import type { Focus } from "./focus.ts";
import { Links } from "./links.ts";
import type { Compilation } from "./protocol.ts";
import { refresher } from "./refresher.ts";
import { scrollPosition, scrollTo, topLineIn, type ScrollPosition } from "./scroll.ts";
import type { Server } from "./server.ts";
import { editorsOf, LISTING_SCHEME, literally, messageOf } from "./shaders.ts";
import { DIFF, SPIRV, TARGETS, type Target } from "./targets.ts";

export const LISTING = vscode.Uri.from({ scheme: LISTING_SCHEME, path: "Compiled" });

interface Content {
  /** Tells apart the listings that each have a scroll position. */
  key: string;
  target: Target;
  /** What it is, or why it is not up to date. Always one line, so that the code does not jump. */
  heading: string;
  isStale: boolean;
  compilation?: Compilation | undefined;
}

const NO_SHADER: Content = { key: "", target: SPIRV, heading: "Open a shader to see its code here.", isStale: false };

function textOf({ target, heading, compilation }: Content): string {
  // With no code to show, there is room for all of a long reason.
  const lines = compilation?.text ? [heading] : (heading.match(/\S.{0,69}(?=\s|$)|\S+/g) ?? []);
  return lines.map((line) => `${target.comment} ${line}\n`).join("") + (compilation?.text ?? "");
}

export class Listing implements vscode.Disposable {
  private readonly server: Server;
  private readonly focus: Focus;
  private content = NO_SHADER;
  private text = textOf(NO_SHADER);
  /** What the editor had when it last caught up, if that was code and it has had nothing else since. */
  private shown: { key: string; lines: string[] } | undefined;
  /** The editor has been told to scroll, and has yet to say where it is. */
  private isScrolling = false;
  private readonly positions = new Map<string, ScrollPosition | undefined>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly links = new Links(LISTING);
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly flagged = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    color: new vscode.ThemeColor("editor.foreground"),
    backgroundColor: new vscode.ThemeColor("inputValidation.warningBackground"),
  });
  private readonly marked = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("shaderlens.changedBackground"),
    borderColor: new vscode.ThemeColor("editorGutter.addedBackground"),
    borderStyle: "solid",
    borderWidth: "0 0 0 3px",
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.addedForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  /** Repeats the heading, which is usually scrolled out of view. */
  private readonly status = vscode.window.createStatusBarItem("listing", vscode.StatusBarAlignment.Left);
  private readonly update = refresher(() => this.compile());
  private readonly subscriptions: vscode.Disposable;

  constructor(server: Server, focus: Focus) {
    this.server = server;
    this.focus = focus;
    Object.assign(this.status, {
      name: "Listing",
      command: "shaderlens.configureListing",
      tooltip: "Choose what the listing shows",
    });
    const catchUp = () => {
      if (editorsOf(LISTING).length > 0) {
        void this.update();
      } else {
        this.status.hide();
        focus.parts.clear();
      }
    };
    this.subscriptions = vscode.Disposable.from(
      ...[this.changed, this.links, this.dimmed, this.flagged, this.marked, this.status],
      focus.onDidChange(catchUp),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.decorate();
        catchUp();
      }),
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        this.isScrolling &&= !editorsOf(LISTING).includes(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.toString() === LISTING.toString() && contentChanges.length > 0) {
          this.settle();
        }
      }),
    );
    catchUp();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  readonly onDidChange = this.changed.event;

  provideText(): string {
    return this.text;
  }

  async show(): Promise<void> {
    if (editorsOf(LISTING).length === 0) {
      this.shown = undefined;
      this.positions.clear();
      await this.update();
      await vscode.window.showTextDocument(LISTING, {
        viewColumn: vscode.ViewColumn.Beside,
        preserveFocus: true,
        preview: false,
      });
      await this.update();
    }
  }

  private async compile(): Promise<void> {
    const content = await this.fetch();
    const [editor] = editorsOf(LISTING);
    this.content = content;
    this.text = textOf(content);
    if (content.key === this.keyInFocus()) {
      const [, ...parts] = content.compilation?.sourceMap?.uris ?? [];
      this.focus.parts = new Set(parts.map((uri) => vscode.Uri.parse(uri).toString()));
    }
    if (editor && editor.document.languageId !== content.target.language) {
      await vscode.languages.setTextDocumentLanguage(editor.document, content.target.language);
    }
    if (editor?.document.getText() === this.text) {
      this.settle();
    } else {
      this.changed.fire(LISTING);
    }
  }

  private keyInFocus(): string {
    const { emit, diff, after, entryPoint } = this.focus.choices;
    return JSON.stringify([this.focus.shader?.uri.toString(), emit, entryPoint, diff && after]);
  }

  private async fetch(): Promise<Content> {
    const {
      shader,
      choices: { emit, diff, entryPoint },
      params,
    } = this.focus;
    if (!shader) {
      return NO_SHADER;
    }
    const [key, target] = [this.keyInFocus(), diff ? DIFF : (TARGETS.get(emit) ?? SPIRV)];
    const stale = (reason: string, compilation: Compilation | undefined): Content => {
      const heading = (compilation?.text ? "STALE: " : "No code: ") + reason.replaceAll(/\s+/g, " ");
      return { key, target, heading, isStale: true, compilation };
    };
    const earlier = this.content.key === key ? this.content.compilation : undefined;
    try {
      const wanted = { ...params, emit, diff, single: emit !== "spvasm", sourceMap: true, changes: !diff };
      const compilation = await this.server.ask<Compilation>("shaderlens/compile", shader, wanted);
      if (compilation.stale) {
        return stale(compilation.reason ?? "the source has errors", compilation.text ? compilation : earlier);
      }
      const named = compilation.entryPoints.length > 1 ? compilation.entryPoint : undefined;
      return { key, target, heading: this.focus.describe(entryPoint ?? named, diff), isStale: false, compilation };
    } catch (error) {
      return stale(messageOf(error), earlier);
    }
  }

  /** To be called when the editor's text has changed, which leaves the same line numbers in view, or need not change. */
  private settle(): void {
    const [[editor], before] = [editorsOf(LISTING), this.shown];
    this.shown = undefined;
    if (editor && before && !this.isScrolling) {
      this.positions.set(before.key, scrollPosition(editor, before.lines));
    }
    if (editor?.document.getText() !== this.text) {
      return;
    }
    const { key, target, compilation } = this.content;
    if (compilation?.text) {
      const [lines, position] = [this.text.split("\n"), this.positions.get(key)];
      // The declarations fill the first screen or more, and the code is what changes.
      const code = target === SPIRV ? lines.findIndex((line) => line.includes(" = OpFunction ")) : 0;
      if (before?.key !== key || before.lines.join("\n") !== this.text) {
        this.isScrolling = scrollTo(editor, position ? topLineIn(lines, position) : Math.max(code, 0));
      }
      this.shown = { key, lines };
    }
    this.decorate();
    this.status.text = literally(`${this.content.target.label}: ${this.content.heading.slice(0, 120)}`);
    this.status.backgroundColor = this.content.isStale
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    this.status.show();
  }

  private decorate(): void {
    const { isStale, compilation } = this.content;
    const numbers = isStale ? [] : (compilation?.changes ?? []);
    const changes = numbers.flatMap((first, index) =>
      index % 2 ? [] : new vscode.Range(first + 1, 0, first + (numbers[index + 1] ?? 0), 0),
    );
    for (const editor of editorsOf(LISTING)) {
      const [end, hasCode] = [editor.document.lineCount, Boolean(compilation?.text)];
      editor.setDecorations(
        this.flagged,
        isStale ? [new vscode.Range(0, 0, hasCode ? 0 : Math.max(end - 2, 0), 999)] : [],
      );
      editor.setDecorations(this.dimmed, isStale && hasCode ? [new vscode.Range(1, 0, end, 0)] : []);
      editor.setDecorations(this.marked, changes);
    }
    this.links.use(isStale ? undefined : compilation?.sourceMap);
  }
}
