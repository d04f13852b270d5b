// Compares versions, and tests them against the ranges of npm, Cargo and Python.

const EXACT_VERSION = /^v?\d+(\.\d+)*([-+.]?[a-z][\w.+-]*|[-+]\d[\w.+-]*)?$/i;
const MAX_RANGE_LENGTH = 200;
const WILDCARD = /\.[x*+]/i;
const RELEASE = /^v?(\d+(?:\.\d+)*)$/;
/** An operator, the numbers of a release, and perhaps a wildcard: `>= 1.2`, `^3`, `1.x`. */
const COMPARATOR = /(\^|~=|~|[<>]=?|!=|={1,3})?\s*v?(\d+(?:\.\d+)*)((?:\.[x*])*)/gi;

/** What a range with no operator means: npm and Python take `=`, and Cargo takes `^`. */
type BareOperator = "=" | "^";

/** Returns the text if it is a single version, and undefined if it is a range. */
export function exactVersion(text: string): string | undefined {
  return EXACT_VERSION.test(text) && !WILDCARD.test(text) ? text : undefined;
}

/** Orders by the leading numbers alone, which is enough to tell releases apart. */
export function compareVersions(a: string, b: string): number {
  const numbersOf = (version: string): number[] => split(/\d+(\.\d+)*/.exec(version)?.[0] ?? "0");
  return compareNumbers(numbersOf(a), numbersOf(b));
}

/**
 * Whether a version is certainly outside a range of npm, Cargo or Python. False when unsure, as
 * with a pre-release, a tag or an unknown notation, so that no false finding is reported.
 */
export function rangeExcludes(range: string, version: string, bare: BareOperator): boolean {
  const release = RELEASE.exec(version)?.[1];
  if (release === undefined || range.length > MAX_RANGE_LENGTH) return false;
  return range.split("||").every((alternative) => {
    if (/[^\s,]/.test(alternative.replace(COMPARATOR, ""))) return false;
    return [...alternative.matchAll(COMPARATOR)].some(([, operator, bound = "", wildcard]) =>
      violates(split(release), operator ?? (wildcard ? "=" : bare), split(bound)),
    );
  });
}

function violates(version: number[], operator: string, bound: number[]): boolean {
  const order = compareNumbers(version, bound);
  const differsWithin = (length: number): boolean =>
    compareNumbers(version.slice(0, length), bound.slice(0, length)) !== 0;
  switch (operator) {
    case "!=":
      return false;
    case ">":
      return order <= 0;
    case ">=":
      return order < 0;
    case "<":
      return order >= 0;
    case "<=":
      return order > 0 && differsWithin(bound.length);
    case "^":
      return order < 0 || differsWithin(bound.findIndex((part) => part !== 0) + 1 || bound.length);
    case "~":
      return order < 0 || differsWithin(Math.min(2, bound.length));
    case "~=":
      return order < 0 || differsWithin(bound.length - 1);
    default:
      return differsWithin(bound.length);
  }
}

function split(release: string): number[] {
  return release.split(".").map(Number);
}

function compareNumbers(a: number[], b: number[]): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const difference = (a[index] ?? 0) - (b[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}
