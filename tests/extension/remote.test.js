// Remote Export, against receivers on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { decodeTaskTrace } from "pi-tooltime";
import { packageRoot, runPi, waitUntil } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { thawed } from "../support/tasks.js";
import { startPi, startReceiver, TOOLTIME, tooltimeScratch } from "./support.js";

const statusOnceIdle = (pi) =>
  waitUntil(async () => {
    const status = await pi.tooltime("status");
    return / 0 pending/.test(status) && status;
  });

test("a task is posted once, as the Core v1 view less what identifies it, even from print mode", async (t) => {
  const receiver = await startReceiver(t);
  const scratch = await tooltimeScratch(t, { mode: "coach" });
  const env = {
    PI_TOOLTIME_DETECTOR_SETS: "core@1,shell@2",
    PI_TOOLTIME_REMOTE_ENABLED: "TRUE",
    PI_TOOLTIME_REMOTE_ENDPOINT: ` ${receiver.remote.endpoint} `,
    PI_TOOLTIME_REMOTE_TOKEN: "abc.DEF-1_~+/==",
  };
  const timingOut = { name: "bash", args: { command: "sleep 30", timeout: 1 } };
  scratch.model.reply({ tools: [bash("find / -maxdepth 0")] }, { tools: [timingOut] }, "Done");
  const { stderr } = await runPi(scratch, { extensions: [TOOLTIME], args: ["-p", "Go"], env });
  assert.equal(stderr, `Tooltime: Remote Export is on: each task's timings go to ${receiver.origin}\n`);

  const [{ method, url, headers, body }, ...others] = receiver.requests;
  assert.deepEqual([method, url, others], ["POST", "/traces", []]);
  assert.equal(headers["content-type"], "application/json");
  assert.equal(headers["user-agent"], "pi-tooltime/1.2.0");
  assert.equal(headers.authorization, "Bearer abc.DEF-1_~+/==");

  const { taskId, sessionId, ...trace } = thawed(decodeTaskTrace(scratch.traces()[0]).value);
  for (const call of trace.calls) delete call.fingerprint;
  for (const finding of trace.findings) delete finding.guidance;
  const { sentAt, ...envelope } = JSON.parse(body);
  assert.deepEqual(envelope, { schemaVersion: 1, type: "pi-tooltime.task-trace", trace });
  assert.deepEqual(
    trace.findings.map(({ code }) => code),
    ["search.broad-scope"],
  );
  assert.ok(sentAt >= trace.completedAt);

  const report = execFileSync(process.execPath, [join(packageRoot, "lib/cli/main.js"), "report", "-"], {
    ...scratch.command(),
    input: `${body}\n`,
  });
  assert.match(String(report), /1 task · 2 tool calls[\s\S]*only the Core v1 view/);
});

test("an endpoint alone is no consent, and imported tasks are never sent", async (t) => {
  const { remote, requests } = await startReceiver(t);
  const scratch = await tooltimeScratch(t, { remote: { endpoint: remote.endpoint } });
  const unasked = await startPi(scratch, { onDialog: () => true });
  await unasked.task();
  await unasked.tooltime("erase");
  await unasked.stop();

  scratch.write("agent/tooltime.json", { remote });
  const overruled = await startPi(scratch, { env: { PI_TOOLTIME_REMOTE_ENABLED: "false" } });
  assert.match(await overruled.tooltime("status"), /Remote Export: off/);
  const pi = await startPi(scratch);
  assert.match(pi.footer(), /export on/);
  await pi.tooltime("mode off");
  assert.equal(pi.footer(), "tooltime: off");
  assert.match(await pi.tooltime("mode analytics"), /Remote Export is on/);
  assert.match(await pi.tooltime("import"), /Imported 1 task/);
  await pi.stop();
  assert.deepEqual(requests, []);
});

test("an unsafe endpoint or token switches export off, and is never repeated", async (t) => {
  const { origin, remote, requests } = await startReceiver(t);
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  for (const [endpoint, cause] of [
    [undefined, /no endpoint/],
    ["SECRET", /not a URL/],
    [origin.replace("//", "//me:SECRET@"), /credentials/],
    [`${origin}/?SECRET`, /query/],
    [`${origin}/SECRET?`, /query/],
    [`${origin}/#SECRET`, /fragment/],
    [`${origin.replace("127.0.0.1", "127.0.0.2")}/SECRET`, /must use HTTPS/],
    [`${origin.replace("http", "ftp")}/SECRET`, /must use HTTPS/],
  ]) {
    scratch.write("agent/tooltime.json", { remote: { enabled: true, endpoint } });
    assert.match(await pi.tooltime("reload"), cause);
    assert.match(await pi.tooltime("status"), /Remote Export: off/);
  }
  scratch.write("agent/tooltime.json", { remote });
  const badToken = await startPi(scratch, { env: { PI_TOOLTIME_REMOTE_TOKEN: "SECRET\r\nX: y" } });
  await badToken.task();
  assert.match(await badToken.tooltime("status"), /off, as PI_TOOLTIME_REMOTE_TOKEN holds characters/);
  await badToken.stop();
  assert.doesNotMatch(pi.notices() + badToken.notices(), /SECRET/i);
  assert.deepEqual(requests, []);
});

