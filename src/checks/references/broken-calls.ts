import { languageOf } from "../../code/languages/index.js";
import type { Evidence } from "../../code/references/analyze.js";
import { type ChangedSymbol, isEdited } from "../../code/references/file-changes.js";
import type { Reference } from "../../code/references/references.js";
import type { Declaration } from "../../code/syntax/declarations.js";
import { containsLine, hasWord, wordsIn } from "../../code/syntax/nodes.js";
import {
  type Arguments,
  misfit,
  type Parameter,
  PATTERN,
  type Signature,
} from "../../code/syntax/signature.js";
import type { ChangedSource } from "../../core/change.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { viewsOf } from "../content/lexer.js";
import { type BrokenReference, hitsOf, isBinding, namesakesOf } from "./shared.js";

/** A call, with what it called in the base and what it calls now. */
interface Call {
  reference: Reference;
  file: string;
  before: Declaration[];
  after: Declaration[];
  /** It surely calls `after`, and nothing else. */
  isCertain: boolean;
}

const MAX_NAMES_JUDGED = 100;
/** A changed type or order is the weakest sign, so few such leads are given. */
const MAX_RESHAPED = 3;

export const brokenCalls: Check = {
  id: "REF-02",
  title: "A call that no longer fits its signature",
  owner: "cross-file",
  category: "correctness",
  async run({ code: { evidence } }) {
    const changed = evidence.symbols.filter((symbol) => symbol.change === "signature");
    const byName = changed.slice(0, MAX_NAMES_JUDGED).map((each) => callsByName(each, evidence));
    const calls = [
      ...evidence.references.flatMap(resolvedCall),
      ...(await Promise.all(byName)).flat(),
    ];
    const removed = evidence.symbols.filter((symbol) => symbol.change === "removed");
    const retired = new Set(removed.map((symbol) => symbol.word));
    const untouched = calls.filter((call) => !isTouched(call, evidence));
    return [
      ...hitsOf(calls.flatMap((call) => misfitFault(call, evidence))),
      ...hitsOf(untouched.flatMap((call) => reshapedFault(call, retired))).slice(0, MAX_RESHAPED),
    ];
  },
};

function resolvedCall(reference: Reference): Call[] {
  const { now, before, call } = reference;
  if (!call || now.state !== "declared" || before.state !== "declared") return [];
  const sides = { before: before.declarations, after: now.declarations };
  return [{ reference, file: now.file, ...sides, isCertain: !now.doubtful }];
}

/** Calls that imports cannot settle count unless another function of the name would take them. */
async function callsByName(symbol: ChangedSymbol, evidence: Evidence): Promise<Call[]> {
  const { file, before, after } = symbol;
  const references = evidence.usersOf(symbol).byName.filter((each) => each.call?.arguments);
  if (references.length === 0) return [];
  const changedToo = new Set(
    evidence.symbols.filter((each) => each.change === "signature").flatMap((each) => each.after),
  );
  const rivals = (await namesakesOf(symbol, evidence)).filter(
    (each) => each.kind === "function" && !changedToo.has(each),
  );
  return references
    .filter((reference) => fitting(rivals, reference).length === 0)
    .map((reference) => ({ reference, file, before, after, isCertain: false }));
}

/** The arguments that reach a signature's parameters, or nothing if that cannot be told. */
function argumentsFor(reference: Reference, declaration: Declaration): Arguments | undefined {
  const passed = reference.call?.arguments;
  const { signature, isConstructor } = declaration;
  const passesObject = signature?.takesReceiver && !isConstructor && isThroughType(reference);
  return passed && passesObject
    ? { ...passed, positional: Math.max(0, passed.positional - 1) }
    : passed;
}

/** `Cart::total(cart)` in Rust, and `Cart.total(cart)` in Python and Go. */
function isThroughType({ via, route, now }: Reference): boolean {
  if (via !== "name") return via === "scope";
  return now.state === "declared" || /^[A-Z]/.test(route?.at(-2) ?? "");
}

function complaintOf(declaration: Declaration, reference: Reference): string | undefined {
  const passed = argumentsFor(reference, declaration);
  return passed && declaration.signature && misfit(declaration.signature, passed);
}

function fitting(declarations: Declaration[], reference: Reference): Declaration[] {
  return declarations.filter((each) => complaintOf(each, reference) === undefined);
}

/** JavaScript passes over missing and surplus arguments, unless the function cannot do without. */
function mayBeForgiven({ reference, file, after }: Call, { inquiry: context }: Evidence): boolean {
  const paths = [file, reference.user.path];
  if (!paths.some((path) => languageOf(path)?.name === "JavaScript")) return false;
  const passed = reference.call?.arguments;
  const source = context.changes.get(file)?.source;
  if (!passed || source?.after === undefined) return true;
  return !after.every((each) => needsOmitted(each, passed, source));
}

