import type { rules } from "@secretlint/secretlint-rule-preset-recommend";

/**
 * The one detector behind masking and SEC-01. Secrets come in order of place, and two detectors
 * may report the same one. It takes time in proportion to the text.
 */
export async function findSecrets(text: string): Promise<Secret[]> {
  const tokens = [...(await findVendorTokens(text)), ...findCredentials(text)]
    .filter((token) => !isPlaceholder(valueOf(token, text)))
    .map((token) => (looksTyped(valueOf(token, text)) ? { ...token, certain: false } : token));
  return [...findPrivateKeys(text), ...tokens].sort(
    (a, b) => a.stretches[0].start - b.stretches[0].start,
  );
}

export function valueOf(secret: Secret, text: string): string {
  return secret.stretches.map(({ start, end }) => text.slice(start, end)).join("");
}

/** Offsets into a text. The end is exclusive. */
export interface Stretch {
  start: number;
  end: number;
}

export interface Secret {
  /** What it is, for people: "Stripe key". Never any part of its value. */
  name: string;
  /** Its form proves what it is. Otherwise it only looks like a secret. */
  certain: boolean;
  /** Where its value stands, in order. No stretch holds a line break. */
  stretches: [Stretch, ...Stretch[]];
}

const PLACEHOLDER_WORD = /example|placeholder|redacted|dummy|sample|fake|your|change_?me/i;
/** `xxxxxxxx`, `00000000`, `********`. */
const FILLER = /(.)\1{7}/;
const COUNTING = /abcdefgh|12345678/i;

/** Whether a value is there to show the form of a secret. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_WORD.test(value) || FILLER.test(value);
}

/** Whether a person seems to have typed a value by running along the keys. */
function looksTyped(value: string): boolean {
  return COUNTING.test(value);
}

/** The pieces that a name is made of: `HTTP`, `Server`, `name`, `256`. */
const NAME_PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** The pieces of a name average four characters or more; those of random text, about two. */
const RANDOM_PIECE_LENGTH = 3.2;
const ROUTE = /^\/[a-z]{2,}\/[a-z0-9_/-]*$/;

/** Tells `q7Xk2Lm9Zp4R` from `access_token_v2` and `OAuth2ClientSecret`. */
export function looksRandom(value: string): boolean {
  if (!/\d/.test(value) || !/[a-z]/i.test(value) || ROUTE.test(value)) return false;
  const pieces = value.match(NAME_PIECE) ?? [];
  return pieces.join("").length / pieces.length < RANDOM_PIECE_LENGTH;
}

const HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const FOOTER = "-----END ";
/** Base64, with the backslashes that it gains inside a string literal. */
const ENCODED_RUN = /[A-Za-z0-9+/\\][A-Za-z0-9+/=\\]+|(?<=\s)[A-Za-z0-9](?==*\s)/g;

const FULL_LINE_CHARS = 32;
/** The body of the shortest key in use, Ed25519, has 64 characters. */
const MIN_BODY_CHARS = 60;
/** Room for indentation, quotes and the `Proc-Type` or `Comment` lines of the armour. */
const MAX_GAP_CHARS = 200;

/**
 * Finds PEM, OpenSSH and PGP private keys, however they are indented, quoted or concatenated, and
 * with or without their last line. Code that only names the header has no body, and is left alone.
 */
function findPrivateKeys(text: string): Secret[] {
  const headers = [...text.matchAll(HEADER)];
  return headers.flatMap((header, index) => {
    const start = header.index + header[0].length;
    const [first, ...rest] = bodyOf(text.slice(start, headers[index + 1]?.index)).map((run) => ({
      start: start + run.start,
      end: start + run.end,
    }));
    return first ? [{ name: "private key", certain: true, stretches: [first, ...rest] }] : [];
  });
}

function bodyOf(afterHeader: string): Stretch[] {
  const footer = afterHeader.indexOf(FOOTER);
  const inside = footer === -1 ? afterHeader : afterHeader.slice(0, footer);
  const runs: Stretch[] = [];
  let encoded = "";
  let reach = MAX_GAP_CHARS;
  let lastFullLine = -1;
  for (const { 0: run, index: start } of inside.matchAll(ENCODED_RUN)) {
    if (start > reach) break;
    if (run.length >= FULL_LINE_CHARS) {
      encoded += run;
      reach = start + run.length + MAX_GAP_CHARS;
      lastFullLine = runs.length;
    }
    if (encoded !== "") runs.push({ start, end: start + run.length });
  }
  if (encoded.length < MIN_BODY_CHARS || !isMixed(encoded)) return [];
  const isClosed = footer !== -1 && footer <= reach;
  // With no footer in sight, only the one short run after the full lines can be part of the key.
  return isClosed ? runs : runs.slice(0, lastFullLine + 2);
}

function isMixed(encoded: string): boolean {
  return [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(encoded));
}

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

/** Every vendor's token is such a word, and little else in source code is. */
const LONG_WORD = /\b[A-Za-z][\w+/=.:-]{23,2000}/g;

/** Finds the tokens of the vendors that secretlint knows. */
async function findVendorTokens(text: string): Promise<Secret[]> {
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
      secrets.push({ name: `${vendorOf(rule)} token`, certain: true, stretches: [{ start, end }] });
    },
  };
  await rule.create(context, {}).file?.({ content } as RuleSource);
  return secrets;
}

type Groups = Partial<Record<string, string>>;
type Verdict = "certain" | "likely" | "no";

const NEARBY_CHARS = 400;

