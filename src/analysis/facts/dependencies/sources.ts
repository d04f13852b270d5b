/** The ecosystems' own registries, which are the source unless another is named. */
const PUBLIC_REGISTRY =
  /^(registry\.(npmjs\.org|yarnpkg\.com)|pypi\.(python\.)?org|(index\.)?crates\.io|github\.com\/rust-lang\/crates\.io-index|rubygems\.org)(\/|$)/;
/** `git+https://user:token@`, `sparse+https://`, `git@`. */
const SCHEME_AND_LOGIN = /^([\w+]+:\/\/([^/]*@)?|git@)/;
/** A query, a fragment, or the revision that follows the name of a repository. */
const REVISION = /[?#].*|(?<=[^/])@[^@]*$|\/(tar\.gz|archive|tarball|releases)\/.*/;

/** The source of a package that is kept in the repository itself. */
export const LOCAL = "a local path";

/** Reduces an address to what names its owner, so that a new revision is not a new source. */
export function sourceOf(address: string): string | undefined {
  const source = address
    .replace(SCHEME_AND_LOGIN, "")
    .replace(REVISION, "")
    .replace(/^(github:|(codeload\.)?github\.com[:/])/, "github.com/")
    .replace(/(\.git)?\/?$/, "");
  return PUBLIC_REGISTRY.test(source) ? undefined : source;
}
