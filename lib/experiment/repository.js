// The user's repository, which is only ever read, and fresh copies of it.

import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { lastWords, Refusal } from "./errors.js";

/** Pi reads these in its folder and in every folder above. */
const CONTEXT_FILES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
/** Pi reads these only in a project that it trusts. */
export const TRUSTED_FOLDERS = [".pi", ".agents"];
/** Inside a git hook these name the user's repository, and every git of a run would act on that. */
const GIT_PLACES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

export const ownEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !GIT_PLACES.test(name)));

/** @type {(cwd: string, args: string[], env?: NodeJS.ProcessEnv) => Promise<string>} */
async function git(cwd, args, env = ownEnvironment()) {
  try {
    // Without this flag, even `git status` rewrites the index.
    const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", ...args], {
      cwd,
      env,
      maxBuffer: 1 << 28,
    });
    return stdout.replace(/\n$/, "");
  } catch (error) {
    const { code, stderr } = Object(error);
    throw new Error(
      code === "ENOENT" ? "git is not on the PATH" : `git ${args[0]} failed${lastWords(stderr ?? "")}`,
    );
  }
}

export class Repository {
  /** @param {string} path The repository, or the folder in it where Pi is to work. */
  static async open(path) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Refusal(`repo is ${path}, and there is no such folder.`);
    }
    const [top, commit] = await git(path, ["rev-parse", "--show-toplevel", "HEAD"]).then(
      (lines) => lines.split("\n"),
      ({ message }) =>
        Promise.reject(new Refusal(`repo must be a git repository with a commit, but in ${path} ${message}`)),
    );
    return new Repository(realpathSync(path), top, commit, await git(path, ["branch", "--show-current"]));
  }

  /**
   * @param {string} path
   * @param {string} top
   * @param {string} commit
   * @param {string} branch Empty if there is none.
   */
  constructor(path, top, commit, branch) {
    this.path = path;
    this.top = top;
    this.commit = commit;
    this.branch = branch;
  }

  /** Whether the commit has any of these, in Pi's folder. @param {string[]} names */
  async has(names) {
    return (await git(this.path, ["ls-tree", "--name-only", this.commit, "--", ...names])) !== "";
  }

  /** What the user's Pi works with that a copy lacks, in words. */
  async uncommitted() {
    const isChanged = (await git(this.top, ["status", "--porcelain", "--untracked-files=no"])) !== "";
    const lacking = isChanged ? ["your uncommitted changes"] : [];
    for (const name of [...CONTEXT_FILES, ...TRUSTED_FOLDERS]) {
      if (readdirSync(this.path).includes(name) && !(await this.has([name]))) lacking.push(name);
    }
    return lacking;
  }

  /**
   * Makes a copy that shares no file with the original, and can't push to it.
   *
   * @param {string} parent
   * @param {NodeJS.ProcessEnv} env
   * @returns {Promise<string>} The folder where Pi is to work.
   */
  async copyInto(parent, env) {
    const top = join(copyContextFiles(dirname(this.top), parent), basename(this.top));
    await git(
      parent,
      ["clone", "--quiet", "--no-checkout", "--no-hardlinks", "--origin=origin", "--", this.top, top],
      env,
    );
    await git(
      top,
      ["checkout", "--quiet", ...(this.branch ? ["-B", this.branch] : ["--detach"]), this.commit],
      env,
    );
    await git(top, ["config", "--unset", "remote.origin.url"], env);
    const cwd = join(top, relative(this.top, this.path));
    if (!existsSync(cwd)) throw new Refusal(`repo is ${this.path}, which is not in the commit.`);
    return cwd;
  }
}

/**
 * Gives the copy the instructions that lie above the original, each in a folder of its own.
 *
 * @param {string} above
 * @param {string} parent
 * @returns {string} The innermost folder.
 */
function copyContextFiles(above, parent) {
  const outer = dirname(above) === above ? parent : copyContextFiles(dirname(above), parent);
  const names = CONTEXT_FILES.filter((name) =>
    statSync(join(above, name), { throwIfNoEntry: false })?.isFile(),
  );
  const folder = names.length > 0 ? join(outer, basename(above)) : outer;
  mkdirSync(folder, { recursive: true });
  for (const name of names) copyFileSync(join(above, name), join(folder, name));
  return folder;
}
