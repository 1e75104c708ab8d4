// Puts Coach Mode's guidance into the system prompt, exactly once.

/** @import { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent" */

export const SECTION = "tool_economy";

/** @param {string} prompt */
const withoutSection = (prompt) =>
  prompt.replace(/\n{0,2}<tool_economy>\n.*(?:\n- .*)+\n<\/tool_economy>/g, "");

/**
 * A section reaches the model as a patch, if the model takes those. But Pi ignores sections once an
 * earlier extension has replaced the whole prompt.
 *
 * A child's prompt may be a copy of its parent's, section and all. That section goes, so that the child gets
 * just what its trace says it got.
 *
 * @param {BeforeAgentStartEvent} event
 * @param {string} guidance May be empty.
 */
export function setGuidance({ systemPromptOptions: options }, guidance) {
  options.customPrompt &&= withoutSection(options.customPrompt);
  options.appendSystemPrompt &&= withoutSection(options.appendSystemPrompt);
  // A parent whose prompt was replaced passes the guidance on as bare text.
  const lacks = (prompt = "") => guidance !== "" && !prompt.includes(guidance);
  if (lacks(options.customPrompt) && lacks(options.appendSystemPrompt)) options.sections[SECTION] = guidance;
  if (options.forceSystemPrompt === undefined) return undefined;
  const forced = withoutSection(options.forceSystemPrompt);
  return { systemPrompt: lacks(forced) ? `${forced}\n\n${guidance}` : forced };
}
