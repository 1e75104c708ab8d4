// Sets up all that development needs, then runs the script that it is given: a Node new enough for Pi,
// the devDependencies, and the addon. It has no dependencies, and starts on an older Node.
//
// The addon is a quick build, unless --optimised comes before the script.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { packageRoot } from "../lib/addon-file.js";
import { run, runOrExit } from "./run.js";

const [MAJOR, MINOR] = [22, 19];

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(join(packageRoot, path), "utf8"));

function nodeForPi() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > MAJOR || (major === MAJOR && minor >= MINOR)) return process.execPath;

  const prefix = join(packageRoot, "target", "node");
  const node = process.platform === "win32" ? join(prefix, "node.exe") : join(prefix, "bin", "node");
  if (spawnSync(node, ["--version"]).status === 0) return node;
  console.error(
    `Pi needs Node ${MAJOR}.${MINOR} or later, and this is ${process.versions.node}. Getting one from conda-forge.`,
  );
  const wanted = `nodejs>=${MAJOR}.${MINOR},<${MAJOR + 1}`;
  if (
    run("micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      wanted,
    ]) === 0
  )
    return node;
  console.error(
    `Install Node ${MAJOR}.${MINOR} or later (https://nodejs.org), or micromamba, and try again.`,
  );
  process.exit(1);
}

function hasDevDependencies() {
  return Object.entries(readJson("package.json").devDependencies).every(([name, version]) => {
    const manifest = join("node_modules", name, "package.json");
    return existsSync(join(packageRoot, manifest)) && readJson(manifest).version === version;
  });
}

const node = nodeForPi();
const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
if (!hasDevDependencies()) {
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  runOrExit("npm", args, { env, shell: process.platform === "win32" });
}
const isOptimised = process.argv[2] === "--optimised";
runOrExit(node, ["scripts/build.js", ...(isOptimised ? [] : ["--quick"])], { env });
runOrExit(node, process.argv.slice(isOptimised ? 3 : 2), { env });
