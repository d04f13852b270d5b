import { applyPatch, structuredPatch } from "diff";
import type { Objection } from "../../fix/attempt.js";
import { standingWrites } from "./committed.js";
import { bytesOf, digestOf, type Image, imageOf, obstacleAt, readImage } from "./disk.js";
import type { Entry } from "./journal.js";
import { objectionOf } from "./plan.js";
import { isSinceCommitted } from "./since-committed.js";
import type { Trial } from "./trial.js";

/** Takes one fix out from under those that came after it. On an objection, the caller rolls back. */
export async function backOut(trial: Trial, id: string): Promise<Objection | undefined> {
  const { run, journal, ground } = trial;
  const writes = (await standingWrites(run)).filter(({ owner }) => owner === id);
  for (const write of writes.reverse()) {
    const { path } = write;
    if (await isSinceCommitted(run.repository, [write])) {
      return objectionOf("refused", `${path} has been committed since`);
    }
    const conflict = objectionOf("refused", `${path} has changed there since`);
    if (ground.drifted.includes(path) || obstacleAt(ground.root, path)) return conflict;
    const before = readImage(ground.root, path);
    const isUntouched = digestOf(before) === digestOf(write.after);
    const after = isUntouched ? write.before : withoutEdit(before, write);
    if (!isUntouched && !after) return conflict;
    await journal.write({ owner: id, path, before, after });
  }
  return undefined;
}

/** Latin-1 maps bytes to characters one to one, so this holds for any encoding. */
function withoutEdit(now: Image | undefined, { before, after }: Entry): Image | undefined {
  const [current, from, to] = [now, after, before].map((image) =>
    bytesOf(image)?.toString("latin1"),
  );
  if (current === undefined || from === undefined || to === undefined) return undefined;
  const patch = structuredPatch("", "", from, to, "", "", { context: 1 });
  const text = applyPatch(current, patch, { autoConvertLineEndings: false });
  return text === false ? undefined : imageOf(Buffer.from(text, "latin1"), now?.mode);
}
