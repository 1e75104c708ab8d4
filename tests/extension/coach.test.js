// What reaches the model, as its captured requests show.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as lab from "pi-tooltime/lab";
import { runPi } from "../support/pi.js";
import { bash } from "../support/scripted-model.js";
import { jsonLines, recordTask, rootSearch, shell } from "../support/tasks.js";
import { helper, startPi, TAKES_PATCHES, TOOLTIME, tooltimeScratch } from "./support.js";

const detectors = lab.listDetectorSets().flatMap((set) => set.detectors);
const RULES = new Map(detectors.map(({ guidanceId, guidance }) => [guidanceId, guidance]));
const BASELINE = ["source-routing", "targeted-validation", "reassess-after-empty"];
const timingOut = { name: "bash", args: { command: "sleep 30", timeout: 1 } };

const systemMessages = (request) =>
  JSON.parse(request).messages.filter(({ role }) => /system|developer/.test(role));
const systemText = (request) =>
  systemMessages(request)
    .map(({ content }) => content)
    .join("\n");
/** The rules of the guidance that the model was last given, in order. */
function rulesIn(request) {
  const latest = systemText(request).split("Tool economy:").slice(1).at(-1) ?? "";
  return latest
    .split("\n")
    .flatMap((line) => [...RULES.keys()].filter((id) => line === `- ${RULES.get(id)}`));
}

test("Analytics Mode changes no byte of any request, whatever the evidence", async (t) => {
  const scratch = await tooltimeScratch(t);
  scratch.seed([1, 2, 3].map(() => rootSearch(60_000, { at: Date.now() })));
  for (const extensions of [[], [TOOLTIME]]) {
    scratch.model.reply({ tools: [{ ...bash("echo same"), id: "call" }] }, "Done");
    await runPi(scratch, { extensions, args: ["--no-session", "--session-id", "same", "-p", "Go"] });
  }
  const { requests } = scratch.model;
  assert.equal(requests.length, 4);
  assert.deepEqual(requests.slice(2), requests.slice(0, 2));
  assert.equal(scratch.traces().length, 4);
});

test("on a model that takes patches, the third affected task promotes a rule for the next", async (t) => {
  const scratch = await tooltimeScratch(t, { mode: "coach", minTotalDurationMs: 1_500 }, TAKES_PATCHES);
  const pi = await startPi(scratch);
  const firstRequests = [];
  for (const turns of [[timingOut], [timingOut], [timingOut], [timingOut], []]) {
    const first = scratch.model.requests.length;
    await pi.task(turns);
    firstRequests.push(scratch.model.requests[first]);
  }
  const promoted = ["bound-long-commands", ...BASELINE.slice(0, 2)];
  const expected = [BASELINE, BASELINE, BASELINE, promoted, promoted];
  assert.deepEqual(firstRequests.map(rulesIn), expected);
  const texts = firstRequests.map(systemText);
  assert.deepEqual(texts, [texts[0], texts[0], texts[0], texts[3], texts[3]]);
  assert.match(texts[0], /<tool_economy>/);
  const [before, after] = [2, 3].map((at) => JSON.parse(firstRequests[at]).messages);
  assert.deepEqual(after.slice(0, before.length), before);

  const traces = await scratch.waitForTraces(5);
  assert.deepEqual(
    traces.map(({ injectedRuleIds }) => injectedRuleIds),
    expected,
  );
  assert.ok(traces.every(({ mode }) => mode === "coach"));
  const guidance = lab.buildGuidance(lab.analyzeTraces(traces), {
    detectorSets: ["recommended"],
    minTotalDurationMs: 1_500,
  });
  assert.equal(traces[4].policyVersion, guidance.policyVersion);
  assert.notEqual(traces[0].policyVersion, guidance.policyVersion);

  // Pi records the change as a patch to one section, which is what keeps a provider's cache.
  const patches = scratch
    .sessionEntries()
    .filter(({ message }) => message?.role === "system")
    .slice(1);
  assert.deepEqual(
    patches.map(({ message }) => Object.keys(message.sections)),
    [["tool_economy"]],
  );
});

/** A coached session with one task, and evidence that has promoted `target-first` since. */
async function afterPromotion(t, options, launch) {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const scratch = await tooltimeScratch(
    t,
    { mode: "coach", detectorSets: "core@1" },
    { settings, ...options },
  );
  const pi = await startPi(scratch, launch);
  await pi.task([bash("true")]);
  scratch.seed([1, 2, 3].map(() => rootSearch(60_000)));
  await pi.tooltime("status");
  /** Runs a task, and says whether it got the new rule. */
  async function isGiven(running) {
    await running.task();
    return rulesIn(scratch.model.requests.at(-1)).includes("target-first");
  }
  return { scratch, pi, isGiven };
}

test("on other models a promoted rule waits while the cache is warm, also after a resume or a fork", async (t) => {
  const { scratch, pi, isGiven } = await afterPromotion(t);
  assert.equal(await isGiven(pi), false);
  assert.match(await pi.tooltime("prompt"), /target-first: promoted .*waits for room or for a cold cache/);
  await pi.stop();
  for (const args of [["--continue"], ["--fork", scratch.sessionFiles()[0]]]) {
    const resumed = await startPi(scratch, { args });
    assert.equal(await isGiven(resumed), false);
    await resumed.stop();
  }
  assert.equal(new Set(scratch.model.requests.map(systemText)).size, 1);
  assert.deepEqual(scratch.traces().at(-1).injectedRuleIds, BASELINE);
  assert.equal(await isGiven(await startPi(scratch)), true);
});

