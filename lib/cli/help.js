// The overview and each command's help, made from the declarations of commands and flags.

/** @import { CommandName } from "./commands.js" */
/** @import { Flag } from "./flags.js" */

import { COMMAND_NAMES, commandNamed } from "./commands.js";
import { ALL_FLAGS } from "./flags.js";

const WIDTH = 80;

const PATHS = `A PATH is a file, a folder, or - for standard input. It holds sessions of Pi,
Claude Code or Codex, traces, or Remote Export envelopes. With none, this
project's Pi sessions are read.`;

const EXIT_STATUS = `Exit status: 0; 1 if nothing usable was read; 2 for wrong arguments; 3 if
--budget or --fail-on fails; 4 if it could not judge, or an experiment is
unfinished.`;

export function overview() {
  /** @param {boolean} isForResearch @returns {[string, string][]} */
  const commands = (isForResearch) =>
    COMMAND_NAMES.filter((name) => Boolean(commandNamed(name).isForResearch) === isForResearch).map(
      (name) => [name, commandNamed(name).summary],
    );
  return paragraphs(
    "Usage: pi-tooltime [COMMAND] [PATH...] [OPTIONS]",
    "See where a coding agent's money and time go. The default command is report.",
    table("Commands", commands(false), 14),
    table("For research on detectors and guidance", commands(true), 14),
    PATHS,
    "`pi-tooltime COMMAND --help` gives a command's options and examples, and\n`pi-tooltime --version` the version.",
    EXIT_STATUS,
  );
}

/** @param {CommandName} name */
export function helpOf(name) {
  const { summary, forms, examples } = commandNamed(name);
  const flags = ALL_FLAGS.filter(([, flag]) => flag.commands.includes(name));
  /** @param {Flag["part"][]} parts */
  const rowsOf = (...parts) => flags.filter(([, { part }]) => parts.includes(part)).map(flagRow);
  return paragraphs(
    `Usage: ${forms.map((form) => `pi-tooltime ${name} ${form} [OPTIONS]`).join("\n       ")}`,
    wrap(`${summary}.`, WIDTH).join("\n"),
    ["Examples", ...examples.map(([args, effect]) => `  pi-tooltime ${name} ${args}\n      ${effect}`)].join(
      "\n",
    ),
    table("Options", rowsOf("view", "setup"), 27),
    table("Which tasks", rowsOf("source", "filter"), 27),
    forms.some((form) => form.includes("PATH")) && PATHS,
  );
}

/** @param {[string, Flag]} entry @returns {[string, string]} */
function flagRow([name, { short, value, choices, help }]) {
  const term = [short && `-${short},`, `--${name}`, value].filter(Boolean).join(" ");
  return [term, choices ? `${help} ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}` : help];
}

/**
 * Terms with their meanings beside them, or nothing if there are none.
 *
 * @param {string} heading
 * @param {[string, string][]} rows
 * @param {number} column Where the meanings start.
 */
function table(heading, rows, column) {
  const lines = rows.map(
    ([term, meaning]) =>
      `  ${term}  `.padEnd(column) + wrap(meaning, WIDTH - column).join(`\n${" ".repeat(column)}`),
  );
  return lines.length > 0 && [heading, ...lines].join("\n");
}

/** Help must work without the addon, which lays out all other text. @param {string} text @param {number} width */
const wrap = (text, width) => text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)`, "g")) ?? [];

/** @param {(string | false)[]} texts */
const paragraphs = (...texts) => texts.filter(Boolean).join("\n\n");
