// Whether a change calls for a path, a section or a prose file, and which files show it.
import type { CriticalPath, ProseRule, Section, Trigger } from "../../core/rulebook.js";
import { listSome } from "../../core/text.js";
import { type FileEvidence, filesMeeting } from "./evidence.js";
import type { Decisions } from "./matcher.js";
import { pathQuestion, proseQuestion, sectionQuestion } from "./questions.js";

export interface Circumstances {
  files: FileEvidence[];
  decisions: Decisions;
}

export interface Cause {
  /** Completes "Testing, because …". */
  because: string;
  /** Every file that calls for it, where code could tell. */
  files?: string[];
  /** Set where nothing called for it, but the matcher was not there to rule it out. */
  precaution?: boolean;
}

export function pathCause(
  path: CriticalPath,
  kind: "primary" | "secondary",
  { files, decisions }: Circumstances,
): Cause | undefined {
  if (decisions.state === "decided" && decisions.matches.has(pathQuestion(path, "exclude"))) {
    return undefined;
  }
  // An excluded file cannot call for the path. It does not stop the other files from doing so.
  const excluded = new Set(filesMeeting(path.exclude.conditions, files));
  const eligible = files.filter((file) => !excluded.has(file));
  if (eligible.length === 0) return undefined;
  return causeOf(path[kind], pathQuestion(path, kind), { files: eligible, decisions });
}

export function sectionCause(section: Section, circumstances: Circumstances): Cause | undefined {
  return causeOf(section.trigger, sectionQuestion(section), circumstances);
}

export function proseCause(prose: ProseRule, circumstances: Circumstances): Cause | undefined {
  return causeOf(prose.trigger, proseQuestion(prose), circumstances, prose.folder);
}

function causeOf(
  trigger: Trigger | undefined,
  question: string,
  { files, decisions }: Circumstances,
  folder = "",
): Cause | undefined {
  const met = filesMeeting(trigger?.conditions ?? [], files, folder).map(({ path }) => path);
  const cited = decisions.state === "decided" ? decisions.matches.get(question) : undefined;
  if (cited !== undefined) return { because: `of ${cited}` };
  if (met.length > 0) return { because: `of ${listSome(met)}`, files: met };
  if (decisions.state === "failed" && decisions.asked.has(question)) {
    return { because: "the matcher gave no answer", precaution: true };
  }
  return undefined;
}
