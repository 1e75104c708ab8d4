// `npm start`: builds, then reports on the user's sessions, or runs `pi-tooltime` with the arguments given.

import { join } from "node:path";
import { packageRoot } from "../lib/addon-file.js";
import { run, runOrExit } from "./run.js";

const NO_TASKS = 1;
const EVERY_AGENT = ["report", "--all", "--agent", "all"];

/**
 * npm starts scripts in the package's folder, but paths mean what they did where the user typed them.
 *
 * @param {string[]} args
 * @param {"inherit" | "ignore"} [stdio]
 */
const tooltime = (args, stdio = "inherit") =>
  run(process.execPath, [join(packageRoot, "lib/cli/main.js"), ...args], {
    cwd: process.env.INIT_CWD ?? process.cwd(),
    stdio,
  });

runOrExit(process.execPath, ["scripts/build.js"], { stdio: ["ignore", "ignore", "inherit"] });

const args = process.argv.slice(2);
process.exitCode = tooltime(args.length > 0 ? args : ["report", "--all"]);
if (args.length === 0 && process.exitCode === NO_TASKS) {
  if (tooltime(EVERY_AGENT, "ignore") === 0) {
    console.log("\nYou have no Pi sessions yet, so here are your other agents'.\n");
    process.exit(tooltime(EVERY_AGENT));
  }
  console.log("\nYou have no Pi sessions yet, so here is the bundled sample.");
  console.log("Real Pi wrote it against a scripted model; it shows the report, not how agents behave.\n");
  process.exitCode = tooltime(["report", join(packageRoot, "examples/sample")]);
}
