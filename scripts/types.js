// `npm run types`: rewrites lib/generated.d.ts from the Rust types.

import { runOrExit } from "./run.js";

const env = { ...process.env, UPDATE_TYPES: "1" };
runOrExit(
  "cargo",
  ["test", "--workspace", "--exclude", "tooltime-addon", "--test", "typescript", "--quiet"],
  { env },
);
