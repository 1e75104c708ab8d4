// The user's Pi, driven over RPC. In that mode it ends by itself if the experiment is killed.

/** @import { Launch } from "./processes.js" */
/** @import { RunOrders, RunSignal } from "./protocol.js" */

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, lastWords, OutOfMoney } from "./errors.js";
import { signalGroup } from "./processes.js";
import { ORDERS_VARIABLE, STATUS_KEY } from "./protocol.js";
import { EXTENSION } from "./workspace.js";

/** Pi may have packages to install or servers to reach before it answers. */
const START_MS = 300_000;
const STOP_MS = 15_000;
/** How long a slash command may take to set the agent going. */
const COMMAND_MS = 5_000;
const DIALOGS = ["select", "confirm", "input", "editor"];

/** The runs start in other folders, where a relative entry of the PATH would mean something else. */
export function findPi() {
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    const file = resolve(folder, "pi");
    try {
      accessSync(file, constants.X_OK);
      if (statSync(file).isFile()) return file;
    } catch {}
  }
  throw new Error(
    "There is no `pi` on the PATH. Install it with: npm install -g @earendil-works/pi-coding-agent",
  );
}

export class Pi {
  /** The dialogs that were cancelled, as nobody is there to answer. */
  dialogCount = 0;
  #child;
  #launch;
  #changes = new EventEmitter();
  #stderr = "";
  /** @type {Map<string, any>} */
  #responses = new Map();
  /** @type {Set<RunSignal>} */
  #signals = new Set();
  /** @type {"idle" | "running" | "settled"} */
  #state = "idle";
  /** The provider's error, if the latest response was one. @type {string | undefined} */
  #error;
  /** Why the latest compaction failed, if it did. @type {string | undefined} */
  #compactionError;
  /** How the process ended, once it has. @type {string | undefined} */
  #ending;
  /** Why the run must not go on. @type {string | undefined} */
  #failure;