interface Form {
  name: string;
  /** The secret is the group `value`, or else the whole match. Every repeat is bounded. */
  pattern: RegExp;
  /** Where the pattern alone does not prove a secret: how sure this match is. */
  judge?(value: string, groups: Groups, nearby: string): Verdict;
}

/** Loopback, the one-word hosts of a container network, and names that are reserved for examples. */
const UNREACHABLE_HOST = /^(127\.|0\.0\.0\.0|[^.]*$)|(^|\.)(example|test|local|invalid)(\.\w+)?$/i;
/** `${PASSWORD}`, `$PASSWORD`, `{password}`, `<password>`, `%s`, `***`, `password`. */
const VARIABLE = /[{}<>[\]()]|^[$*]|^%[a-z]$|^%\w+%$|^[A-Z_]+$|^password$/;
const MIN_PASSWORD_LENGTH = 8;

function judgeUrlPassword(password: string, { host = "" }: Groups): Verdict {
  if (VARIABLE.test(password) || password.length < MIN_PASSWORD_LENGTH) return "no";
  if (UNREACHABLE_HOST.test(host)) return looksRandom(password) ? "likely" : "no";
  return looksRandom(password) ? "certain" : "likely";
}

/** A signed link shows its key's id by design, and `ASIA` also starts words. */
function judgeAwsKeyId(id: string, _groups: Groups, nearby: string): Verdict {
  const isInLink = [`X-Amz-Credential=${id}`, `AWSAccessKeyId=${id}`].some((each) =>
    nearby.includes(each),
  );
  return isInLink || /^ASIA\D+$/.test(id) ? "likely" : "certain";
}

function likelyIfRandom(value: string): Verdict {
  return looksRandom(value) ? "likely" : "no";
}

/**
 * The key of a Firebase app is meant to be shipped to its users. These names stand beside it in
 * the settings for the web, Android (`google-services.json`), Apple's systems and Flutter.
 */
const FIREBASE_SETTINGS =
  /firebase|auth_?Domain|"current_key"|(gcm|messaging)_?(default)?Sender_?Id|google_app_id|google_crash_reporting/i;

const FORMS: Form[] = [
  { name: "AWS access key id", pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg, judge: judgeAwsKeyId },
  {
    name: "AWS secret key",
    pattern:
      /secret_?(?:access_?)?key["']?\s{0,9}(?::=|=>|[:=])\s{0,9}["']?(?<value>[A-Za-z0-9/+]{40})(?![\w/+=])/dgi,
    judge: (value) => (/[A-Z]/.test(value) && looksRandom(value) ? "certain" : "no"),
  },
  { name: "Stripe key", pattern: /\b[sr]k_live_[A-Za-z0-9]{20,250}/dg },
  {
    name: "Google API key",
    pattern: /\bAIza[\w-]{35}(?![\w-])/dg,
    judge: (_value, _groups, nearby) => (FIREBASE_SETTINGS.test(nearby) ? "likely" : "certain"),
  },
  { name: "Google OAuth secret", pattern: /\bGOCSPX-[\w-]{28}(?![\w-])/dg },
  // The exception is the published key of the storage emulator.
  { name: "Azure storage key", pattern: /AccountKey=(?!Eby8vdM02x)(?<value>[\w+/]{86}==)/dg },
  { name: "PyPI token", pattern: /\bpypi-AgEIcHlwaS5vcmc[\w-]{50,1000}/dg },
  { name: "OpenRouter key", pattern: /\bsk-or-v1-[0-9a-f]{64}\b/dg },
  {
    name: "API key",
    pattern: /\b(?:sk-|sk_test_|whsec_)[\w-]{24,300}/dg,
    judge: likelyIfRandom,
  },
  {
    name: "signed web token",
    pattern: /(?<![\w-])eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/dg,
    judge: () => "likely",
  },
  {
    name: "password in a URL",
    pattern: /:\/\/[^\s:/@"'`]{0,100}:(?<value>[^\s/@"'`]{1,200})@(?<host>[\w.-]{1,200})/dg,
    judge: judgeUrlPassword,
  },
  {
    name: "password or token",
    // A telling name, then a literal: in quotes, or bare up to the end of its line.
    pattern:
      /(?:passw(?:or)?d|secret|token|(?:api|secret|access|private)[_-]?key)["']?[ \t]{0,9}(?::=|=>|[:=])[ \t]{0,9}(?<quote>["'`]?)(?<value>[\w+/=!@#%^&*~-]{12,300})(?:\k<quote>(?<=["'`])|\r?$)/dgim,
    judge: likelyIfRandom,
  },
  {
    name: "authorisation header",
    pattern: /\b(?:Bearer|Basic) (?<value>[\w+/=~-]{24,500})(?![\w.(])/dg,
    judge: likelyIfRandom,
  },
];

/** Finds the keys and passwords that secretlint misses, or places wrongly. */
function findCredentials(text: string): Secret[] {
  return FORMS.flatMap((form) =>
    [...text.matchAll(form.pattern)].flatMap((match): Secret[] => {
      const [start, end] = match.indices?.groups?.value ?? [
        match.index,
        match.index + match[0].length,
      ];
      const nearby = text.slice(Math.max(0, start - NEARBY_CHARS), end + NEARBY_CHARS);
      const verdict = form.judge?.(text.slice(start, end), match.groups ?? {}, nearby) ?? "certain";
      if (verdict === "no") return [];
      return [{ name: form.name, certain: verdict === "certain", stretches: [{ start, end }] }];
    }),
  );
}
