// Three bundled detectors, written again in JavaScript. Between them they use every part of a flag.

/** The turns that the model completed, each with the calls that it asked for. */
const byTurn = (task) =>
  task.turns
    .filter(({ stopReason }) => stopReason !== "error" && stopReason !== "aborted")
    .map((turn) => ({
      ...turn,
      calls: task.allCalls.filter((call) => call.turn === turn.sequence && call.parent === undefined),
    }));
const sequences = (items) => items.map(({ sequence }) => sequence);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const isWorthwhile = (task, ms) => ms >= Math.min(task.slowCallMs, 1_000);

export const TWINS = {
  "edit.one-at-a-time"(task) {
    const streaks = [[]];
    for (const turn of byTurn(task)) {
      const [call, another] = turn.calls;
      if (!call || another || call.isError || !["edit", "write"].includes(call.kind)) streaks.push([]);
      else if (call.revises >= streaks.at(-1)[0]?.calls[0].sequence) streaks.push([turn]);
      else streaks.at(-1).push(turn);
    }
    const isHooked = (call) => call.durationMs >= 1_000;
    const cost = ({ modelMs, calls: [call] }) =>
      Math.min(modelMs, task.roundTripMs) + (isHooked(call) ? 0 : call.durationMs);
    return streaks
      .filter(([, ...later]) => later.length >= 2 && isWorthwhile(task, sum(later.map(cost))))
      .map(([first, ...later]) => ({
        confidence: "high",
        calls: sequences(later.flatMap((turn) => turn.calls)),
        spared: sequences(later.flatMap((turn) => turn.calls).filter(isHooked)),
        roundTrips: sequences(later),
        related: sequences(first.calls),
      }));
  },

  "call.program-missing"(task) {
    const isMissing = (call) =>
      call.failure === "program-missing" && !call.isProbe && call.durationMs < task.slowCallMs;
    return byTurn(task)
      .filter(({ calls }) => calls.length > 0 && calls.every(isMissing))
      .filter(({ calls, modelMs }) => isWorthwhile(task, modelMs + sum(calls.map((call) => call.durationMs))))
      .map((turn) => ({ confidence: "high", calls: sequences(turn.calls), turns: [turn.sequence] }));
  },

  "repeat.expensive-identical"(task) {
    const [seen, calls] = [new Set(), []];
    for (const call of task.calls) {
      const isSlow = !call.estimated && call.durationMs >= Math.min(2_000, task.slowCallMs);
      if (call.mutates) seen.clear();
      else if (seen.has(call.input) && isSlow) calls.push(call.sequence);
      else if (call.input) seen.add(call.input);
    }
    return [{ confidence: "high", calls }];
  },
};

/**
 * A later version of a bundled set, in JavaScript. It has the set's codes and rules, and the twins' functions.
 * @param {import("pi-tooltime/lab").DetectorSetInfo} set
 */
export const twinOf = ({ name, detectors }) => ({
  name,
  version: 900,
  detectors: detectors.map(({ code, title, confidences, guidanceId }) => ({
    code,
    title,
    confidences,
    rule: { id: guidanceId },
    check: TWINS[code] ?? (() => []),
  })),
});
