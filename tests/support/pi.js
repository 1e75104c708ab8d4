// The real Pi CLI in a scratch home, talking to a scripted model.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startScriptedModel } from "./scripted-model.js";

export const packageRoot = resolve(import.meta.dirname, "../..");
const piCli = join(packageRoot, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
const PATIENCE_MS = 90_000;
const DIALOGS = new Set(["select", "confirm", "input", "editor"]);

/**
 * @typedef {object} Launch
 * @property {string[]} [extensions] Paths, each passed with `-e`.
 * @property {string[]} [args]
 * @property {Record<string, string>} [env]
 * @property {string} [cwd] Defaults to the scratch project.
 */

/** The variables that move a program's home. Windows has its own, and would hand on the real one. */
export const homeAt = (folder) => ({ HOME: folder, USERPROFILE: folder });

/** Polls until `probe` gives something truthy, and returns that. `describe` words the failure. */
export async function waitUntil(probe, describe = () => String(probe)) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
    await sleep(25);
  }
}

/** Parses the complete lines of JSONL text. */
export function parseJsonLines(text) {
  const complete = text.split("\n").slice(0, -1);
  return complete.map((line) => JSON.parse(line));
}

/**
 * Makes a home, an agent directory, a project and a model. All of it, and every Pi started in it, goes when
 * the test ends; without a test, call `cleanUp`.
 *
 * @param {import("node:test").TestContext} [t]
 * @param {{settings?: object, modelId?: string, modelFields?: object}} [options] `settings` adds to Pi's
 *   settings.json, and `modelFields` to its model in models.json.
 */
