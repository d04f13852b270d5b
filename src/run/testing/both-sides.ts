// Runs a test on the head and, if it fails there, on the base, and says what that proves.
import type { Side } from "../../core/change.js";
import type { Proof } from "../../core/finding.js";
import { decidingLines, lacksNewMember, type TestRun } from "../../core/runners.js";
import { messageOf, UsageError } from "../../support/errors.js";

export interface SideRun extends TestRun {
  /** The sandbox itself failed, so the run says nothing about the code. */
  sandboxFailed?: boolean;
}

/** A usage error is about the job, such as a directory that this side does not have. */
export function notRun(error: unknown): SideRun {
  const sandboxFailed = !(error instanceof UsageError);
  return { result: "not-started", output: messageOf(error), sandboxFailed };
}

type Conclusion = Pick<Proof, "reproduced" | "base" | "reason">;

export async function runOnBothSides(
  test: { file: string; content: string },
  runOn: (side: Side) => Promise<SideRun>,
): Promise<Proof> {
  const head = await runOn("new");
  const conclusion =
    head.result === "fails" ? concludeFromBase(await runOn("old"), head) : notFailing(head);
  return { ...conclusion, test: test.content, testFile: test.file, output: head.output, patch: "" };
}

function notFailing({ result, output }: TestRun): Conclusion {
  if (result === "passes") return unproved("The test passes with the change");
  if (result === "stopped") return unproved("The test was stopped before it ended");
  const cause = decidingLines(output).join(" ");
  const verb = result === "not-started" ? "could not be started" : "does not load";
  return unproved(`The test ${verb}${cause && `: ${cause}`}`);
}

/** The same command started on the head, so one that cannot start on the base is new too. */
function concludeFromBase(base: SideRun, head: TestRun): Conclusion {
  if (base.result === "passes") return { reproduced: true, base: "passes" };
  if (base.sandboxFailed) return unproved(`The test could not be run on the base: ${base.output}`);
  if (base.result === "stopped") return unproved("The test did not end on the base");
  if (base.result === "fails" && !lacksNewMember(base.output, head.output)) {
    const reason = "The test fails without the change too, so it is wrong or the fault is older";
    return { ...unproved(reason), base: "fails" };
  }
  return { reproduced: true, base: "absent" };
}

function unproved(reason: string): Conclusion {
  return { reproduced: false, reason };
}
