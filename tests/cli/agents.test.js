// Claude Code's and Codex's logs, through the command line.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { zstdCompressSync } from "node:zlib";
import { fixture, scratchFolder } from "../support/cli.js";
import { parseJsonLines } from "../support/pi.js";
import { Script } from "../support/session-script.js";

const log = (name) => readFileSync(fixture(`agent-logs/${name}.jsonl`), "utf8");
const inProject = (name, project) =>
  log(name).replaceAll("/work/project", JSON.stringify(project).slice(1, -1));
const sources = (folder, args, options) =>
  parseJsonLines(folder.run(["traces", ...args], options).stdout)
    .filter((trace) => !trace.betweenTasks)
    .map((trace) => trace.source);

test("--agent reads that agent's own folders, by the project that a session began in", (t) => {
  const folder = scratchFolder(t);
  folder.write(".claude/projects/any/a.jsonl", inProject("claude-main", folder.root));
  folder.write(".claude/projects/any/closed-at-once.jsonl", '{"type":"file-history-snapshot"}\n');
  folder.write(".codex/sessions/2026/12/26/rollout-a.jsonl", inProject("codex-direct", folder.root));
  folder.write(".codex/archived_sessions/rollout-b.jsonl", log("codex-old-shell"));

  assert.deepEqual(sources(folder, ["--agent", "claude-code"]), Array(4).fill("claude-code-session"));
  assert.deepEqual(sources(folder, ["--agent", "codex"]), ["codex-session"]);
  assert.equal(sources(folder, ["--agent", "codex", "--all"]).length, 2);
  const { stdout, stderr } = folder.run(["report", "--agent", "all", "--all"]);
  assert.match(stdout, /all Pi, Claude Code and Codex sessions.*\n6 tasks/);
  assert.equal(stderr, "");

  folder.write("elsewhere/projects/any/a.jsonl", log("claude-fork"));
  folder.write("elsewhere/sessions/a.jsonl", log("codex-code-mode"));
  const env = {
    CLAUDE_CONFIG_DIR: join(folder.root, "elsewhere"),
    CODEX_HOME: join(folder.root, "elsewhere"),
  };
  assert.equal(sources(folder, ["--agent", "all", "--all"], { env }).length, 7);
});

test("--agent takes a known agent, and neither a PATH nor --stored", (t) => {
  const folder = scratchFolder(t);
  for (const args of [["gemini"], ["codex", "."], ["codex", "--stored"]]) {
    const { status, stderr } = folder.run(["report", "--agent", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, /--agent/);
  }
});

test("someone with no Pi sessions is told of the agents that have some", (t) => {
  const folder = scratchFolder(t);
  const message = (...args) => folder.run(["report", ...args]).stderr;
  assert.doesNotMatch(message(), /--agent/);
  folder.write(".codex/sessions/a.jsonl", log("codex-direct"));
  assert.doesNotMatch(message(), /--agent/);
  assert.match(
    message("--all"),
    /No tasks among all Pi sessions.*There are Codex sessions: add --agent codex\./,
  );
  folder.write(".claude/projects/any/a.jsonl", log("claude-main"));
  assert.match(message("--all"), /Claude Code and Codex sessions: add --agent all\./);
});

test("a log that Codex has compressed is read", (t) => {
  const folder = scratchFolder(t);
  folder.write(
    ".codex/sessions/rollout-old.jsonl.zst",
    zstdCompressSync(inProject("codex-direct", folder.root)),
  );
  assert.deepEqual(sources(folder, ["--agent", "codex"]), ["codex-session"]);
});

test("a fork's copies count once, and a subagent adds its time only where its parent is idle", (t) => {
  const folder = scratchFolder(t);
  const report = (...names) => folder.json(["report", ...names.map((name) => fixture(`agent-logs/${name}`))]);
  const fork = report("claude-fork.jsonl");
  const all = report("claude-main.jsonl", "claude-fork.jsonl", "claude-main");
  // The subagent goes on for 1,685 ms between two of its parent's tasks. The session's totals hold its tokens too.
  assert.deepEqual([all.taskWallMs, all.callCount], [fork.taskWallMs + 1_685, fork.callCount + 1]);
  assert.deepEqual([all.usage.outputTokens, fork.usage.outputTokens], [1_700, 1_700]);
  assert.equal(report("claude-main").taskWallMs, 2_790);

  // A workflow starts its subagents long after the call that asked for them has returned.
  const child = log("claude-main/subagents/agent-a1a95fefb56b6bac5");
  const late = folder.write("late.jsonl", child.replaceAll("T08:", "T09:"));
  const parent = fixture("agent-logs/claude-main.jsonl");
  assert.equal(
    folder.json(["report", parent, late]).taskWallMs,
    folder.json(["report", parent]).taskWallMs + 2_790,
  );
});

test("every command works on a folder that mixes the three agents, and shows no cost of zero", (t) => {
  const folder = scratchFolder(t);
  cpSync(fixture("agent-logs"), join(folder.root, "mix"), { recursive: true });
  folder.write("mix/pi.jsonl", new Script().user().bash("make", 20).answer().text());
  for (const args of [
    ["report", "--html", "page.html"],
    ["tasks"],
    ["show", "last"],
    ["findings"],
    ["prompt"],
    ["diff", "--from", "core@1", "--to", "recommended"],
    ["compare", "mix"],
  ]) {
    const { status, stdout, stderr } = folder.run([...args, "mix"]);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stdout, /\$0\.00\b/);
  }
  const { stdout } = folder.run(["report", "--by", "agent", "--csv", "mix"]);
  const agents = stdout.trim().split(/\r?\n/).slice(1);
  assert.deepEqual(agents.map((row) => row.split(",")[0]).sort(), ["claude-code", "codex", "pi"]);
});

test("no text of these logs reaches a trace", (t) => {
  const { stdout } = scratchFolder(t).run(["traces", fixture("agent-logs")]);
  assert.equal(parseJsonLines(stdout).filter((trace) => !trace.betweenTasks).length, 12);
  assert.doesNotMatch(stdout, /text \d|\/work|\.txt|echo|zzz|toolu_|call_\d|msg_/);
});

test("a log that is cut off gives its tasks so far, and says so", (t) => {
  const folder = scratchFolder(t);
  for (const name of ["claude-main", "codex-direct"]) {
    const file = folder.write("cut.jsonl", log(name).slice(0, log(name).indexOf("exit 3")));
    const { status, stdout, stderr } = folder.run(["report", "--json", file]);
    assert.deepEqual([status, JSON.parse(stdout).taskCount], [0, 1]);
    assert.match(stderr, /skipped 1 damaged line/);
  }
});

test("a report says whose cost and whose estimates it shows, and advises each agent's own user", (t) => {
  const folder = scratchFolder(t);
  const claude = folder.write("logs/claude.jsonl", log("claude-main"));
  folder.write("logs/pi.jsonl", readFileSync(fixture("sessions/basic.jsonl")));
  assert.match(
    folder.run(["report", "logs"]).stdout,
    /worked .* and cost \$0.\d+ \(\$0.\d+ of it at list prices\)/,
  );
  const byAgent = folder.run(["report", "logs", "--by", "agent"]).stdout.replaceAll("\n", " ");
  assert.match(byAgent, /List prices are of \d{4}-/);
  assert.match(byAgent, /may hide a wait for you: \d+% for claude-code/);
  assert.doesNotMatch(folder.run(["report", claude]).stdout, /\/tooltime|AGENTS\.md/);
});
