// The schema of the report, which is a review's result and the public JSON format.
import { z } from "zod";
import { peerRowSchema, predicateRowSchema } from "./answers.js";
import { CHECK_STATUSES } from "./check.js";
import { droppedSchema, findingSchema, placeSchema } from "./finding.js";
import { mapSchema } from "./map.js";
import { usageSchema } from "./usage.js";
import { FAIL_ON, LEVELS, ROLES } from "./vocabulary.js";

const scopeSchema = z.object({
  kind: z.enum([
    "uncommitted",
    "staged",
    "unstaged",
    "commit",
    "range",
    "branch",
    "since",
    "tree",
    "patch",
    "pr",
  ]),
  base: z.string().describe("A commit id, or a tree id where there is no commit"),
  head: z.string().describe("A commit id, or a tree id for uncommitted work"),
  description: z.string(),
  branch: z.string().optional(),
  leftOut: z.array(z.string()).describe("Changed paths that --path left out"),
});

const fileSchema = z.object({
  path: z.string(),
  oldPath: z.string().optional(),
  status: z.enum(["reviewed", "checked", "excluded", "skipped", "unread"]),
  reason: z.string().optional(),
  pattern: z.string().optional(),
  added: z.number(),
  removed: z.number(),
  readBy: z.array(z.string()).describe("The finders that accounted for it"),
  carried: z.boolean().optional().describe("Read in an earlier run, and unchanged since"),
});
export type FileRow = z.infer<typeof fileSchema>;

const ruleSchema = z.object({
  id: z.string(),
  source: z.string(),
  because: z.string(),
  verdict: z.enum([
    "pass",
    "violated",
    "not-applicable",
    "skipped",
    "unanswered",
    "unjudged",
    "undecided",
  ]),
  reason: z.string().optional(),
  carried: z.boolean().optional(),
});
export type RuleRow = z.infer<typeof ruleSchema>;

const checkSchema = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(CHECK_STATUSES),
  detail: z.string().optional(),
});
export type CheckRow = z.infer<typeof checkSchema>;

const leadSchema = placeSchema.extend({
  id: z.string(),
  check: z.string(),
  summary: z.string(),
  verdict: z.enum(["confirmed", "dismissed", "unjudged", "unanswered"]),
  reason: z.string().optional(),
  also: z.array(placeSchema),
});
export type LeadRow = z.infer<typeof leadSchema>;

const passSchema = z.object({
  name: z.string(),
  status: z.enum(["answered", "failed", "not-sent", "carried"]),
  reason: z.string().optional().describe("Why it was not sent, or that it reached its cap"),
  candidates: z.number(),
});
export type PassRow = z.infer<typeof passSchema>;

const problemSchema = z.object({ task: z.string().optional(), message: z.string() });
export type Problem = z.infer<typeof problemSchema>;

const gateSchema = z.object({
  failOn: z.enum(FAIL_ON),
  allowIncomplete: z.boolean(),
  exclusionsBroken: z.boolean(),
  tasksAnswered: z.number(),
  publishFailed: z.boolean().optional(),
  awaitsPush: z
    .boolean()
    .optional()
    .describe("The pull request is blocked until the fixes are pushed"),
});

const fixedSchema = placeSchema.extend({
  fingerprint: z.string(),
  summary: z.string(),
  reason: z.string(),
});
export type Fixed = z.infer<typeof fixedSchema>;

const rereviewSchema = z.object({
  mode: z.enum(["full", "fast"]),
  earlierRun: z.string(),
  reason: z.string(),
  fixed: z.array(fixedSchema),
});

const debtSchema = z.object({
  score: z.number(),
  band: z.enum(["pristine", "healthy", "needs attention", "stop and fix"]),
  byDimension: z.record(z.string(), z.number()),
});

const loopSchema = z.object({
  ending: z.enum(["green", "waiting", "stopped"]),
  reason: z.string(),
  rounds: z.number(),
});

const followUpSchema = z.object({
  date: z.string(),
  question: z.string(),
  reply: z.string(),
  findings: z.array(z.string()).describe("The ids of the findings that it added"),
});

export const reportSchema = z.object({
  schemaVersion: z.literal(1),
  run: z.string(),
  date: z.string(),
  status: z.enum(["complete", "incomplete", "checks-only", "empty"]),
  blockers: z.number(),
  exitCode: z.number(),
  gate: gateSchema.describe("What the exit code follows from, beside the findings"),
  scope: scopeSchema,
  level: z.enum(LEVELS),
  levelReason: z
    .string()
    .optional()
    .describe("Why `auto` chose it, and what it added and left out"),
  model: z.string().optional(),
  overview: z
    .string()
    .optional()
    .describe("For a pull request: what the change does, and where to start reading"),
  files: z.array(fileSchema),
  rules: z.array(ruleSchema),
  checks: z.array(checkSchema),
  tests: z.string().optional().describe("Which tests the review ran, or why it ran none"),
  leads: z.array(leadSchema),
  passes: z.array(passSchema),
  candidates: z.number().describe("Each ends as a finding, merged into one, or dropped"),
  merged: z.number(),
  findings: z.array(findingSchema).describe("By rank"),
  dropped: z.array(droppedSchema),
  problems: z.array(problemSchema).describe("What kept the review from being complete"),
  notes: z.array(z.string()).describe("What else a reader should know about the run"),
  usage: usageSchema.extend({
    reusedTasks: z.number().describe("Answered from the cache, at no cost"),
    byRole: z.partialRecord(z.enum(ROLES), usageSchema),
  }),
  map: mapSchema,
  peers: z.array(peerRowSchema),
  predicates: z.array(predicateRowSchema),
  gaps: z.array(
    z.object({
      file: z.string(),
      line: z.number().optional(),
      quote: z.string().optional(),
      note: z.string(),
    }),
  ),
  advisor: z.object({ model: z.string(), opinion: z.string() }).optional(),
  rereview: rereviewSchema.optional(),
  followUps: z.array(followUpSchema).optional(),
  learning: z.string().optional().describe("Set when a pattern is confirmed in three places"),
  debt: debtSchema.optional(),
  loop: loopSchema.optional(),
});
export type Report = z.infer<typeof reportSchema>;
