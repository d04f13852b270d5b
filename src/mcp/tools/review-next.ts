import { hostNext } from "../../engine/host/host.js";
import { runId, tool } from "../tool.js";

export const reviewNext = tool({
  name: "review_next",
  description:
    "List the tasks of a review that are open now. Have them answered, and call this again " +
    "until `done` is true. Then call review_report.",
  // In a run that fixes, this is the call that edits.
  isReadOnly: false,
  input: { run: runId },
  run: async ({ run }, { invocation }) => ({ data: await hostNext(invocation, run) }),
});
