// Parents and children: the sessions that subagent extensions open in this process, and the Pi processes that
// a session starts.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Arm, Mode } from "../../lib/generated.js" */

const PARENT_VARIABLE = "PI_TOOLTIME_PARENT";

/**
 * What a child takes from its parent. `isChosen` says that the mode comes from `/tooltime mode`.
 *
 * @typedef {{mode: Mode, isChosen: boolean, arm: Arm | null}} Inheritance
 */

/**
 * On the global object, because a subagent extension may load this module anew for each child. The variable is
 * read once, before a session of this process overwrites it.
 *
 * @type {{open: Set<Member>, startedBy: Inheritance | undefined}}
 */
// biome-ignore lint/suspicious/noAssignInExpressions: made by whichever copy of this module comes first
const family = (Object(globalThis)[Symbol.for("pi-tooltime.family")] ??= {
  open: new Set(),
  startedBy: parentProcess(),
});

function parentProcess() {
  const [pid, mode, isChosen, arm] = (process.env[PARENT_VARIABLE] ?? "").split(",");
  if (mode !== "off" && mode !== "analytics" && mode !== "coach") return undefined;
  // A terminal or an editor that Pi opened keeps the variable long after that Pi is gone. Only `off` lasts.
  if (mode !== "off" && !isRunning(Number(pid))) return undefined;
  return { mode, isChosen: isChosen === "true", arm: arm === "coach" || arm === "holdout" ? arm : null };
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** One open session's place in the family. */
export class Member {
  /** What its children take. @type {Inheritance | undefined} */
  forChildren;
  /** The session of this process that it is a child of. @type {Member | undefined} */
  parent;

  /** @param {ExtensionContext} ctx */
  constructor(ctx) {
    this.ctx = ctx;
    this.id = ctx.sessionManager.getSessionId();
    this.file = ctx.sessionManager.getSessionFile();
    // Pi itself has one session open at a time. An SDK host may have many that are strangers to each other.
    const isInPi = process.env.PI_CODING_AGENT === "true";
    const parentFile = ctx.sessionManager.getHeader()?.parentSession;
    this.parent = [...family.open].find((other) =>
      isInPi ? !other.parent : parentFile !== undefined && other.file === parentFile,
    );
    family.open.add(this);
  }

  /**
   * The top of its family in this process. `/reload` replaces that with a new session of the same id.
   *
   * @returns {Member}
   */
  get root() {
    const root = this.parent?.root ?? this;
    return [...family.open].find((other) => !other.parent && other.id === root.id) ?? root;
  }

  /** The session through which to tell the user something: after `/new`, the new one. @returns {Member} */
  get onScreen() {
    const { root } = this;
    return family.open.has(root) ? root : ([...family.open].find((other) => !other.parent) ?? root);
  }

  get hasOpenParent() {
    return this.parent !== undefined && family.open.has(this.root);
  }

  /** As things stand now; nothing unless it is a child. @returns {Inheritance | undefined} */
  get inheritance() {
    return this.parent ? this.root.forChildren : family.startedBy;
  }

  /** @param {Inheritance} forChildren */
  passOn(forChildren) {
    this.forChildren = forChildren;
    if (!this.parent)
      process.env[PARENT_VARIABLE] = [
        process.pid,
        forChildren.mode,
        forChildren.isChosen,
        forChildren.arm,
      ].join();
  }

  leave() {
    family.open.delete(this);
  }
}
