// Whether Pi may load the project's own settings and extensions in a copy of the repository.

/** @import { Arm } from "./definition.js" */
/** @import { Repository } from "./repository.js" */

import { join, normalize } from "node:path";
import { readSettings } from "./agent-folder.js";
import { Refusal } from "./errors.js";
import { TRUSTED_FOLDERS } from "./repository.js";

/**
 * A copy is trusted as its original is. But Pi must not ignore an arm's files, or both arms would be the same.
 *
 * @param {boolean | null} saved What the user has told Pi about the repository.
 * @param {{arms: Arm[], repository?: Repository, agentDir: string}} experiment
 */
export async function trustOfCopy(saved, { arms, repository, agentDir }) {
  const needy = arms.find(
    ({ files = {}, args = [] }) =>
      Object.keys(files).some((path) => TRUSTED_FOLDERS.includes(normalize(path).split("/")[0])) &&
      !args.some((word) => word === "--approve" || word === "-a"),
  );
  if (!needy || (saved ?? readSettings(join(agentDir, "settings.json")).defaultProjectTrust === "always"))
    return saved;
  // Where the repository brings nothing of its own, only the user's own files are being trusted.
  if (!repository || (saved === null && !(await repository.has(TRUSTED_FOLDERS)))) return true;
  throw new Refusal(
    `Pi would ignore the files of the arm ${needy.name}, as it doesn't trust ${repository.path}. ` +
      'Run /trust there, or give both arms "args": ["--approve"].',
  );
}
