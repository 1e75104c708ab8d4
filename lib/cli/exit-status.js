/** What the command exits with, unless it has succeeded. */
export const EXIT_STATUS = { noTasks: 1, usage: 2, breach: 3, unjudged: 4 };
