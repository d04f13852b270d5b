// Parses the package names and ranges that npm, pnpm, Yarn and Bun share.
import { LOCAL, sourceOf } from "../parse.js";

export const INSTALLED_SCOPES = ["dependencies", "devDependencies", "optionalDependencies"];

const LOCAL_RANGE = /^(workspace:|file:|link:|portal:|\.{0,2}\/)/;
const REMOTE_RANGE = /^(git[+@:]|https?:|ssh:|(github|gitlab|bitbucket|gist):)/;
const GITHUB_SHORTHAND = /^[\w.-]+\/[\w.-]+(#|$)/;
/** What follows a registry's address in that of a tarball: `/@scope/name/-/name-1.0.0.tgz`. */
const TARBALL_PATH = /\/(@[^/]+\/)?[^/]+\/-\/.*/;

/** `@scope/name@^1.0.0` is the name `@scope/name` and the range `^1.0.0`. */
export function splitDescriptor(descriptor: string): [name: string, range: string] {
  const at = descriptor.indexOf("@", 1);
  return at === -1 ? [descriptor, ""] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The package that an override applies to: `b` for `a>b@1`, `a/b` and `b@<2`. */
export function overriddenName(selector: string): string {
  const last = selector.split(/(?<![@ |])>(?=[@a-z])/).at(-1) ?? selector;
  return /(?:^|\/)((?:@[^/@]+\/)?[^/@]+)(?:@[^/]*)?$/.exec(last)?.[1] ?? last;
}

/** Returns the source that a range points to, or undefined for the registry's own package. */
export function sourceOfRange(range: string, name: string): string | undefined {
  if (LOCAL_RANGE.test(range)) return LOCAL;
  if (REMOTE_RANGE.test(range)) return sourceOf(range.replace(TARBALL_PATH, ""));
  if (GITHUB_SHORTHAND.test(range)) return sourceOf(`github:${range}`);
  if (!/^npm:.+@/.test(range)) return undefined;
  const [target] = splitDescriptor(range.slice("npm:".length));
  return target === name ? undefined : `npm:${target}`;
}
