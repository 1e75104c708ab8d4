// One invocation of an experiment, from its plan to its traces.

/** @import { Lack } from "../generated.js" */
/** @import { Plan } from "./plan.js" */
/** @import { Observer } from "./runner.js" */

import { addon } from "../addon.js";
import { Fault, OutOfMoney, Refusal } from "./errors.js";
import { findPi } from "./pi.js";
import { Runner } from "./runner.js";
import { openScratch } from "./scratch.js";
import { trustOfCopy } from "./trust.js";
import { takeSnapshot } from "./workspace.js";

/**
 * Makes the runs that are left, until they are done or something stops them. The observer is told what did.
 *
 * @param {Plan} plan
 * @param {Observer} observer
 * @param {AbortSignal} signal
 */
export async function makeRuns(plan, observer, signal) {
  const { options, setup, definition, repository, results, state, agentDir } = plan;
  const [{ arms }, { maxUsd, timeout }, command] = [definition, options, findPi()];
  const isTrusted = await trustOfCopy(plan.isTrusted, { arms, repository, agentDir });
  // The Pi of a killed invocation has ended by the time that this returns, so the logs are final.
  const scratch = await openScratch(results.folder, results.guardLock);
  try {
    const earlier = [...arms.flatMap((arm) => results.finished(arm)), ...results.unfinished()];
    const { costUsd: spentUsd } = await addon.spendingOfRuns({ setup, runs: earlier });
    observer.onStart(spentUsd, (await repository?.uncommitted()) ?? []);
    if (spentUsd >= maxUsd) return observer.onLimit(spentUsd);

    const site = { scratch, repository, agentDir, isTrusted, timeoutMs: timeout, signal };
    const runner = new Runner({ site, results, state, setup, command, maxUsd, spentUsd }, observer);
    takeSnapshot(site, arms);
    await rehearse(plan, runner, observer);
    results.saveState(state);
    await runner.run(plan.pairs).catch((error) => {
      if (!(error instanceof OutOfMoney)) throw error;
      observer.onLimit(runner.spentUsd);
    });
  } catch (error) {
    if (error instanceof Fault)
      observer.onFault(`${error.message}. It stopped before any request to a model.`);
    else if (!signal.aborted) throw error;
  } finally {
    await scratch.close();
  }
}

/**
 * Tries all that costs nothing: each arm's Pi, and at the outset each setup.
 *
 * @type {(plan: Plan, runner: Runner, observer: Observer) => Promise<void>}
 */
async function rehearse({ definition: { cases, arms }, state, results, isResumed }, runner, observer) {
  // A case that has run before is known to set up.
  const [earlier] = arms.flatMap((arm) => results.finished(arm));
  const task = cases.find(({ id }) => id === earlier?.caseId) ?? cases[0];
  for (const arm of arms) {
    const [first, model] = [state.models[arm.name], await runner.modelOf(task, arm)];
    if (isResumed && first !== model) {
      const remedy = "Set that back, or give another --out.";
      throw new Refusal(`The arm ${arm.name} began with ${first}, and Pi would now use ${model}. ${remedy}`);
    }
    state.models[arm.name] = model;
    observer.onModel(arm, model);
  }
  if (!isResumed) await runner.tryOtherSetups(cases);
}

/**
 * Writes each arm's traces anew from its logs. An arm with no result has no file.
 *
 * @param {Plan} plan
 * @returns {Promise<{paths: string[], unread: string[], lacks: Lack[]}>} `unread` says what was wrong with the logs.
 */
export async function saveTraces({ setup, definition, results, state: { guidance } }) {
  const [paths, unread, lacks] = /** @type {[string[], string[], Lack[]]} */ ([[], [], []]);
  const coached = { version: guidance.policyVersion, ruleIds: guidance.rules.map(({ id }) => id) };
  for (const arm of definition.arms) {
    const policy = arm.mode === "coach" ? coached : undefined;
    const traces = await addon.tracesOfArm({ setup, runs: results.finished(arm), policy });
    if (traces.lines) paths.push(results.saveTraces(arm, traces.lines));
    unread.push(...traces.warnings);
    lacks.push(...traces.lacks);
  }
  return { paths, unread, lacks };
}
