// Tooltime's state for one Pi session.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Arm } from "../../lib/generated.js" */
/** @import { Timeline, Trace } from "../../lib/native.js" */
/** @import { LoadedConfig } from "./config.js" */

import { addon } from "../../lib/addon.js";
import { constants } from "../../lib/crossing/constants.js";
import { loadConfig } from "./config.js";
import { Member } from "./family.js";
import { Follower } from "./follower.js";
import { Footer } from "./footer.js";
import { followParent, ownMode } from "./mode.js";
import { notify } from "./notify.js";
import { promptCacheOf } from "./prompt-cache.js";
import { Exporter, flushExports } from "./remote.js";
import { Store } from "./store.js";
import { Task } from "./task.js";
import { waitAtMost } from "./wait.js";

/** A first prompt goes ahead with baseline guidance if the evidence takes longer to load. */
const EVIDENCE_WAIT_MS = 2_000;
const JUDGING_WAIT_MS = 50;
const FLUSH_WAIT_MS = 10_000;

/** The kinds of loss that the user has been told of. Once in a process is enough; `status` keeps count. */
const toldLosses = new Set();

export class Session {
  exporter = new Exporter();
  /** @type {Task | undefined} */
  task;
  /** @type {string | undefined} */
  internalError;
  /** Until the user sets the mode in this very session. */
  followsParent = true;
  /** Whether an earlier extension replaced the whole system prompt of the latest run. */
  isPromptReplaced = false;
  /** Its side in the holdout. @type {Arm | null} */
  arm = null;
  /** @type {{report: string, onBegin: () => void} | undefined} */
  #selfAnalysis;
  #footer;
  #hasTidied = false;
  #isQuitting = false;
  #isClosed = false;
  #config;
  #ownMode;
  #member;
  #follower;

