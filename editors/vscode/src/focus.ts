// The shader that all views show, and what the user has chosen to see of it.

import * as vscode from "vscode";
import type { Checkpoint, EntryPoint } from "./protocol.ts";
import type { Server } from "./server.ts";
import { isShader, nameOf } from "./shaders.ts";

export interface Choices {
  /** The kind of output. */
  emit: string;
  optimize: boolean;
  entryPoint?: EntryPoint | undefined;
  after?: Checkpoint | undefined;
  /** Shows what the pass of `after` changed. */
  diff?: boolean;
}

export class Focus implements vscode.Disposable {
  /** The other files that the shader's code comes from. Moving into one of them does not leave the shader. */
  parts = new Set<string>();
  private followed: vscode.TextDocument | undefined;
  /** These go along from one shader to the next. */
  private general: Choices = { emit: "spvasm", optimize: true };
  private readonly particular = new WeakMap<vscode.TextDocument, Partial<Choices>>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;

  /** Fires whenever the views may have something else to show. */
  readonly onDidChange = this.changed.event;

  constructor(server: Server) {
    const followEditor = (editor: vscode.TextEditor | undefined) => {
      if (editor && !this.parts.has(editor.document.uri.toString())) {
        this.follow(editor.document);
      }
    };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.window.onDidChangeActiveTextEditor(followEditor),
      server.onDidInform(() => {
        // A document may just have been given a shader's language.
        followEditor(vscode.window.activeTextEditor);
        this.changed.fire();
      }),
      // This is how we hear that an included file changed on the disk.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => uri.toString() === this.shader?.uri.toString())) {
          this.changed.fire();
        }
      }),
    );
    vscode.window.visibleTextEditors.forEach(followEditor);
    followEditor(vscode.window.activeTextEditor);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  get shader(): vscode.TextDocument | undefined {
    return this.followed && !this.followed.isClosed && isShader(this.followed) ? this.followed : undefined;
  }

  get choices(): Choices {
    return { ...this.general, ...(this.followed && this.particular.get(this.followed)) };
  }

  /** The choices that every request for compiled code takes. */
  get params(): object {
    const { optimize, entryPoint, after } = this.choices;
    return { optimize, after, entryPoint: entryPoint?.name, stage: entryPoint?.stage };
  }

  /** Such as "lit.frag, main, optimised". */
  describe(entryPoint = this.choices.entryPoint, isDiff = false): string {
    const { optimize, after } = this.choices;
    const pass = after && `${isDiff ? "changes by" : "after"} ${after.pass} (run ${String(after.run)})`;
    const parts = [
      this.shader && nameOf(this.shader.uri),
      entryPoint?.name,
      pass ?? (optimize ? "optimised" : "not optimised"),
    ];
    return parts.filter((part) => part !== undefined).join(", ");
  }

  follow(document: vscode.TextDocument): void {
    if (isShader(document) && document !== this.followed) {
      this.followed = document;
      this.parts = new Set();
      this.changed.fire();
    }
  }

  choose(changes: Partial<Choices>): void {
    const { emit, optimize, ...particular } = { ...this.choices, ...changes };
    this.general = { emit, optimize };
    if (this.followed) {
      this.particular.set(this.followed, particular);
    }
    this.changed.fire();
  }
}
