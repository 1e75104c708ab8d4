// Tooltime's state for one Pi session.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Task } from "./task.js" */
/** @import { Config } from "../../lib/native.js" */

import { addon, constants } from "../../lib/addon.js";
import { environment } from "../../lib/environment.js";
import { resolveMode } from "./mode.js";
import { notify } from "./notify.js";
import { Exporter, flushExports } from "./remote.js";
import { Store } from "./store.js";
import { waitAtMost } from "./wait.js";

/** A first prompt goes ahead with baseline guidance if the evidence takes longer to load. */
const EVIDENCE_WAIT_MS = 2_000;
const FLUSH_WAIT_MS = 10_000;

/** @param {ExtensionContext} ctx */
const loadConfig = (ctx) => addon.loadConfig(environment(ctx.cwd, ctx.isProjectTrusted()));

export class Session {
  exporter = new Exporter();
  /** @type {Task | undefined} */
  task;
  /** @type {string | undefined} */
  internalError;
  /** @type {{report: string, onBegin: () => void} | undefined} */
  #selfAnalysis;
  /** @type {string | undefined} */
  #lastTask;
  #hasExpired = false;
  #config;

  /** @param {ExtensionContext} ctx */
  static async open(ctx) {
    const session = new Session(await loadConfig(ctx), ctx);
    session.#takeEffect(ctx);
    if (session.notices.length > 0) notify(ctx, session.notices, "warning");
    return session;
  }

  /**
   * @param {Config} config
   * @param {ExtensionContext} ctx
   */
  constructor(config, ctx) {
    this.#config = config;
    this.settings = addon.describeConfig(config);
    this.mode = resolveMode(this.settings, ctx);
    this.native = addon.createSession(config, ctx.sessionManager.getSessionId());
    this.store = new Store(this.native);
  }

  /** What a user must be told whenever the config is read. */
  get notices() {
    const { origin, refusal } = this.exporter;
    const notices = [
      ...this.settings.warnings,
      refusal && `Remote Export is off, as ${refusal}`,
      origin && `Remote Export is on: each task's timings go to ${origin}`,
    ];
    return notices.flatMap((notice) => (notice ? [`Tooltime: ${notice}`] : []));
  }

  /** @param {ExtensionContext} ctx */
  async reload(ctx) {
    this.#config = await loadConfig(ctx);
    this.settings = addon.describeConfig(this.#config);
    this.#hasExpired = false;
    this.restart(ctx);
    await this.store.load();
  }

  /** After a change of mode or config: the next task gets fresh guidance. @param {ExtensionContext} ctx */
  restart(ctx) {
    addon.configure(this.native, this.#config);
    this.followBranch(ctx);
  }

  /** @param {ExtensionContext} ctx */
  followBranch(ctx) {
    this.mode = resolveMode(this.settings, ctx);
    this.#takeEffect(ctx);
  }

  /** @param {ExtensionContext} ctx */
  #takeEffect(ctx) {
    const { remote } = this.settings;
    this.exporter.configure({ ...remote, enabled: remote.enabled && this.mode.name !== "off" });
    if (this.mode.name === "off") {
      this.task = undefined;
    } else if (!this.#hasExpired) {
      this.#hasExpired = true;
      this.store.expire();
    }
    // Analytics Mode needs no history until a command asks for it.
    if (this.mode.name === "coach") this.store.loadOnce();
    this.showFooter(ctx);
  }

  /** @param {ExtensionContext} ctx */
  showFooter(ctx) {
    const isHeldOut = addon.arm(this.native, this.mode.name) === "holdout";
    const parts = [
      `tooltime: ${this.mode.name}${isHeldOut ? " (held out)" : ""}`,
      this.exporter.origin && "export on",
      this.#lastTask,
    ];
    ctx.ui.setStatus("pi-tooltime", parts.filter(Boolean).join(" · "));
  }

  /**
   * Leaves the next task unrecorded if its prompt holds this report, and resolves when a task begins.
   *
   * @param {string} report
   * @returns {Promise<void>}
   */
  expectSelfAnalysis(report) {
    return new Promise((onBegin) => {
      this.#selfAnalysis = { report, onBegin };
    });
  }

  /**
   * @param {string | undefined} prompt
   * @returns {Promise<string>} The guidance for this run, if any.
   */
  async beginTask(prompt) {
    // First of all: `import` relies on this coming before Pi's own stamp on the prompt.
    const [startedAt, origin] = [Date.now(), performance.now()];
    this.endTask(true);
    const isSelfAnalysis = this.#selfAnalysis && prompt?.includes(this.#selfAnalysis.report);
    this.#selfAnalysis?.onBegin();
    this.#selfAnalysis = undefined;

    // Each module that waits for its first use takes a millisecond off Pi's start-up.
    const { Task } = await import("./task.js");
    if (this.mode.name === "coach") await waitAtMost(this.store.loadOnce(), EVIDENCE_WAIT_MS);
    const mode = this.mode.name;
    const isRecorded = mode !== "off" && !isSelfAnalysis;
    const guidance = addon.beginTask(this.native, {
      mode,
      isRecorded,
      prompt: prompt?.slice(0, constants.promptChars),
      startedAt,
    });
    if (isRecorded) this.task = new Task(this.native, origin);
    return guidance;
  }

  /** @param {boolean} wasAborted */
  endTask(wasAborted) {
    const trace = this.task?.end(wasAborted);
    this.task = undefined;
    if (!trace) return;
    this.#lastTask = addon.traceInBrief(trace);
    this.store.save(trace);
    this.exporter.send(trace);
  }

  /** @param {boolean} isQuitting */
  async close(isQuitting) {
    this.endTask(true);
    await Promise.all([waitAtMost(this.store.idle, FLUSH_WAIT_MS), isQuitting && flushExports()]);
  }
}
