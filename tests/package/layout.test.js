// The boundaries that docs/architecture.md draws.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { listDetectorSets } from "pi-tooltime/lab";
import { packageRoot } from "../support/pi.js";

/** Each Rust file of `native/`, without its comments, as the path of its module: `["core", "wire", "raw"]`. */
const modules = globSync("native/*/src/**/*.rs", { cwd: packageRoot }).map((file) => {
  const [, crate, , ...rest] = file.replaceAll("\\", "/").replace(/\.rs$/, "").split("/");
  const path = [crate, ...rest].filter((name) => name !== "mod" && name !== "lib");
  const text = readFileSync(join(packageRoot, file), "utf8").replace(/^ *\/\/.*$/gm, "");
  return { file, path, text, isFolder: rest.at(-1) === "mod" };
});
const isFolder = new Map(modules.map(({ path, isFolder }) => [path.join("/"), isFolder]));

/** From each module to the sibling modules that it, or anything in it, imports. */
function importsAmongSiblings() {
  const imports = new Map();
  for (const { path, text } of modules) {
    for (const [, start, rest] of text.matchAll(/\b(crate|super)((?:::[a-z_0-9]+)+)/g)) {
      const relative =
        (start === "crate" ? "" : "../") + rest.slice(2).replaceAll("::", "/").replaceAll("super", "..");
      const target = posix.join(start === "crate" ? path[0] : path.join("/"), relative).split("/");
      const depth = path.findIndex((name, at) => name !== target[at]);
      const [from, to] = [path, target].map((names) => names.slice(0, depth + 1).join("/"));
      // The files of one folder may lean on each other.
      const counts = depth === 1 || (isFolder.get(from) && isFolder.get(to));
      if (counts && isFolder.has(to)) imports.set(from, (imports.get(from) ?? new Set()).add(to));
    }
  }
  return imports;
}

test("no modules import each other, above the level of a folder's own files", () => {
  const imports = importsAmongSiblings();
  assert.ok(imports.get("core/detect").has("core/record"));
  const cycles = [];
  const visit = (trail) => {
    for (const next of imports.get(trail.at(-1)) ?? []) {
      if (next === trail[0]) cycles.push([...trail, next].join(" → "));
      else if (next > trail[0] && !trail.includes(next)) visit([...trail, next]);
    }
  };
  for (const module of imports.keys()) visit([module]);
  assert.deepEqual(cycles, []);
  assert.deepEqual(
    [imports.get("core/model"), imports.get("core/json")],
    [new Set(["core/json"]), undefined],
  );
});

test("native/ knows no detector by name", () => {
  const codes = listDetectorSets().flatMap((set) => [set.id, ...set.detectors.map(({ code }) => code)]);
  const naming = modules.filter(({ text }) => codes.some((code) => text.includes(`"${code}"`)));
  assert.deepEqual(
    naming.map(({ file }) => file),
    [],
  );
});
