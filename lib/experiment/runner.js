// Carries out an experiment's runs, within its limit on spending.

/** @import { RunLogs, Setup, Spending } from "../generated.js" */
/** @import { Arm, Case, Definition } from "./definition.js" */
/** @import { Result, Results, State } from "./results.js" */
/** @import { Site } from "./workspace.js" */

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { addon } from "../addon.js";
import { Fault, OutOfMoney, Refusal } from "./errors.js";
import { Pi } from "./pi.js";
import { Workspace } from "./workspace.js";

/** The pause before each further attempt. Pi has already waited out a provider's brief troubles. */
const RETRY_PAUSES_MS = [1_000, 4_000];
/** So many pairs in a row that end in a fault mean that the rest would too. */
const MAX_FAULTS_IN_A_ROW = 3;

/** The runs of one case that are still to be made, in order. @typedef {{task: Case, repeat: number, arms: Arm[]}} Pair */

/**
 * Where an experiment tells of its progress.
 *
 * @typedef {object} Observer
 * @property {(spentUsd: number, uncommitted: string[]) => void} onStart
 * @property {(arm: Arm, model: string) => void} onModel
 * @property {(arm: Arm, result: Result, spending: Spending, spentUsd: number) => void} onResult
 * @property {(spentUsd: number) => void} onLimit
 * @property {(message: string) => void} onFault Something was given up.
 * @property {(message: string) => void} onWarning
 */

/**
 * The arms alternate, so that a warm cache favours neither. Cases that were given up before come last, or they
 * could stop every invocation before it reached the rest.
 *
 * @param {Definition} definition
 * @param {number} repeats
 * @param {Results} results
 * @param {string[]} faultyCases
 * @returns {Pair[]}
 */
export function pendingPairs({ cases, arms }, repeats, results, faultyCases) {
  const done = new Set(
    arms.flatMap((arm) => results.finished(arm).map((run) => `${arm.name} ${run.repeat} ${run.caseId}`)),
  );
  const round = (/** @type {number} */ repeat) =>
    cases.map((task, index) => {
      const order = (index + repeat) % 2 === 1 ? arms : arms.toReversed();
      return { task, repeat, arms: order.filter(({ name }) => !done.has(`${name} ${repeat} ${task.id}`)) };
    });
  return Array.from({ length: repeats }, (_, index) => round(index + 1))
    .flat()
    .filter((pair) => pair.arms.length > 0)
    .sort((one, other) => faultyCases.indexOf(one.task.id) - faultyCases.indexOf(other.task.id));
}

export class Runner {
  #plan;
  #observer;

  /**
   * @param {{site: Site, results: Results, state: State, setup: Setup, command: string, maxUsd: number, spentUsd: number}} plan
   * @param {Observer} observer
   */
  constructor(plan, observer) {
    this.#plan = plan;
    this.#observer = observer;
    this.spentUsd = plan.spentUsd;
  }

