// What an experiment says on stderr while it runs.

/** @import { Plan } from "../experiment/plan.js" */
/** @import { Observer } from "../experiment/runner.js" */

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { note, warn } from "./terminal.js";

const FEWEST_FOR_A_VERDICT = 6;

/** @param {number} usd */
const dollars = (usd) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} ms */
const length = (ms) => (ms % 60_000 === 0 ? counted(ms / 60_000, "minute") : counted(ms / 1_000, "second"));

/** @implements {Observer} */
export class Progress {
  #plan;
  #total;
  #done;
  /** Why runs are left undone. It is told last, where it is seen. @type {string[]} */
  #causes = [];
  #warned = new Set();

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#total = 2 * plan.definition.cases.length * plan.options.repeat;
    this.#done = this.#total - plan.pairs.flatMap(({ arms }) => arms).length;
  }

  /** Why the experiment is not complete; nothing if it is. */
  get shortfalls() {
    const rest = `${this.#done} of ${this.#total} runs are done. The same command goes on from there.`;
    return this.#done < this.#total ? [...this.#causes, rest] : [];
  }

  /** @type {Observer["onStart"]} */
  onStart(spentUsd, uncommitted) {
    const { options, definition, repository, state } = this.#plan;
    const times = options.repeat > 1 ? `, ${options.repeat} times` : "";
    const done = this.#done > 0 ? `, ${this.#done} of them done` : "";
    const copy = repository && `a copy of ${repository.path} at ${repository.commit.slice(0, 10)}`;
    const spent = spentUsd > 0 ? `, of which ${dollars(spentUsd)} is spent` : "";
    note(`${counted(definition.cases.length, "case")} in 2 arms${times}: ${this.#total} runs${done}.`);
    note(`Each is in ${copy ?? "an empty folder"}, where the agent runs commands with your rights.`);
    note(`Limits: ${dollars(options.maxUsd)} in all${spent}, and ${length(options.timeout)} a run.`);
    if (definition.arms.some(({ mode }) => mode === "coach")) {
      const rules = state.guidance.rules.map(
        (it) => it.id + (it.source === "observed" ? " (from your history)" : ""),
      );
      note(`Coach Mode's rules: ${rules.join(", ")}.`);
    }
    if (uncommitted.length > 0)
      warn(`The copies hold only the commit, and so lack ${uncommitted.join(" and ")}.`);
    if (definition.cases.length < FEWEST_FOR_A_VERDICT)
      warn(`A verdict needs ${FEWEST_FOR_A_VERDICT} cases.`);
  }

  /** @type {Observer["onModel"]} */
  onModel(arm, model) {
    const isRoleUnsaid = arm === this.#plan.definition.arms[0] && arm.name !== "baseline";
    note(`The arm ${arm.name}${isRoleUnsaid ? ", which is the baseline," : ""} uses ${model}.`);
  }

  /** @type {Observer["onResult"]} */
  onResult(arm, { caseId, score, isTimedOut }, { activeTime, costUsd, compactionCount }, spentUsd) {
    const place = `${String(++this.#done).padStart(String(this.#total).length)}/${this.#total}`;
    const checked = score === undefined ? "ended" : ["failed", "passed"][score];
    const compactions = compactionCount > 0 ? `, ${counted(compactionCount, "compaction")}` : "";
    const figures = `${activeTime}${compactions}, ${dollars(costUsd)} · ${dollars(spentUsd)} spent`;
    note(`${place}  ${caseId} (${arm.name}) ${isTimedOut ? "timed out" : checked}: ${figures}`);
    // After the first pair, there is still money to be saved by stopping.
    if (this.#done === 2 && this.#total > 2) this.warnOfBlindness();
  }

  /** Names what makes the arms come out alike whatever the change does, which looks like a change that did no harm. */
  warnOfBlindness() {
    const { definition, results } = this.#plan;
    const runs = definition.arms.flatMap((arm) => results.finished(arm));
    const noRun = this.#done < this.#total ? "So far, no run" : "No run";
    if (runs.some(({ score }) => score === 0) && !runs.some(({ score }) => score === 1))
      warn(`${noRun} has passed its check. Each check.log under ${join(results.path, "logs")} says why.`);

    const [first, second] = definition.arms.map(({ settings }) => settings?.compaction);
    if (!isDeepStrictEqual(first, second) && runs.every(({ compactionCount }) => compactionCount === 0)) {
      warn(
        `${noRun} has compacted, so the compaction setting is untried. ` +
          "Each run is a new session, and one case must grow its context that far.",
      );
    }
  }

  /** @type {Observer["onLimit"]} */
  onLimit(spentUsd) {
    const limit = dollars(this.#plan.options.maxUsd);
    this.#causes.push(
      `Stopped at the limit of ${limit}, with ${dollars(spentUsd)} spent. Raise --max-usd to go on.`,
    );
  }

  /** @type {Observer["onFault"]} */
  onFault(message) {
    this.#causes.push(message);
  }

  /** @type {Observer["onWarning"]} */
  onWarning(message) {
    if (!this.#warned.has(message)) warn(message);
    this.#warned.add(message);
  }
}
