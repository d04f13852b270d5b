// For a host that cannot open the checkout: the tools that a model behind an API reads with.
import type { z } from "zod";
import type { Invocation } from "../../core/options.js";
import { BROWSING_TOOLS, fit, LONGEST_RESULT } from "../../models/browsing.js";
import { activate } from "../run/active-run.js";
import { maskedView } from "../trees/mask.js";
import { openTicket } from "./tickets.js";

export interface HostBrowser {
  name: string;
  description: string;
  parameters: z.ZodObject;
  browse(where: Invocation, ticket: string, input: unknown): Promise<string>;
}

export const HOST_BROWSERS: HostBrowser[] = [...BROWSING_TOOLS].map(([name, tool]) => ({
  name,
  description: tool.description,
  parameters: tool.parameters,
  async browse(where, ticket, input) {
    const { run, question } = await openTicket(where, ticket);
    const { snapshot } = await activate(run);
    const trees = maskedView(run, question.trees, snapshot.change.baseCommit);
    return fit(await tool.run(input, trees), LONGEST_RESULT);
  },
}));