  /** @param {ExtensionContext} ctx */
  static async open(ctx) {
    const session = new Session(await loadConfig(ctx), ctx);
    session.#takeEffect(ctx);
    session.refresh(ctx);
    // A child in this process would only repeat its parent, and would write across the parent's screen.
    if (session.notices.length > 0 && !session.#member.parent) notify(ctx, session.notices, "warning");
    return session;
  }

  /**
   * @param {LoadedConfig} config
   * @param {ExtensionContext} ctx
   */
  constructor(config, ctx) {
    this.#config = config;
    this.settings = config.settings;
    this.#ownMode = ownMode(this.settings, ctx);
    this.mode = this.#ownMode;
    this.native = addon.createSession(config.native, ctx.sessionManager.getSessionId());
    this.store = new Store(this.native, (cause) => this.#tellOfLoss("stored", cause));
    this.#member = new Member(ctx);
    this.#follower = new Follower(this.native, ctx.sessionManager);
    this.#footer = new Footer(this.native, (ctx) => this.refresh(ctx));
  }

  /** Whether another session started this one, in this process or in one above it. */
  get isChild() {
    return this.#member.inheritance !== undefined;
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
    const former = this.#config;
    this.#config = await loadConfig(ctx);
    this.settings = this.#config.settings;
    this.#hasTidied = false;
    this.restart(ctx);
    // The store takes its work in order, so what the former sets had to judge is done by now.
    await this.store.load();
    former.unload?.();
  }

  /** After a change of mode or config: the next task gets fresh guidance. @param {ExtensionContext} ctx */
  restart(ctx) {
    addon.configure(this.native, this.#config.native);
    this.#followBranch(ctx);
  }

  /** @param {ExtensionContext} ctx */
  moveInTree(ctx) {
    this.#followBranch(ctx);
    this.#follower.skip();
    this.refresh(ctx);
  }

  /** @param {ExtensionContext} ctx */
  #followBranch(ctx) {
    this.#ownMode = ownMode(this.settings, ctx);
    this.#takeEffect(ctx);
  }

  /** @param {ExtensionContext} ctx */
  #takeEffect(ctx) {
    this.storeSpending();
    const parent = this.followsParent ? this.#member.inheritance : undefined;
    this.mode = followParent(this.#ownMode, parent);
    const isCoachedWithParent = this.mode.name === "coach" && parent?.mode === "coach";
    this.arm = isCoachedWithParent ? parent.arm : addon.arm(this.native, this.mode.name);
    this.#member.passOn({ mode: this.mode.name, isChosen: this.mode.isChosen, arm: this.arm });

    const { remote } = this.settings;
    this.exporter.configure({ ...remote, enabled: remote.enabled && this.mode.name !== "off" });
    if (this.mode.name === "off") {
      this.#releaseTask();
    } else if (!this.#hasTidied && !this.isChild) {
      // Not in a child: a subagent extension may call a project trusted that the user never did.
      this.#hasTidied = true;
      this.store
        .tidy()
        .then((news) => news && notify(this.#isQuitting ? undefined : ctx, [`Tooltime: ${news}`], "warning"))
        // The session may have been replaced meanwhile. `status` tells of the crash, and of a failure.
        .catch(() => {});
    }
    // Analytics Mode needs no history until a command asks for it.
    if (this.mode.name === "coach") this.store.loadOnce();
    this.showFooter(ctx);
  }

  /** @param {ExtensionContext} ctx */
  showFooter(ctx) {
    const mode = `${this.mode.name}${this.arm === "holdout" ? " (held out)" : ""}`;
    const state = [
      mode,
      this.exporter.origin && "export on",
      this.store.failedWrites > 0 && `${this.store.failedWrites} not stored`,
    ];
    this.#footer.draw(ctx, {
      state: state.filter((it) => typeof it === "string"),
      isOff: this.mode.name === "off",
      taskMs: this.task?.now(),
    });
  }

  /**
   * Draws the footer once the engine knows all that Pi has done. It also runs on a timer, where a fault would end Pi.
   *
   * @param {ExtensionContext} ctx
   */
  async refresh(ctx) {
    try {
      if (!ctx.hasUI) return;
      if (!this.task && this.mode.name !== "off") {
        this.storeSpending();
        this.#follower.catchUp();
        await this.#follower.idle;
      }
      if (!this.#isClosed) this.showFooter(ctx);
    } catch (error) {
      this.internalError = /** @type {Error} */ (error).message;
    }
  }

  /** @param {ExtensionContext} ctx */
  compacted(ctx) {
    this.#footer.told.clear();
    this.storeSpending();
    this.refresh(ctx);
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
   * @param {ExtensionContext} ctx
   * @returns {Promise<string>} The guidance for this run, if any.
   */
  async beginTask(prompt, ctx) {
    const [startedAt, origin] = [Date.now(), performance.now()];
    this.#endTask(true);
    const isSelfAnalysis = this.#selfAnalysis && prompt?.includes(this.#selfAnalysis.report);
    this.#selfAnalysis?.onBegin();
    this.#selfAnalysis = undefined;
    // A parent's mode may have changed, and another session of an SDK host may have been the last to pass its own on.
    this.#takeEffect(ctx);

    if (this.mode.name === "coach")
      await waitAtMost(Promise.all([this.store.loadOnce(), this.#follower.idle]), EVIDENCE_WAIT_MS);
    const mode = this.mode.name;
    const isRecorded = mode !== "off" && !isSelfAnalysis;
    const guidance = addon.beginTask(this.native, {
      mode,
      arm: this.arm ?? undefined,
      isRecorded,
      isSubagent: this.isChild,
      prompt: prompt?.slice(0, constants.promptChars),
      cache: mode === "coach" ? promptCacheOf(ctx, this.isPromptReplaced) : undefined,
      startedAt,
    });
    if (isRecorded) {
      this.task = new Task(this.native, origin);
      // A claim is for `import`, which has nothing to read of a session with no file.
      if (ctx.sessionManager.getSessionFile()) this.store.setClaim(true);
      this.#follower.catchUp();
      this.showFooter(ctx);
    }
    return guidance;
  }

  /**
   * The agent has nothing more to do.
   *
   * @param {boolean} wasAborted
   * @param {ExtensionContext} ctx
   */
  async settle(wasAborted, ctx) {
    if (!this.task) return this.#follower.skip();
    // Judging a task takes a millisecond, unless the log of a resumed session is still being read.
    await waitAtMost(this.#endTask(wasAborted), JUDGING_WAIT_MS);
    this.showFooter(ctx);
  }

  /** Stores what Pi has spent since the last task, as on a compaction or on keeping the cache warm. */
  storeSpending() {
    if (this.mode.name === "off") this.#follower.skip();
    else if (!this.task) this.#follow();
  }

  /** @param {boolean} wasAborted */
  async #endTask(wasAborted) {
    const wasSwitchedOff =
      this.followsParent && followParent(this.#ownMode, this.#member.inheritance).name === "off";
    const timeline = wasSwitchedOff ? undefined : this.task?.end(wasAborted);
    const judged = timeline && this.#follow(timeline);
    if (wasSwitchedOff) this.#follower.skip();
    this.#releaseTask();
    await judged;
  }

  /** @param {[Timeline] | []} task */
  #follow(...task) {
    const traces = this.#follower.follow(this.mode.name, ...task);
    if (!traces) return undefined;
    // The store tells of a failure.
    const told = traces.then((all) => this.#tellOf(all)).catch(() => {});
    this.store.save(told.then(() => traces));
    return told;
  }

  /** @param {Trace[]} traces */
  #tellOf(traces) {
    for (const trace of traces) {
      const brief = addon.traceInBrief(trace);
      if (!brief) continue;
      this.#footer.lastTask = brief;
      this.exporter.send(trace, (cause) => this.#tellOfLoss("exported", cause));
    }
    this.tellOfFaults();
  }

  /** Tells of each of the user's own detectors that has gone wrong for the first time. */
  tellOfFaults() {
    const lines = this.#config.takeFaults().map((line) => `Tooltime: ${line}`);
    if (lines.length > 0) notify(this.#isQuitting ? undefined : this.#member.onScreen.ctx, lines, "warning");
  }

  #releaseTask() {
    if (this.task) this.store.setClaim(false);
    this.task = undefined;
  }

  /**
   * @param {"stored" | "exported"} step
   * @param {string} cause
   */
  #tellOfLoss(step, cause) {
    const { ctx } = this.#member.onScreen;
    const lines = [
      `Tooltime: a task could not be ${step}: ${cause}. /tooltime status counts any further ones.`,
    ];
    const isNews = !toldLosses.has(step);
    toldLosses.add(step);
    try {
      // Pi's screen is gone by the time that it quits.
      const isScreenGone = this.#isQuitting && !this.#member.hasOpenParent;
      if (isNews) notify(isScreenGone ? undefined : ctx, lines, "warning");
      if (ctx === this.#member.ctx && !isScreenGone) this.showFooter(ctx);
    } catch {
      // The session has been replaced, and its context with it. The next loss will be told.
      toldLosses.delete(step);
    }
  }

  /** Ends the session without storing its running task. @param {ExtensionContext} ctx */
  abandon(ctx) {
    this.#releaseTask();
    this.#member.leave();
    this.#config.unload?.();
    this.#isClosed = true;
    this.#footer.remove(ctx);
  }

  /** @param {boolean} isQuitting */
  async close(isQuitting) {
    this.#isQuitting = isQuitting;
    this.#isClosed = true;
    this.#footer.stop();
    // A child that quits doesn't keep its parent waiting for the receiver.
    const mustFlush = isQuitting && !this.#member.hasOpenParent;
    this.#member.leave();
    this.#endTask(true);
    this.storeSpending();
    await waitAtMost(this.store.idle.then(this.#config.unload), FLUSH_WAIT_MS);
    if (mustFlush) await flushExports();
  }
}
