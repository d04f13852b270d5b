// REF-02: finds calls that no longer match the signature of a changed function.
import { languageOf } from "../../code/languages/index.js";
import type { Evidence } from "../../code/references/analyze.js";
import { type ChangedSymbol, isEdited } from "../../code/references/file-changes.js";
import type { Reference } from "../../code/references/references.js";
import type { Declaration } from "../../code/syntax/declarations.js";
import { containsLine } from "../../code/syntax/nodes.js";
import { type Arguments, describeMismatch, type Signature } from "../../code/syntax/signature.js";
import type { Check } from "../check.js";
import {
  type BrokenReference,
  hitsOf,
  mustResolve,
  sameNameDeclarations,
} from "./broken-reference.js";
import { needsOmittedArgument } from "./omitted-arguments.js";
import { describeSignatureChange } from "./signature-changes.js";

/** A call, with the declarations that it resolves to in the base and in the head. */
interface Call {
  reference: Reference;
  file: string;
  before: Declaration[];
  after: Declaration[];
  /** True if the call certainly resolves to `after` and to nothing else. */
  isCertain: boolean;
}

const MAX_SYMBOLS = 100;
/** A changed parameter type or order is weak evidence, so few such leads are reported. */
const MAX_CHANGED_MEANING_LEADS = 3;

export const brokenCalls: Check = {
  id: "REF-02",
  title: "A call that no longer fits its signature",
  owner: "cross-file",
  category: "correctness",
  async run({ code: { evidence } }) {
    const changed = evidence.symbols.filter((symbol) => symbol.change === "signature");
    const byName = changed.slice(0, MAX_SYMBOLS).map((each) => callsByName(each, evidence));
    const calls = [
      ...evidence.references.flatMap(resolvedCall),
      ...(await Promise.all(byName)).flat(),
    ];
    const removed = evidence.symbols.filter((symbol) => symbol.change === "removed");
    const removedNames = new Set(removed.map((symbol) => symbol.word));
    const untouched = calls.filter((call) => !isTouched(call, evidence));
    return [
      ...hitsOf(calls.flatMap((call) => argumentMismatch(call, evidence))),
      ...hitsOf(untouched.flatMap((call) => changedMeaning(call, removedNames))).slice(
        0,
        MAX_CHANGED_MEANING_LEADS,
      ),
    ];
  },
};

function resolvedCall(reference: Reference): Call[] {
  const { now, before, call } = reference;
  if (!call || now.state !== "declared" || before.state !== "declared") return [];
  const sides = { before: before.declarations, after: now.declarations };
  return [{ reference, file: now.file, ...sides, isCertain: !now.doubtful }];
}

/**
 * Finds calls that match only by name, because imports could not resolve them. A call is left out
 * if another function of that name accepts its arguments.
 */
async function callsByName(symbol: ChangedSymbol, evidence: Evidence): Promise<Call[]> {
  const { file, before, after } = symbol;
  const references = evidence.usersOf(symbol).byName.filter((each) => each.call?.arguments);
  if (references.length === 0) return [];
  const changedToo = new Set(
    evidence.symbols.filter((each) => each.change === "signature").flatMap((each) => each.after),
  );
  const alternatives = (await sameNameDeclarations(symbol, evidence)).filter(
    (each) => each.kind === "function" && !changedToo.has(each),
  );
  return references
    .filter((reference) => fitting(alternatives, reference).length === 0)
    .map((reference) => ({ reference, file, before, after, isCertain: false }));
}

/**
 * Returns the arguments without an explicitly passed receiver, or undefined if they are unknown.
 */
function argumentsFor(reference: Reference, declaration: Declaration): Arguments | undefined {
  const passed = reference.call?.arguments;
  const { signature, isConstructor } = declaration;
  const passesObject = signature?.takesReceiver && !isConstructor && isThroughType(reference);
  return passed && passesObject
    ? { ...passed, positional: Math.max(0, passed.positional - 1) }
    : passed;
}

/** Whether a method is called on its type: `Cart::total(cart)`, or `Cart.total(cart)`. */
function isThroughType({ via, route, now }: Reference): boolean {
  if (via !== "name") return via === "scope";
  return now.state === "declared" || /^[A-Z]/.test(route?.at(-2) ?? "");
}

function mismatchOf(declaration: Declaration, reference: Reference): string | undefined {
  const passed = argumentsFor(reference, declaration);
  return passed && declaration.signature && describeMismatch(declaration.signature, passed);
}

function fitting(declarations: Declaration[], reference: Reference): Declaration[] {
  return declarations.filter((each) => mismatchOf(each, reference) === undefined);
}

/**
 * Whether the call may still work. JavaScript allows missing and extra arguments, so a mismatch
 * there is only proved if the function needs an omitted one.
 */
function mayStillWork({ reference, file, after }: Call, { context }: Evidence): boolean {
  const paths = [file, reference.user.path];
  if (!paths.some((path) => languageOf(path)?.name === "JavaScript")) return false;
  const passed = reference.call?.arguments;
  const source = context.changes.get(file)?.source;
  if (!passed || source?.after === undefined) return true;
  return !after.every((each) => needsOmittedArgument(each, passed, source));
}

function argumentMismatch(call: Call, evidence: Evidence): BrokenReference[] {
  const { reference, file, before, after, isCertain } = call;
  const [declaration] = after;
  const wasValid = fitting(before, reference).length > 0;
  if (!declaration || !wasValid || fitting(after, reference).length > 0) return [];
  const name = declaration.isConstructor ? declaration.owner : declaration.name;
  const isOpaque = after.some((each) => each.isOpaque);
  const isProved =
    isCertain && !isOpaque && mustResolve(reference) && !mayStillWork(call, evidence);
  const proof = {
    why: `The change alters its parameters in ${file}, and this call fits only the old ones.`,
    impact: "It fails when this file is compiled, or when the call runs.",
    fix: "Bring the call into line with the new parameters, or keep the old form working.",
  };
  const summary = `The call of \`${name}\` ${mismatchOf(declaration, reference)}`;
  const cause = { file, line: declaration.line };
  return [{ reference, cause, summary, proof: isProved ? proof : undefined }];
}

/** Whether the change edits the call or its enclosing function, so that the author has seen it. */
function isTouched({ reference: { user, line, call } }: Call, { context }: Evidence): boolean {
  const source = context.changes.get(user.path)?.source;
  const enclosing = user.declarations.find(
    (each) => each.kind === "function" && containsLine(each, line),
  );
  return source !== undefined && isEdited(source, enclosing ?? call ?? { start: line, end: line });
}

function changedMeaning(
  { reference, file, before, after }: Call,
  removedNames: Set<string>,
): BrokenReference[] {
  const [old] = fitting(before, reference);
  const candidates = fitting(after, reference);
  const given = old && argumentsFor(reference, old);
  const passed = given && { ...reference.call, ...given };
  const reasonFor = (signature: Signature | undefined): string | undefined =>
    old?.signature &&
    signature &&
    passed &&
    describeSignatureChange(old.signature, signature, passed, removedNames);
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
