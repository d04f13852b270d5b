import type { ReplyBody } from "../../core/backend.js";
import { UsageError } from "../../core/errors.js";
import { failed } from "../backend.js";
import { OVERFLOW } from "../overflow.js";

const NOT_SIGNED_IN = /not logged in|\/login|invalid api key|\b401\b|unauthorized/i;
const NESTED = /cannot be launched inside another/i;
const TOO_OLD = /unknown option|unexpected argument/i;

/** An agent CLI gives its errors only as prose, so they are told apart by their words. */
export function agentFailure(program: string, reason: string): ReplyBody {
  if (NOT_SIGNED_IN.test(reason)) {
    throw new UsageError(
      `${program} is not signed in, or its key was refused.`,
      `Run "${program}" once and sign in.`,
    );
  }
  if (NESTED.test(reason)) {
    throw new UsageError(
      `${program} refuses to start inside another of its sessions.`,
      "Let that session answer the tasks with `inquest host start`, or use a terminal of your own.",
    );
  }
  if (TOO_OLD.test(reason)) throw new UsageError(reason, `Update ${program}.`);
  return OVERFLOW.test(reason) ? { kind: "too-large" } : failed(reason);
}
