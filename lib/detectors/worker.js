// The thread of one detector module. Whatever the module prints, throws or leaves running ends here.

import { Console } from "node:console";
import { Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { createContext, Script } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import { answerFor } from "./checks.js";
import { describeThrown } from "./errors.js";

/**
 * @typedef {{type: "loaded", set: string}
 *   | {type: "answer" | "output" | "refused" | "unhandled", text: string}
 *   | {type: "fault", code: string, cause: string}} WorkerMessage
 */

/** @type {{file: string, checkLimitMs?: number}} */
const { file, checkLimitMs } = workerData;
/** @param {WorkerMessage} message */
const post = (message) => parentPort?.postMessage(message);

const output = new Writable({
  write(chunk, _encoding, done) {
    post({ type: "output", text: String(chunk) });
    done();
  },
});
globalThis.console = new Console(output);
process.stdout.write = process.stderr.write = output.write.bind(output);
process.exit = () => {
  throw new Error("a detector can't exit");
};
for (const event of ["uncaughtException", "unhandledRejection"])
  process.on(event, (thrown) => post({ type: "unhandled", text: describeThrown(thrown) }));

/** @type {(message: string) => string} */
let answer;
/** The messages that are still to be answered, oldest first. @type {string[]} */
const waiting = [];
parentPort?.on("message", (message) => waiting.push(message) === 1 && answerOldest());

/** Node hands over all that has come in one go. Each asker gets its answer before the next is begun, and can work on. */
function answerOldest() {
  const text = answer(/** @type {string} */ (waiting[0]));
  // A rejection that the check has left is told first, since the answer may be the last thing that is heard.
  setImmediate(() => {
    post({ type: "answer", text });
    waiting.shift();
    if (waiting.length > 0) answerOldest();
  });
}

try {
  const set = await defaultExport();
  const supervise = checkLimitMs ? withinTimeLimit(checkLimitMs) : undefined;
  answer = answerFor(set, { supervise, onFault: (code, cause) => post({ type: "fault", code, cause }) });
  post({ type: "loaded", set: JSON.stringify(set) });
} catch (error) {
  post({ type: "refused", text: String(Object(error).message) });
}

async function defaultExport() {
  const module = await import(pathToFileURL(file).href).catch((error) => {
    // Node tells the line of a syntax error only when that error ends the process.
    const hint = error instanceof SyntaxError ? ". Run it with node to see where" : "";
    throw new Error(`it threw ${describeThrown(error)}${hint}`);
  });
  if (module.default === undefined) throw new Error("it has no default export");
  return module.default;
}

/** Stops a check that doesn't return, and doesn't run it again. The set's others go on. @param {number} timeout */
function withinTimeLimit(timeout) {
  const [context, script, stopped] = [createContext(), new Script("check()"), new Set()];
  /** @type {(code: string, check: () => string) => string} */
  return (code, check) => {
    try {
      context.check = check;
      if (!stopped.has(code)) return script.runInContext(context, { timeout });
    } catch {
      stopped.add(code);
    } finally {
      context.check = undefined;
    }
    throw new Error(`it ran for more than ${timeout / 1_000} s, so it is off until /tooltime reload`);
  };
}
