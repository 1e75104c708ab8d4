import { createHash } from "node:crypto";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createScratch, packageRoot, parseJsonLines, startRpc, waitUntil } from "../support/pi.js";
import { jsonLines } from "../support/tasks.js";

export const TOOLTIME = join(packageRoot, "extension/tooltime/index.js");
/** The options of a scratch whose model gets a promoted rule at once, as that leaves its cache alone. */
export const TAKES_PATCHES = { modelFields: { compat: { supportsMidConvoSystemMessages: true } } };
export const helper = (name) => join(import.meta.dirname, "helpers", `${name}.js`);

/** A scratch home with this `tooltime.json`, and ways to look at and seed its store. */
export async function tooltimeScratch(t, config, options) {
  const scratch = await createScratch(t, options);
  if (config) scratch.write("agent/tooltime.json", config);
  const storeRoot = join(scratch.agentDir, "state/pi-tooltime");
  const storeOf = (project) =>
    join(storeRoot, createHash("sha256").update(project).digest("hex").slice(0, 20));
  const storeFiles = (project = scratch.project) => globSync(join(storeOf(project), "*.jsonl"));
  const traces = (project) =>
    storeFiles(project)
      .flatMap((file) => parseJsonLines(readFileSync(file, "utf8")))
      .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return Object.assign(scratch, {
    storeRoot,
    store: storeOf(scratch.project),
    storeFiles,
    traces,
    waitForTraces: (count) => waitUntil(() => traces().length >= count && traces()),
    seed: (seeded, name = "seeded") => scratch.write(join(scratch.store, `${name}.jsonl`), jsonLines(seeded)),
  });
}

/** Pi over RPC, with Tooltime between the `before` and `after` extensions. */
export async function startPi(scratch, { before = [], after = [], ...options } = {}) {
  const pi = await startRpc(scratch, { extensions: [...before, TOOLTIME, ...after], ...options });
  const noticesIn = (events) =>
    pi
      .uiRequests("notify", events)
      .map(({ message }) => message)
      .join("\n");
  return Object.assign(pi, {
    notices: () => noticesIn(pi.events),
    footer: () =>
      pi.uiRequests("setStatus").findLast(({ statusKey }) => statusKey === "pi-tooltime")?.statusText,
    /** What `/tooltime ARGS` said, with its wrapped lines joined. */
    tooltime: async (args = "") => noticesIn(await pi.prompt(`/tooltime ${args}`)).replace(/\s+/g, " "),
    /** One task: each turn is a call or a list of parallel calls. */
    task(turns = [], prompt = "Go") {
      scratch.model.reply(...turns.map((turn) => ({ tools: [turn].flat() })), "Done");
      return pi.prompt(prompt);
    },
  });
}

/** A receiver on loopback. `answer` gets each response, and by default accepts. */
export async function startReceiver(t, answer = (response) => response.end()) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: await text(request),
    });
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, requests, remote: { enabled: true, endpoint: `${origin}/traces` } };
}

/** Pi's own `durationMs` of each call, by id. */
export function durationsIn(events) {
  const ends = events.filter(({ type }) => type === "tool_execution_end");
  const starts = events.filter(({ type }) => type === "tool_execution_start");
  return starts.map(({ toolCallId }) => ends.find((end) => end.toolCallId === toolCallId).durationMs);
}
