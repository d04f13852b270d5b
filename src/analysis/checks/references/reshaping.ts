import { type Arguments, type Parameter, PATTERN, type Signature } from "../../syntax/signature.js";
import { hasWord, wordsIn } from "../../syntax/words.js";

/** A type that takes any value, or one that holds a type parameter. */
const ACCEPTS_ANYTHING = /^(?:any|unknown|Any|object|Object|mixed|interface\s*\{\})$|\b[A-Z]\b/;

/**
 * What about a signature has changed such that a call which still has the right number of
 * arguments may mean something else. `retired` are the names of types that the change removes.
 */
export function reshaping(
  before: Signature,
  after: Signature,
  passed: Arguments & { ignoresResult?: boolean },
  retired: Set<string>,
): string | undefined {
  if (before.results !== after.results && !passed.ignoresResult) {
    return "it returns a different number of values";
  }
  if (!before.isAsync && after.isAsync) return "it has become asynchronous";

  for (const [at, old] of before.parameters.slice(0, passed.positional).entries()) {
    const now = after.parameters[at];
    if (!now || old.rest || now.rest) break;
    const hasShifted = hasNamesake(old, after) || hasNamesake(now, before);
    const isRegrouped = now.name === PATTERN && (!now.type || now.type !== old.type);
    if (old.name !== now.name && (hasShifted || isRegrouped)) {
      return `argument ${at + 1} was \`${old.name}\` and is now \`${now.name}\``;
    }
    if (isRetyped(old, now, retired)) {
      return `argument ${at + 1} was of type \`${old.type}\` and is now \`${now.type}\``;
    }
  }
  return undefined;
}

/** Patterns all go by one name, which therefore says nothing of where one has moved. */
function hasNamesake({ name }: Parameter, { parameters }: Signature): boolean {
  return name !== PATTERN && parameters.some((each) => each.name === name);
}

/** A type that is widened, renamed, moved or spelled out differently still takes the same values. */
function isRetyped(before: Parameter, after: Parameter, retired: Set<string>): boolean {
  const { type: old } = before;
  const { type: now } = after;
  if (!old || !now || ACCEPTS_ANYTHING.test(now) || ACCEPTS_ANYTHING.test(old)) return false;
  if (old.includes("{") && now.includes("{")) return false;
  const words = wordsIn(old.replace(/\w+(?:\.|::)/g, "").toLowerCase());
  const isRenamed = wordsIn(old).some((word) => retired.has(word));
  return !isRenamed && !words.every((word) => hasWord(now.toLowerCase(), word));
}
