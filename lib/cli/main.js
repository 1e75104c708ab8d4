#!/usr/bin/env node
// The `pi-tooltime` command.

import { parseInvocation, UsageError } from "./arguments.js";
import { COMMAND_NAMES } from "./commands.js";
import { print, warn } from "./terminal.js";

try {
  const invocation = parseInvocation(process.argv.slice(2));
  if (typeof invocation === "string") print(invocation);
  // Imported late, so that help works without the addon.
  else process.exitCode = await (await import("./run.js")).run(invocation);
} catch (error) {
  warn(/** @type {Error} */ (error).message);
  if (error instanceof UsageError) {
    const command = COMMAND_NAMES.find((name) => name === process.argv[2]);
    warn(`Try \`pi-tooltime ${command ? `${command} ` : ""}--help\`.`);
  }
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
