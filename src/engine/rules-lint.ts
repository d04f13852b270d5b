import { faultsOf } from "../analysis/checks/project/patterns.js";
import { compareText, uniqueBy } from "../core/lists.js";
import type { Invocation } from "../core/options.js";
import type { SettingFault } from "../core/rulebook.js";
import type { FileSource } from "../core/trees.js";
import { freezeScope } from "../git/scope.js";
import { trustedFiles } from "../git/trusted.js";
import { lintExclusions } from "../project/exclusions/list.js";
import { lintCheckFiles } from "../project/lint/checks.js";
import { lintRuleFiles } from "../project/lint/lint.js";
import { lintSharedLog } from "../project/memory/log.js";
import { openRequest } from "./run/request.js";
import { withScratchRun } from "./run/examine.js";

/** A linter lists what is wrong, and never throws for a fault in the files. */
type Linter = (files: FileSource) => Promise<SettingFault[]>;

const LINTERS: Linter[] = [
  lintRuleFiles,
  lintExclusions,
  lintSharedLog,
  (files) => lintCheckFiles(files, faultsOf),
];

/** The faults of the settings and rule files as they are in the working tree, in file order. */
export async function lintRules(invocation: Invocation): Promise<SettingFault[]> {
  const faults = await withScratchRun(await openRequest(invocation), async ({ objects }) => {
    const change = await freezeScope(objects, { kind: "uncommitted" }, []);
    const { files } = await trustedFiles(objects, change, true);
    return Promise.all(LINTERS.map((lint) => lint(files)));
  });
  const distinct = uniqueBy(
    faults.flat(),
    ({ file, line, message }) => `${file}:${line}:${message}`,
  );
  return distinct.sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}
