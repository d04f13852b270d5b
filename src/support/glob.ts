// Matches paths against globs.
import picomatch from "picomatch";

/** Route folders such as `(shop)` and `[...rest]`, which picomatch would read as patterns. */
const ROUTE_FOLDER = /(?<=^|\/)(?:\([\w-]+\)|\[{1,2}\.{3}[\w-]+\]{1,2})(?=[/.]|$)/g;

/** Matches a path that fits any of the globs and none of those that start with `!`. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => glob !== "" && !glob.startsWith("!"));
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  if (wanted.length + unwanted.length === 0) return () => false;
  const options = { dot: true, ignore: unwanted.map(escapeRoutes) };
  const matches = picomatch(wanted.length > 0 ? wanted.map(escapeRoutes) : ["**"], options);
  return (path) => matches(path);
}

function escapeRoutes(glob: string): string {
  return glob.replace(ROUTE_FOLDER, (name) => name.replace(/[()[\]]/g, "\\$&"));
}
