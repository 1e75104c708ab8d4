// What each command reads and shows.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as lab from "pi-tooltime/lab";
import { constants } from "../../lib/crossing/constants.js";
import { CLI, scratchFolder } from "../support/cli.js";
import { parseJsonLines, waitUntil } from "../support/pi.js";
import { Script } from "../support/session-script.js";
import { jsonLines, rootSearch, START } from "../support/tasks.js";

const MINUTE = 60_000;
const ESCAPES = "\x1b]0;title\x07\x9b31m\u202e";

/** Three tasks, each with a rerun of the suite and a timeout. */
function wasteful(options) {
  const script = new Script(options);
  for (let count = 0; count < 3; count++) {
    script
      .wait(MINUTE)
      .user()
      .bash("cargo test | tail", 10 * MINUTE)
      .bash(`cargo test | grep '${ESCAPES}'`, 11 * MINUTE);
    script.bash("npm run dev", 2 * MINUTE, { isError: true, text: "Command timed out after 120 seconds" });
    script.call("ask_user", {}, MINUTE).answer({ ms: 6 * MINUTE });
  }
  return script.text();
}

function withSession(t) {
  const folder = scratchFolder(t);
  return { ...folder, file: folder.write("session.jsonl", wasteful()) };
}

test("report answers on one screen", (t) => {
  const { run, file } = withSession(t);
  const { status, stdout, stderr } = run(["report", file]);
  assert.deepEqual([status, stderr], [0, ""]);
  for (const line of [
    /^3 tasks · 12 tool calls \(3 failed\) · 2026-03-01$/m,
    /^The agent worked 1h 27m\nIt also waited 3m 00s for you\.$/m,
    /^ {2}Model +18m 00s +21% +█/m,
    /^ {2}Tools +1h 09m +79% +█/m,
    /^ {4}cargo test +1h 03m +72% +█.* 6 calls$/m,
    /^ {2}Slowest +11m 00s +cargo test \| grep/m,
    /^Findings and overheads: 39m \d\ds$/m,
    /^ {2}33m \d\ds .* rerun\.refiltered$/m,
    /^What would have saved most.*\n +33m 00s .*AGENTS\.md: Save a slow command's output/m,
  ]) {
    assert.match(stdout, line);
  }
  assert.ok(stdout.split("\n").length <= 45);
});

test("report --json is lab's analysis of what traces prints, from a file, a folder or stdin", (t) => {
  const { run, json, file, root } = withSession(t);
  const lines = run(["traces", file]).stdout;
  const expected = { ...lab.analyzeTraces(parseJsonLines(lines)), skippedLineCount: 0 };
  assert.deepEqual(expected.programs[0], { program: "cargo test", callCount: 6, callMs: 63 * MINUTE });
  assert.deepEqual(json(["report", file]), expected);
  assert.deepEqual(json(["report", root, file]), expected);
  assert.deepEqual(json(["report", "-"], { input: wasteful() }), expected);
  assert.deepEqual(json(["report", "-"], { input: lines }), expected);
  assert.doesNotMatch(lines, /\| tail|run dev/);
});

