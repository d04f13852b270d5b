// REF-03: finds a switch or a table that handles every value of a type except a new one.
import type { Predicate, VariantSite } from "../../code/references/predicates.js";
import { hasWord } from "../../code/syntax/nodes.js";
import { enclosingSpan } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { listSome, splitLines } from "../../support/text.js";
import type { Check } from "../check.js";

/** An enum's last value that only counts the others. No switch is expected to handle it. */
const SENTINEL = /(?:^|_)(?:COUNT|MAX|LAST|NUM|NB)$/;
const PARTIAL = /\bPartial</;
const MAX_LEADS_PER_TYPE = 3;

export const missingVariants: Check = {
  id: "REF-03",
  title: "A new variant that a switch or a table lacks",
  owner: "cross-file",
  category: "correctness",
  run: ({ code }) =>
    code.evidence.predicates.flatMap((predicate) => {
      const hits = predicate.sites.flatMap((site) => hitAt(site, predicate));
      const leads = hits.filter((hit) => hit.kind === "lead").slice(0, MAX_LEADS_PER_TYPE);
      return [...hits.filter((hit) => hit.kind === "finding"), ...leads];
    }),
};

function hitAt(site: VariantSite, { file, declaration, values, added }: Predicate): Hit[] {
  const { user, form, listed, start } = site;
  const others = values.filter((value) => !added.includes(value) && !SENTINEL.test(value));
  const isComplete = others.length > 1 && others.every((value) => listed.includes(value));
  if (!isComplete || isSamplePath(user.path) || (isTestPath(user.path) && form !== "switch")) {
    return [];
  }

  // The function may handle the new value before or after the switch.
  const lines = splitLines(user.text);
  const enclosing = enclosingSpan(
    user.declarations.filter((each) => each.kind === "function"),
    start,
  );
  const around = enclosing && lines.slice(enclosing.start - 1, enclosing.end).join("\n");
  const absent = added.filter(
    (value) => !listed.includes(value) && !SENTINEL.test(value) && !hasWord(around ?? "", value),
  );
  if (absent.length === 0) return [];

  const names = listSome(absent.map((value) => `\`${value}\``));
  const noun = form === "equal" || form === "unequal" ? "condition" : form;
  const hit = {
    file: user.path,
    line: start,
    summary: `This ${noun} has every value of \`${declaration.name}\` but the new ${names}`,
    also: [{ file, line: declaration.line }],
  };
  const mayBePartial = form === "list" || PARTIAL.test(lines[start - 1] ?? "");
  if (site.hasDefault || !site.isCertain || mayBePartial) return [{ ...hit, kind: "lead" }];
  return [
    {
      ...hit,
      kind: "finding",
      severity: "medium",
      why: `The change adds ${names} to \`${declaration.name}\` in ${file}, and this ${form} has no default.`,
      impact: "The new value goes unhandled here.",
      fix: `Add ${names} to it, or a default that says why none is needed.`,
    },
  ];
}
