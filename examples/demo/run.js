// `npm run demo`: real Pi and real tools in a scratch project, with a scripted model and no API key.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { styleText } from "node:util";

const packageRoot = join(import.meta.dirname, "../..");
const piCli = join(packageRoot, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
const TOPICS = ["cart", "tax", "shipping"];
const SUITE = `import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
for (const topic of ${JSON.stringify(TOPICS)}) test(topic, () => sleep(600));
`;

const home = mkdtempSync(join(tmpdir(), "tooltime-demo-"));
const env = {
  PATH: process.env.PATH,
  HOME: home,
  PI_CODING_AGENT_DIR: join(home, "agent"),
  PI_OFFLINE: "1",
  PI_TELEMETRY: "0",
};

/** @type {(path: string, content: string) => void} */
function write(path, content) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), content);
}

/** @param {string} text */
const heading = (text) => console.log(`\n${styleText("bold", text)}`);

/** @type {(prompt: string, mode?: string) => void} */
function pi(prompt, mode = "analytics") {
  console.log(`\n  > ${prompt}`);
  const extensions = [
    join(packageRoot, "extension/tooltime/index.js"),
    join(import.meta.dirname, "model.js"),
  ];
  const args = [
    piCli,
    ...extensions.flatMap((path) => ["-e", path]),
    "--model",
    "scripted/demo",
    "-p",
    prompt,
  ];
  const options = { cwd: join(home, "shop"), env: { ...env, PI_TOOLTIME_MODE: mode } };
  // In print mode, all but the model's answer goes to stderr.
  if (spawnSync(process.execPath, args, { ...options, stdio: ["ignore", 1, 1] }).status !== 0)
    throw new Error("Pi failed.");
}

try {
  write("shop/shop.test.mjs", SUITE);
  write("agent/tooltime.json", JSON.stringify({ slowCallMs: 1_000, minTotalDurationMs: 4_000 }));
  console.log(
    "Pi and its tools are real. The model is scripted to waste time, so this shows how Tooltime works,",
  );
  console.log(
    "not that coaching makes an agent faster. To keep it short, a call counts as slow at 1s (usually 5s),",
  );
  console.log("and a rule needs 4s of evidence (usually 30s).");

  heading("1. Three tasks. Each runs the tests a second time, only to filter the output another way.");
  for (const topic of TOPICS) pi(`Do the ${topic} tests pass?`);
  heading("2. Where the time went.");
  pi("/tooltime report");
  heading("3. The rule that this earns.");
  pi("/tooltime prompt");
  heading("4. In Coach Mode the next request carries it. The model reads back what it got.");
  pi("What guidance were you given?", "coach");
} finally {
  rmSync(home, { recursive: true, force: true });
}
