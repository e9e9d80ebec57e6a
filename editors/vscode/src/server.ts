// The connection to the shaderlens binary.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  LanguageClient,
  State,
} from "vscode-languageclient/node";

export const LANGUAGES = ["glsl", "hlsl", "wgsl", "wesl", "spvasm"];
export const LISTING_SCHEME = "shaderlens";
const SECTION = "shaderlens";
const PATH_SETTING = "serverPath";

/** The result of `shaderlens/compile`. */
export interface Compilation {
  version: number;
  stale: boolean;
  reason?: string;
  text: string;
}

export class Server {
  private client: LanguageClient | undefined;
  private running: Promise<void> = Promise.resolve();
  private readonly output = vscode.window.createOutputChannel("shaderlens", { log: true });
  /** The version of each listing that the running server has. */
  private readonly shared = new Map<vscode.TextDocument, number>();
  private readonly informed = new vscode.EventEmitter<void>();

  /** Fires once the server has been sent something that may change a shader's code. */
  readonly onDidInform = this.informed.event;

  restart(): Promise<void> {
    this.running = this.running.then(() => this.stop()).then(() => this.start());
    return this.running;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.output.warn(`The server did not stop in order: ${String(error)}`);
    });
  }

  async reconfigure(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (change.affectsConfiguration(`${SECTION}.${PATH_SETTING}`)) {
      await this.restart();
    } else if (change.affectsConfiguration(SECTION)) {
      const settings = vscode.workspace.getConfiguration(SECTION);
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
      this.informed.fire();
    }
  }

  async ask<T>(method: string, document: vscode.TextDocument, params: object = {}): Promise<T> {
    const client = await this.connected();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return client.sendRequest<T>(method, { textDocument, ...params });
  }

  /** For a request that may change a shader's code. */
  async change(method: string, document: vscode.TextDocument, params: object): Promise<void> {
    await this.ask(method, document, params);
    this.informed.fire();
  }

  compile(document: vscode.TextDocument, optimize: boolean): Promise<Compilation> {
    return this.ask("shaderlens/compile", document, { optimize });
  }

  /** Gives the server a listing's present text, unless it has that already. */
  async share(listing: vscode.TextDocument): Promise<LanguageClient> {
    const client = await this.connected();
    if (this.shared.get(listing) !== listing.version) {
      const withdrawn = this.withdraw(listing);
      this.shared.set(listing, listing.version);
      const params = client.code2ProtocolConverter.asOpenTextDocumentParams(listing);
      await Promise.all([withdrawn, client.sendNotification(DidOpenTextDocumentNotification.type, params)]);
    }
    return client;
  }

  async withdraw(listing: vscode.TextDocument): Promise<void> {
    if (this.shared.delete(listing) && this.client) {
      const params = this.client.code2ProtocolConverter.asCloseTextDocumentParams(listing);
      await this.client.sendNotification(DidCloseTextDocumentNotification.type, params);
    }
  }

  private async connected(): Promise<LanguageClient> {
    await this.running;
    if (!this.client) {
      throw new Error("the shaderlens server is not running");
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const settings = vscode.workspace.getConfiguration(SECTION);
    const command = settings.get(PATH_SETTING, "shaderlens");
    try {
      // The language client reports a missing binary several times over, and never says what to do.
      await promisify(execFile)(command, ["--version"]);
      const client = this.connect(command, settings);
      await client.start();
      this.client = client;
    } catch (error) {
      void complain(command, error);
    }
  }

  private connect(command: string, settings: vscode.WorkspaceConfiguration): LanguageClient {
    const thenInform = async <T>(event: T, next: (event: T) => Promise<void>) => {
      await next(event);
      this.informed.fire();
    };
    const client = new LanguageClient(SECTION, { command, args: ["lsp"] }, {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: settings,
      outputChannel: this.output,
      middleware: { didOpen: thenInform, didChange: thenInform, didClose: thenInform },
    });
    client.onDidChangeState(({ newState }) => {
      this.shared.clear();
      if (newState === State.Running) {
        this.informed.fire();
      }
    });
    return client;
  }
}

async function complain(command: string, error: unknown): Promise<void> {
  const reason = error instanceof Error ? error.message : String(error);
  const message = `Cannot start "${command}". Put shaderlens on PATH, or give its path in the settings. (${reason})`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.${PATH_SETTING}`);
  }
}
