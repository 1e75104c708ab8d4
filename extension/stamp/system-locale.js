// The locale that `locale: "system"` stands for.

/** Gives `undefined` where the runtime's own default is right. Node's follows the environment; Bun's doesn't. */
export function systemLocale() {
  return process.versions.bun && process.platform !== "win32" ? localeNamedBy(process.env) : undefined;
}

/**
 * Reads the variables that Node reads, in its order, and turns a name such as `de_DE.UTF-8` into a tag.
 *
 * @param {Record<string, string | undefined>} env
 */
export function localeNamedBy(env) {
  const name = env.LC_ALL || env.LC_MESSAGES || env.LANG || "";
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(name.replace(/[.@].*/, "").replaceAll("_", "-")).at(0);
  } catch {
    // Names such as `C` are no language tags.
    return undefined;
  }
}
