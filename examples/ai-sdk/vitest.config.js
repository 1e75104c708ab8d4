// An agent's run takes minutes, and these files are not unit tests, so they have a name of their own.

export default { test: { include: ["*.eval.js"], testTimeout: 600_000 } };
