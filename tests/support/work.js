// Three kinds of work for real Pi to do against the metered provider. The same kind is the same work every time.

import { Meter } from "./metered-model.js";
import { bash } from "./scripted-model.js";

export const COST = { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 0 };

const code = (name, lines) =>
  Array.from(
    { length: lines },
    (_, at) => `export const ${name}_${at} = (value) => value * ${at} + ${name.length};`,
  ).join("\n");
const read = (path) => ({ name: "read", args: { path } });
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Each gives a task's calls, one to a turn. */
export const KINDS = {
  reading: (task) =>
    repeat(6, (at) => (at < 2 ? read(`src/m${(2 * task + at) % 16}.js`) : bash(`echo ${task} ${at}`))),
  writing: (task) =>
    repeat(6, (at) =>
      at < 3
        ? { name: "write", args: { path: `new/${task}-${at}.js`, content: code(`n${task}`, 200) } }
        : bash("ls new"),
    ),
  testing: (task) => repeat(9, (at) => bash(`seq ${1_000 * task + at} ${1_000 * task + at + 700}`)),
};

export function setUpWork(scratch, cost = COST) {
  for (let at = 0; at < 16; at++) scratch.write(`project/src/m${at}.js`, code(`m${at}`, 300));
  return scratch.model.useMeter(new Meter(cost));
}

export async function work(scratch, pi, kind, from, to) {
  for (let task = from; task < to; task++) {
    scratch.model.reply(
      ...KINDS[kind](task).map((call) => ({ tools: [call] })),
      `Part ${task} is done. ${"It went well. ".repeat(20)}`,
    );
    await pi.prompt(`Do part ${task}. ${"Mind the details. ".repeat(15)}`);
  }
}
