// Detects the keys and passwords that we have our own patterns for.
import { looksRandom } from "./randomness.js";
import type { Secret } from "./secret.js";

type Groups = Partial<Record<string, string>>;
type Certainty = "certain" | "likely" | "no";

interface CredentialPattern {
  name: string;
  /**
   * The secret is the group `value`, or else the whole match. Every quantifier must be bounded, to
   * keep the scan linear.
   */
  pattern: RegExp;
  /** Rates a match, for a pattern that is not enough by itself to prove a secret. */
  judge?(value: string, groups: Groups, nearby: string): Certainty;
}

const NEARBY_CHARS = 400;

/** Loopback, the one-word hosts of a container network, and names that are reserved for examples. */
const UNREACHABLE_HOST = /^(127\.|0\.0\.0\.0|[^.]*$)|(^|\.)(example|test|local|invalid)(\.\w+)?$/i;
/**
 * A variable or placeholder: `${PASSWORD}`, `$PASSWORD`, `{password}`, `<password>`, `%s`, `***` or
 * `password`.
 */
const VARIABLE = /[{}<>[\]()]|^[$*]|^%[a-z]$|^%\w+%$|^[A-Z_]+$|^password$/;
const MIN_PASSWORD_LENGTH = 8;

/**
 * The key of a Firebase app is meant to be shipped to its users. These names stand beside it in
 * the settings for the web, Android (`google-services.json`), Apple's systems and Flutter.
 */
const FIREBASE_SETTINGS =
  /firebase|auth_?Domain|"current_key"|(gcm|messaging)_?(default)?Sender_?Id|google_app_id|google_crash_reporting/i;

const CREDENTIAL_PATTERNS: CredentialPattern[] = [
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
  // The lookahead skips the storage emulator's key, which is public.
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
    // A name that suggests a secret, then a literal that is quoted or runs to the end of the line.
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

function judgeUrlPassword(password: string, { host = "" }: Groups): Certainty {
  if (VARIABLE.test(password) || password.length < MIN_PASSWORD_LENGTH) return "no";
  if (UNREACHABLE_HOST.test(host)) return looksRandom(password) ? "likely" : "no";
  return looksRandom(password) ? "certain" : "likely";
}

/**
 * An id is only likely to be a leak if it is in a signed URL, which shows it by design, or if it
 * may be a word that starts with `ASIA`.
 */
function judgeAwsKeyId(id: string, _groups: Groups, nearby: string): Certainty {
  const isInLink = [`X-Amz-Credential=${id}`, `AWSAccessKeyId=${id}`].some((each) =>
    nearby.includes(each),
  );
  return isInLink || /^ASIA\D+$/.test(id) ? "likely" : "certain";
}

function likelyIfRandom(value: string): Certainty {
  return looksRandom(value) ? "likely" : "no";
}

/** Finds the keys and passwords that secretlint misses, or reports at the wrong position. */
export function findCredentials(text: string): Secret[] {
  return CREDENTIAL_PATTERNS.flatMap((credential) =>
    [...text.matchAll(credential.pattern)].flatMap((match): Secret[] => {
      const [start, end] = match.indices?.groups?.value ?? [
        match.index,
        match.index + match[0].length,
      ];
      const nearby = text.slice(Math.max(0, start - NEARBY_CHARS), end + NEARBY_CHARS);
      const certainty =
        credential.judge?.(text.slice(start, end), match.groups ?? {}, nearby) ?? "certain";
      if (certainty === "no") return [];
      return [
        { name: credential.name, certain: certainty === "certain", ranges: [{ start, end }] },
      ];
    }),
  );
}
