// Every command, declared once. flags.js says which flags each takes.

/**
 * A command of `pi-tooltime`.
 *
 * @typedef {object} Command
 * @property {string} summary
 * @property {string[]} forms What may follow its name, but for options.
 * @property {[args: string, effect: string][]} examples
 * @property {string} [subject] The view's field for the first operand, if that is no PATH.
 * @property {boolean} [isForResearch] The overview sets it apart from the everyday commands.
 */

const PATHS = ["[PATH...]"];

/** In the order of the overview. @satisfies {Record<string, Command>} */
const COMMANDS = {
  report: {
    summary: "Where the money and the time went, and what to change",
    forms: PATHS,
    examples: [
      ["--all --since 7d", "The last week, in every project"],
      ["--by source", "What filled the context, and what that cost"],
      ["--html report.html", "Also a page to share"],
      ["runs/ --budget costUsd=5", "Fail if any task cost more than $5"],
    ],
  },
  advice: {
    summary: "Each change that would have saved, and how to make it",
    forms: PATHS,
    examples: [
      ["--since 30d", "From the last 30 days of this project"],
      ["--all --model opus --json", "For one model, with a patch for Pi's settings"],
    ],
  },
  tasks: {
    summary: "The tasks that took longest, or cost most",
    forms: PATHS,
    examples: [
      ["--since yesterday", "The longest since yesterday"],
      ["--all --sort cost --limit 5", "The five dearest, in every project"],
    ],
  },
  show: {
    summary: "Why one task cost what it did; TASK is an id, or last",
    forms: ["TASK [PATH...]"],
    subject: "task",
    examples: [
      ["last", "This project's latest task"],
      ["c149dfa5 --limit 200", "A task that tasks has listed, with 200 steps"],
      ["last --perfetto task.json", "Also a timeline for Perfetto"],
    ],
  },
  findings: {
    summary: "The costliest findings, with their commands",
    forms: PATHS,
    examples: [
      ["--all --since 7d", "The last week's, in every project"],
      ["--code call.timeout", "Only the calls that timed out"],
      ["--csv", "A row for each flagged call, ready for labels"],
    ],
  },
  compare: {
    summary: "What differs between a baseline A and a candidate B, or before WHEN and from then on",
    forms: ["A B", "--split WHEN [PATH...]"],
    examples: [
      ["--split 2026-03-01", "Before 1 March against since"],
      ["main/ branch/ --fail-on costUsd", "Fail if the branch's tasks cost more"],
    ],
  },
  experiment: {
    summary: "Run the same cases in Pi with and without a change, and compare",
    forms: ["FILE --out DIR"],
    subject: "file",
    examples: [
      ["--new trial.json", "Write an experiment to start from"],
      ["trial.json --out results --max-usd 25", "Run it, or go on where it stopped"],
      ["trial.json --out results --fail-on score,costUsd", "Fail if the change solves less, or costs more"],
    ],
  },
  detectors: {
    summary: "The detector sets, or one detector's page",
    forms: ["[CODE]"],
    subject: "code",
    isForResearch: true,
    examples: [
      ["rerun.refiltered", "What that detector finds, and what it lets pass"],
      ["--new acme.mjs", "Write a set of your own to start from"],
    ],
  },
  diff: {
    summary: "The findings that other sets gain, lose and change",
    forms: ["--from SETS --to SETS [PATH...]"],
    isForResearch: true,
    examples: [
      ["--from core@1 --to core@2", "What the newer version finds otherwise"],
      ["--all --from recommended --to recommended,experimental", "What one more set would add"],
    ],
  },
  score: {
    summary: "Precision and recall of the findings against labels",
    forms: ["--labels FILE [PATH...]"],
    isForResearch: true,
    examples: [
      ["--labels labels.csv", "Against a filled-in copy of findings --csv"],
      ["--labels labels.csv --sets core@1", "The same, for another set"],
    ],
  },
  traces: {
    summary: "The traces, as JSON Lines",
    forms: PATHS,
    isForResearch: true,
    examples: [
      ["--all --agent all", "Every task of every agent"],
      ["--since today --facts", "What a detector sees of today's tasks"],
    ],
  },
  prompt: {
    summary: "The guidance that Coach Mode would give",
    forms: PATHS,
    isForResearch: true,
    examples: [
      ["--since 30d", "From the last 30 days of this project"],
      ["--all --json", "From every project, for a program"],
    ],
  },
};

/** The word that chooses a command. @typedef {keyof typeof COMMANDS} CommandName */

export const COMMAND_NAMES = /** @type {CommandName[]} */ (Object.keys(COMMANDS));

/** @param {CommandName} name @returns {Command} */
export const commandNamed = (name) => COMMANDS[name];
