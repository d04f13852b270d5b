import { sinkCheck } from "./sink.js";

/** A value with a secret's name that is assigned from a predictable generator. */
function guessable(generator: RegExp): RegExp {
  const name = /(?:[tT]oken|[sS]ecret|[pP]assword|[nN]once|[sS]alt|\botp|[sS]ession_?[iI]d)/;
  return new RegExp(`${name.source} ?:?= [^;\\n]{0,80}(?:${generator.source})`);
}

export const weakCrypto = sinkCheck({
  id: "SEC-17",
  title: "Weak cryptography",
  summary: "A broken hash or cipher, or a predictable generator, which must not guard anything",
  patterns: {
    js: [
      /\bcreateHash\(["'](?:md[45]|sha-?1)["']|\bcreateCipher\(/i,
      /\bcreateCipheriv\(["'](?:des|rc4|[\w-]{1,12}-ecb)/i,
      guessable(/\bMath\.random\(/),
    ],
    python: [
      /\bhashlib\.(?:md5|sha1)\((?![^\n]{0,200}usedforsecurity ?= ?False)/,
      /\b(?:MODE_ECB|modes\.ECB|(?:DES|ARC4)\.new)\b/,
      guessable(/(?<![\w.])random\.(?:random|rand|choice)/),
    ],
    go: [
      /\b(?:md5|sha1)\.(?:New|Sum)\(|\b(?:des|rc4)\.New\w{0,9}Cipher\(/,
      guessable(/\brand\.Intn\(/),
    ],
    java: [
      /\bMessageDigest\.getInstance\("(?:MD[25]|SHA-?1)"/,
      // With no mode named, AES runs in ECB.
      /\bCipher\.getInstance\("(?:DES|RC[24]|AES"|AES\/ECB)/,
      guessable(/\bnew Random\(|\bMath\.random\(/),
    ],
    rust: [/\b(?:Md5|Sha1)::(?:new|digest)\(|\bmd5::compute\(/],
    c: [/\b(?:(?:MD5|SHA1)(?:_Init)?|EVP_(?:md5|sha1|rc4|des_\w{3,9}|aes_\d{3}_ecb))\(/],
    // PHP hashes cache keys with md5 all the time, so only a hashed password counts.
    php: [
      /\b(?:md5|sha1)\([^;\n]{0,60}(?:pass|pwd)|\bmcrypt_encrypt\(/i,
      guessable(/\b(?:mt_rand|rand|uniqid)\(/),
    ],
    ruby: [/\bDigest::(?:MD5|SHA1)\b/],
    braces: [/\b(?:MD5|SHA1|DES)\.Create\(|\bCipherMode\.ECB\b/],
  },
});
