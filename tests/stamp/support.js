// What the stamp tests and the keystroke benchmark share.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, packageRoot } from "../support/pi.js";

export const stampExtension = join(packageRoot, "extension/stamp/index.js");
export const readFixture = (name) => readFileSync(join(packageRoot, "tests/fixtures/stamp", name), "utf8");
export const EVERYTHING_ON = {
  timeZone: "UTC",
  responseTiming: "detailed",
  assistantMetadata: "expanded",
  toolStamps: true,
};

/** A scratch Pi home with these stamp settings, or with no settings file. */
export async function stampScratch(t, settings, options) {
  const scratch = await createScratch(t, options);
  const settingsPath = join(scratch.agentDir, "pi-stamp.json");
  if (settings) scratch.write(settingsPath, settings);
  return {
    ...scratch,
    settingsPath,
    /** The data of the stamps in the newest session. */
    stamps: () =>
      scratch.sessionEntries().flatMap((entry) => (entry.customType === "pi-stamp" ? [entry.data] : [])),
  };
}

export const stampEntry = (data) => ({ type: "custom", customType: "pi-stamp", data });
export const messageEntry = (role, content, fields) => ({
  type: "message",
  message: { role, content, timestamp: 0, ...fields },
});
export const textContent = (text) => [{ type: "text", text }];

/** Saves entries as a session of one branch, and returns the arguments with which Pi resumes it. */
export function sessionArgs(scratch, entries) {
  const timestamp = new Date(0).toISOString();
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: scratch.project };
  const linked = entries.map((entry, at) => ({
    ...entry,
    id: `e${at}`,
    parentId: at ? `e${at - 1}` : null,
    timestamp,
  }));
  const text = [header, ...linked].map((entry) => `${JSON.stringify(entry)}\n`).join("");
  return ["--session", scratch.write(`${header.id}.jsonl`, text)];
}

/** The screen's lines, without blank ones or margins. */
export const rowsOf = (screen) =>
  screen
    .split("\n")
    .map((row) => row.trim())
    .filter(Boolean);

/** Whether each wanted row, a string or a pattern, is on the screen and below the one before. */
export function showsInOrder(screen, wanted) {
  const left = [...wanted];
  for (const row of rowsOf(screen)) {
    if (left[0] instanceof RegExp ? left[0].test(row) : left[0] === row) left.shift();
  }
  return left.length === 0;
}

/** Pi refuses /reload while it is still working. */
export const waitUntilIdle = (tui) => tui.waitFor((screen) => !screen.includes("Working"));
