// Part of `npm run docs`: writes docs/reference.md from the declarations of the commands, flags and types.

/** @import { Node, TypeElement } from "typescript/ast" */

import { join } from "node:path";
import * as ast from "typescript/ast";
import { API } from "typescript/sync";
import { SUBCOMMANDS } from "../extension/tooltime/completion.js";
import { packageRoot } from "../lib/addon-file.js";
import { COMMAND_NAMES, commandNamed } from "../lib/cli/commands.js";
import { ALL_FLAGS } from "../lib/cli/flags.js";
import { linkTo, table, writeOrCheck } from "./generated-page.js";

/**
 * A type, a function or a field, as its file declares it.
 *
 * @typedef {object} Declared
 * @property {string} name
 * @property {string} comment
 * @property {string} type What it is written as; for an object, the types that it extends.
 * @property {Declared[]} [fields] Only an object has them.
 */

/** @param {string} text */
const code = (text) => `\`${text}\``;

/** Only the last counts, since a file's own comment comes before its first declaration's. @param {Node} node */
function commentOf(node) {
  const doc = node.jsDoc?.at(-1);
  return ((doc && ast.isJSDoc(doc) && ast.getTextOfJSDocComment(doc.comment)) || "").replace(/\s+/g, " ");
}

/** Leaves out what only the compiler needs. @param {Node | undefined} node */
const textOf = (node) =>
  (node?.getText() ?? "")
    .replace(/\/\*\*.*?\*\/|readonly |\s*\| undefined|\b(Core|Data)\./gs, "")
    .replace(/\s+/g, " ")
    .replace(/^\| /, "")
    .replace(/Array<(\w+)>/g, "$1[]");

/** @param {readonly TypeElement[]} members @returns {Declared[]} */
const fieldsOf = (members) =>
  members.flatMap((member) => {
    const isMethod = ast.isMethodSignatureDeclaration(member);
    if (!isMethod && !ast.isPropertySignatureDeclaration(member)) return [];
    const name = textOf(member.name) + (isMethod ? "()" : textOf(member.postfixToken));
    return { name, comment: commentOf(member), type: textOf(member.type) };
  });

/** @param {string} path */
function declarationsIn(path) {
  const api = new API({ cwd: packageRoot });
  /** @type {{types: Map<string, Declared>, functions: Declared[]}} */
  const { types, functions } = { types: new Map(), functions: [] };
  for (const node of api.createSourceFileFromFile(join(packageRoot, path)).sourceFile.statements) {
    const comment = commentOf(node);
    if (ast.isFunctionDeclaration(node)) {
      const name = `${textOf(node.name)}(${node.parameters.map((it) => textOf(it.name)).join(", ")})`;
      functions.push({ name, comment, type: textOf(node.type) });
    } else if (ast.isInterfaceDeclaration(node)) {
      const type = (node.heritageClauses ?? []).flatMap((clause) => clause.types.map(textOf)).join(", ");
      types.set(node.name.text, { name: node.name.text, comment, type, fields: fieldsOf(node.members) });
    } else if (ast.isTypeAliasDeclaration(node)) {
      const fields = ast.isTypeLiteralNode(node.type) ? fieldsOf(node.type.members) : undefined;
      types.set(node.name.text, {
        name: node.name.text,
        comment,
        type: fields ? "" : textOf(node.type),
        fields,
      });
    }
  }
  api.close();
  return { types, functions };
}

/**
 * The sections of some types, and of all the types in their file that they hold.
 *
 * @param {string} path
 * @param {string[]} roots
 * @param {string} [suffix] Tells their headings from those of another file.
 */
function typeSections(path, roots, suffix = "") {
  const { types } = declarationsIn(path);
  const named = (/** @type {string} */ type) =>
    (type.match(/\w+/g) ?? []).flatMap((it) => types.get(it) ?? []);
  const reached = new Set(roots.map((name) => types.get(name) ?? missing(name, path)));
  for (const { type, fields = [] } of reached) {
    for (const held of named([type, ...fields.map((field) => field.type)].join())) reached.add(held);
  }
  /** A field's type is given only if it has an entry: a section, or a list of its words. @param {Declared} field */
  const term = ({ name, type }) => {
    const object = named(type).find(({ fields }) => fields?.length);
    const isWorthNaming = object || named(type).some(isChoice) || type.includes('" | "');
    if (!isWorthNaming) return code(name);
    const entry = object ? object.name : "Other types";
    return `${code(name)} (${named(type).length > 0 ? `[${code(type)}](${linkTo(entry + suffix)})` : choices(type)})`;
  };

  const objects = [...reached].flatMap(({ name, comment, type, fields = [] }) => {
    if (fields.length === 0) return [];
    // Fields that need no comment share an item.
    const items = fields.map((field, at) => {
      const start = at > 0 && !field.comment && !fields[at - 1].comment ? ", " : "\n- ";
      return start + term(field) + (field.comment && `: ${field.comment}`);
    });
    const lead = [comment, type && `It also has the fields of ${code(type)}.`].join(" ").trim();
    return [`### ${name}${suffix}`, lead, items.join("").trim()];
  });
  const rows = [...reached]
    .filter(({ fields }) => !fields)
    .map(({ name, comment, type }) => [code(name), choices(type), comment])
    .sort();
  const rest = rows.length > 0 ? [`### Other types${suffix}`, table(["Type", "Is", "Notes"], rows)] : [];
  return [...objects, ...rest].filter(Boolean).join("\n\n");
}

