// Has the addon carry out a command, and shows what came of it.

/** @import { Command, GateResult, QueryError, Setup, StreamRequest } from "../generated.js" */
/** @import { Invocation } from "./arguments.js" */
/** @import { ExperimentOptions } from "../experiment/plan.js" */
/** @import { Compare } from "./experiment.js" */

import { once } from "node:events";
import { addon } from "../addon.js";
import { environment } from "../crossing/environment.js";
import { traceLines } from "../crossing/trace-lines.js";
import { printable } from "../text/printable.js";
import { withModules } from "./detector-modules.js";
import { EXIT_STATUS } from "./exit-status.js";
import { paint, print, printLines, startProgress, warn, width } from "./terminal.js";

/** @typedef {{warnings: string[], gate?: GateResult, error: QueryError | null}} Ending */

/**
 * @param {Invocation} invocation
 * @returns {Promise<number>} The exit status.
 */
export async function run(invocation) {
  const { detectors, newFile, sets, view } = invocation;
  if (newFile !== undefined) {
    if (view.name === "experiment") (await import("./experiment.js")).writeNewExperiment(newFile);
    else (await import("./new-set.js")).writeNewSet(newFile);
    return 0;
  }
  const where = environment();
  return withModules(detectors, where, async (modules) => {
    const setup = { environment: where, sets, ...modules };
    if (view.name !== "experiment") return carryOut({ ...invocation, view }, setup);
    /** An experiment's traces have just been judged by the chosen sets. @type {Compare} */
    const compare = (paths, options, lacks) =>
      carryOut(
        { ...invocation, source: { type: "paths", paths }, view: { name: "compare", ...options } },
        { environment: where, lacks },
      );
    return (await import("./experiment.js")).runExperiment(view, setup, compare);
  });
}

/**
 * @param {Pick<Invocation, "source" | "filter" | "format"> & {view: Exclude<Invocation["view"], ExperimentOptions>}} invocation
 * @param {Setup} setup
 */
async function carryOut({ source, filter, view, format }, setup) {
  const {
    warnings,
    gate = { breaches: [], unjudged: [] },
    error,
  } = await (view.name === "traces"
    ? writeTraces({ setup, source, filter, facts: view.facts })
    : show({
        setup,
        query: { source, filter, view },
        format: format === "text" ? { type: format, width: width() } : { type: format },
      }));
  [...warnings, ...gate.unjudged, ...gate.breaches].forEach(warn);
  if (error) {
    warn(error.message);
    return EXIT_STATUS[error.kind];
  }
  if (gate.breaches.length > 0) return EXIT_STATUS.breach;
  return gate.unjudged.length > 0 ? EXIT_STATUS.unjudged : 0;
}

/**
 * @param {Command} command
 * @returns {Promise<Ending>}
 */
async function show(command) {
  const progress = startProgress();
  const { lines, data, ...ending } = await addon.runCommand(command, progress.show).finally(progress.end);
  const painted = lines.map((line) => line.map(([style, text]) => paint(style, printable(text))).join(""));
  if (painted.length > 0) print(painted.join("\n"));
  if (data !== null) printLines(data);
  return ending;
}

/** @param {StreamRequest} request */
async function writeTraces(request) {
  /** @type {Ending} */
  const ending = { warnings: [], error: null };
  for await (const lines of traceLines(request, (told) => Object.assign(ending, told))) {
    if (!process.stdout.write(lines)) await once(process.stdout, "drain");
  }
  return ending;
}
