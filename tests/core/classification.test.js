// Prompts, tools other than the shell, and results. native/core/tests has the shell's tables.

import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import { recordTask } from "../support/tasks.js";

const callOf = (toolName, input, more) => recordTask([{ toolName, input, ...more }]).calls[0];

test("a prompt has an intent when it asks for exactly one source", () => {
  for (const [prompt, intent] of [
    ["Look it up online", "web"],
    ["Check the OFFICIAL DOCS", "web"],
    ["See https://example.com/a", "web"],
    ["How many rows are in the DB?", "database"],
    ["Ask Postgres", "database"],
    ["in supabase", "database"],
    ["Search the codebase", "repository"],
    ["Read the source code", "repository"],
    ["in this repo.", "repository"],
    ["Write a report on dbus", undefined],
    ["Compare the repo with the database", undefined],
    ["", undefined],
    [`${" ".repeat(32_760)} repo`, "repository"],
    [`${" ".repeat(32_768)} repo`, undefined],
  ]) {
    assert.equal(recordTask([], { prompt }).intent, intent, prompt.trim());
  }
  assert.equal(recordTask([], { prompt: "in the repo", intent: "web" }).intent, "web");
});

test("Pi's file tools are scoped by their path, whatever action they carry", () => {
  for (const [toolName, input, expected] of [
    ["read", { path: "src/a.js", action: "delete" }, "read targeted false"],
    ["ls", {}, "read project false"],
    ["ls", undefined, "read project false"],
    ["grep", { pattern: "/", path: "/project/" }, "search project false"],
    ["grep", { path: "@/etc" }, "search outside false"],
    ["find", { path: "../project-two" }, "search outside false"],
    ["find", { path: "/" }, "search root false"],
    ["find", { path: homedir() }, "search root false"],
    ["find", { path: "~" }, "search root false"],
    ["edit", { path: "a", action: "read" }, "mutate targeted true"],
    ["write", { content: "x".repeat(100_000), path: "/tmp/a" }, "mutate outside true"],
  ]) {
    const { family, operation, scope, mutates } = callOf(toolName, input);
    assert.equal(`${family} ${operation} ${scope} ${mutates}`, `repository ${expected}`);
  }
});

test("a custom tool's family comes from its name, and its operation from its action or verb", () => {
  for (const [toolName, input, expected] of [
    ["browser_read", {}, "browser_read web read false"],
    ["web_search", { query: "how to delete a branch" }, "web_search web search false"],
    ["linear_get", {}, "linear_get issues read false"],
    ["supabase_query", { query: "select 1" }, "supabase_query database query false"],
    ["supabase_query", { query: "DELETE FROM a" }, "supabase_query database query true"],
    ["mcp__postgres__query", { sql: "update a set b = 1" }, "mcp__postgres__query database query true"],
    ["browser", { action: "click" }, "browser web interact true"],
    ["linear_get", { action: "zorble" }, "linear_get issues unknown true"],
    ["mark_as_read", {}, "mark_as_read other mutate true"],
    ["graphql_query", { query: "mutation { drop }" }, "graphql_query other query true"],
    ["zorble", {}, "zorble other unknown true"],
    ["Browser Read!", {}, "web web read false"],
    ["x".repeat(65), {}, "other other unknown true"],
  ]) {
    const call = callOf(toolName, input);
    assert.equal(`${call.toolName} ${call.family} ${call.operation} ${call.mutates}`, expected);
    assert.ok(!("scope" in call));
  }
});

test("a result is empty only when the whole of it says nothing", () => {
  const text = (...texts) => ({ content: texts.map((text) => ({ type: "text", text })) });
  const kinds = {
    empty: [
      null,
      "",
      " \n",
      "[]",
      "null",
      [],
      {},
      text(),
      text("", " "),
      { content: "" },
      text("(no output)"),
      "(empty directory)",
      "No matches found\n",
      text("No files found matching pattern"),
    ],
    nonempty: [
      "0",
      0,
      false,
      "No matches found in a, but three in b",
      text("", "a"),
      ["a"],
      [{ id: 1 }],
      { rows: 2 },
      new Map(),
      { content: [{ type: "image", data: "AAAA" }] },
      `${" ".repeat(5_000)}end`,
    ],
    unknown: [
      () => {},
      new Proxy({}, {}),
      {
        get content() {
          return "";
        },
      },
      {
        content: [
          {
            get text() {
              return "";
            },
          },
        ],
      },
      `${" ".repeat(4_000)}a${" ".repeat(4_000)}`,
      text(...Array(256).fill(""), "a"),
    ],
  };
  for (const [kind, results] of Object.entries(kinds)) {
    for (const [index, result] of results.entries())
      assert.equal(callOf("read", {}, { result }).resultKind, kind, `${kind} ${index}`);
  }
  assert.equal(callOf("read", {}, { result: "", isError: true }).resultKind, "error");
});
