// `{ID: {status, count, message, locations}}`, which a short script can print.
import { z } from "zod";
import { CHECK_STATUSES } from "../../../../core/check.js";
import type { Match, Place } from "../tally.js";
import type { Format, Locate, Reported } from "./format.js";

const WEIGHTS = { fail: "high", warn: "lead", info: "info", pass: "info" } as const;
/** `file`, `file:line`, or a line of `grep -n`. */
const WRITTEN_PLACE = /^(.+?)(?::(\d+)(?:[:-].*)?)?$/s;

const location = z.union([
  z.string(),
  z.object({ file: z.string(), line: z.int().optional() }),
  z.object({ path: z.string(), line: z.int().optional() }),
]);

const entry = z.object({
  status: z.string().toLowerCase().pipe(z.enum(CHECK_STATUSES)),
  count: z.int().min(0).nullish(),
  message: z.string().nullish(),
  locations: z.array(location).nullish(),
});

export const status: Format = (document, locate) =>
  Object.entries(z.record(z.string(), entry).parse(document)).map(([id, written]) =>
    reported(id, written, locate),
  );

function reported(id: string, written: z.output<typeof entry>, locate: Locate): Reported {
  const message = written.message || id;
  if (written.status === "error" || written.status === "not-run") {
    return { id, title: id, matches: [], unknown: { status: written.status, detail: message } };
  }
  const weight = WEIGHTS[written.status];
  const total = written.count ?? undefined;
  const matches = (written.locations ?? []).map(
    (each): Match => ({ place: placeOf(each, locate), message, weight }),
  );
  const unlisted = (total ?? 0) - matches.length;
  // A verdict on the whole repository has no place, and still counts.
  if (matches.length === 0 && written.status !== "pass") matches.push({ message, weight });
  else if (unlisted > 0 && weight !== "info") {
    matches.push({ message: `${message} (${unlisted} more, with no location)`, weight: "lead" });
  }
  return { id, title: message, total, matches };
}

function placeOf(written: z.output<typeof location>, locate: Locate): Place | undefined {
  if (typeof written !== "string") {
    return locate("file" in written ? written.file : written.path, written.line);
  }
  const [, file, line] = WRITTEN_PLACE.exec(written) ?? [];
  return locate(file, line === undefined ? undefined : Number(line));
}
