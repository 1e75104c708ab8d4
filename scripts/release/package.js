// The files of a release: its sources, its manifest, and the tarball and the branch that carry them.

import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { packageRoot } from "../../lib/addon-file.js";
import { version } from "../../lib/version.js";

/** What works in an unpacked package. No package manager runs any of these by itself. */
const KEPT_SCRIPTS = ["build", "start", "docs", "new-detector"];

/** @param {string} cwd @param {string} program @param {string[]} args */
const outputOf = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trimEnd();

export const uncommittedChanges = () => outputOf(packageRoot, "git", "status", "--porcelain");

/** What package.json's `files` names, less what git ignores, such as an addon built here. */
function packagedFiles() {
  const known = outputOf(packageRoot, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const listing = JSON.parse(outputOf(packageRoot, "npm", "pack", "--dry-run", "--json", "--ignore-scripts"));
  // Older npm gives a list of packages, and newer npm an object with their names as keys.
  const [{ files }] = /** @type {{files: {path: string}[]}[]} */ (Object.values(listing));
  const isKnown = new Set(known.split("\0"));
  return files.map(({ path }) => path).filter((path) => isKnown.has(path));
}

/**
 * Makes a folder hold the package's files and no others. The addons are compiled there, which shows that
 * the package can be built from source. A file that is already right is not touched, so cargo skips it.
 *
 * @param {string} folder
 */
export function copySources(folder) {
  const files = packagedFiles();
  mkdirSync(folder, { recursive: true });
  // A folder comes after its contents, so that it goes too once they have gone.
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).reverse()) {
    const path = join(entry.parentPath, entry.name);
    const isWanted = entry.isDirectory()
      ? readdirSync(path).length > 0
      : files.includes(relative(folder, path));
    if (!isWanted) rmSync(path, { recursive: true });
  }
  for (const path of files) {
    const [from, to] = [join(packageRoot, path), join(folder, path)];
    if (existsSync(to) && isSame(from, to)) continue;
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
  }
}

/** @param {string} one @param {string} other */
const isSame = (one, other) =>
  statSync(one).mode === statSync(other).mode && readFileSync(one).equals(readFileSync(other));

/** Takes the install script and all that is for development out of a tree's package.json. @param {string} tree */
export function trimManifest(tree) {
  const file = join(tree, "package.json");
  const { devDependencies: _, ...manifest } = JSON.parse(readFileSync(file, "utf8"));
  manifest.scripts = Object.fromEntries(KEPT_SCRIPTS.map((name) => [name, manifest.scripts[name]]));
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Writes `pi-tooltime-VERSION.tgz` beside the tree. @param {string} tree */
export function writeTarball(tree) {
  return join(dirname(tree), outputOf(tree, "npm", "pack", "--loglevel=error", "--pack-destination=.."));
}

/**
 * Writes a bare repository beside the tree, whose branch `release` is the tree as one commit with no parent.
 * Pi clones a repository's whole history, so no earlier release's addons may be reachable from it.
 *
 * @param {string} tree
 * @param {boolean} isQuick
 */
export function writeBranch(tree, isQuick) {
  const repository = join(dirname(tree), "release.git");
  const [commit, name, email] = outputOf(packageRoot, "git", "log", "-1", "--format=%H%n%cn%n%ce").split(
    "\n",
  );
  outputOf(tree, "git", "init", "--quiet", "--bare", "--initial-branch=release", repository);
  const settings = ["-c", `user.name=${name}`, "-c", `user.email=${email}`, "-c", "core.autocrlf=false"];
  const git = [...settings, `--git-dir=${repository}`, "--work-tree=."];
  outputOf(tree, "git", ...git, "add", "--force", ".");
  const subject = isQuick ? `Trial of ${version}, not optimised` : `Release ${version}`;
  outputOf(tree, "git", ...git, "commit", "--quiet", "-m", subject, "-m", `Built from ${commit}.`);
  return repository;
}