  /**
   * Starts an arm's Pi without a prompt, and gives the model that would answer.
   *
   * @param {Case} task
   * @param {Arm} arm
   */
  async modelOf(task, arm) {
    const logs = { folder: join(this.#plan.site.scratch.folder, "run/sessions"), sessionId: randomUUID() };
    const { provider, id, thinkingLevel, isUsable } = await this.#withSetup(task, (workspace) =>
      this.#withPi(workspace, arm, logs, (pi) => pi.describe()).catch((error) => {
        throw error instanceof Fault ? new Refusal(`In the arm ${arm.name}, ${error.message}`) : error;
      }),
    );
    if (!isUsable) {
      throw new Refusal(
        `In the arm ${arm.name}, Pi has no model that it can use. \`pi --list-models\` shows yours.`,
      );
    }
    // Pi falls back on another model without a word.
    const { defaultModel = id, defaultProvider = provider } = arm.args?.includes("--model")
      ? {}
      : (arm.settings ?? {});
    if ((defaultModel ?? id) !== id || (defaultProvider ?? provider) !== provider) {
      throw new Refusal(
        `In the arm ${arm.name}, Pi would use ${provider}/${id}, and not the model of its settings.`,
      );
    }
    return `${provider}/${id}${thinkingLevel === "off" ? "" : `:${thinkingLevel}`}`;
  }

  /** Tries each different setup once, but for that of the first case. @param {Case[]} cases */
  async tryOtherSetups(cases) {
    const groups = Map.groupBy(cases, ({ setup, restore }) => JSON.stringify([setup, restore]));
    for (const [task] of [...groups.values()].slice(1)) await this.#withSetup(task, async () => {});
  }

  /** @param {Pair[]} pairs */
  async run(pairs) {
    let faultsInARow = 0;
    for (const { task, repeat, arms } of pairs) {
      try {
        for (const arm of arms)
          await this.#retrying(`${task.id} (${arm.name})`, () => this.#runOnce(task, arm, repeat));
        faultsInARow = 0;
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        this.#observer.onFault(error.message);
        const { state, results } = this.#plan;
        state.faultyCases = [...state.faultyCases.filter((id) => id !== task.id), task.id];
        results.saveState(state);
        if (++faultsInARow === MAX_FAULTS_IN_A_ROW) return;
      }
    }
  }

  /** @type {(task: Case, arm: Arm, repeat: number) => Promise<void>} */
  async #runOnce(task, arm, repeat) {
    const { site, results, setup, maxUsd } = this.#plan;
    if (this.spentUsd >= maxUsd) throw new OutOfMoney();
    /** @type {RunLogs | undefined} */
    let logs;
    const work = Workspace.use(site, task, async (workspace) => {
      logs = results.begin();
      const { isTimedOut } = await this.#withPi(workspace, arm, logs, (pi) => pi.prompt(task.prompt));
      const passes =
        task.check && !isTimedOut && (await workspace.passes(task.check, join(logs.folder, "check.log")));
      return {
        caseId: task.id,
        repeat,
        sessionId: logs.sessionId,
        score: task.check ? Number(passes) : undefined,
        isTimedOut,
      };
    });
    // The money is gone however the run has ended.
    await work.catch(() => {});
    const spending = await addon.spendingOfRuns({ setup, runs: logs ? [logs] : [] });
    this.spentUsd += spending.costUsd;
    if (spending.unpricedTokens > 0) {
      this.#observer.onWarning(
        `The arm ${arm.name} uses tokens that have no price, which --max-usd can't limit.`,
      );
    }
    const result = { ...(await work), compactionCount: spending.compactionCount };
    if (!logs || spending.taskCount === 0) throw new Fault("Pi left no log of it");
    results.finish(arm, logs, result);
    this.#observer.onResult(arm, result, spending, this.spentUsd);
  }

  /**
   * @template T
   * @param {Workspace} workspace
   * @param {Arm} arm
   * @param {RunLogs} logs
   * @param {(pi: Pi) => Promise<T>} work
   */
  #withPi(workspace, arm, logs, work) {
    const { command, state, maxUsd } = this.#plan;
    const orders = {
      logs,
      guidance: arm.mode === "coach" ? state.guidance.text : "",
      usdLeft: maxUsd - this.spentUsd,
    };
    return Pi.use({ command, args: arm.args ?? [], orders, launch: workspace.equip(arm) }, async (pi) => {
      const outcome = await work(pi);
      if (pi.dialogCount > 0) {
        this.#observer.onWarning(`An extension asks questions in the arm ${arm.name}. Each is cancelled.`);
      }
      return outcome;
    });
  }

  /**
   * @template T
   * @param {Case} task
   * @param {(workspace: Workspace) => Promise<T>} work
   */
  #withSetup(task, work) {
    return this.#retrying(task.id, () => Workspace.use(this.#plan.site, task, work));
  }

  /**
   * @template T
   * @param {string} name
   * @param {() => Promise<T>} attempt
   */
  async #retrying(name, attempt) {
    const { signal } = this.#plan.site;
    for (let failed = 0; ; failed++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        if (failed === RETRY_PAUSES_MS.length) {
          throw new Fault(`No result for ${name} in ${failed + 1} attempts, as ${error.message}`);
        }
        this.#observer.onWarning(`Trying ${name} again, as ${error.message}`);
        await sleep(RETRY_PAUSES_MS[failed], undefined, { signal });
      }
    }
  }
}
