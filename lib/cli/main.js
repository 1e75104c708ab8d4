#!/usr/bin/env node
// The `pi-tooltime` command.

import { version } from "../version.js";
import { parseCall, USAGE, WrongCall } from "./arguments.js";
import { print, warn } from "./terminal.js";

try {
  const call = parseCall(process.argv.slice(2));
  if (call === "help") print(USAGE);
  else if (call === "version") print(version);
  // Imported late, so that help works without the addon.
  else process.exitCode = await (await import("./run.js")).run(call);
} catch (error) {
  warn(/** @type {Error} */ (error).message);
  if (error instanceof WrongCall) warn("Try `pi-tooltime --help`.");
  process.exitCode = error instanceof WrongCall ? 2 : 1;
}
