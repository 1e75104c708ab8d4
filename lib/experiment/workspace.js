// The folders of one run: the project, Pi's agent directory and a temporary folder, all made anew each time.

/** @import { Arm, Case } from "./definition.js" */
/** @import { Launch } from "./processes.js" */
/** @import { Repository } from "./repository.js" */

import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import {
  copyAgentFolder,
  mergePatch,
  RESOURCES,
  readSettings,
  withAbsolutePaths,
  writeSettings,
} from "./agent-folder.js";
import { Fault, lastWords } from "./errors.js";
import { endMarked, MARK_VARIABLE, runShell } from "./processes.js";
import { ownEnvironment } from "./repository.js";
import { remove } from "./scratch.js";

export const EXTENSION = fileURLToPath(new URL("../../extension/experiment/index.js", import.meta.url));
const EXACT_COPY = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };

/**
 * What all the runs of an invocation share.
 *
 * @typedef {object} Site
 * @property {{folder: string, mark: string}} scratch
 * @property {Repository | undefined} repository
 * @property {string} agentDir The user's own.
 * @property {boolean | null} isTrusted
 * @property {number} timeoutMs
 * @property {AbortSignal} signal
 */

/** The user may change their settings while the experiment runs, so the runs copy a snapshot. @param {Site} site */
const snapshotOf = ({ scratch }) => join(scratch.folder, "snapshot");

/** @type {(site: Site, arms: Arm[]) => void} */
export function takeSnapshot(site, arms) {
  readSettings(join(site.agentDir, "settings.json"));
  const installsPackages = arms.some(({ settings }) => settings?.packages !== undefined);
  copyAgentFolder(site.agentDir, snapshotOf(site), { installsPackages });
}

export class Workspace {
  #site;
  #task;
  #root;
  /** @type {Launch} */
  #launch;

  /**
   * Does some work in a fresh workspace whose `setup` has run. Nothing of it is left afterwards.
   *
   * @template T
   * @param {Site} site
   * @param {Case} task
   * @param {(workspace: Workspace) => Promise<T>} work
   */
  static async use(site, task, work) {
    const workspace = new Workspace(site, task);
    try {
      await workspace.#setUp();
      return await work(workspace);
    } finally {
      await endMarked(site.scratch.mark);
      remove(workspace.#root);
    }
  }

  /**
   * @param {Site} site
   * @param {Case} task
   */
  constructor(site, task) {
    const { scratch, timeoutMs, signal } = site;
    const root = join(scratch.folder, "run");
    const { OLDPWD, INIT_CWD, PI_TOOLTIME_PARENT, ...inherited } = ownEnvironment();
    const env = {
      ...inherited,
      [MARK_VARIABLE]: scratch.mark,
      TMPDIR: join(root, "tmp"),
      PI_CODING_AGENT_DIR: join(root, "agent"),
      PI_CODING_AGENT_SESSION_DIR: join(root, "sessions"),
      // An installed Tooltime must neither coach by its own rules nor export these tasks.
      PI_TOOLTIME_MODE: "off",
    };
    this.#site = site;
    this.#task = task;
    this.#root = root;
    this.#launch = { cwd: join(root, "work/project"), env, timeoutMs, signal };
  }

  async #setUp() {
    const [{ repository }, { setup, restore = [] }, launch] = [this.#site, this.#task, this.#launch];
    for (const folder of ["tmp", repository ? "work" : "work/project"]) {
      mkdirSync(join(this.#root, folder), { recursive: true });
    }
    if (repository) launch.cwd = await repository.copyInto(join(this.#root, "work"), launch.env);
    launch.env.PWD = launch.cwd;
    // A link in the snapshot stays a link, and whatever else is there is to be copied.
    cpSync(snapshotOf(this.#site), join(this.#root, "agent"), EXACT_COPY);

    const log = join(this.#root, "setup.log");
    const failure = setup && (await runShell(setup, log, launch));
    if (failure) throw new Fault(`its setup ${failure}${lastWords(readFileSync(log, "utf8"))}`);
    for (const [index, path] of restore.entries()) {
      const source = join(launch.cwd, path);
      if (!existsSync(source))
        throw new Fault(`its restore names ${path}, which is not there after the setup`);
      cpSync(source.replace(/\/$/, ""), join(this.#root, `restore/${index}`), EXACT_COPY);
    }
  }

  /**
   * Applies an arm's files and settings.
   *
   * @param {Arm} arm
   * @returns {Launch} How to start its Pi.
   */
  equip({ files = {}, settings = {}, env }) {
    const { cwd } = this.#launch;
    for (const [path, content] of Object.entries(files)) {
      const file = this.#vacate(path);
      if (content !== null) writeFileSync(file, content);
    }

    const file = join(this.#root, "agent/settings.json");
    const own = withAbsolutePaths(mergePatch(readSettings(file), settings), this.#site.agentDir);
    // In the settings, it also reaches each Pi that a subagent's tool starts.
    writeSettings(file, { ...own, extensions: [...(own.extensions ?? []), EXTENSION] });
    writeSettings(join(this.#root, "agent/trust.json"), { [realpathSync(cwd)]: this.#site.isTrusted });

    // The project's settings beat the user's, and would hide the very change that is on trial.
    const ofProject = readSettings(join(cwd, ".pi/settings.json"));
    const hidden = Object.entries(settings).filter(([key]) => key in ofProject && !RESOURCES.includes(key));
    if (hidden.length > 0) {
      writeSettings(this.#vacate(".pi/settings.json"), mergePatch(ofProject, Object.fromEntries(hidden)));
    }
    return { ...this.#launch, env: { ...this.#launch.env, ...env } };
  }

  /**
   * Puts back the files of `restore`, and runs a check.
   *
   * @param {string} command
   * @param {string} logFile
   */
  async passes(command, logFile) {
    for (const [index, path] of (this.#task.restore ?? []).entries()) {
      cpSync(join(this.#root, `restore/${index}`), this.#vacate(path), EXACT_COPY);
    }
    // The agent may have removed its own folder.
    mkdirSync(this.#launch.cwd, { recursive: true });
    return (await runShell(command, logFile, this.#launch)) === undefined;
  }

  /**
   * Makes room for a file in the project. A link on the way that leads out of the workspace is replaced with a
   * copy of where it leads, so that nothing of the user's is written to.
   *
   * @param {string} path
   */
  #vacate(path) {
    const names = normalize(path).split("/").filter(Boolean);
    const target = join(this.#launch.cwd, ...names);
    let folder = this.#launch.cwd;
    for (const name of names.slice(0, -1)) {
      folder = join(folder, name);
      const real = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? realpathSync(folder) : "";
      if (real.startsWith(`${this.#root}/`)) continue;
      remove(folder);
      if (real) cpSync(real, folder, EXACT_COPY);
    }
    mkdirSync(dirname(target), { recursive: true });
    remove(target);
    return target;
  }
}