/** @param {Declared} declared */
const isChoice = ({ type }) => type.startsWith('"');

/** A union of words as a list, and any other type as it is written. @param {string} type */
const choices = (type) =>
  type.startsWith('"') ? type.replaceAll('"', "`").replaceAll(" | ", ", ") : code(type);

/** @param {string} name @param {string} path @returns {never} */
function missing(name, path) {
  throw new Error(`${path} declares no ${name}.`);
}

/** @param {string[]} paths */
function functionTable(...paths) {
  const functions = paths.flatMap((path) => declarationsIn(path).functions);
  return table(
    ["Function", "Does"],
    functions.map(({ name, comment }) => [code(name), comment]),
  );
}

function commandTable() {
  const rows = COMMAND_NAMES.map((name) => {
    const { forms, summary } = commandNamed(name);
    return [forms.map((form) => code(`${name} ${form}`)).join(" or "), summary];
  });
  return table(["`pi-tooltime …`", "Gives"], rows);
}

function flagTable() {
  const rows = ALL_FLAGS.map(([name, { short, value, choices = [], help, commands }]) => {
    const others = COMMAND_NAMES.filter((command) => !commands.includes(command));
    const where =
      commands.length < others.length
        ? commands.join(", ")
        : ["All", others.join(", ")].filter(Boolean).join(" but ");
    const term = [short && `-${short},`, `--${name}`, value].filter(Boolean).join(" ");
    return [code(term), where, `${help} ${choices.map(code).join(", ")}`.trim()];
  });
  return table(["Flag", "Commands", "Meaning"], rows);
}

function subcommandTable() {
  const rows = [...SUBCOMMANDS].map(([name, { usage = "", description }]) => [
    code(`${name} ${usage}`.trim()),
    description,
  ]);
  return table(["`/tooltime …`", "Does"], rows);
}

const page = `<!-- Generated from lib/ and extension/ by \`npm run docs\`. Edit the declarations, not this page. -->

# Reference

This page lists [commands](#commands), [JSON fields](#json), and the declarations of [lab](#lab) and
[Core v1](#core-v1). [The command line](cli.md), [Inside Pi](extension.md) and [The library](library.md) explain them.

## Commands

${commandTable()}

${flagTable()}

### Inside Pi

${subcommandTable()}

## JSON

A field with \`?\` is absent when it isn't known. Times are in milliseconds, and money is in US dollars.

| Type | Is given by |
| --- | --- |
| [\`Trace\`](#trace) | \`traces\`, \`show --json\`, the store and lab's recorder |
| [\`AdvisedAnalysis\`](#advisedanalysis) | \`report --json\` and lab's \`analyzeTraces\` |
| [\`Comparison\`](#comparison) | \`compare --json\` and \`compareTraces\` |
| [\`Guidance\`](#guidance) | \`prompt --json\` and \`buildGuidance\` |
| [\`SetInfo\`](#setinfo) | \`detectors --json\` and \`listDetectorSets\` |
| [\`EvalSummary\`](#evalsummary) | \`summarizeTrace\` |

${typeSections("lib/generated.d.ts", ["Trace", "AdvisedAnalysis", "Comparison", "Guidance", "SetInfo", "EvalSummary"])}

## Lab

\`pi-tooltime/lab\` also exports \`TooltimeLifecycleError\`, and the [tester's](writing-detectors.md) \`steps\`.

${functionTable("lib/lab/index.d.ts", "lib/detectors/types.d.ts")}

${typeSections("lib/lab/index.d.ts", ["LabRecorderOptions", "ReadOptions", "GuidanceOptions", "Budget", "Breach"], " in lab")}

## Core v1

\`pi-tooltime\` also exports \`TooltimeLifecycleError\`.

${functionTable("lib/core/index.d.ts")}

${typeSections(
  "lib/core/index.d.ts",
  [
    "RecorderOptions",
    "TaskRecorder",
    "TaskTrace",
    "TraceAnalysis",
    "FormatAnalysisOptions",
    "ToolEvent",
    "DecodeTaskTraceResult",
    "LifecycleErrorCode",
  ],
  " in Core v1",
)}
`;

writeOrCheck("docs/reference.md", page);
