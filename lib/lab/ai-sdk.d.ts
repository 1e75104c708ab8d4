/** Records the turns and tool calls of the AI SDK's `generateText`, `streamText` and agents. */

import type { LanguageModelUsage, Telemetry } from "ai";
import type { FailureCause, LabRecorder } from "./index.js";

export interface RecordOptions {
  /**
   * Says whether what a tool returned is a failure, and may name the cause. A tool that throws has always failed.
   */
  isFailure?:
    | ((output: unknown, call: { toolName: string; input: unknown }) => boolean | FailureCause)
    | undefined;
  /** Gives the price of a turn in US dollars. Without it, only a model on the price list has a cost. */
  costOf?: ((usage: LanguageModelUsage, modelId: string) => number | undefined) | undefined;
}

/**
 * Gives an integration to pass as `telemetry: { integrations: recordTo(recorder) }`. It sends nothing anywhere.
 * One recorder takes one run at a time.
 */
export function recordTo(recorder: LabRecorder, options?: RecordOptions): Telemetry;
