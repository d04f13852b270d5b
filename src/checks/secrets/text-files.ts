// Finds credentials in a secret file's text, where weaker evidence counts than in source code.
import { findSecrets, isPlaceholder, partsOfSecret, valueOf } from "../../secrets/detect.js";
import { looksRandom } from "../../secrets/randomness.js";
import { lineCounter } from "../content/changed-text.js";

export interface Credential {
  /** The kind of credential, for messages. It never includes any part of the file. */
  name: string;
  line: number;
  value: string;
  /** The pieces in which the file has the value, such as the lines of a private key. */
  parts?: string[];
  /**
   * `proven` is a vendor's token format or a private key, `random` looks generated, and `chosen`
   * looks like a password that a person made up.
   */
  form: "proven" | "random" | "chosen";
}

type CredentialMatch = Omit<Credential, "line"> & { start: number };

interface Setting {
  name: string;
  value: string;
  start: number;
  end: number;
}

const SETTING =
  /(?<![\w.-])(?<name>[\w.-]{1,100})["']?[ \t]{0,40}[=:][ \t]{0,40}(?:"(?<double>[^"\n]*)"|'(?<single>[^'\n]*)'|(?<bare>(?![#{[])\S+))/g;
const PASSWORD_NAME =
  /(passw(or)?d|passphrase|(^|_)(pass|pwd?)|secret|token|(api|secret|private|access|master|signing|encryption)_?key)$/i;
const SECRET_WORD = /passw|secret|private|token|credential|(key|salt|auth)(?![a-z])/i;
/** Frameworks ship the values of these names to the browser. */
const PUBLIC_NAME = /^(VITE|REACT_APP|VUE_APP|GATSBY)_|public|publishable|anon_key|site_?key/i;
const NEVER_PUBLIC = /passw|secret|private/i;
const IDENTIFIER_NAME =
  /(^|[_.-])(s?id|sha\d*|hash|digest|checksum|commit|rev|revision|ref|version|tag|name|arn|fingerprint|address)$/i;
/** Publishable keys. One of Google's counts only where `findSecrets` is sure of it. */
const PUBLIC_VALUE = /^(pk[_.]|phc_|AIza)/;
/** A variable, a command, a blank to fill in, an address, a path, or a value that a tool encrypted. */
const INDIRECT_VALUE =
  /\$[{(]|^\$[A-Z_]+$|^(<.*>|\{\{.*|%\w+%|__\w+__)$|^[\w+]+:\/\/|^(\.{0,2}|~)\/[a-z_.-]+(\/|$)|^(ENC[[(]|encrypted:|arn:|vault:)/;
const STOCK_PASSWORD =
  /^(postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbitmq|minio|elastic|root|admin|guest|user|docker|default|password|secret|pass|true|false|null|none|undefined|\d|[_-]){1,12},?$/i;
const MADE_UP_PASSWORD =
  /(^|[^a-z])(dev|development|local|test|testing|insecure|todo|replace|change)([^a-z]|$)|^[a-z_-]*(password|secret|token|key)[a-z_-]*$/;

const MIN_PASSWORD_CHARS = 6;
const MIN_RANDOM_CHARS = 12;
/** If its name gives no hint, a value must be long and of mixed case, which rules out digests. */
const GENERATED_VALUE = /^(?=.*[a-z])(?=.*[A-Z])[\w+/=-]{20,}$/;

const KEY_FILE = /(\.(key|p8|pem|ppk)|(^|\/)id_[^/.]+)$/;
/** The formats that are not made of settings. Each pattern's one group is the credential. */
const FORMATS: { file: RegExp; name: string; pattern: RegExp }[] = [
  { file: /[._]netrc$/, name: "password", pattern: /(?<!\S)password\s+(\S+)/g },
  { file: /\.pgpass$/, name: "password", pattern: /^(?!#)(?:[^:\n]*:){4}(.+)/gm },
  { file: /\.htpasswd$/, name: "password hash", pattern: /^[^#:\n]+:(.+)/gm },
  { file: /\.git-credentials$/, name: "password", pattern: /:\/\/(?:[^:@\s]*:)?([^@\s]+)@/g },
  {
    file: /\.tfstate(\.backup)?$/,
    name: "sensitive output",
    pattern: /"value": ?"([^"\n]+)",\s*"type": ?"string",\s*"sensitive": ?true/g,
  },
  // A key without a PEM header, as in Rails or WireGuard, or the body of a PuTTY or OpenVPN key.
  {
    file: KEY_FILE,
    name: "key",
    pattern: /^[ \t]*(?:[\w.-]{1,60}:)?([\w+/=-]{32,})[ \t]*$/gm,
  },
  // A key file that holds a single word, in any alphabet.
  { file: KEY_FILE, name: "key", pattern: /^\s*(\S{12,})\s*$/g },
];
const PUBLIC_BLOCK =
  /-----BEGIN [A-Z0-9 ]{0,20}(PUBLIC KEY|CERTIFICATE|PARAMETERS|PGP MESSAGE|AGE ENCRYPTED)[\s\S]*?(-----END .*|$)/g;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\s+oid \S+\s+size (\d+)\s*$/;
/** Content in Git LFS cannot be read. Above this size a `.key` file is a Keynote presentation. */
const MAX_KEY_BYTES = 20_000;

/** `names` are the file's names before and after the change, either of which may tell its format. */
export async function credentialsIn(text: string, names: string[]): Promise<Credential[]> {
  const lowered = names.map((name) => name.toLowerCase());
  const size = LFS_POINTER.exec(text)?.[1];
  if (size !== undefined) {
    const isPresentation =
      Number(size) > MAX_KEY_BYTES && lowered.some((name) => name.endsWith(".key"));
    return isPresentation
      ? []
      : [{ name: "stored in Git LFS", line: 1, value: text, form: "random" }];
  }
  const visible = text.replace(PUBLIC_BLOCK, (block) => block.replace(/./g, " "));
  const settings = settingsOf(visible);
  // The whole of a key file is the secret, so it is reported at line 1.
  const lineAt = lowered.some((name) => KEY_FILE.test(name)) ? () => 1 : lineCounter(text);
  return [
    ...(await detectedIn(text, settings)),
    ...settings.flatMap((setting) => judgeSetting(setting, visible)),
    ...FORMATS.filter(({ file }) => lowered.some((name) => file.test(name))).flatMap(
      ({ name, pattern }) =>
        [...visible.matchAll(pattern)].flatMap(({ 1: value = "", index }) =>
          judgePassword(name, value, index),
        ),
    ),
  ].map(({ start, ...credential }) => ({ ...credential, line: lineAt(start) }));
}

function settingsOf(text: string): Setting[] {
  return [...text.matchAll(SETTING)].map(({ 0: whole, groups = {}, index }) => ({
    name: groups.name ?? "",
    value: groups.double ?? groups.single ?? groups.bare ?? "",
    start: index,
    end: index + whole.length,
  }));
}

/** Runs the ordinary secret detection, without values that are marked as public or encrypted. */
async function detectedIn(text: string, settings: Setting[]): Promise<CredentialMatch[]> {
  return (await findSecrets(text)).flatMap((secret): CredentialMatch[] => {
    const { name, certain, ranges } = secret;
    const { start } = ranges[0];
    const value = valueOf(secret, text);
    const setting = settings.find((each) => each.start <= start && start < each.end);
    const isShipped = setting !== undefined && isPublicName(setting.name);
    if (PUBLIC_VALUE.test(value) && (isShipped || !certain)) return [];
    if (certain) {
      return [{ name, value, parts: partsOfSecret(secret, text), start, form: "proven" }];
    }
    // `judgeSetting` handles whole values. Only parts, such as a URL's password, are judged here.
    const isPart = setting?.value !== value && !/^(ENC[[(]|encrypted:)/.test(setting?.value ?? "");
    return isPart && !isShipped ? judgePassword(name, value, start) : [];
  });
}

function judgeSetting({ name, value, start }: Setting, text: string): CredentialMatch[] {
  if (isPublicName(name) || IDENTIFIER_NAME.test(name) || PUBLIC_VALUE.test(value)) return [];
  const isGenerated = SECRET_WORD.test(name) || GENERATED_VALUE.test(value) || isWebToken(value);
  const isPassword = PASSWORD_NAME.test(name) && !isInComment(text, start);
  return judgePassword("password or token", value, start).filter(
    ({ form }) => isPassword || (form === "random" && isGenerated),
  );
}

function judgePassword(name: string, value: string, start: number): CredentialMatch[] {
  if (value.length < MIN_PASSWORD_CHARS || isPlaceholder(value)) return [];
  if (INDIRECT_VALUE.test(value) || STOCK_PASSWORD.test(value)) return [];
  const isRandom = value.length >= MIN_RANDOM_CHARS && looksRandom(value);
  if (isRandom) return [{ name, value, start, form: "random" }];
  return MADE_UP_PASSWORD.test(value) ? [] : [{ name, value, start, form: "chosen" }];
}

function isPublicName(name: string): boolean {
  return PUBLIC_NAME.test(name) && !NEVER_PUBLIC.test(name);
}

function isWebToken(value: string): boolean {
  return /^eyJ[\w-]+\.eyJ/.test(value);
}

function isInComment(text: string, offset: number): boolean {
  return /^\s*#/.test(text.slice(text.lastIndexOf("\n", offset) + 1, offset));
}
