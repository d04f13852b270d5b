// Changes to a finished report: adding findings, and setting or clearing a flag of its gate.
import type { Report } from "../../core/report.js";
import { lastIdOf } from "../rereview/ids.js";

type AddedFindings = Pick<Report, "findings" | "dropped" | "candidates" | "merged">;

/**
 * The note that explains each flag. The flag is the state, and its note is only for the reader.
 * Stored reports hold these words in `notes`, so rewording one needs a migration.
 */
const FLAG_NOTES = {
  awaitsPush: "The fixes are only in the working tree, so the pull request is still blocked.",
  publishFailed: "Publishing failed: ",
};

type GateFlag = keyof typeof FLAG_NOTES;

/**
 * The new findings take the next free ids, and the earlier ones keep theirs. `lastOfBranch` is the
 * highest number that earlier reviews have given.
 */
export function appendFindings(
  report: Report,
  added: AddedFindings,
  lastOfBranch = 0,
): { report: Report; appended: Report["findings"] } {
  const lastId = Math.max(lastOfBranch, lastIdOf(report.findings));
  const appended = added.findings.map((it, index) => ({ ...it, id: `F${lastId + 1 + index}` }));
  return {
    appended,
    report: {
      ...report,
      findings: [...report.findings, ...appended],
      dropped: [...report.dropped, ...added.dropped],
      candidates: report.candidates + added.candidates,
      merged: report.merged + added.merged,
    },
  };
}

/** Sets the flag and adds its note, which ends with `detail`. */
export function withGateFlag(report: Report, flag: GateFlag, detail = ""): Report {
  const notes = [...report.notes, FLAG_NOTES[flag] + detail];
  return { ...report, notes, gate: { ...report.gate, [flag]: true } };
}

/** Clears the flag and removes its note. */
export function withoutGateFlag(report: Report, flag: GateFlag): Report {
  const notes = report.notes.filter((note) => !note.startsWith(FLAG_NOTES[flag]));
  return { ...report, notes, gate: { ...report.gate, [flag]: undefined } };
}
