import type { ReplyBody } from "../../core/backend.js";
import { UsageError } from "../../core/errors.js";
import { failed } from "../backend.js";
import { OVERFLOW } from "../overflow.js";

const NOT_SIGNED_IN = /not logged in|\/login|invalid api key|\b401\b|unauthorized/i;

/** An agent CLI gives its errors only as prose, so they are told apart by their words. */
export function agentFailure(program: string, reason: string): ReplyBody {
  if (NOT_SIGNED_IN.test(reason)) {
    throw new UsageError(
      `${program} is not signed in, or its key was refused.`,
      `Run "${program}" once and sign in.`,
    );
  }
  return OVERFLOW.test(reason) ? { kind: "too-large" } : failed(reason);
}
