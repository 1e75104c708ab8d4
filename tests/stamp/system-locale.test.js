import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { localeNamedBy } from "../../extension/stamp/system-locale.js";

const NODES_DEFAULT = ["-p", "new Intl.DateTimeFormat().resolvedOptions().locale"];

test("the locale that is worked out for Bun is the one that Node picks", {
  skip: process.platform !== "linux",
}, () => {
  for (const [env, tag] of [
    [{ LANG: "de_DE.UTF-8" }, "de-DE"],
    [{ LANG: "ja" }, "ja"],
    [{ LANG: "de_DE.UTF-8", LC_MESSAGES: "pt_BR" }, "pt-BR"],
    [{ LANG: "de_DE.UTF-8", LC_MESSAGES: "pt_BR", LC_ALL: "fr_FR.UTF-8" }, "fr-FR"],
  ]) {
    assert.equal(localeNamedBy(env), tag);
    assert.equal(execFileSync(process.execPath, NODES_DEFAULT, { env, encoding: "utf8" }).trim(), tag);
  }
});

test("a modifier and an empty variable are passed over", () => {
  assert.equal(localeNamedBy({ LC_ALL: "", LANG: "de_AT@euro" }), "de-AT");
});

test("a name that is no language leaves the runtime's default", () => {
  for (const LANG of [undefined, "", "C", "C.UTF-8", "POSIX", "no such thing", "/usr/lib/locale/x"])
    assert.equal(localeNamedBy({ LANG }), undefined, LANG);
});
