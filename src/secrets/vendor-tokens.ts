// Detects vendors' API tokens with the rules of secretlint.
import type { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Secret } from "./secret.js";

type Rule = (typeof rules)[number];
type RuleContext = Parameters<Rule["create"]>[0];
type RuleSource = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];

const RULE_PREFIX = "@secretlint/secretlint-rule-";

const UNUSED_RULES = new Set([
  // It would let reviewed code switch the scan off with a comment.
  "filter-comments",
  // These report a range that is not the secret, or miss forms that our own detectors know.
  "aws",
  "basicauth",
  "database-connection-string",
  "gcp",
  "privatekey",
]);

/** Every vendor token matches this and little other code does, so it is a cheap first filter. */
const LONG_WORD = /\b[A-Za-z][\w+/=.:-]{23,2000}/g;

/** Finds the tokens of the vendors that secretlint knows. */
export async function findVendorTokens(text: string): Promise<Secret[]> {
  const longWords = text.match(LONG_WORD);
  if (!longWords) return [];
  const preset = await import("@secretlint/secretlint-rule-preset-recommend");
  const used = preset.rules.filter((rule) => !UNUSED_RULES.has(vendorOf(rule)));
  const sample = longWords.join("\n");
  const secrets: Secret[][] = [];
  for (const rule of used) {
    const isWorthRunning = (await runRule(rule, sample)).length > 0;
    if (isWorthRunning) secrets.push(await runRule(rule, text));
  }
  return secrets.flat();
}

function vendorOf(rule: Rule): string {
  return rule.meta.id.slice(RULE_PREFIX.length);
}

/**
 * Runs a rule without secretlint's own runner, whose profiler keeps every call for the life of the
 * process and searches them all on the next one.
 */
async function runRule(rule: Rule, content: string): Promise<Secret[]> {
  const secrets: Secret[] = [];
  const context: RuleContext = {
    sharedOptions: {},
    createTranslator: () => (id) => ({ message: "", messageId: String(id), data: undefined }),
    ignore: () => {},
    report: ({ range: [start, end] }) => {
      secrets.push({ name: `${vendorOf(rule)} token`, certain: true, ranges: [{ start, end }] });
    },
  };
  await rule.create(context, {}).file?.({ content } as RuleSource);
  return secrets;
}
