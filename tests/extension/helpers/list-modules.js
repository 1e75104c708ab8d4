// Notes each module that is loaded after it. `/modules` tells their URLs.

import { registerHooks } from "node:module";

export default function listModules(pi) {
  const urls = [];
  registerHooks({
    load(url, context, nextLoad) {
      urls.push(url);
      return nextLoad(url, context);
    },
  });
  pi.registerCommand("modules", { handler: async (_args, ctx) => ctx.ui.notify(JSON.stringify(urls)) });
}
