// Finds signature changes that alter what a call means, though its argument count still fits.
import { wordsIn } from "../../code/syntax/nodes.js";
import {
  type Arguments,
  type Parameter,
  DESTRUCTURED_NAME,
  type Signature,
} from "../../code/syntax/signature.js";
import { isWidened } from "./type-widening.js";

/** A type that takes any value, or one that holds a type parameter. */
const ACCEPTS_ANYTHING = /^(?:any|unknown|Any|object|Object|mixed|interface\s*\{\})$|\b[A-Z]\b/;

/**
 * Describes a signature change that may alter the meaning of a call whose argument count still
 * fits. `removedNames` holds the names of the types that the change removes.
 */
export function describeSignatureChange(
  before: Signature,
  after: Signature,
  passed: Arguments & { ignoresResult?: boolean; isAwaited?: boolean },
  removedNames: Set<string>,
): string | undefined {
  if (before.results !== after.results && !passed.ignoresResult) {
    return "it returns a different number of values";
  }
  const wasAsync = before.isAsync || before.returnsPromise;
  if (!wasAsync && after.isAsync && !passed.isAwaited) return "it has become asynchronous";

  for (const [at, old] of before.parameters.slice(0, passed.positional).entries()) {
    const now = after.parameters[at];
    if (!now || old.rest || now.rest) break;
    const hasShifted = hasParameterNamed(old, after) || hasParameterNamed(now, before);
    const isRegrouped = now.name === DESTRUCTURED_NAME && (!now.type || now.type !== old.type);
    if (old.name !== now.name && (hasShifted || isRegrouped)) {
      return `argument ${at + 1} was \`${old.name}\` and is now \`${now.name}\``;
    }
    if (isRetyped(old, now, removedNames)) {
      return `argument ${at + 1} was of type \`${old.type}\` and is now \`${now.type}\``;
    }
  }
  return undefined;
}

/** Destructured parameters all share the name `DESTRUCTURED_NAME`, so they cannot be matched by name. */
function hasParameterNamed({ name }: Parameter, { parameters }: Signature): boolean {
  return name !== DESTRUCTURED_NAME && parameters.some((each) => each.name === name);
}

/**
 * Whether the type really changed. One that is only widened, renamed, moved or spelled differently
 * still accepts the same values.
 */
function isRetyped(before: Parameter, after: Parameter, removedNames: Set<string>): boolean {
  const { type: old } = before;
  const { type: now } = after;
  if (!old || !now || ACCEPTS_ANYTHING.test(now) || ACCEPTS_ANYTHING.test(old)) return false;
  if (old.includes("{") && now.includes("{")) return false;
  const isRenamed = wordsIn(old).some((word) => removedNames.has(word));
  return !isRenamed && !isWidened(old, now);
}
