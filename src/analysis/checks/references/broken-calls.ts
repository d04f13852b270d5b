import type { Evidence } from "../../facts/code/code-facts.js";
import { type ChangedSymbol, isEdited } from "../../facts/code/file-changes.js";
import type { Reference } from "../../facts/code/references.js";
import type { Declaration } from "../../syntax/declarations.js";
import { languageOf } from "../../syntax/languages/index.js";
import { holds } from "../../syntax/nodes.js";
import { type Arguments, misfit, type Signature } from "../../syntax/signature.js";
import type { Check } from "../check.js";
import { type Fault, hitsOf, isBinding } from "./faults.js";
import { namesakesOf } from "./namesakes.js";
import { needsOmitted } from "./needed-parameters.js";
import { reshaping } from "./reshaping.js";

/** A call, with what it called in the base and what it calls now. */
interface Call {
  reference: Reference;
  file: string;
  before: Declaration[];
  after: Declaration[];
  /** It surely calls `after`, and nothing else. */
  isCertain: boolean;
}

const MOST_NAMES_JUDGED = 100;
/** A changed type or order is the weakest sign, so few such leads are given. */
const MOST_RESHAPED = 3;

export const brokenCalls: Check = {
  id: "REF-02",
  title: "A call that no longer fits its signature",
  owner: "cross-file",
  category: "correctness",
  async run({ code: { evidence } }) {
    const changed = evidence.symbols.filter((symbol) => symbol.change === "signature");
    const byName = changed.slice(0, MOST_NAMES_JUDGED).map((each) => callsByName(each, evidence));
    const calls = [
      ...evidence.references.flatMap(resolvedCall),
      ...(await Promise.all(byName)).flat(),
    ];
    const removed = evidence.symbols.filter((symbol) => symbol.change === "removed");
    const retired = new Set(removed.map((symbol) => symbol.word));
    const untouched = calls.filter((call) => !isTouched(call, evidence));
    return [
      ...hitsOf(calls.flatMap((call) => misfitFault(call, evidence))),
      ...hitsOf(untouched.flatMap((call) => reshapedFault(call, retired))).slice(0, MOST_RESHAPED),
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
function mayBeForgiven({ reference, file, after }: Call, { inquiry }: Evidence): boolean {
  const paths = [file, reference.user.path];
  if (!paths.some((path) => languageOf(path)?.name === "JavaScript")) return false;
  const passed = reference.call?.arguments;
  const source = inquiry.changes.get(file)?.source;
  if (!passed || source?.after === undefined) return true;
  return !after.every((each) => needsOmitted(each, passed, source));
}

function misfitFault(call: Call, evidence: Evidence): Fault[] {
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
function isTouched({ reference: { user, line, call } }: Call, { inquiry }: Evidence): boolean {
  const source = inquiry.changes.get(user.path)?.source;
  const holder = user.declarations.find((each) => each.kind === "function" && holds(each, line));
  return source !== undefined && isEdited(source, holder ?? call ?? { start: line, end: line });
}

function reshapedFault({ reference, file, before, after }: Call, retired: Set<string>): Fault[] {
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
