const TABLE_EXTENSION = /\.(json|arb|ya?ml|toml|properties|ftl|strings|xml|resx|[jt]s|php)$/;
const DEFAULT_TABLE_EXTENSION = /\.(json|properties|xml|resx)$/;
/** A language, perhaps with a script and a region: `de`, `pt-BR`, `zh_Hans_CN`, `es-rMX`. */
const LOCALE =
  /(?<=^|[/_.-])([a-z]{2})(?:[-_](?:[A-Z][a-z]{3}|r?[A-Z]{2}|\d{3}|(?:cn|tw|hk|br|us|gb)(?=[/.]))){0,2}(?=[/.])/g;
/** A locale that is added to a name, as in `values-de` or `messages_de.properties`. */
const DEFAULT_VARIANT = /[-_.]\{locale\}/;

/** Where a table stands in a set of them. */
export interface Variant {
  /** The path with `{locale}` for the part that varies. */
  family: string;
  language: string;
}

/** Each way to read a path as that of a translation. `de/app.json` has the family `{locale}/app.json`. */
export function variantsOf(path: string, isLanguage: (code: string) => boolean): Variant[] {
  if (!TABLE_EXTENSION.test(path)) return [];
  return [...path.matchAll(LOCALE)].flatMap(({ 0: locale, 1: language = "", index }) => {
    const family = `${path.slice(0, index)}{locale}${path.slice(index + locale.length)}`;
    return isLanguage(language) ? [{ family, language }] : [];
  });
}

/** The table that names no locale and that the others fall back on, such as `messages.properties`. */
export function defaultTableOf(family: string): string | undefined {
  return DEFAULT_VARIANT.test(family) ? family.replace(DEFAULT_VARIANT, "") : undefined;
}

/** Whether a file names a locale, or is of a format in which the default table need not. */
export function mayBeTable(path: string): boolean {
  return DEFAULT_TABLE_EXTENSION.test(path) || variantsOf(path, () => true).length > 0;
}

/** Tells the codes of ISO 639-1 from other pairs of letters, such as `db` and `ui`. */
export function languageTest(): (code: string) => boolean {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const known = new Map<string, boolean>();
  return (code) => {
    if (!known.has(code)) known.set(code, names.of(code) !== undefined);
    return known.get(code) === true;
  };
}