test("it is given once the cache has gone idle, after a compaction, and on reload", async (t) => {
  for (const [minutes, modelFields, expected] of [
    [4, {}, false],
    [6, {}, true],
    [6, { promptCache: { short: 1_800 } }, false],
  ]) {
    const { scratch, pi, isGiven } = await afterPromotion(t, { modelFields });
    await pi.stop();
    const earlier = (time) => new Date(Date.parse(time) - minutes * 60_000).toISOString();
    const entries = scratch
      .sessionEntries()
      .map((entry) => ({ ...entry, timestamp: earlier(entry.timestamp) }));
    scratch.write(scratch.sessionFiles()[0], jsonLines(entries));
    assert.equal(await isGiven(await startPi(scratch, { args: ["--continue"] })), expected);
  }
  for (const command of [{ type: "compact" }, { type: "prompt", message: "/tooltime reload" }]) {
    const { scratch, pi, isGiven } = await afterPromotion(t);
    assert.equal(await isGiven(pi), false);
    if (command.type === "compact") scratch.model.reply("Summary", "Summary");
    assert.equal((await pi.send(command)).success, true);
    assert.equal(await isGiven(pi), true);
  }
});

test("a prompt that another extension replaces can't be patched, so there too a rule waits", async (t) => {
  const launch = { before: [helper("own-prompt")] };
  const { scratch, pi, isGiven } = await afterPromotion(t, TAKES_PATCHES, launch);
  assert.equal(await isGiven(pi), false);
  await pi.stop();
  assert.equal(await isGiven(await startPi(scratch, { ...launch, args: ["--continue"] })), false);
  assert.equal(await isGiven(await startPi(scratch, launch)), true);
});

test("medium findings, too little time and unselected sets promote nothing", async (t) => {
  const scratch = await tooltimeScratch(t, { mode: "coach", detectorSets: ["core@1"] });
  const timedOut = shell("make", 60_000, { isError: true, result: "Command timed out after 60 seconds" });
  const calls = [shell("grep -r x /usr", 60_000), shell("find / -name x", 5_000), timedOut];
  const seeded = [1, 2, 3, 4, 5].map(() => recordTask(calls, { api: lab, detectorSets: "core@1,shell@2" }));
  assert.deepEqual(
    seeded[0].findings.map(({ confidence }) => confidence),
    ["high", "medium", "medium", "high"],
  );
  scratch.seed(seeded);
  const pi = await startPi(scratch);
  await pi.task();
  assert.deepEqual(rulesIn(scratch.model.requests[0]), BASELINE);
  assert.match(await pi.tooltime("prompt"), /target-first: needs 5\.0s more/);
});

test("a mere change of order waits for mode or reload, even on resume, and analytics takes the guidance away", async (t) => {
  const scratch = await tooltimeScratch(t, { mode: "coach", detectorSets: ["core@1"] });
  const repeats = (ms) => [1, 2, 3].map(() => recordTask([shell("cat a", ms), shell("cat a", ms)]));
  scratch.seed([...repeats(11_000), ...[1, 2, 3].map(() => rootSearch(20_000))]);
  let pi = await startPi(scratch);
  const nextRules = async () => {
    await pi.task();
    return rulesIn(scratch.model.requests.at(-1)).slice(0, 2);
  };
  assert.deepEqual(await nextRules(), ["target-first", "avoid-repeat"]);
  scratch.seed(repeats(90_000), "later");
  assert.match(await pi.tooltime("report"), /10 tasks/);
  assert.deepEqual(await nextRules(), ["target-first", "avoid-repeat"]);
  await pi.stop();
  pi = await startPi(scratch, { args: ["--continue"] });
  assert.deepEqual(await nextRules(), ["target-first", "avoid-repeat"]);
  await pi.tooltime("reload");
  assert.deepEqual(await nextRules(), ["avoid-repeat", "target-first"]);
  await pi.tooltime("mode analytics");
  assert.deepEqual(await nextRules(), []);
});

test("guidance survives an earlier extension that replaces the whole prompt", async (t) => {
  const scratch = await tooltimeScratch(t, { mode: "coach" });
  const pi = await startPi(scratch, { before: [helper("own-prompt")] });
  await pi.task();
  await pi.task();
  for (const request of scratch.model.requests) {
    assert.match(systemText(request), /^You are someone else\.\n\nTool economy:\n/);
    assert.equal(systemText(request).split("Tool economy:").length, 2);
    assert.deepEqual(rulesIn(request), BASELINE);
  }
});

test("analyze sends a report without custom tools' names, and its own task isn't recorded", async (t) => {
  const scratch = await tooltimeScratch(t);
  const pi = await startPi(scratch);
  assert.match(await pi.tooltime("analyze"), /no tasks to analyze/);
  scratch.seed([recordTask([{ toolName: "acme_web_search", input: {} }, shell("ls")])]);
  assert.match(await pi.tooltime("report"), /acme_web_search/);

  scratch.model.reply("Advice");
  await pi.tooltime("analyze project");
  await pi.waitFor("agent_settled");
  assert.match(scratch.model.requests[0], /Tooltime report.*web.*bash|Tooltime report.*bash.*web/);
  assert.doesNotMatch(scratch.model.requests[0], /acme/);
  await pi.task();
  await pi.stop();
  assert.equal(scratch.traces().length, 2);
});
