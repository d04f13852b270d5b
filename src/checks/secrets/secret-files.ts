// SEC-02: looks for credentials in files, such as `.env`, that are never shown to a model.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { SecretFile } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { decode } from "../../support/encoding.js";
import type { Check } from "../check.js";
import { isTestOrSamplePath } from "../content/lexer.js";
import { formatHoldsKey, mayBeRawKey } from "./binary-files.js";
import { type Credential, credentialsIn } from "./text-files.js";

/** Files whose name says that their values are made up. */
const FOR_TESTING = /(^|\/)(\.env[._-])?(test|testing|ci)(\.env)?$|(^|\/)debug\.keystore$/;
const FOR_DEVELOPMENT = /(^|[/._-])(dev|development)([._-][^/]*)?$/;

export const secretFiles: Check<AnalysisInput> = {
  id: "SEC-02",
  title: "Secret files",
  owner: "security",
  category: "security",
  async run(input) {
    const files = await input.readSecretFiles();
    return (await Promise.all(files.map(hitsFor))).flat();
  },
};

async function hitsFor(file: SecretFile): Promise<Hit[]> {
  const { path, oldPath = path, before, after, isTooLarge } = file;
  // No key comes near the size limit, so a `.key` file above it is a Keynote presentation.
  if (isTooLarge && path.toLowerCase().endsWith(".key")) return [];
  if (!after) return [unreadableHit(path)];
  const names = [path, oldPath];
  const held = await credentialsOf(after, names);
  const earlier = before ? await credentialsOf(before, names) : [];
  const known = new Set(earlier.map(({ value }) => value));
  const added = held.filter(({ value }) => !known.has(value));

  const real = added.find((credential) => isRealCredential(credential, path));
  if (real) return [findingAt(path, real.line, `It holds a credential (${real.name}).`)];
  const doubtful = added[0] ?? held[0];
  if (!doubtful) return [];
  const what = added[0] ? "What may be a real secret" : "A secret that the base already had";
  const summary = `${what} (${doubtful.name}), in a file that no model is shown`;
  return [{ kind: "lead", file: path, line: doubtful.line, summary }];
}

async function credentialsOf(bytes: Buffer, names: string[]): Promise<Credential[]> {
  const key: Credential = {
    name: "binary key",
    line: 1,
    value: bytes.toString("base64"),
    form: "random",
  };
  const holdsKey = formatHoldsKey(bytes);
  if (holdsKey !== undefined) return holdsKey ? [key] : [];
  const text = decode(bytes)?.text;
  const written = text === undefined ? [] : await credentialsIn(text, names);
  return written.length === 0 && mayBeRawKey(bytes, text) ? [key] : written;
}

export function isRealCredential({ form }: Credential, path: string): boolean {
  if (isTestOrSamplePath(path)) return false;
  if (form === "proven") return true;
  return !FOR_TESTING.test(path) && (form === "random" || !FOR_DEVELOPMENT.test(path));
}

function unreadableHit(path: string): Hit {
  const why = "Files of this name hold keys or passwords, and this one is too large or is missing.";
  if (!isTestOrSamplePath(path)) return findingAt(path, 1, why);
  return { kind: "lead", file: path, line: 1, summary: "A secret file that could not be checked" };
}

function findingAt(file: string, line: number, why: string): Hit {
  return {
    kind: "finding",
    file,
    line,
    summary: "A file that holds secrets is part of the change",
    severity: "critical",
    why: `${why} No model was shown its content.`,
    impact: "Anyone who can read the repository or its history gets what it holds.",
    fix: "Move the secret to a file that git ignores. If it was ever pushed, revoke it.",
  };
}
