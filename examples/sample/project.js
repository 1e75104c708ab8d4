// The project that the sample's agent works on. Its slow steps sleep, in place of a database and a bundler.

/** @param {string} name @param {string} from @param {string} body */
export const testOf = (name, from, body) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${from}.js";

test("${name}", async () => {
  ${body}
});
`;

/** @param {number} ms @param {string} said */
const slowScript = (ms, said) => `setTimeout(() => console.log(${JSON.stringify(said)}), ${ms});\n`;

const scripts = {
  test: "node scripts/test.js",
  lint: "node scripts/lint.js",
  build: "node scripts/build.js",
  dev: "node scripts/dev.js",
};

export const FILES = {
  "package.json": JSON.stringify({ name: "invoices", version: "0.3.0", type: "module", scripts }, null, 2),
  "README.md": "# Invoices\n\nTotals, tax and storage for invoices.\n",
  "src/money.js": "export const cents = (amount) => Math.floor(amount * 100);\n",
  "src/tax.js": "const RATE = 0.2;\nexport const tax = (net) => Math.round(net * RATE);\n",
  "src/total.js":
    "export const total = (lines) => lines.reduce((sum, line) => sum + line.price * line.count, 0);\n",
  "src/store.js":
    "export const save = (invoice) => new Promise((done) => setTimeout(done, 4600, invoice));\n",
  "src/line.js":
    "export const line = (name, price, count = 1) => ({ name, price, count });\nexport const isFree = ({ price }) => price === 0;\n",
  "src/invoice.js":
    'import { tax } from "./tax.js";\nimport { total } from "./total.js";\n\nexport function invoice(customer, lines) {\n  const net = total(lines);\n  return { customer, lines, net, tax: tax(net) };\n}\n',
  "src/quote.js":
    'import { tax } from "./tax.js";\n\nexport const quote = (customer, net) => ({ customer, gross: net + tax(net), validDays: 30 });\n',
  "src/customer.js":
    'export const customer = (name, country = "GB") => ({ name, country });\nexport const isAbroad = ({ country }) => country !== "GB";\n',
  "src/html.js":
    'const cell = (value) => "<td>" + value + "</td>";\nexport const row = ({ name, price, count }) => "<tr>" + [name, price, count].map(cell).join("") + "</tr>";\n',
  "src/csv.js":
    'const COLUMNS = ["name", "price", "count"];\nexport const csv = (lines) => [COLUMNS, ...lines.map((line) => COLUMNS.map((key) => line[key]))].join("\\n");\n',
  "docs/api.md":
    "# API\n\n`line(name, price, count)` makes a line.\n`invoice(customer, lines)` totals the lines and adds tax.\n`csv(lines)` exports them.\n",
  "docs/tax.md": "# Tax\n\nEvery invoice and quote is taxed at 20%, and rounded to the nearest cent.\n",
  "test/money.test.js": testOf("cents", "money", "assert.equal(cents(19.99), 1999);"),
  "test/tax.test.js": testOf("tax", "tax", "assert.equal(tax(1000), 200);"),
  "test/total.test.js": testOf("total", "total", "assert.equal(total([{ price: 250, count: 2 }]), 500);"),
  "test/store.test.js": testOf("save", "store", "assert.deepEqual(await save({ id: 1 }), { id: 1 });"),
  "scripts/test.js": `import { run } from "node:test";
const files = process.argv.slice(2);
for await (const { type, data } of run(files.length ? { files } : { globPatterns: ["test/*.js"] })) {
  if (type === "test:pass") console.log("PASS", data.name);
  if (type === "test:fail") console.log("FAIL", data.name, data.details.error.message.split("\\n")[2]);
  if (type === "test:fail") process.exitCode = 1;
}
`,
  "scripts/lint.js": slowScript(2100, "No problems."),
  "scripts/build.js": slowScript(5400, "warning: save is never imported\nbundled 4 modules\nsize: 1.2 kB"),
  "scripts/dev.js": 'console.log("Watching for changes...");\nsetInterval(() => {}, 1000);\n',
};
