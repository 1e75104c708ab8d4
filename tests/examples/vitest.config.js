// The example's own config, with a scripted model.

import { join } from "node:path";
import example from "../../examples/ai-sdk/vitest.config.js";

export default {
  root: join(import.meta.dirname, "../../examples/ai-sdk"),
  test: { ...example.test, cache: false, setupFiles: [join(import.meta.dirname, "scripted-provider.js")] },
};
