export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Runs ours and the floor in turn, each giving its own cost, and takes medians. */
export async function interleave(ours, floor, { rounds, warmUps }) {
  const samples = [];
  for (let round = 0; round < warmUps + rounds; round++) {
    const sample = {};
    const sides = Object.entries({ ours, floor });
    for (const [name, side] of round % 2 ? sides : sides.reverse()) sample[name] = await side();
    if (round >= warmUps) samples.push(sample);
  }
  return summarise(samples);
}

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

/** Given to `node --import`, it prints the process's peak memory in KiB as it exits. */
export const TELL_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
