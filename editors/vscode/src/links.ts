// Highlights the instructions that come from the source at the cursor, and the source of the instruction at the cursor.

import * as vscode from "vscode";
import type { SourceMap } from "./protocol.ts";
import { editorsOf, showSource } from "./shaders.ts";

const NUMBERS_IN_A_RUN = 7;

interface Run {
  /** In the listing. */
  lines: vscode.Range;
  uri: string;
  source: vscode.Range;
}

/** All of them if they fit, and otherwise at least one. */
function reveal(editor: vscode.TextEditor, all: vscode.Range[]): void {
  // A variable is declared far from its code, at the start of the function.
  const isCode = ({ end }: vscode.Range) =>
    !/ = OpVariable \S+ Function/.test(editor.document.getText(new vscode.Range(end, end.translate(1))));
  const lines = all.filter(isCode);
  const [[visible], [first], last] = [editor.visibleRanges, lines, lines.at(-1)];
  if (!visible || !first || !last) {
    return;
  }
  if (last.end.line - first.start.line < visible.end.line - visible.start.line) {
    editor.revealRange(first.union(last), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  } else if (!lines.some((range) => visible.intersection(range))) {
    editor.revealRange(first, vscode.TextEditorRevealType.InCenter);
  }
}

export class Links implements vscode.Disposable {
  private readonly listing: vscode.Uri;
  private map: SourceMap | undefined;
  /** Read from the map when they are first needed. */
  private known: Run[] | undefined;
  private lastCursor = "";
  private readonly wholeLines = Links.highlight(true);
  private readonly exactText = Links.highlight(false);
  private readonly subscription: vscode.Disposable;

  private static highlight(isWholeLine: boolean): vscode.TextEditorDecorationType {
    const backgroundColor = new vscode.ThemeColor("shaderlens.linkedBackground");
    const overviewRulerLane = vscode.OverviewRulerLane.Center;
    const overviewRulerColor = new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground");
    return vscode.window.createTextEditorDecorationType({
      isWholeLine,
      backgroundColor,
      overviewRulerColor,
      overviewRulerLane,
    });
  }

  constructor(listing: vscode.Uri) {
    this.listing = listing;
    this.subscription = vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      // Neither typing within a line nor a change of the listing's text scrolls the other side.
      const cursor = `${textEditor.document.uri.toString()} ${String(textEditor.selection.active.line)}`;
      if (textEditor === vscode.window.activeTextEditor) {
        void this.draw(cursor !== this.lastCursor && (kind !== undefined || !this.isListing(textEditor)));
        this.lastCursor = cursor;
      }
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.subscription, this.wholeLines, this.exactText).dispose();
  }

  /** Its lines are counted from below the listing's heading. */
  use(map: SourceMap | undefined): void {
    this.known = map === this.map ? this.known : undefined;
    this.map = map;
    void this.draw(false);
  }

  private get runs(): Run[] {
    const { uris, runs } = this.map ?? { uris: [], runs: [] };
    const spelled = uris.map((uri) => vscode.Uri.parse(uri).toString());
    return (this.known ??= Array.from({ length: runs.length / NUMBERS_IN_A_RUN }, (_, index) => {
      const at = (field: number) => runs[index * NUMBERS_IN_A_RUN + field] ?? 0;
      const lines = new vscode.Range(at(0) + 1, 0, at(0) + at(1), 0);
      return { lines, uri: spelled[at(2)] ?? "", source: new vscode.Range(at(3), at(4), at(5), at(6)) };
    }));
  }

  private isListing(editor: vscode.TextEditor): boolean {
    return editor.document.uri.toString() === this.listing.toString();
  }

  private async draw(reveals: boolean): Promise<void> {
    const [active, listings] = [vscode.window.activeTextEditor, editorsOf(this.listing)];
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.wholeLines, []);
      editor.setDecorations(this.exactText, []);
    }
    if (active && this.isListing(active)) {
      await this.showSourceOf(active.selection.active.line, reveals);
    } else if (active && listings.length > 0) {
      const lines = this.runsAt(active).map((run) => run.lines);
      for (const editor of listings) {
        editor.setDecorations(this.wholeLines, lines);
        if (reveals) {
          reveal(editor, lines);
        }
      }
    }
  }

  /** Those that start on the selected lines. A loop or an `if` is not highlighted for each line inside it. */
  private runsAt({ document, selection: { start, end } }: vscode.TextEditor): Run[] {
    const uri = document.uri.toString();
    return this.runs.filter(
      (run) => run.uri === uri && run.source.start.line >= start.line && run.source.start.line <= end.line,
    );
  }

  private async showSourceOf(line: number, reveals: boolean): Promise<void> {
    const run = this.runs.find(({ lines }) => lines.start.line <= line && line <= lines.end.line);
    if (!run) {
      return;
    }
    const uri = vscode.Uri.parse(run.uri);
    const isHidden = editorsOf(uri).length === 0;
    for (const editor of reveals && isHidden ? [await showSource(uri, { preserveFocus: true })] : editorsOf(uri)) {
      editor.setDecorations(this.exactText, [run.source]);
      if (reveals) {
        editor.revealRange(
          new vscode.Range(run.source.start.line, 0, run.source.start.line, 0),
          vscode.TextEditorRevealType.InCenterIfOutsideViewport,
        );
      }
    }
  }
}
