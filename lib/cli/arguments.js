// Reads the command line's arguments, by the declarations in commands.js and flags.js.

/** @import { Filter, TaskSource, View } from "../generated.js" */
/** @import { CommandName } from "./commands.js" */
/** @import { ExperimentOptions } from "../experiment/plan.js" */
/** @import { Flag, Given } from "./flags.js" */

import { parseArgs } from "node:util";
import { version } from "../version.js";
import { COMMAND_NAMES, commandNamed } from "./commands.js";
import { ALL_FLAGS } from "./flags.js";
import { helpOf, overview } from "./help.js";

/** The arguments are wrong. */
export class UsageError extends Error {}

/**
 * What a command is to do.
 *
 * @typedef {object} Invocation
 * @property {TaskSource} source
 * @property {Filter} filter
 * @property {View | {name: "traces", facts?: boolean} | ExperimentOptions} view
 * @property {string[]} detectors The files of detector modules.
 * @property {string} [newFile] The file of `--new`.
 * @property {string} [sets]
 * @property {"text" | "json" | "csv"} format
 */

/**
 * @param {string[]} args
 * @returns {Invocation | string} A string is the whole answer: some help, or the version.
 */
export function parseInvocation(args) {
  const { given, words } = parseWords(args);
  const asksForHelp = words[0] === "help";
  const [word, ...operands] = asksForHelp ? words.slice(1) : words;
  const named = COMMAND_NAMES.find((name) => name === word);
  if (asksForHelp || given.help) return named ? helpOf(named) : overview();
  if (given.version) return version;
  const name = word === undefined ? "report" : named;
  if (!name) {
    const hint = /[/\\.]/.test(word) ? ` For a report on that path, run: pi-tooltime report ${word}` : "";
    throw new UsageError(`Unknown command ${word}. Use one of ${COMMAND_NAMES.join(", ")}.${hint}`);
  }

  checkFlags(name, given);
  const subjectField = commandNamed(name).subject;
  const [subject, paths] = subjectField ? [operands[0], operands.slice(1)] : [undefined, operands];
  checkCombination(name, subject, paths, given);

  const { all, stored, agent, project, sets, json, csv, detectors = [], new: newFile } = given;
  const view = {
    name,
    ...(subjectField && { [subjectField]: subject }),
    // A label file should hold every finding.
    ...fieldsOf("view", given),
  };
  // Whoever names a project is not asking about the one that they happen to be in.
  const allProjects = Boolean(all || project);
  const unnamed = stored ? { type: "store", allProjects } : { type: "sessions", allProjects, agent };
  return {
    source: paths.length > 0 ? { type: "paths", paths } : /** @type {TaskSource} */ (unnamed),
    filter: fieldsOf("filter", given),
    view: /** @type {Invocation["view"]} */ (view),
    sets,
    detectors,
    newFile,
    format: json ? "json" : csv ? "csv" : "text",
  };
}

/**
 * The flags among a command's arguments, checked, and its other words.
 *
 * @param {CommandName} command
 * @param {string[]} args
 */
export function parseFlags(command, args) {
  const parsed = parseWords(args);
  checkFlags(command, parsed.given);
  return parsed;
}

/** @param {Given} given */
const flagsIn = (given) => ALL_FLAGS.filter(([name]) => name in given);

/**
 * @param {Flag["part"]} part
 * @param {Given} given
 */
export function fieldsOf(part, given) {
  const fields = flagsIn(given)
    .filter(([, flag]) => flag.part === part)
    .map(([name, { convert }]) => [
      name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
      convert ? convert(given[name]) : given[name],
    ]);
  return Object.fromEntries(fields);
}

/**
 * @param {CommandName} command
 * @param {Given} given
 */
function checkFlags(command, given) {
  for (const [name, { commands, choices, fault }] of flagsIn(given)) {
    if (!commands.includes(command)) throw new UsageError(`${command} doesn't take --${name}.`);
    const text = String(given[name]);
    const wrong = choices && !choices.includes(text) ? `must be one of ${choices.join(", ")}` : fault?.(text);
    if (wrong) throw new UsageError(`--${name} ${wrong}.`);
  }
}

/**
 * @param {CommandName} name
 * @param {string | undefined} subject
 * @param {string[]} paths
 * @param {Given} given
 */
function checkCombination(name, subject, paths, given) {
  const { all, stored, agent, project, from, to, by, limit, split, json, csv, html } = given;
  const place = all ? "--all" : stored ? "--stored" : agent && "--agent";
  const isPlainReport = name === "report" && !by;
  /** @type {[unknown, string][]} */
  const faults = [
    [name === "compare" && split === undefined && place, `compare doesn't take ${place} without --split.`],
    [place && paths.length > 0, `${place} chooses what to read, so it takes no PATH.`],
    [stored && agent, "Only Pi's tasks are stored, so --stored takes no --agent."],
    [stored && project, "A stored trace doesn't name its project. Run --stored in the project's folder."],
    [name === "detectors" && paths.length > 0, "detectors takes one code at most."],
    [given.new !== undefined && (subject || Object.keys(given).length > 1), "--new takes nothing else."],
    [name === "experiment" && paths.length > 0, "experiment takes one FILE."],
    [
      name === "experiment" && given.new === undefined && !(subject && given.out),
      "experiment needs FILE and --out DIR.",
    ],
    [given.facts && stored, "--facts needs session files: a stored trace lacks the facts."],
    [name === "show" && !subject, "show needs a task: last, or the start of an id that `tasks` lists."],
    [
      name === "show" && /[/\\]|\.jsonl$/.test(subject ?? ""),
      "show needs a task before the PATH, such as last.",
    ],
    [name === "diff" && !(from && to), "diff needs --from SETS and --to SETS."],
    [name === "score" && !given.labels, "score needs --labels FILE."],
    [isPlainReport && csv, "report takes --csv only with --by, which says what a row is."],
    [isPlainReport && limit, "report takes --limit only with --by."],
    [given["with-commands"] && !html, "--with-commands is for the page, so it needs --html FILE."],
    [json && csv, "Choose one of --json and --csv."],
  ];
  const fault = faults.find(([isFound]) => isFound);
  if (fault) throw new UsageError(fault[1]);
}

/** @param {string[]} args */
function parseWords(args) {
  const options = ALL_FLAGS.map(([name, { value, short, repeats = false }]) => [
    name,
    { type: value ? "string" : "boolean", multiple: repeats, ...(short && { short }) },
  ]);
  try {
    const parsed = parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
    return { given: /** @type {Given} */ (parsed.values), words: parsed.positionals };
  } catch (error) {
    // What follows the first sentence is advice on positionals that begin with a dash.
    throw new UsageError(`${/** @type {Error} */ (error).message.split(/\.\s/)[0]}.`);
  }
}
