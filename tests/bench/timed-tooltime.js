// Tooltime, with each of its handlers timed. `/held` tells how long each held Pi's thread at most.

import tooltime from "../../extension/tooltime/index.js";

export default function timedTooltime(pi) {
  const heldMs = {};
  // A handler that has nothing to wait for is done, promises and all, before the event loop turns again.
  const timing =
    (name, handler) =>
    async (...args) => {
      const start = performance.now();
      const result = handler(...args);
      for (let hop = 0; hop < 10; hop++) await undefined;
      heldMs[name] = Math.max(heldMs[name] ?? 0, performance.now() - start);
      return result;
    };
  pi.registerCommand("held", { handler: async (_args, ctx) => ctx.ui.notify(JSON.stringify(heldMs)) });
  return tooltime({
    ...pi,
    on: (name, handler) => pi.on(name, timing(name, handler)),
    registerCommand: (name, command) =>
      pi.registerCommand(name, { ...command, handler: timing(`/${name}`, command.handler) }),
  });
}
