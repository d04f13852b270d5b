import picomatch from "picomatch";

/** Matches a path that fits any of the globs and none of those that start with `!`. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => glob !== "" && !glob.startsWith("!"));
  const unwanted = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  if (wanted.length + unwanted.length === 0) return () => false;
  const matches = picomatch(wanted.length > 0 ? wanted : ["**"], { dot: true, ignore: unwanted });
  return (path) => matches(path);
}
