// `npm run demo [-- reading|writing|testing]`: real Pi and real tools in a scratch project, with a scripted model and
// no API key. It borrows the tests' provider, which meters each request, so that the true bill is known.

import { styleText } from "node:util";
import { startPi, TAKES_PATCHES, tooltimeScratch } from "../extension/support.js";
import { bash } from "../support/scripted-model.js";
import { COST, KINDS, setUpWork, work } from "../support/work.js";

const TASK_COUNT = 20;
const TOPICS = ["cart", "tax", "shipping"];
const SUITE = `import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
for (const topic of ${JSON.stringify(TOPICS)}) test(topic, () => sleep(600));
`;

const heading = (text) => console.log(`\n${styleText("bold", text)}\n`);
const dollars = (usd) => `$${usd.toFixed(2)}`;

/** Types a `/tooltime` command, and prints what it says. */
async function type(pi, command) {
  console.log(`> ${command}`);
  for (const { message } of pi.uiRequests("notify", await pi.prompt(command))) console.log(`${message}\n`);
}

function sayYes({ title, message }) {
  console.log(`${title}\n${message}\n> Yes`);
  return true;
}

async function cutTheBill(scratch, kind) {
  heading(`1. One long session: ${TASK_COUNT} tasks of ${kind}.`);
  const before = setUpWork(scratch);
  const pi = await startPi(scratch, { onDialog: sayYes });
  await work(scratch, pi, kind, 0, TASK_COUNT);
  await type(pi, "/tooltime report");

  heading("2. Take the advice.");
  await type(pi, "/tooltime apply");
  await pi.stop();

  heading("3. The same work again.");
  const after = setUpWork(scratch);
  await work(scratch, await startPi(scratch), kind, 0, TASK_COUNT);
  const bills = `${dollars(after.total)} in place of ${dollars(before.total)}`;
  console.log(`The provider billed ${bills}, so it saved ${dollars(before.total - after.total)}.`);
  const compactions = scratch.sessionEntries().filter(({ type }) => type === "compaction");
  console.log(`Compactions: ${compactions.length}. A real model might read some files again after each.`);
}

async function earnARule(scratch) {
  heading("4. Another project. Each task runs the tests twice, only to filter the output another way.");
  console.log("To keep it short, a call is slow at 1s (usually 5s), and a rule needs 4s (usually 30s).\n");
  scratch.write("project/shop.test.mjs", SUITE);
  const pi = await startPi(scratch);
  for (const topic of TOPICS)
    await pi.task([bash("node --test | tail -3"), bash(`node --test | grep ${topic}`)]);
  await type(pi, "/tooltime prompt");

  heading("5. In Coach Mode the next request carries the rule.");
  await type(pi, "/tooltime mode coach");
  await pi.task();
  const [guidance] = scratch.model.requests.at(-1).match(/Tool economy:(\\n- [^\\"]+)+/);
  console.log(`The model was sent:\n${guidance.replaceAll("\\n", "\n")}`);
}

async function inScratch(config, options, act) {
  const scratch = await tooltimeScratch(undefined, config, options);
  await act(scratch).finally(scratch.cleanUp);
}

const [kind = "reading"] = process.argv.slice(2);
if (!Object.hasOwn(KINDS, kind)) throw new Error(`The kinds of work are ${Object.keys(KINDS).join(", ")}.`);
console.log("Pi and its tools are real. The model is scripted, so this shows how Tooltime works, and not");
console.log("how well a real model does after a compaction or under a rule.");
await inScratch(undefined, { modelFields: { cost: COST } }, (scratch) => cutTheBill(scratch, kind));
await inScratch({ slowCallMs: 1_000, minTotalDurationMs: 4_000 }, TAKES_PATCHES, earnARule);