  /**
   * Does some work with a Pi that is ready, and then shuts it down.
   *
   * @template T
   * @param {{command: string, args: string[], orders: RunOrders, launch: Launch}} start
   * @param {(pi: Pi) => Promise<T>} work
   */
  static async use({ command, args, orders, launch }, work) {
    launch.signal.throwIfAborted();
    const pi = new Pi(command, args, orders, launch);
    try {
      await pi.#ask({ type: "get_state" });
      if (!pi.#signals.has("ready"))
        throw new Fault(`Pi did not load Tooltime's extension${lastWords(pi.#stderr)}`);
      return await work(pi);
    } finally {
      await pi.#stop();
    }
  }

  /**
   * @param {string} command
   * @param {string[]} args
   * @param {RunOrders} orders
   * @param {Launch} launch
   */
  constructor(command, args, orders, launch) {
    const { folder, sessionId } = orders.logs;
    const own = ["--mode", "rpc", "--session-dir", folder, "--session-id", sessionId, "-e", EXTENSION];
    const env = {
      ...launch.env,
      PI_CODING_AGENT_SESSION_DIR: folder,
      [ORDERS_VARIABLE]: JSON.stringify(orders),
    };
    const child = spawn(command, [...own, ...args], { cwd: launch.cwd, env, detached: true });
    this.#child = child;
    this.#launch = launch;

    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      // Only a line feed ends a record: U+2028 may stand inside one.
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
      this.#changes.emit("change");
    });
    child.stderr.setEncoding("utf8").on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-10_000);
    });
    // Whatever waits for an answer reports a Pi that has gone.
    child.stdin.on("error", () => {});
    const end = (/** @type {string} */ ending) => {
      this.#ending ??= ending;
      this.#changes.emit("change");
    };
    child.on("error", ({ message }) => end(`could not be started (${message})`));
    // A process that Pi has left behind can hold its pipes open, so their end is awaited only briefly.
    child.on("exit", async (status, signal) => {
      await Promise.race([once(child, "close"), sleep(500, undefined, { ref: false })]);
      end(signal ? `was ended by ${signal}` : `exited with ${status}`);
    });
  }

  /** The model that would answer, and whether Pi has credentials for it. */
  async describe() {
    const { model, thinkingLevel } = await this.#ask({ type: "get_state" });
    const { models } = await this.#ask({ type: "get_available_models" });
    const isUsable = models.some(
      (/** @type {any} */ it) => it.id === model?.id && it.provider === model.provider,
    );
    return { provider: String(model?.provider), id: String(model?.id), thinkingLevel, isUsable };
  }

  /**
   * Has the agent work until it settles or its time is up.
   *
   * @param {string} message
   * @returns {Promise<{isTimedOut: boolean}>}
   */
  async prompt(message) {
    const { timeoutMs } = this.#launch;
    const answer = await this.#ask({ type: "prompt", message });
    if (answer?.disposition === "handled" && !(await this.#until(() => this.#state !== "idle", COMMAND_MS))) {
      throw new Fault("an extension took its prompt, and did not start the agent");
    }
    const isOutOfMoney = () => this.#signals.has("out of money");
    const isTimedOut = !(await this.#until(() => this.#state === "settled" || isOutOfMoney(), timeoutMs));
    if (isOutOfMoney()) throw new OutOfMoney();
    if (this.#signals.has("summary outage"))
      throw new Fault(`the provider failed${lastWords(this.#compactionError ?? "")}`);
    // A context that outgrew the model is the arm's own doing. Any other error is the provider's.
    if (this.#error && !this.#signals.has("context overflow"))
      throw new Fault(`the provider failed${lastWords(this.#error)}`);
    return { isTimedOut };
  }

  /** @param {string} line */
  #receive(line) {
    let record;
    try {
      record = Object(JSON.parse(line));
    } catch {
      // A wrapper around Pi may print lines of its own.
      return;
    }
    const { type, id, method, message } = record;
    if (type === "response") {
      this.#responses.set(id, record);
    } else if (type === "agent_start" || type === "agent_settled") {
      this.#state = type === "agent_start" ? "running" : "settled";
    } else if (type === "turn_start") {
      this.#signals.delete("context overflow");
    } else if (type === "compaction_end" && !record.aborted) {
      this.#compactionError = record.errorMessage;
      this.#signals.delete("summary outage");
    } else if (type === "message_end" && message?.role === "assistant") {
      this.#error = message.stopReason === "error" ? message.errorMessage || "it gave no reason" : undefined;
    } else if (type === "extension_error" && record.extensionPath === EXTENSION) {
      // Without its checks the run would have no limit.
      this.#failure = `Tooltime's extension failed${lastWords(String(record.error))}`;
    } else if (type === "extension_ui_request" && record.statusKey === STATUS_KEY) {
      this.#signals.add(record.statusText);
    } else if (type === "extension_ui_request" && DIALOGS.includes(method)) {
      this.dialogCount++;
      this.#send({ type: "extension_ui_response", id, cancelled: true });
    }
  }

  /** @param {object} record */
  #send(record) {
    this.#child.stdin.write(`${JSON.stringify(record)}\n`);
  }

  /** @param {{type: string, message?: string}} command */
  async #ask(command) {
    const id = String(this.#responses.size);
    this.#send({ ...command, id });
    if (!(await this.#until(() => this.#responses.has(id), START_MS))) {
      throw new Fault(`Pi did not answer${lastWords(this.#stderr)}`);
    }
    const { success, data, error } = this.#responses.get(id);
    if (!success) throw new Fault(`Pi refused${lastWords(String(error))}`);
    return data;
  }

  /**
   * Says whether something came about in time. It throws if Pi has failed or the user has interrupted.
   *
   * @param {() => boolean} holds
   * @param {number} ms
   */
  async #until(holds, ms) {
    const isOver = () => holds() || Boolean(this.#failure ?? this.#ending);
    await this.#wait(isOver, ms, this.#launch.signal);
    this.#launch.signal.throwIfAborted();
    if (this.#failure) throw new Fault(this.#failure);
    if (this.#ending && !holds()) throw new Fault(`Pi ${this.#ending}${lastWords(this.#stderr)}`);
    return holds();
  }

  /** @type {(holds: () => boolean, ms: number, signal?: AbortSignal) => Promise<void>} */
  #wait(holds, ms, signal) {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.#changes.off("change", look);
        signal?.removeEventListener("abort", finish);
        resolve();
      };
      const look = () => (holds() || signal?.aborted) && finish();
      const timer = setTimeout(finish, ms);
      this.#changes.on("change", look);
      signal?.addEventListener("abort", finish);
      look();
    });
  }

  /** An abort comes first, so that the log has the end of the call or the turn that was under way. */
  async #stop() {
    const hasEnded = () => this.#ending !== undefined;
    if (this.#state === "running") {
      this.#send({ type: "abort" });
      await this.#wait(() => this.#state !== "running" || hasEnded(), STOP_MS);
    }
    this.#child.stdin.end();
    await this.#wait(hasEnded, STOP_MS);
    if (!hasEnded() && this.#child.pid) signalGroup(this.#child.pid, "SIGKILL");
    await this.#wait(hasEnded, STOP_MS);
    for (const pipe of [this.#child.stdout, this.#child.stderr]) pipe.destroy();
  }
}
