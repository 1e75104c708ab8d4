// The README shows today's product, and no link between the docs is broken.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/cli.js";
import { packageRoot } from "../support/pi.js";

const sample = join(packageRoot, "examples/sample");
const read = (path) => readFileSync(resolve(packageRoot, path), "utf8");
const blocks = (language) =>
  [...read("README.md").matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, it]) => it);

test("the README's report is the sample's", (t) => {
  assert.deepEqual(blocks("text"), [
    scratchFolder(t).run(["report", sample], { env: { COLUMNS: "80" } }).stdout,
  ]);
});

test("the README's commands work", (t) => {
  const { root, run } = scratchFolder(t);
  cpSync(sample, join(root, ".pi/agent/sessions/invoices"), { recursive: true });
  const commands = blocks("sh").flatMap((block) => block.match(/(?<=^pi-tooltime )[^#]+/gm) ?? []);
  assert.equal(commands.length, 8);
  for (const command of commands) {
    const { status, stderr } = run(command.replace("yesterday", "2026-01-01").trim().split(" "));
    assert.equal(status, 0, `${command}: ${stderr}`);
  }
});

test("the README's program finds its breach", () => {
  const args = ["--input-type=module", "-e", blocks("js")[0]];
  const stdout = execFileSync(process.execPath, args, { cwd: packageRoot, encoding: "utf8" });
  assert.equal(stdout, "[ { name: 'failureCount', limit: 0, actual: 1 } ]\n");
});

test("docs/reference.md matches the declarations", () => {
  const args = ["scripts/reference-docs.js", "--check"];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: packageRoot, encoding: "utf8" });
  assert.equal(status, 0, stderr);
});

test("every link in the docs leads to a file and a heading", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = [];
  for (const page of globSync(["README.md", "CHANGELOG.md", "docs/*.md", "examples/*/README.md"], {
    cwd: packageRoot,
  })) {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)) {
      const target = path ? resolve(packageRoot, dirname(page), path) : resolve(packageRoot, page);
      const anchors = () => (read(target).match(/(?<=^#+ ).+/gm) ?? []).map(anchorOf);
      if (!existsSync(target) || (anchor && !anchors().includes(anchor))) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
