// What the user asks and the scripted model does, session by session. A list of calls runs in parallel.

/** @import { ToolCall } from "@earendil-works/pi-ai" */

import { fauxToolCall } from "@earendil-works/pi-ai";
import { testOf } from "./project.js";

/** @param {string} command */
const bash = (command) => fauxToolCall("bash", { command });
/** @param {string} path */
const read = (path) => fauxToolCall("read", { path });
/** @param {string} path @param {string} content */
const write = (path, content) => fauxToolCall("write", { path, content });
/** @param {string} path @param {string} oldText @param {string} newText */
const edit = (path, oldText, newText) => fauxToolCall("edit", { path, edits: [{ oldText, newText }] });

/**
 * @typedef {object} Task
 * @property {string} prompt
 * @property {(ToolCall | ToolCall[])[]} turns
 * @property {string} answer
 * @property {boolean} [isHard] The model thinks before each turn.
 * @property {boolean} [meetsError] The provider is overloaded at first.
 * @property {boolean} [followsBreak] The user was away for longer than the provider keeps its cache.
 */

/** @type {Record<string, string>} The model of each session. */
export const MODELS = { rounding: "scripted-large", discounts: "scripted-large", release: "scripted-small" };

/** @type {Record<string, Task[]>} */
export const SESSIONS = {
  rounding: [
    {
      prompt: "What does this project do?",
      turns: [[bash("ls src test"), read("README.md"), read("package.json")]],
      answer: "It totals invoices, adds tax and stores them. Each module in src has a test.",
    },
    {
      prompt: "The tests fail. Find out why and fix it.",
      isHard: true,
      turns: [
        bash("npm test 2>&1 | tail -2"),
        bash("npm test 2>&1 | grep FAIL"),
        [read("src/money.js"), read("test/money.test.js")],
        edit("src/money.js", "Math.floor", "Math.round"),
        bash("npm test"),
      ],
      answer: "19.99 * 100 is just under 1999, and cents rounded it down. It now rounds to the nearest.",
    },
    {
      prompt: "Do we round down anywhere else?",
      turns: [bash('grep -rn "Math\\." src')],
      answer: "No. The only other rounding is in tax, to the nearest cent.",
    },
    {
      prompt: "Check everything and commit.",
      turns: [
        [bash("npm run lint"), bash("npm test"), bash("git diff --stat")],
        bash('git commit -qam "Round cents to the nearest"'),
      ],
      answer: "Lint and tests pass. Committed.",
    },
  ],
  discounts: [
    {
      prompt: "Add discounts to invoice lines.",
      isHard: true,
      turns: [
        [read("src/total.js"), read("test/total.test.js")],
        fauxToolCall("ask_user", { question: "Is a discount a percentage or a fixed amount?" }),
        write("src/discount.js", "export const discounted = (price, percent) => price * (1 - percent);\n"),
        write(
          "test/discount.test.js",
          testOf("discounted", "discount", "assert.equal(discounted(999, 10), 899);"),
        ),
        bash("npm test"),
        edit("src/discount.js", "1 - percent", "1 - percent / 100"),
        bash("npm test"),
        edit("src/discount.js", "price * (1 - percent / 100)", "Math.round(price * (1 - percent / 100))"),
        [bash("npm test"), bash("npm run lint")],
        bash("grep -rn price src"),
        read("src/line.js"),
        edit("src/line.js", "count = 1) => ({ name,", "count = 1, off = 0) => ({ name, off,"),
        bash("grep -rn 'total(' src test"),
        read("src/invoice.js"),
        edit("src/invoice.js", "total(lines)", "total(lines.map(lessDiscount))"),
        bash("grep -rn '^import' src"),
        edit(
          "src/invoice.js",
          "export function",
          'import { discounted } from "./discount.js";\n\nconst lessDiscount = (line) => ({ ...line, price: discounted(line.price, line.off) });\n\nexport function',
        ),
        bash("node --check src/invoice.js"),
        read("src/html.js"),
        edit("src/html.js", 'count }) => "<tr>" + [name,', 'count, off }) => "<tr>" + [name, off,'),
        read("src/csv.js"),
        edit("src/csv.js", '"count"]', '"count", "off"]'),
        bash("grep -rn count docs"),
        edit("docs/api.md", "price, count)", "price, count, off)"),
        bash("git diff --stat"),
      ],
      answer: "A line takes a percentage off, rounded to whole cents. The page and the export show it.",
    },
    {
      prompt: "Let callers choose the tax rate.",
      turns: [
        edit("src/tax.js", "net => Math.round(net * RATE)", "(net, rate = RATE) => Math.round(net * rate)"),
        read("src/tax.js"),
        edit("src/tax.js", "(net) => Math.round(net * RATE)", "(net, rate = RATE) => Math.round(net * rate)"),
        bash("npm test -- test/tax.test.js"),
        bash("grep -rn 'tax(' src"),
        read("src/customer.js"),
        edit("src/customer.js", '"GB") => ({ name,', '"GB", rate = 0.2) => ({ name, rate,'),
        read("src/quote.js"),
        edit("src/quote.js", "tax(net)", "tax(net, customer.rate)"),
        bash("grep -n 'tax' src/invoice.js"),
        edit("src/invoice.js", "tax(net)", "tax(net, customer.rate)"),
        bash("grep -rn '20%' docs README.md"),
        edit("docs/tax.md", "at 20%", "at the customer's rate, 20% by default"),
        bash("git diff -U0 docs"),
      ],
      answer: "Each customer has a rate, which is 20% by default. Invoices and quotes use it.",
    },
    {
      prompt: "Does the dev server still start?",
      followsBreak: true,
      turns: [fauxToolCall("bash", { command: "npm run dev", timeout: 10 }), read("scripts/dev.js")],
      answer: "It starts, and watches until it is stopped, so my call timed out.",
    },
    {
      prompt: "Commit that.",
      meetsError: true,
      turns: [
        bash("git status --short"),
        bash("git log --oneline -3"),
        bash('git add -A && git commit -qm "Add discounts and tax rates"'),
      ],
      answer: "Committed.",
    },
  ],
  release: [
    {
      prompt: "How big is the bundle, and does the build warn?",
      turns: [bash("npm run build 2>&1 | tail -1"), bash("npm run build 2>&1 | grep -i warning")],
      answer: "It is 1.2 kB, with one warning: save is never imported.",
    },
    {
      prompt: "Rename cents to toCents.",
      turns: [
        bash("grep -rn cents src test"),
        edit("src/money.js", "const cents", "const toCents"),
        bash("npm test 2>&1 | tail"),
        bash("sed -i.bak s/cents/toCents/g test/money.test.js && rm test/money.test.js.bak"),
        bash("npm test 2>&1 | tail"),
      ],
      answer: "Renamed, in the module and its test.",
    },
    {
      prompt: "Mention discounts in the README, and say what each module is for.",
      turns: [
        [read("README.md"), bash("cat src/*.js")],
        edit("README.md", "Totals, tax", "Totals, discounts, tax"),
        edit("src/total.js", "export", "// Adds up the lines of an invoice.\nexport"),
        edit("src/discount.js", "export", "// Takes a percentage off a price.\nexport"),
        edit("src/store.js", "export", "// Saves an invoice.\nexport"),
      ],
      answer: "Done.",
    },
    {
      prompt: "Get 0.4.0 ready.",
      turns: [
        [bash("git log --oneline"), edit("package.json", "0.3.0", "0.4.0")],
        [bash("npm run lint"), bash("npm run build"), bash("npm test")],
        bash('git commit -qam "Release 0.4.0" && git tag v0.4.0'),
      ],
      answer: "Lint, build and tests pass. The release is committed and tagged.",
    },
  ],
};
