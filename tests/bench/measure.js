export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Runs each side once a round, in an order that flips, and gives each round's costs under the sides' names. */
export async function takeTurns(sides, { rounds, warmUps }) {
  const samples = [];
  for (let round = 0; round < warmUps + rounds; round++) {
    const sample = {};
    const order = Object.entries(sides);
    for (const [name, side] of round % 2 ? order : order.reverse()) sample[name] = await side();
    if (round >= warmUps) samples.push(sample);
  }
  return samples;
}

/** Runs ours and the floor in turn, each giving its own cost, and takes medians. */
export const interleave = async (ours, floor, rounds) => summarise(await takeTurns({ ours, floor }, rounds));

/** The medians of some rounds. The ratio is the median of each round's, so a busy moment weighs on both sides. */
export function summarise(samples) {
  const of = (pick) => median(samples.map(pick));
  return {
    ours: of(({ ours }) => ours),
    floor: of(({ floor }) => floor),
    ratio: of(({ ours, floor }) => ours / floor),
  };
}

/** Makes a side of `work`, whose cost is its wall time in milliseconds. */
export const timed = (work) => async () => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/** Prints a row. A ratio past its limit fails the run. */
export function tell(name, { ours, floor, ratio }, limit, unit) {
  const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`.padStart(11);
  const verdict = ratio <= limit ? "" : "  OVER";
  console.log(
    `${name.padEnd(46)}${figure(ours)}${figure(floor)}${ratio.toFixed(2).padStart(7)}${String(limit).padStart(7)}${verdict}`,
  );
  if (verdict) process.exitCode = 1;
}
