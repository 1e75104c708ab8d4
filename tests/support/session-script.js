// Writes a Pi session file entry by entry, for the cases that a real Pi can't be made to write on demand.

import { jsonLines, START } from "./tasks.js";

export class Script {
  entries = [];
  #serial = 0;

  /** With `isTimed: false`, it is written as by a Pi before 1.1. */
  constructor({ id = "session", cwd = "/project", at = START, isTimed = true } = {}) {
    Object.assign(this, { now: at, isTimed });
    this.entries.push({ type: "session", version: 3, id, timestamp: new Date(at).toISOString(), cwd });
  }

  wait(ms) {
    this.now += ms;
    return this;
  }

  entry(type, fields) {
    this.entries.push({
      type,
      id: `e${++this.#serial}`,
      timestamp: new Date(this.now).toISOString(),
      ...fields,
    });
    return this;
  }

  /** `ago` is how long before its entry the message itself began. */
  #message(message, ago = 0) {
    return this.entry("message", { message: { ...message, timestamp: this.now - ago } });
  }

  user(text = "Go", { ago } = {}) {
    return this.#message({ role: "user", content: [{ type: "text", text }] }, ago);
  }

  /** A response that takes `ms`. Each call is `[id, name, arguments]`. */
  asks(calls, { ms = 0, stopReason = "toolUse", ...more } = {}) {
    const content = calls.map(([id, name, input]) => ({ type: "toolCall", id, name, arguments: input }));
    return this.wait(ms).#message(
      { role: "assistant", content, stopReason, ...(this.isTimed && { durationMs: ms }), ...more },
      ms,
    );
  }

  answer(options) {
    return this.asks([], { stopReason: "stop", ...options });
  }

  result(toolCallId, durationMs, { text = "ok", isError = false, ...more } = {}) {
    const content = [{ type: "text", text }];
    return this.#message({
      role: "toolResult",
      toolCallId,
      content,
      isError,
      ...(this.isTimed && { durationMs }),
      ...more,
    });
  }

  /** A response with one call, then its result. Every such call has the same id. */
  call(name, input, ms, more) {
    return this.asks([["call", name, input]])
      .wait(ms)
      .result("call", ms, more);
  }

  bash(command, ms, more) {
    return this.call("bash", { command }, ms, more);
  }

  text() {
    return jsonLines(this.entries);
  }
}
