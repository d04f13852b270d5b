import { createHash } from "node:crypto";

// Secrets are put together at run time, so that no scanner finds one in this repository.

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LETTERS = UPPER + UPPER.toLowerCase();
const ALPHANUMERIC = `${LETTERS}0123456789`;

/** Random-looking text that is the same for the same seed. */
export function noise(seed: string, length: number, alphabet = ALPHANUMERIC) {
  const bytes = createHash("shake256", { outputLength: length }).update(seed).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

export const githubToken = (seed: string) => `gh${"p"}_${noise(seed, 36)}`;

export const TOKENS = {
  github: githubToken("github"),
  gitlab: `gl${"pat"}-${noise("gitlab", 20)}`,
  npm: `np${"m"}_${noise("npm", 36)}`,
  slack: `xo${"xb"}-${noise("team", 12, "0123456789")}-${noise("slack", 24)}`,
  huggingface: `h${"f"}_${noise("hf", 34, LETTERS)}`,
  anthropic: `sk-${"ant"}-api03-${noise("anthropic", 93)}AA`,
  openai: `sk-${noise("open", 20)}T3Blbk${"FJ"}${noise("ai", 20)}`,
  aws: `AK${"IA"}${noise("aws", 16, `${UPPER}234567`)}`,
  stripe: `sk_${"live"}_${noise("stripe", 24)}`,
  google: `AI${"za"}${noise("google", 35)}`,
};

export function privateKey(seed: string, kind = "RSA ") {
  const body = [`MII${noise(seed, 61)}`, noise(`${seed}2`, 64), `${noise(`${seed}3`, 10)}==`];
  const armour = (end: string) => `-----${end} ${kind}PRIVATE ${"KEY"}-----`;
  return { body, lines: [armour("BEGIN"), ...body, armour("END")] };
}
