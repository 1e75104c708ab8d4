// The task list: replace it with your own. These six only show the shape, and six is the least for a verdict.

/**
 * @typedef {object} Task
 * @property {string} id Any text. It pairs the task's two runs.
 * @property {string} setup A shell command that fills an empty folder, such as `git clone --depth 1 URL .`
 * @property {string} prompt
 * @property {string} check A shell command that succeeds if the task was done.
 */

/** @type {(id: string, wrong: string, test: string) => Task} */
const fix = (id, wrong, test) => ({
  id,
  setup: `echo 'module.exports = ${wrong};' > ${id}.cjs
    echo 'require("node:assert").deepEqual(require("./${id}.cjs")${test});' > ${id}.test.cjs`,
  prompt: `Fix ${id}.cjs so that \`node --test\` passes. Leave the test as it is.`,
  check: `node ${id}.test.cjs`,
});

export const TASKS = [
  fix("add", "(a, b) => a - b", "(2, 3), 5"),
  fix("last", "(list) => list[list.length]", "([1, 2]), 2"),
  fix("sort", "(list) => list.sort()", "([10, 9]), [9, 10]"),
  fix("mean", "(a, b) => a + b / 2", "(2, 4), 3"),
  fix("odd", "(n) => n % 2 === 1", "(-3), true"),
  fix("largest", "(list) => Math.max(list)", "([1, 7]), 7"),
];
