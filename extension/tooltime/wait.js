/**
 * Waits for work, but no longer than Pi can afford. The work goes on regardless.
 *
 * @param {Promise<unknown>} work
 * @param {number} limitMs
 */
export async function waitAtMost(work, limitMs) {
  let timer;
  const limit = new Promise((resolve) => {
    timer = setTimeout(resolve, limitMs);
  });
  await Promise.race([work, limit]);
  clearTimeout(timer);
}