test("a receiver that fails, redirects or hangs is named in status, and never retried", async (t) => {
  const answers = [
    (response) => response.writeHead(500, "SECRET").end("SECRET"),
    (response) => response.writeHead(307, { location: "/SECRET" }).end(),
    (response) => response.destroy(),
    () => {},
  ];
  const { remote, requests } = await startReceiver(t, (response) => answers.shift()(response));
  const scratch = await tooltimeScratch(t, { remote: { ...remote, timeoutMs: 3_000 } });
  const pi = await startPi(scratch);
  for (const cause of [
    "HTTP 500",
    "HTTP 307",
    "the receiver could not be reached",
    "timed out after 3000 ms",
  ]) {
    await pi.task();
    assert.ok((await statusOnceIdle(pi)).includes(`Latest export error: ${cause}`), cause);
  }
  assert.deepEqual(
    requests.map(({ url }) => url),
    Array(4).fill("/traces"),
  );
  assert.doesNotMatch(pi.notices(), /SECRET/);
  assert.equal(scratch.traces().length, 4);
});

test("with eight pending the next is dropped, and neither tasks nor /new wait", async (t) => {
  const held = [];
  const { remote, requests } = await startReceiver(t, (response) => held.push(response));
  const scratch = await tooltimeScratch(t, { remote: { ...remote, timeoutMs: 60_000 } });
  const pi = await startPi(scratch);
  for (let count = 0; count < 10; count++) await pi.task();
  assert.match(await pi.tooltime("status"), /8 pending, 2 dropped/);
  await pi.send({ type: "new_session" });
  await pi.task();
  assert.match(await pi.tooltime("status"), /8 pending, 3 dropped/);
  await waitUntil(() => held.length === 8);
  assert.ok(held.every((response) => !response.destroyed));
  for (const response of held) response.end();
  await pi.stop();
  assert.equal(requests.length, 8);
});

test("nothing typed or read reaches the store, an export, the guidance or a command's output", async (t) => {
  const MARKER = "zqxmarker";
  const { remote, requests } = await startReceiver(t, (response) => response.writeHead(500).end());
  const scratch = await tooltimeScratch(t, { mode: "coach", minTasks: 1, minTotalDurationMs: 0, remote });
  const cwd = join(scratch.project, MARKER);
  mkdirSync(cwd);
  scratch.write(join(cwd, ".pi/tooltime.json"), `{"mode": ${MARKER}`);
  const turns = [
    { name: "write", args: { path: `${MARKER}.txt`, content: MARKER } },
    { name: "read", args: { path: `${MARKER}.txt` }, id: MARKER },
    bash(`./${MARKER} --${MARKER}`),
    bash(`find / -maxdepth 0 -name ${MARKER}`),
    { name: MARKER, args: { action: MARKER, [MARKER]: MARKER } },
  ];
  const earlier = await startPi(scratch, { cwd, extensions: [] });
  await earlier.task(turns, MARKER);
  await earlier.stop();

  const pi = await startPi(scratch, {
    cwd,
    args: ["--approve"],
    env: { PI_TOOLTIME_REMOTE_TOKEN: `${MARKER}token` },
  });
  await pi.task(turns, `Look in the repo for ${MARKER}`);
  for (const command of ["import", "report", "findings", "page", "prompt", "reload"])
    await pi.tooltime(command);
  await statusOnceIdle(pi);
  scratch.model.reply("Advice");
  const since = pi.events.length;
  await pi.tooltime("analyze");
  await pi.waitFor("agent_settled", since);
  const { stderr } = await pi.stop();

  const { messages } = JSON.parse(scratch.model.requests.at(-1));
  const stored = globSync(join(scratch.storeRoot, "*/*"));
  const ours = {
    stored: stored.map((file) => file + readFileSync(file)).join(),
    exported: requests.map(({ body }) => body).join(),
    guidance: messages[0].content.match(/<tool_economy>[\s\S]*<\/tool_economy>/)[0],
    analyzed: JSON.stringify(messages.at(-1)),
    shown: pi.notices() + pi.footer() + stderr,
  };
  assert.equal(stored.length, 3);
  for (const [place, text] of Object.entries(ours)) {
    assert.match(text, /search|find/i, place);
    assert.ok(!text.includes(MARKER), place);
  }
});

test("an export to loopback goes past Pi's httpProxy", async (t) => {
  const { origin, remote, requests } = await startReceiver(t);
  const tunnelled = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    tunnelled.push(`http://${url}`);
    const server = connect(url.split(":")[1], "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    pipeline(client, server, client, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const settings = { httpProxy: `http://127.0.0.1:${proxy.address().port}` };
  const scratch = await tooltimeScratch(t, { remote }, { settings });
  scratch.model.reply("Done");
  await runPi(scratch, {
    extensions: [TOOLTIME],
    args: ["-p", "Go"],
    env: { PI_TOOLTIME_REMOTE_TOKEN: "abc" },
  });
  assert.deepEqual(
    requests.map(({ headers }) => headers.authorization),
    ["Bearer abc"],
  );
  // The model's request shows that the proxy was in use.
  assert.ok(tunnelled.includes(new URL(scratch.model.url).origin));
  assert.ok(!tunnelled.includes(origin));
});
