// Recognises files that hold credentials by name, and defines the text that masks a secret.
/** Replaces a secret in all text that is shown, stored or sent. */
export const MASK = "[secret masked]";

/** Fixing uses this to refuse an edit that would write a mask over the real value. */
export function containsMask(text: string): boolean {
  return text.includes(MASK);
}

/** Tested against a path in lower case, with a slash in front. */
const SECRET_NAMES = [
  // .env, .env.production, .env-local, production.env
  /\/\.env([._-][^/]*)?$/,
  /\.env$/,
  // SSH keys, with or without a suffix such as id_rsa_work
  /\/id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?$/,
  // Key stores and private keys. A .pem file is often a certificate, so its name must say more.
  /\.(key|p8|p12|pkcs12|pfx|ppk|jks|keystore|kdbx)$/,
  /(key|priv)[^/]*\.pem$/,
  // Files in which tools keep passwords and tokens
  /\/([._]netrc|\.pgpass|\.htpasswd|\.pypirc|\.git-credentials|\.aws\/credentials)$/,
  /\.tfstate(\.backup)?$/,
];

/** One pattern is quicker than several, which counts when every path of a tree is tested. */
const SECRET_NAME = new RegExp(SECRET_NAMES.map(({ source }) => source).join("|"));

/** A word in a file's name that says it is meant to be shared. */
const SHARED_NAME = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)([._-]|$)/;
const PUBLIC_KEY = /(^|[._-])pub(lic)?[._-]?(key)?\.(pem|key)$/;
/** Code or prose about the environment, such as `.env.d.ts`. */
const CODE_OR_PROSE = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/;

/** Whether a file's name says that it may hold credentials. No model is shown such a file. */
export function isSecretFile(path: string): boolean {
  const lowered = `/${path.toLowerCase()}`;
  if (!SECRET_NAME.test(lowered)) return false;
  const name = lowered.slice(lowered.lastIndexOf("/") + 1);
  return ![SHARED_NAME, PUBLIC_KEY, CODE_OR_PROSE].some((pattern) => pattern.test(name));
}
