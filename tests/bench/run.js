// `npm run bench [-- NAME...]`: each path beside its floor. docs/performance.md has the method.

import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";

const ALL = [
  "core",
  "lab",
  "report",
  "history",
  "queries",
  "agents",
  "peer",
  "session",
  "plugins",
  "extension",
  "stamp",
];
const names = process.argv.length > 2 ? process.argv.slice(2) : ALL;
if (!names.every((name) => ALL.includes(name))) throw new Error(`The benchmarks are ${ALL.join(", ")}.`);

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log(`${"".padEnd(46)}${"ours".padStart(11)}${"floor".padStart(11)}  ratio  limit`);
const seconds = [];
for (const name of names) {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${name}.js`)], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
  seconds.push(`${name} ${Math.round((performance.now() - start) / 1_000)} s`);
}
console.log(`\nIt took ${(process.uptime() / 60).toFixed(1)} minutes: ${seconds.join(", ")}.`);