export async function createScratch(t, { settings = {}, modelId = "model", modelFields = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-test-")));
  const home = join(root, "home");
  const agentDir = join(root, "agent");
  const project = join(root, "project");
  for (const folder of [home, agentDir, project]) mkdirSync(folder);
  const model = await startScriptedModel();
  const stoppers = [model.close];

  const scratch = {
    root,
    home,
    agentDir,
    project,
    model,
    /** Writes text or bytes as they are, and anything else as JSON. A relative path starts at `root`. */
    write(path, content) {
      const file = resolve(root, path);
      const raw = typeof content === "string" || content instanceof Uint8Array;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, raw ? content : JSON.stringify(content));
      return file;
    },
    /** The session files that Pi has written, oldest first. */
    sessionFiles: () => globSync(join(agentDir, "sessions/*/*.jsonl")).sort(),
    /** The entries of a session file, by default the newest. */
    sessionEntries: (file = scratch.sessionFiles().at(-1)) =>
      file ? parseJsonLines(readFileSync(file, "utf8")) : [],
    /** How to start Pi here. Only PATH is inherited, so no real key or setting reaches it. @param {Launch} launch */
    command: ({ extensions = [], args = [], env = {}, cwd = project } = {}) => ({
      argv: [process.execPath, piCli, ...extensions.flatMap((path) => ["-e", path]), ...args],
      cwd,
      env: {
        PATH: dirname(process.execPath) + delimiter + process.env.PATH,
        LANG: "C.UTF-8",
        ...homeAt(home),
        PI_CODING_AGENT_DIR: agentDir,
        PI_OFFLINE: "1",
        PI_TELEMETRY: "0",
        ...env,
      },
    }),
    /** Ends the test here, as skipped. */
    skip(reason) {
      t?.skip(reason);
      throw new Error(reason);
    },
    /** Registers something to stop at clean-up; the latest stops first. */
    onCleanUp: (stop) => stoppers.unshift(stop),
    async cleanUp() {
      for (const stop of stoppers.splice(0)) await stop();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  t?.after(scratch.cleanUp);

  const cost = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
  const models = [{ id: modelId, cost, contextWindow: 1_000_000, ...modelFields }];
  scratch.write("agent/models.json", {
    providers: { scripted: { baseUrl: model.url, api: "openai-completions", apiKey: "none", models } },
  });
  scratch.write("agent/settings.json", {
    defaultProvider: "scripted",
    defaultModel: modelId,
    quietStartup: true,
    retry: { baseDelayMs: 10 },
    ...settings,
  });
  return scratch;
}

function spawnPi(scratch, launch) {
  const { argv, cwd, env } = scratch.command(launch);
  const child = spawn(argv[0], argv.slice(1), { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  // Writing to a Pi that has died is reported by whatever waits for its answer.
  child.stdin.on("error", () => {});
  const exited = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  scratch.onCleanUp(() => {
    child.kill("SIGKILL");
    return exited;
  });
  return { child, output, exited };
}

/**
 * Runs Pi to its end: print mode (`["-p", "hi"]`), JSON mode (`["--mode", "json", "hi"]`) or a subcommand.
 *
 * @param {Launch} launch
 * @returns {Promise<{code: number | null, signal: string | null, stdout: string, stderr: string}>}
 */
export function runPi(scratch, launch) {
  const { child, exited } = spawnPi(scratch, launch);
  child.stdin.end();
  return exited;
}

/**
 * Starts Pi in RPC mode and waits until it answers. `onDialog` gets each dialog request and returns the
 * choice or text, a boolean for a confirmation, or `undefined` to cancel.
 *
 * @param {Launch & {onDialog?: (request: any) => unknown}} [options]
 */
export async function startRpc(scratch, { onDialog = () => undefined, args = [], ...launch } = {}) {
  const { child, output, exited } = spawnPi(scratch, { ...launch, args: ["--mode", "rpc", ...args] });
  const write = (record) => child.stdin.write(`${JSON.stringify(record)}\n`);
  const events = [];
  let partial = "";
  let serial = 0;
  let closed = false;
  exited.then(() => {
    closed = true;
  });

  child.stdout.on("data", (chunk) => {
    const lines = (partial + chunk).split("\n");
    partial = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      events.push(event);
      if (event.type === "extension_ui_request" && DIALOGS.has(event.method)) answerDialog(event);
    }
  });

  async function answerDialog(request) {
    const answer = await pi.onDialog(request);
    const field = typeof answer === "boolean" ? "confirmed" : "value";
    const fields = answer === undefined ? { cancelled: true } : { [field]: answer };
    write({ type: "extension_ui_response", id: request.id, ...fields });
  }

  const pi = {
    pid: child.pid,
    /** Every record that Pi has written, responses and UI requests included. */
    events,
    /** Resolves as `runPi` does. */
    exited,
    onDialog,
    get stderr() {
      return output.stderr;
    },
    /** The UI requests of one method, such as `notify` or `setStatus`. */
    uiRequests: (method, among = events) =>
      among.filter((event) => event.type === "extension_ui_request" && event.method === method),
    /** The first record from index `since` on that has this type or passes this test. */
    waitFor(wanted, since = 0) {
      const matches = typeof wanted === "string" ? (event) => event.type === wanted : wanted;
      const describe = () => `${wanted}\nstderr: ${output.stderr}`;
      return waitUntil(() => {
        const found = events.slice(since).find(matches);
        if (!found && closed) throw new Error(`Pi exited before ${describe()}`);
        return found;
      }, describe);
    },
    /** Sends a command and resolves to its response. */
    send(command) {
      const id = `request-${++serial}`;
      write({ ...command, id });
      return pi.waitFor((event) => event.type === "response" && event.id === id, events.length);
    },
    /** Sends a prompt or slash command, waits until Pi has finished with it, and returns its records. */
    async prompt(message) {
      const since = events.length;
      const response = await pi.send({ type: "prompt", message });
      if (!response.success) throw new Error(`Pi refused the prompt: ${response.error}`);
      if (response.data?.disposition !== "handled") await pi.waitFor("agent_settled", since);
      return events.slice(since);
    },
    /** Shuts Pi down in good order. */
    stop() {
      child.stdin.end();
      return exited;
    },
    signal(name) {
      child.kill(name);
      return exited;
    },
  };
  await pi.send({ type: "get_state" });
  return pi;
}