test("findings shows the commands behind each, and escapes in them stay text", (t) => {
  const { run, json, file } = withSession(t);
  assert.match(
    run(["findings", file]).stdout,
    /\n6 findings\n\n11m 00s: .*\n.*\n +\(#1\) .*\n +#2 +11m 00s +cargo test \| grep '\\u\{1b\}\]0;title/,
  );
  const [{ code, calls }, ...others] = json(["findings", file, "--limit", "1"]);
  assert.deepEqual(
    [code, calls[0].command, others],
    ["rerun.refiltered", `cargo test | grep '${ESCAPES}'`, []],
  );
  for (const args of [["report"], ["findings"], ["findings", "--json"]]) {
    assert.doesNotMatch(run([...args, file]).stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
  }
  assert.match(
    run(["findings", "-"], { input: run(["traces", file]).stdout }).stdout,
    /#2 +11m 00s +cargo test\n/,
  );
});

test("prompt shows the guidance, and how far each rule is from promotion", (t) => {
  const { run, json, write, file } = withSession(t);
  assert.deepEqual(
    json(["prompt", file]).rules.map(({ id }) => id),
    ["capture-once", "bound-long-commands", "source-routing"],
  );
  write(".pi/agent/tooltime.json", JSON.stringify({ minTasks: 4, minTotalDurationMs: 10 * MINUTE }));
  const { stdout } = run(["prompt", file]);
  assert.match(stdout, /capture-once: needs 1 more task \(3 tasks, 33m 00s so far\)/);
  assert.match(stdout, /bound-long-commands: needs 1 more task and 4m 00s more/);
});

test("--sets beats the variable, which beats the config, and a trace says which judged it", (t) => {
  const { run, write, file } = withSession(t);
  const setsOf = (args, env) =>
    parseJsonLines(run(["traces", file, ...args], { env }).stdout)[0].detectorSets;
  assert.deepEqual(setsOf([]), ["core@2", "setup@1", "shell@2", "turns@1"]);
  write(".pi/agent/tooltime.json", '{"detectorSets": ["core@2"]}');
  assert.deepEqual(setsOf([]), ["core@2"]);
  const env = { PI_TOOLTIME_DETECTOR_SETS: "shell" };
  assert.deepEqual(setsOf([], env), ["shell@2"]);
  assert.deepEqual(setsOf(["--sets", "experimental,core"], env), ["core@2", "experimental@1"]);
  assert.match(
    run(["report", "-", "--sets", "shell"], { input: jsonLines([rootSearch(1)]) }).stderr,
    /leaves 1 trace as recorded/,
  );
});

test("the team's commands and tools reach the classifier", (t) => {
  const { json, write } = scratchFolder(t);
  write(
    ".pi/agent/tooltime.json",
    JSON.stringify({ testCommands: ["./qa"], readOnlyCommands: ["peek"], userTools: ["pair"] }),
  );
  const file = write(
    "a.jsonl",
    new Script().user().bash("./qa", 1).bash("peek a", 1).call("pair", {}, 50).text(),
  );
  const { calls, userWaitMs } = json(["traces", file]);
  assert.deepEqual([calls[0].operation, calls[1].mutates, userWaitMs], ["test-full", false, 50]);
});

test("detectors lists the sets, or shows one page", (t) => {
  const { run, json } = scratchFolder(t);
  assert.deepEqual(json(["detectors"]), lab.listDetectorSets());
  assert.match(run(["detectors"]).stdout, /core@1 \(stable\)[\s\S]*core@2 \(stable, recommended, selected\)/);
  assert.match(
    run(["detectors", "search.broad-scope"]).stdout,
    /In core@1[\s\S]*Rule target-first[\s\S]*In core@2/,
  );
});

test("diff gives findings and time gained and lost, and needs sessions", (t) => {
  const { run, json, file } = withSession(t);
  const three = (minutes) => ({ findingCount: 3, suspectedWasteMs: minutes * MINUTE });
  assert.deepEqual(
    json(["diff", file, "--from", "core@1", "--to", "shell@2"]).codes["call.timeout"].gained,
    three(6),
  );
  assert.deepEqual(
    json(["diff", file, "--from", "shell@2", "--to", "core"]).codes["rerun.refiltered"].lost,
    three(33),
  );
  const { status, stderr } = run(["diff", "-", "--from", "core", "--to", "shell"], {
    input: jsonLines([rootSearch(1)]),
  });
  assert.equal(status, 1);
  assert.match(stderr, /diff needs session files/);
});

test("with no PATH it reads this project's sessions, wherever Pi keeps them", (t) => {
  const { run, json, write, root } = scratchFolder(t);
  const cwd = join(root, "app");
  mkdirSync(cwd);
  const { status, stderr } = run(["report"], { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /No tasks among this project's Pi sessions, in .*\.pi\/agent\/sessions\. Try --all/);

  let at = START;
  const fill = (folder, cwds) => {
    for (const cwd of cwds) write(`${folder}/${++at}.jsonl`, new Script({ cwd, at }).user().answer().text());
  };
  const count = (args = [], env = {}) => json(["report", ...args], { cwd, env }).taskCount;
  fill(".pi/agent/sessions/any", [cwd, `${cwd}/src`, `${cwd}-two`, root]);
  assert.deepEqual([count(), count(["--all"])], [2, 4]);
  fill("other/sessions/any", [cwd]);
  assert.equal(count([], { PI_CODING_AGENT_DIR: join(root, "other") }), 1);
  fill("mine", Array(3).fill(cwd));
  write(".pi/agent/settings.json", '{"sessionDir": "~/mine"}');
  assert.equal(count(), 3);
  fill("app/logs", Array(4).fill(cwd));
  write("app/.pi/settings.json", '{"sessionDir": "logs"}');
  assert.equal(count(), 4);
  assert.equal(count([], { PI_CODING_AGENT_SESSION_DIR: join(root, "mine") }), 3);
});

test("--since takes a length of time or a local date", (t) => {
  const { json, write } = scratchFolder(t);
  const times = [
    Date.now() - 60 * MINUTE,
    Date.now() - 3 * 24 * 60 * MINUTE,
    Date.parse("2020-06-01T22:00Z"),
  ];
  const file = write("a.jsonl", jsonLines(times.map((at) => rootSearch(1, { at }))));
  const count = (since, TZ = "UTC") => json(["report", file, "--since", since], { env: { TZ } }).taskCount;
  assert.deepEqual(
    ["30m", "2h", "7d", "1w", "2020-06-02"].map((since) => count(since)),
    [0, 1, 2, 2, 2],
  );
  assert.equal(count("2020-06-02", "Asia/Tokyo"), 3);
});

test("a wrong call exits with 2, and says what is wrong", (t) => {
  const { run, file } = withSession(t);
  for (const [args, cause] of [
    [["logs/a.jsonl"], /run: pi-tooltime report logs/],
    [["repot"], /Unknown command repot/],
    [["report", "--jsno"], /Unknown option '--jsno'/],
    [["report", "--since"], /argument missing/],
    [["report", file, "--since", "7"], /with its unit/],
    [["report", file, "--all"], /takes no PATH/],
    [["report", "--from", "core"], /doesn't take --from/],
    [["traces", file, "--sets", "nope"], /"nope". This build has: .*core@1, core@2/],
    [["report", file, "--sets", "core@1,core@2"], /versions of one set/],
    [["report", file, "--sets", "core,shell@1"], /shell@1 has been removed: use shell@2/],
    [["diff", "--from", "core"], /needs --from SETS and --to/],
    [["detectors", "nope"], /This build has: .*call\.timeout/],
    [["findings", "--limit", "0"], /--limit must be/],
  ]) {
    const { status, stdout, stderr } = run(args);
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, cause);
  }
  assert.deepEqual(run(["--version"]), { status: 0, stdout: "1.2.0\n", stderr: "" });
  assert.match(run(["report", "--help"]).stdout, /^Usage: pi-tooltime/);
});

test("a closed pipe ends it quietly", (t) => {
  const { write, env } = scratchFolder(t);
  const file = write("a.jsonl", jsonLines([rootSearch(1)]).repeat(20_000));
  const script = 'set -o pipefail; "$@" | head -c 1';
  const { status, stdout, stderr } = spawnSync(
    "bash",
    ["-c", script, "bash", process.execPath, CLI, "traces", file],
    { env, encoding: "utf8" },
  );
  assert.deepEqual([status, stdout, stderr], [0, "{", ""]);
});

test("in a real terminal it fits the width, in colour unless NO_COLOR is set", async (t) => {
  const { root, env, file } = withSession(t);
  async function screen(width, variables) {
    const tmux = (...args) =>
      execFileSync("tmux", ["-u", "-S", join(root, `tmux-${width}`), ...args], { env, encoding: "utf8" });
    const command = [
      "env",
      ...variables,
      "sh",
      "-c",
      '"$@"; echo END; read _',
      "sh",
      process.execPath,
      CLI,
      "report",
      file,
    ];
    tmux("new-session", "-d", "-x", String(width), "-y", "99", ...command);
    try {
      await waitUntil(() => tmux("capture-pane", "-p").includes("END"));
      // -J joins what the terminal had to wrap.
      return { plain: tmux("capture-pane", "-pJ"), styled: tmux("capture-pane", "-pe") };
    } finally {
      tmux("kill-server");
    }
  }
  const narrow = await screen(36, []);
  assert.match(narrow.plain, /cargo test +1h 03m/);
  assert.ok(narrow.plain.split("\n").every((line) => line.trimEnd().length <= 36));
  assert.ok(narrow.styled.includes("\x1b[1m"));
  assert.ok(!(await screen(120, ["NO_COLOR=1"])).styled.includes("\x1b"));
});

test("the choices of --by and --agent are those that the engine has", (t) => {
  const choicesOf = (flag) =>
    scratchFolder(t)
      .run(["report", flag, "?"])
      .stderr.match(/one of (.*)\./)[1]
      .split(", ");
  assert.deepEqual(choicesOf("--by"), constants.groupings);
  assert.deepEqual(choicesOf("--agent"), constants.agents);
});
