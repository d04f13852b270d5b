import { sinkCheck } from "./sink.js";

/** The first words of an SQL statement. In lower case it needs more, or English would match. */
function statement(within: string): string {
  const upper = `(?:SELECT\\s${within}{0,200}?\\bFROM|INSERT INTO|UPDATE\\s${within}{1,80}?\\sSET|DELETE FROM|DROP TABLE|(?:WHERE|AND) [\\w.]{1,40} (?:=|LIKE|IN)|ORDER BY)`;
  const lower = `(?:select (?:\\*|[\\w.,() ]{1,80}) from \\w{1,40} where|select \\* from|insert into \\w{1,40} ?\\(|update \\w{1,40} set \\w{1,40} ?=|delete from \\w{1,40} where)`;
  return `\\s{0,40}(?:${upper}|${lower})`;
}

/** A string that starts a statement, and has `then` before it ends or just after. */
function query(quote: string, then: string, prefix = ""): RegExp {
  const within = quote.length === 1 && quote !== "`" ? `[^${quote}\\n]` : `[^${quote.charAt(0)}]`;
  return new RegExp(`${prefix}${quote}${statement(within)}${within}{0,400}?(?:${then})`);
}

/** A statement joined to something that is neither another string nor a constant's name. */
function joined(quote: string, operator: string): RegExp {
  return query(quote, `${quote}\\s{0,80}${operator}\\s{0,80}[a-z_$(]`);
}

const CONCATENATED = [joined('"', "\\+"), joined("'", "\\+")];
const PYTHON_QUOTES = ['"""', '"', "'"];

export const builtQueries = sinkCheck({
  id: "SEC-13",
  title: "Built queries",
  summary: "A value is put into the text of an SQL query, rather than bound to it",
  patterns: {
    // A tag before a template, as in sql`…`, binds the values.
    js: [...CONCATENATED, query("`", "\\$\\{", "(?<![\\w>)])")],
    python: [
      ...CONCATENATED,
      ...PYTHON_QUOTES.map((quote) => query(quote, "\\{", "\\bf")),
      ...PYTHON_QUOTES.map((quote) => query(quote, `${quote}\\s{0,80}(?:% |\\.format\\()`)),
    ],
    go: [
      joined('"', "\\+"),
      joined("`", "\\+"),
      ...['"', "`"].map((quote) => query(quote, "%[sv]", "\\bSprintf\\(\\s{0,80}")),
    ],
    java: [joined('"', "\\+"), query('"', "%s|\\$\\{?[a-z]")],
    rust: [query('"', "\\{", "\\bformat!\\(\\s{0,80}")],
    c: [query('"', "%s")],
    php: [joined('"', "\\."), joined("'", "\\."), query('"', "\\$[a-z_]")],
    ruby: [query('"', "#\\{"), /\.(?:where|having|order|joins)\("[^"\n]{0,200}#\{/],
    braces: [joined('"', "\\+"), query('"', "\\{", "\\$")],
  },
});
