#!/usr/bin/env node
// The `pi-tooltime` command.

import { version } from "../version.js";
import { parseInvocation, USAGE, UsageError } from "./arguments.js";
import { print, warn } from "./terminal.js";

try {
  const invocation = parseInvocation(process.argv.slice(2));
  if (invocation === "help") print(USAGE);
  else if (invocation === "version") print(version);
  // Imported late, so that help works without the addon.
  else process.exitCode = await (await import("./run.js")).run(invocation);
} catch (error) {
  warn(/** @type {Error} */ (error).message);
  if (error instanceof UsageError) warn("Try `pi-tooltime --help`.");
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
