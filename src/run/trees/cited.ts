// Loads the text that an answer quotes: files of the trees, and the spec.
import type { AnswerSpec } from "../../core/task.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { citedFiles } from "../../review/answers/roles.js";
import { withSpec } from "../../review/answers/spec-source.js";
import { snapshotFile } from "../../store/run-files.js";
import type { Run } from "../../store/runs.js";
import { maskedView } from "./mask.js";
import { loadSources } from "./sources.js";

export async function loadCited(
  run: Run,
  task: AnswerSpec,
  answer: unknown,
): Promise<SourceLookup> {
  const load = (files: string[]): Promise<SourceLookup> =>
    loadSources(maskedView(run, task.trees), task.renames, files);
  const files = citedFiles(answer);
  const lookup = await load(files);
  if (files.every((file) => lookup(file, "new") ?? lookup(file, "old"))) return lookup;
  // The snapshot is large, so it is read only if a cited file is in neither tree.
  const spec = (await snapshotFile.read(run))?.spec;
  return spec ? withSpec(await load([...files, spec.source]), spec) : lookup;
}
