// An OpenAI-compatible streaming server on loopback that answers from a queue.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {object} Reply
 * @property {string} [text]
 * @property {string} [thinking]
 * @property {{name: string, args?: object, id?: string}[]} [tools] Sibling calls, which Pi runs in parallel.
 * @property {Promise<unknown>} [after] Nothing is sent until this settles.
 * @property {number} [delayMs] Wait before the first content.
 * @property {number} [finishDelayMs] Wait between the content and the end of the stream.
 * @property {number} [status] Answer with this HTTP error instead.
 * @property {string} [error] That error's message.
 * @property {boolean} [hang] Send the content, if any, and never finish.
 * @property {string} [finishReason]
 * @property {string} [model] The model that the response claims to come from.
 * @property {{input?: number, cached?: number, output?: number}} [usage] `cached` is a part of `input`.
 */

export async function startScriptedModel() {
  /** @type {Reply[]} */
  const queue = [];
  /** @type {string[]} */
  const requests = [];
  /** @type {((request: any) => Reply) | undefined} */
  let decide;
  let meter;
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    requests.push(body);
    // Pi does not retry a 400, so a script that runs out fails at once.
    const next = () => queue.shift() ?? decide?.(JSON.parse(body)) ?? { status: 400 };
    const reply = meter ? meter.answer(JSON.parse(body), next) : next();
    await answer(response, { model: JSON.parse(body).model, ...reply }, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** Raw request bodies, oldest first. */
    requests,
    /** Queues replies; a string is a text reply. @param {...(Reply | string)} replies */
    reply(...replies) {
      queue.push(...replies.map((reply) => (typeof reply === "string" ? { text: reply } : reply)));
    },
    /** Has a function answer each request that finds the queue empty. @param {typeof decide} answerer */
    replyWith(answerer) {
      decide = answerer;
    },
    /** From now on the usage is what this `Meter` counts. */
    useMeter(own) {
      meter = own;
      return own;
    },
    /** Drops the replies that were not asked for. */
    clear: () => void queue.splice(0),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/** A scripted call of Pi's bash tool. */
export const bash = (command) => ({ name: "bash", args: { command } });

async function answer(response, reply, serial) {
  await reply.after;
  await sleep(reply.delayMs ?? 0, undefined, { ref: false });
  if (reply.status) {
    response.writeHead(reply.status, { "content-type": "application/json" });
    response.end(JSON.stringify({ error: { message: reply.error ?? "scripted error" } }));
    return;
  }

  response.writeHead(200, { "content-type": "text/event-stream" });
  const send = (delta, finish_reason = null, usage = undefined) => {
    const choices = [{ index: 0, delta, finish_reason }];
    const chunk = { id: `resp_${serial}`, model: reply.model, choices, usage };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  send({ role: "assistant" });
  if (reply.thinking) send({ reasoning_content: reply.thinking });
  if (reply.text) send({ content: reply.text });
  for (const [index, { name, args = {}, id = `call_${serial}_${index}` }] of (reply.tools ?? []).entries()) {
    const call = { name, arguments: JSON.stringify(args) };
    send({ tool_calls: [{ index, id, type: "function", function: call }] });
  }
  if (reply.hang) return;

  await sleep(reply.finishDelayMs ?? 0, undefined, { ref: false });
  const { input = 1000, cached = 0, output = 50 } = reply.usage ?? {};
  const usage = {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  send({}, reply.finishReason ?? (reply.tools ? "tool_calls" : "stop"), usage);
  response.end("data: [DONE]\n\n");
}
