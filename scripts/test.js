// `npm test`: every Rust and Node test; or, given files, just those Node tests.

import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { runOrExit } from "./run.js";

const files = process.argv.slice(2);
if (files.length === 0) {
  if (spawnSync("tmux", ["-V"]).error) {
    console.error("The tests drive Pi's terminal through tmux. Install tmux, and try again.");
    process.exit(1);
  }
  runOrExit("cargo", ["test", "--workspace", "--exclude", "tooltime-addon", "--locked", "--quiet"]);
}
// Many tests wait for Pi, a terminal or a browser, so one file for each core would leave cores idle.
const options = ["--test-reporter=spec", `--test-concurrency=${Math.min(availableParallelism() + 2, 8)}`];
runOrExit(process.execPath, ["--test", ...options, ...(files.length > 0 ? files : ["tests/**/*.test.js"])]);
