// `pi-tooltime report` as a whole process, on Claude Code's and Codex's logs.

import { claudeCodeText, codexText, TASKS } from "./agent-logs.js";
import { benchReport, writeLogs } from "./whole-process.js";

await benchReport("1 GB of Claude Code logs", 0.5, writeLogs(claudeCodeText, TASKS));
await benchReport("1 GB of Codex logs", 0.5, writeLogs(codexText, TASKS));
