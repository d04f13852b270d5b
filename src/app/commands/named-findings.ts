// Finds the findings that a user names by id or by `file:line`.
import { realpathSync } from "node:fs";
import { posix, relative, resolve, sep } from "node:path";
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";

const MAX_LISTED = 10;
/** Reports list ids as "F1, F2", which users then paste. */
const ID_LIST = /^\s*(?:F\d+[\s,]*)+$/i;

/** Returns each named finding once. It throws if a name fits none, or several. */
export function namedFindings(names: string[], report: Report, run: ActiveRun): Finding[] {
  const targets = names.flatMap((name) => (ID_LIST.test(name) && name.match(/F\d+/gi)) || name);
  return unique(targets.map((target) => findingAt(target, report, run)));
}

function findingAt(target: string, { findings }: Report, run: ActiveRun): Finding {
  const [finding, ...others] = findings.filter(matcherOf(target.trim(), run));
  if (finding && others.length === 0) return finding;
  const listed = (some: Finding[]): string =>
    listSome(
      some.map(({ id, file, line }) => `${id} (${file}:${line})`),
      MAX_LISTED,
    );
  if (finding) {
    const problem = `${target} fits several findings: ${listed([finding, ...others])}.`;
    throw new UsageError(problem, "Name one by its id.");
  }
  throw new UsageError(
    `Run ${run.id} has no finding ${target}.`,
    findings.length > 0 ? `It has ${listed(findings)}.` : "It has none; --run names another run.",
  );
}

/** A path may be relative to the repository's root, as in reports, or to the current folder. */
function matcherOf(
  target: string,
  { invocation, repository }: ActiveRun,
): (it: Finding) => boolean {
  const place = /^(?<path>.+?):(?<line>\d+)(?:[-:]\d+)?$/.exec(target)?.groups;
  if (!place?.path) return ({ id }) => id === target.toUpperCase();
  const fromHere = relative(repository.root, resolve(realpathSync(invocation.cwd), place.path));
  const paths = [place.path, fromHere].map((path) => posix.normalize(path.replaceAll(sep, "/")));
  const at = Number(place.line);
  return ({ file, line, endLine }) => paths.includes(file) && line <= at && at <= endLine;
}