function misfitFault(call: Call, evidence: Evidence): BrokenReference[] {
  const { reference, file, before, after, isCertain } = call;
  const [declaration] = after;
  const wasSound = fitting(before, reference).length > 0;
  if (!declaration || !wasSound || fitting(after, reference).length > 0) return [];
  const name = declaration.isConstructor ? declaration.owner : declaration.name;
  const isOpaque = after.some((each) => each.isOpaque);
  const isProved = isCertain && !isOpaque && isBinding(reference) && !mayBeForgiven(call, evidence);
  const proof = {
    why: `The change alters its parameters in ${file}, and this call fits only the old ones.`,
    impact: "It fails when this file is compiled, or when the call runs.",
    fix: "Bring the call into line with the new parameters, or keep the old form working.",
  };
  const summary = `The call of \`${name}\` ${complaintOf(declaration, reference)}`;
  const cause = { file, line: declaration.line };
  return [{ reference, cause, summary, proof: isProved ? proof : undefined }];
}

/** The author has seen a call whose lines, or whose enclosing function, the change edits. */
function isTouched(
  { reference: { user, line, call } }: Call,
  { inquiry: context }: Evidence,
): boolean {
  const source = context.changes.get(user.path)?.source;
  const holder = user.declarations.find(
    (each) => each.kind === "function" && containsLine(each, line),
  );
  return source !== undefined && isEdited(source, holder ?? call ?? { start: line, end: line });
}

function reshapedFault(
  { reference, file, before, after }: Call,
  retired: Set<string>,
): BrokenReference[] {
  const [old] = fitting(before, reference);
  const candidates = fitting(after, reference);
  const given = old && argumentsFor(reference, old);
  const passed = given && { ...given, ignoresResult: reference.call?.ignoresResult };
  const reasonFor = (signature: Signature | undefined): string | undefined =>
    old?.signature && signature && passed && reshaping(old.signature, signature, passed, retired);
  const [declaration] = candidates;
  if (!declaration || !candidates.every((each) => reasonFor(each.signature))) return [];
  return [
    {
      reference,
      cause: { file, line: declaration.line },
      summary: `The call of \`${declaration.name}\` is unchanged, but ${reasonFor(declaration.signature)}`,
    },
  ];
}

/** Only a plain header matches: with a pattern or a type in it, the body's start is in doubt. */
const AFTER_HEADER = /^[^{>]*?\)\s*(?:=>|\{)(?<body>[^]*)/;
const STATEMENT_END = /(?<=[;}])[ \t]*\n/;
const CALLBACK = /\((?:\([^()]{0,200}\)|\w{1,40}) ?=>(?:[^()]|\([^()]{0,200}\)){0,400}\)/g;
/** What may keep part of a statement from running, or may make up for a value that is absent. */
const BRANCH = /\b(?:if|else|switch|for|while|do|try|function|class|typeof)\b|=>|\?|&&|\|\||^\s*:/;
const EARLY_END = /\b(?:return|throw|yield|arguments)\b/;
const NAME = /^\w+$/;

/**
 * JavaScript gives `undefined` for an argument that a call leaves out, and code often counts on
 * that. This tells whether the function cannot: the first thing that it does with such a parameter,
 * on every path, is to call it, read a member of it or compute with it.
 */
function needsOmitted(
  { signature, line, end }: Declaration,
  passed: Arguments,
  source: ChangedSource,
): boolean {
  if (passed.spread) return false;
  const lines = splitLines(viewsOf(source).bare).slice(line - 1, end);
  const body = AFTER_HEADER.exec(lines.join("\n"))?.groups?.body ?? "";
  const omitted = signature?.parameters.slice(passed.positional) ?? [];
  return omitted.some(
    ({ name, optional, rest }) => !optional && !rest && NAME.test(name) && failsOn(name, body),
  );
}

function failsOn(name: string, body: string): boolean {
  const mention = new RegExp(`(?<![\\w$.])${name}(?![\\w$])`);
  const statements = body.split(STATEMENT_END);
  const first = statements.findIndex((each) => mention.test(each));
  if (first === -1) return false;
  const earlier = statements.slice(0, first).join("\n");
  if (EARLY_END.test(earlier) || isOpen(earlier)) return false;

  const withoutCallback = (callback: string): string => (mention.test(callback) ? callback : "()");
  const statement = (statements[first] ?? "").replace(CALLBACK, withoutCallback);
  const [before = "", after = ""] = statement.split(mention);
  if (BRANCH.test(statement) || before.includes("{")) return false;
  return /^\s*[.[(*/%+-]/.test(after) || /[*/%+-]=?\s*$/.test(before);
}

/** Whether what follows this code is inside one of its blocks or calls. */
function isOpen(code: string): boolean {
  return code.split(/[({[]/).length !== code.split(/[)}\]]/).length;
}

/** A type that takes any value, or one that holds a type parameter. */
const ACCEPTS_ANYTHING = /^(?:any|unknown|Any|object|Object|mixed|interface\s*\{\})$|\b[A-Z]\b/;

/**
 * What about a signature has changed such that a call which still has the right number of
 * arguments may mean something else. `retired` are the names of types that the change removes.
 */
function reshaping(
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
