import { looksRandom } from "./placeholders.js";
import type { Secret } from "./secret.js";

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
const SHORTEST_PASSWORD = 8;

function judgeUrlPassword(password: string, { host = "" }: Groups): Verdict {
  if (VARIABLE.test(password) || password.length < SHORTEST_PASSWORD) return "no";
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
export function findCredentials(text: string): Secret[] {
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
