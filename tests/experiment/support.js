// A user with a git repository, the real Pi on their PATH and a scripted model.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CLI } from "../support/cli.js";
import { createScratch, packageRoot, parseJsonLines } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";

/** These options skip a test on a system where experiments are refused. */
export const UNIX = { skip: process.platform === "win32" };
export const SOLVE = "echo yes > answer.txt";

/** `case/0` and on. Each is solved by `SOLVE`. */
export const cases = (count, fields = {}) =>
  Array.from({ length: count }, (_, n) => ({
    id: `case/${n}`,
    prompt: `Solve ${n}.`,
    check: "sh test/check.sh",
    ...fields,
  }));

/** What a scripted model needs to know of a request. */
function factsOf(request) {
  const text = JSON.stringify(request.messages);
  return {
    text,
    number: Number(text.match(/Solve (\d+)\./)?.[1]),
    turn: request.messages.filter(({ role }) => role === "assistant").length,
    isCoached: text.includes("Tool economy:"),
    request,
  };
}

/** A model that runs these commands, one in a turn, and then says that it is done. */
export const running = (commands, { turn }) =>
  turn < commands.length ? { tools: [bash(commands[turn])] } : { text: "Done." };

export async function createUser(t, options) {
  const scratch = await createScratch(t, options);
  const { root, project, model } = scratch;
  const { env } = scratch.command();
  const [tmp, out] = [join(root, "tmp"), join(root, "out")];
  mkdirSync(tmp);
  Object.assign(env, { PATH: join(packageRoot, "node_modules/.bin") + delimiter + env.PATH, TMPDIR: tmp });

  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: project,
      env,
      encoding: "utf8",
    });
  const commit = (files) => {
    for (const [path, content] of Object.entries(files)) scratch.write(join("project", path), content);
    git("add", "--all");
    git("commit", "--quiet", "--message", "Change");
  };
  git("init", "--quiet", "--initial-branch=main");
  commit({ "AGENTS.md": "Project rule: be brief.\n", "test/check.sh": "grep -q yes answer.txt\n" });

  function start(args = [], moreEnv = {}) {
    const child = spawn(process.execPath, [CLI, "experiment", "trial.json", "--out", "out", ...args], {
      cwd: root,
      env: { ...env, ...moreEnv },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    const ended = once(child, "close").then(([status]) => ({ status, ...output }));
    scratch.onCleanUp(() => {
      child.kill();
      return ended;
    });
    return { child, output, ended };
  }

  return {
    ...scratch,
    env,
    tmp,
    out,
    git,
    commit,
    start,
    run: (args, moreEnv) => start(args, moreEnv).ended,
    /** The output of another command, run in the project. */
    tooltime: (...args) =>
      execFileSync(process.execPath, [CLI, ...args], {
        cwd: project,
        env,
        encoding: "utf8",
        stdio: ["ignore", "pipe", "pipe"],
      }),
    define: (fields) =>
      scratch.write("trial.json", {
        repo: "project",
        cases: cases(1),
        arms: { baseline: {}, candidate: { mode: "coach" } },
        ...fields,
      }),
    answer: (decide) => model.replyWith((request) => decide(factsOf(request))),
    /** The first request of each run. */
    openings: () => model.requests.map((body) => factsOf(JSON.parse(body))).filter(({ turn }) => turn === 0),
    traces: (arm) => parseJsonLines(readFileSync(join(out, `${arm}.jsonl`), "utf8")),
  };
}

/** Every file and folder under these, with its bytes. */
export const contentsOf = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
    .map(([path, isFile]) => [path, isFile && readFileSync(path, "base64")])
    .sort();

/** The process ids that commands have appended to a file. */
export const pidsIn = (file) =>
  existsSync(file) ? readFileSync(file, "utf8").split(/\s+/).filter(Boolean) : [];

/** A zombie has ended, though nobody has collected it yet. */
export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).trim().startsWith("Z");
  } catch (error) {
    if (error.status !== 1) throw error;
    return false;
  }
}
