// Claude Code's and Codex's logs of the same tasks as Pi's.

import { START } from "../support/tasks.js";
import { callsOf, PROMPT } from "./workload.js";

export const TASKS = 20;
const THINKING = PROMPT.repeat(3);

/** Gives a log's lines, and a function that adds one after some time. */
function log(serial) {
  const lines = [];
  let now = START + serial * 7_200_000;
  function add(ms, row) {
    now += ms;
    lines.push(`${JSON.stringify({ timestamp: new Date(now), ...row })}\n`);
  }
  return { lines, add };
}

export function claudeCodeText(serial) {
  const { lines, add } = log(serial);
  const session = {
    isSidechain: false,
    userType: "external",
    cwd: "/project",
    sessionId: `session-${serial}`,
  };
  function message(ms, type, message, rest) {
    const ids = { parentUuid: `${serial}-${lines.length - 1}`, uuid: `${serial}-${lines.length}` };
    add(ms, { ...ids, ...session, version: "2.1.200", type, message: { role: type, ...message }, ...rest });
  }
  const usage = { input_tokens: 12, cache_read_input_tokens: 31_000, output_tokens: 140 };
  const block = (ms, id, block) =>
    message(
      ms,
      "assistant",
      {
        id,
        model: "claude-sonnet-4-5",
        content: [block],
        stop_reason: "tool_use",
        usage,
      },
      { requestId: `req_${id}` },
    );
  for (let task = 0; task < TASKS; task++) {
    message(30_000, "user", { content: PROMPT });
    for (const { callId, toolName, input, ms, result, isError } of callsOf(task)) {
      const [name, content] = [toolName[0].toUpperCase() + toolName.slice(1), result.content[0].text];
      const { path, ...rest } = input;
      block(1_500, `msg_${serial}_${callId}`, { type: "thinking", thinking: THINKING });
      block(1_500, `msg_${serial}_${callId}`, {
        type: "tool_use",
        id: callId,
        name,
        input: { file_path: path, ...rest },
      });
      // Claude Code writes each result twice.
      const answer = { type: "tool_result", tool_use_id: callId, content, is_error: isError };
      message(ms, "user", { content: [answer] }, { toolUseResult: { stdout: content, stderr: "" } });
    }
    block(4_000, `msg_${serial}_${task}`, { type: "text", text: "Done." });
  }
  return lines.join("");
}

export function codexText(serial) {
  const { lines, add } = log(serial);
  const event = (ms, payload) => add(ms, { type: "event_msg", payload });
  const item = (ms, payload) => add(ms, { type: "response_item", payload });
  const last_token_usage = { input_tokens: 31_012, cached_input_tokens: 31_000, output_tokens: 140 };
  const total_token_usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  add(0, { type: "session_meta", payload: { id: `session-${serial}`, cwd: "/project", source: "cli" } });
  for (let task = 0; task < TASKS; task++) {
    event(30_000, { type: "task_started", turn_id: `${serial}-${task}` });
    add(0, { type: "turn_context", payload: { cwd: "/project", model: "gpt-5.4", effort: "medium" } });
    event(0, { type: "user_message", message: PROMPT });
    for (const { callId: call_id, toolName, input, ms, result, isError } of callsOf(task)) {
      item(1_500, { type: "reasoning", summary: [], encrypted_content: btoa(THINKING.repeat(3)) });
      if (toolName === "bash" || toolName === "read") {
        const cmd = input.command ?? `sed -n 1,200p ${input.path}`;
        const text = JSON.stringify({ cmd, workdir: "/project", yield_time_ms: 1_000 });
        item(1_500, { type: "function_call", name: "exec_command", arguments: text, call_id });
      } else {
        const patch = `*** Begin Patch\n*** Update File: ${input.path}\n${input.content ?? input.edits[0].newText}`;
        item(1_500, { type: "custom_tool_call", name: "apply_patch", input: patch, call_id });
      }
      const header = `Chunk ID: 1\nWall time: ${ms / 1_000} seconds\nProcess exited with code ${Number(isError)}`;
      item(ms, {
        type: "function_call_output",
        call_id,
        output: `${header}\nOutput:\n${result.content[0].text}`,
      });
      for (const key in last_token_usage) total_token_usage[key] += last_token_usage[key];
      event(0, { type: "token_count", info: { total_token_usage, last_token_usage } });
    }
    event(4_000, { type: "task_complete", last_agent_message: "Done." });
  }
  return lines.join("");
}
