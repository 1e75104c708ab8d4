// `npm run lint`: formatters, linters and the type checker. With --fix, the formatters write.

import { globSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../lib/addon-file.js";
import { run } from "./run.js";

const isFixing = process.argv.includes("--fix");
const check = isFixing ? [] : ["--check"];
/** @param {string} bin @param {string[]} args */
const runBin = (bin, args) => run(process.execPath, [join("node_modules", bin), ...args]);

// A build script declares the detectors' modules, and the fuzz targets are a workspace of their own.
const unseenByCargo = globSync(["detectors/*/*.rs", "native/fuzz/fuzz_targets/*.rs"], { cwd: packageRoot });

const statuses = [
  run("cargo", ["fmt", "--all", ...check]),
  run("rustfmt", ["--edition", "2024", ...check, ...unseenByCargo]),
  run("cargo", ["clippy", "--workspace", "--all-targets", "--locked", "--quiet", "--", "-D", "warnings"]),
  runBin("@biomejs/biome/bin/biome", ["check", "--error-on-warnings", ...(isFixing ? ["--write"] : [])]),
  runBin("typescript/bin/tsc", []),
  runBin("typescript/bin/tsc", ["-p", "native/report/src/page"]),
];
process.exitCode = statuses.some((status) => status !== 0) ? 1 : 0;
