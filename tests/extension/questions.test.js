// Finding a cause from inside Pi: the footer, scopes, tasks, and the page.

import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { jsonLines, rootSearch } from "../support/tasks.js";
import { startPi, tooltimeScratch } from "./support.js";

const DAY = 86_400_000;

test("the footer follows a running task, names a long call, and rests when Pi does", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  const footers = () => pi.uiRequests("setStatus").map(({ statusText }) => statusText);
  const [before, startedAt] = [footers().length, performance.now()];
  scratch.model.reply(
    { tools: [bash("sleep 32")], delayMs: 2_500, usage: { input: 50_000, output: 0 } },
    "Done",
  );
  await pi.prompt("Go");
  await waitUntil(() => pi.footer().startsWith("tooltime: analytics"));
  const drawn = footers().slice(before);

  assert.match(drawn[0], /^tooltime: model \d+s, tools 0s · analytics$/);
  const named = drawn.filter((footer) => footer.includes("running"));
  assert.match(
    named[0],
    /^tooltime: sleep running 3\ds · 50k context, \$0\.15 a turn · model \d+s, tools 3\ds · \$0\.15 · analytics$/,
  );
  assert.ok(
    drawn.some((footer) => /^tooltime: 50k context, .* model \d+s, tools 2\ds · \$0\.15/.test(footer)),
  );
  assert.ok(drawn.length - 1 <= (performance.now() - startedAt) / 1_000);
  await sleep(2_200);
  assert.equal(footers().length, before + drawn.length);
});

for (const args of [[], ["--no-session"]]) {
  test(`last and show quote a session's log, and the store does not ${args}`, async (t) => {
    const scratch = await tooltimeScratch(t);
    const pi = await startPi(scratch, { args });
    const write = { name: "write", args: { path: "zebra.txt", content: "stripes" } };
    await pi.task([write, bash("sleep 1; echo okapi \x1b[2J")], "Feed the giraffe");
    await pi.task([bash("echo second")]);

    assert.match(await pi.tooltime("last"), /echo second/);
    const tasks = await pi.tooltime("tasks");
    const [, open] = tasks.match(/\/tooltime (show \S+)/);
    const shown = await pi.tooltime(open);
    assert.match(shown, /Feed the giraffe.*model.*zebra\.txt.*echo okapi/);
    assert.ok(!shown.includes("\x1b"));

    const other = await (await startPi(scratch)).tooltime(open);
    assert.match(other, /write/);
    const stored = globSync(join(scratch.store, "*")).map((file) => readFileSync(file, "utf8"));
    assert.doesNotMatch(stored.join(), /giraffe|zebra|okapi/);
    assert.equal(/giraffe/.test(other), args.length === 0, "Only a log has the words for another Pi");
  });
}

test("the scopes today, yesterday and all, and a task of another project", async (t) => {
  const scratch = await tooltimeScratch(t);
  // It is about noon in this zone, so no day ends during the test.
  const hoursEast = 12 - new Date().getUTCHours();
  const env = { TZ: `Etc/GMT${hoursEast > 0 ? "-" : "+"}${Math.abs(hoursEast)}` };
  scratch.seed([0, 1, 1, 3].map((days) => rootSearch(1_000, { at: Date.now() - days * DAY - 5_000 })));
  const elsewhere = rootSearch(77_000, { at: Date.now() - DAY });
  scratch.write(join(scratch.storeRoot, "0123456789abcdef0123/other.jsonl"), jsonLines([elsewhere]));
  const pi = await startPi(scratch, { env });
  for (const [scope, count] of Object.entries({ Today: 1, yesterday: 2, project: 4, all: 5 }))
    assert.match(await pi.tooltime(`report ${scope}`), new RegExp(` ${count} tasks? ·`), scope);
  const [, open] = (await pi.tooltime("tasks all")).match(/\/tooltime (show \S+)/);
  assert.match(await pi.tooltime(open), /1m 17s/);
  assert.match(await pi.tooltime("show zzz"), /No task's id begins with zzz/);
  assert.match(await pi.tooltime("tasks tomorrow"), /A scope is/);
});

test("page writes a private file, says where, and erase takes it", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch, { onDialog: () => true });
  assert.match(await pi.tooltime("page"), /no tasks for a page/);
  await pi.task([bash("echo okapi")]);
  const page = fileURLToPath((await pi.tooltime("page")).match(/file:\S+/)[0]);
  const html = readFileSync(page, "utf8");
  assert.match(html, /<title>Tooltime report: this project/);
  assert.doesNotMatch(html, /okapi/);
  if (process.platform !== "win32") assert.equal(statSync(page).mode & 0o777, 0o600);
  await pi.tooltime("erase");
  assert.ok(!existsSync(page));
});

test("help lists every subcommand, and compare says how to fill an empty cohort", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  const names = (await pi.tooltime("nonsense")).match(/takes (.*)\./)[1].split(", ");
  const help = await pi.tooltime("help");
  assert.ok(names.length > 10 && names.every((name) => help.includes(` ${name} `)));
  assert.match(await pi.tooltime("last 7d"), /takes no argument/);

  assert.match(
    await pi.tooltime("compare"),
    /Run some tasks as you do now, then some after \/tooltime mode coach/,
  );
  await pi.task();
  assert.match(
    await pi.tooltime("compare"),
    /0 tasks with Coach Mode, and 1 task without\. Run some.*mode coach/,
  );
  await pi.tooltime("mode coach");
  await pi.task();
  assert.doesNotMatch(await pi.tooltime("compare"), /Nothing to compare/);
});
