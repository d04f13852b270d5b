import type { ChangedFile } from "../../../core/change.js";
import type { Hit } from "../../../core/check.js";
import type { Subject } from "../../subject.js";
import type { Check } from "../check.js";
import { isSpecimenPath } from "./lines/passages.js";

/** `.env.production` or `versions.env`, which many projects track for their public settings. */
const NAMED_SETTINGS = /(^|\/)\.env[._-](?!local$)[^./]+$|[^/]\.env$/;
/** Files whose name says that they are only good for testing. */
const FOR_TESTING = /(^|\/)(\.env\.(test|testing|ci)|debug\.keystore)$/;

export const secretFiles: Check<Subject> = {
  id: "SEC-02",
  title: "Secret files",
  owner: "security",
  category: "security",
  run: ({ sources }) =>
    sources.filter(({ kind, status }) => kind === "secret" && status !== "deleted").map(hitFor),
};

function hitFor(file: ChangedFile): Hit {
  const place = { file: file.path, line: 1 };
  if (isSpecimenPath(file.path) || FOR_TESTING.test(file.path)) {
    const summary = "A file of a kind that holds secrets, among tests or samples; it was not read";
    return { kind: "lead", ...place, summary };
  }
  if (file.status !== "added" && NAMED_SETTINGS.test(file.oldPath ?? file.path)) {
    const summary = "A change to a tracked file of a kind that holds secrets; it was not read";
    return { kind: "lead", ...place, summary };
  }
  return {
    kind: "finding",
    ...place,
    summary: "A file that holds secrets is part of the change",
    severity: "critical",
    why: "Files of this name hold keys or passwords. Its content was not read.",
    impact: "Anyone who can read the repository or its history gets what it holds.",
    fix: "Take it out of git and add it to .gitignore. If it was ever pushed, revoke its secrets.",
  };
}
