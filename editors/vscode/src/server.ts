// The connection to the shaderlens binary.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  LanguageClient,
  State,
} from "vscode-languageclient/node";
import { LANGUAGES, messageOf, SOURCE_SCHEMES } from "./shaders.ts";

const SECTION = "shaderlens";
const PATH_SETTING = "serverPath";

export class Server {
  private readonly extension: vscode.Uri;
  private client: LanguageClient | undefined;
  private running: Promise<void> = Promise.resolve();
  private readonly output = vscode.window.createOutputChannel("shaderlens", { log: true });
  /** The version of each listing that the running server has. */
  private readonly shared = new Map<vscode.TextDocument, number>();
  private readonly informed = new vscode.EventEmitter<void>();

  /** Fires once the server has been sent something that may change a shader's code. */
  readonly onDidInform = this.informed.event;

  constructor(extension: vscode.Uri) {
    this.extension = extension;
  }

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

  async request<T>(method: string, params: object): Promise<T> {
    return (await this.connected()).sendRequest<T>(method, params);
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
    const command = settings.get<string>(PATH_SETTING, "").trim() || (await this.bundled()) || "shaderlens";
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

  /** A package that was built for no platform in particular has none. */
  private async bundled(): Promise<string> {
    const name = process.platform === "win32" ? "shaderlens.exe" : "shaderlens";
    const path = vscode.Uri.joinPath(this.extension, "dist", "bin", name).fsPath;
    // A package that was made on Windows has no modes. If this fails, starting it will say so.
    await chmod(path, 0o755).catch(() => undefined);
    return existsSync(path) ? path : "";
  }

  private connect(command: string, settings: vscode.WorkspaceConfiguration): LanguageClient {
    const thenInform = async <T>(event: T, next: (event: T) => Promise<void>) => {
      await next(event);
      this.informed.fire();
    };
    const client = new LanguageClient(
      SECTION,
      { command, args: ["lsp"] },
      {
        documentSelector: [...LANGUAGES.keys()].flatMap((language) =>
          SOURCE_SCHEMES.map((scheme) => ({ language, scheme })),
        ),
        initializationOptions: settings,
        outputChannel: this.output,
        middleware: { didOpen: thenInform, didChange: thenInform, didClose: thenInform },
      },
    );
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
  const message = `Cannot start "${command}". Put shaderlens on PATH, or give its path in the settings. (${messageOf(error)})`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.${PATH_SETTING}`);
  }
}
