// `npm run new-detector -- SET@VERSION CODE`: writes a working detector to edit, and its set if that is new.
//
// It reads the sources rather than the addon, which may be older than they are. Its checks only save a
// build: the catalog has the last word on names and clashes.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { packageRoot } from "../lib/addon-file.js";
import { detectorSource, setSource } from "./detector-templates.js";

const USAGE = "Usage: npm run new-detector -- SET@VERSION CODE, such as team@1 docker.cold-build";
const MAX_NAME_LENGTH = 64;
const MAX_VERSION = 2 ** 32 - 1;
const NAME = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
const RESERVED_MODULES = ["set", "self", "super", "crate"];

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`new-detector: ${message}`);
  process.exit(2);
}

/** @param {string} name */
const moduleName = (name) => name.replace(/[.-]/g, "_");

/** @param {string[]} args */
function parseArguments(args) {
  if (args.length !== 2) refuse(USAGE);
  const [id, code] = args;
  const [, name = "", version] = /^(.*)@([1-9]\d*)$/.exec(id) ?? [];
  const form = `small letters and digits joined by hyphens, up to ${MAX_NAME_LENGTH} characters`;
  if (!NAME.test(name) || name.length > MAX_NAME_LENGTH || Number(version) > MAX_VERSION) {
    refuse(
      `${JSON.stringify(id)} is not a set: give a name of ${form}, then @ and a version from 1.\n${USAGE}`,
    );
  }
  if (!code.split(".").every((part) => NAME.test(part)) || code.length > MAX_NAME_LENGTH) {
    refuse(`${JSON.stringify(code)} is not a code: use ${form}, with dots between its parts.\n${USAGE}`);
  }
  if (RESERVED_MODULES.includes(code)) refuse(`${code} cannot name a detector's file. Choose another code.`);
  return { id, name, version: Number(version), code };
}

/** Every Rust file in a folder of detectors/. */
function readSources() {
  const root = join(packageRoot, "detectors");
  const folders = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.flatMap(({ name: folder }) =>
    readdirSync(join(root, folder))
      .filter((file) => /^[^.].*\.rs$/.test(file))
      .map((file) => ({
        folder,
        module: moduleName(file.slice(0, -".rs".length)),
        text: readFileSync(join(root, folder, file), "utf8"),
      })),
  );
}

const { id, name, version, code } = parseArguments(process.argv.slice(2));
const sources = readSources();
const sets = sources
  .filter(({ module }) => module === "set")
  .map(({ folder, text }) => ({
    folder,
    text,
    name: /\bname: "(.*?)"/.exec(text)?.[1],
    version: Number(/\bversion: (\d+)/.exec(text)?.[1]),
  }));

const set = sets.find((set) => set.name === name && set.version === version);
const folder = set?.folder ?? `${moduleName(name)}_v${version}`;
const file = posix.join("detectors", folder, `${moduleName(code)}.rs`);
const setFile = posix.join("detectors", folder, "set.rs");

if (set?.text.includes("Status::Stable")) {
  const newest = Math.max(...sets.filter((set) => set.name === name).map((set) => set.version));
  refuse(`${id} is stable, so it keeps its codes. Start ${name}@${newest + 1}, or a set of your own.`);
}
const successor = sets.find(
  (set) => set.name === name && set.text.includes(`replaces!(SET, version ${version})`),
);
if (successor) refuse(`${id} has been replaced by ${name}@${successor.version}, so it cannot come back.`);
for (const path of set ? [file] : [file, setFile]) {
  if (existsSync(join(packageRoot, path))) refuse(`${path} already exists.`);
}

const original = sources.find(({ text }) => text.includes(`code: "${code}"`));
const owner = sets.find((set) => set.folder === original?.folder);
const inherited = owner && original && `${moduleName(original.folder)}::${original.module}`;
const ruleId = code.replaceAll(".", "-");
if (!inherited) {
  if (sources.some(({ text }) => text.includes(`id: "${ruleId}"`))) {
    refuse(`${code} would clash: a rule called ${ruleId} already exists. Choose another code.`);
  }
} else if (owner.name !== name) {
  refuse(`${code} would clash: it belongs to the set ${owner.name}. Choose another code.`);
} else if (owner === set || set?.text.includes(`${inherited}::DETECTOR`)) {
  refuse(`${code} would clash: it is already in ${id}.`);
}

mkdirSync(join(packageRoot, "detectors", folder), { recursive: true });
const written = [[file, detectorSource(code, ruleId, inherited)]];
if (!set) written.unshift([setFile, setSource(name, version)]);
for (const [path, text] of written) {
  writeFileSync(join(packageRoot, path), text, { flag: "wx" });
  console.log(`Wrote ${path}`);
}
// Only a very long name needs this, so a missing rustfmt is no failure.
spawnSync("rustfmt", ["--edition", "2024", file], { cwd: packageRoot });
console.log(`Edit it, run \`npm run build\`, and try it: node lib/cli/main.js findings --sets ${id}`);
