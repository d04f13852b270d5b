// The one list of a finding's labelled details, from which every format draws its own.
import type { Finding, Place } from "../core/finding.js";
import { decidingLines } from "../core/runners.js";
import { count, truncate } from "../support/text.js";
import { at, code, type InlineText, type Line, series, spansOf } from "./document/blocks.js";
import { revealOnOneLine } from "./escape.js";
import {
  choices,
  dismissalSentence,
  otherPlaces,
  outcomeSentence,
  placeName,
  proofSentence,
  ruleSentence,
  triageSentence,
} from "./finding-text.js";

/** Each format's main account of a finding. */
const MAIN_VIEWS = [
  "terminal",
  "document", // Markdown and HTML.
  "comment", // On a pull request.
  "annotation", // SARIF and rdjson.
  "gitlab", // GitLab Code Quality.
  "actions", // A workflow command of GitHub Actions.
] as const;

/** The views that have no code blocks, and so show a proof's test as a detail. */
const PLAIN_VIEWS = ["annotation", "gitlab", "actions"] as const;

/**
 * Where details are shown. Besides the main views, `resolved` is the terminal's short form of a
 * resolved finding, and `evidence` is the part of a document that helps to check a finding.
 */
type DetailView = (typeof MAIN_VIEWS)[number] | "resolved" | "evidence";

/** The fields that hold a string, and so can be shown as they are. */
type TextField = {
  [Field in keyof Finding]-?: Finding[Field] extends string | undefined ? Field : never;
}[keyof Finding];

type Detail = {
  label: string;
  /** Without this, the detail appears in every format. */
  views?: readonly DetailView[];
} & (
  | { field: TextField; value?: undefined }
  | { field: keyof Finding; value: (finding: Finding) => Line | undefined }
);

/**
 * The details, in the order in which they are shown. To show a new field in every format, add
 * `{ field, label }`. A field has several entries where views word it or order it differently.
 */
const DETAILS = [
  {
    field: "impact",
    label: "Impact",
    views: ["terminal", "document", "comment", "annotation", "actions"],
  },
  { field: "why", label: "Cause", views: ["document"] },
  { field: "fix", label: "Fix", views: ["terminal", "document", "annotation", "actions"] },
  { field: "also", label: "Also", value: otherFilesInBrief, views: ["terminal"] },
  { field: "also", label: "Also at", value: allOtherPlaces, views: ["document"] },
  { field: "sameCode", label: "Copies", value: copies, views: ["terminal", "document", "comment"] },
  { field: "rule", label: "Rule", value: shortRule, views: ["terminal"] },
  { field: "rule", label: "Rule", value: ruleSentence, views: ["document", "comment"] },
  { field: "section", label: "Spec", views: ["terminal"] },
  { field: "section", label: "Requirement", views: ["document"] },
  { field: "proof", label: "Proof", value: proofResult, views: ["document"] },
  { field: "proof", label: "Output", value: outputAsCode, views: ["document"] },
  {
    field: "earlierDismissal",
    label: "History",
    value: dismissalSentence,
    views: ["terminal", "document", "comment"],
  },
  { field: "verification", label: "Doubt", value: verifierDoubt, views: ["terminal"] },
  { field: "proof", label: "Proof", value: proofUnlessInResult, views: ["terminal"] },
  { field: "proof", label: "Proof", value: proofResult, views: ["comment", ...PLAIN_VIEWS] },
  { field: "proof", label: "Output", value: outputAsCode, views: ["comment"] },
  { field: "proof", label: "Output", value: outputAsText, views: ["terminal", ...PLAIN_VIEWS] },
  { field: "proof", label: "Test", value: testText, views: PLAIN_VIEWS },
  { field: "also", label: "Also at", value: firstOtherPlaces, views: ["comment"] },
  { field: "fix", label: "Fix", views: ["comment"] },
  {
    field: "outcomeReason",
    label: "Result",
    value: explainedOutcome,
    views: ["terminal", "resolved"],
  },
  { field: "outcome", label: "Result", value: outcomeSentence, views: ["document"] },
  {
    field: "triage",
    label: "Triage",
    value: triageSentence,
    views: ["terminal", "resolved", "document"],
  },
  { field: "options", label: "Choose", value: numberedChoices, views: ["terminal"] },
  { field: "verification", label: "Verification", views: ["evidence"] },
  { field: "harm", label: "Harm", views: ["evidence"] },
  { field: "evidence", label: "Evidence", value: evidenceElsewhere, views: ["evidence"] },
  { field: "intent", label: "Intent", views: ["evidence"] },
  { field: "symbol", label: "Within", value: enclosingSymbol, views: ["evidence"] },
  { field: "source", label: "Found by", value: origin, views: ["evidence"] },
  { field: "slug", label: "Pattern", views: ["evidence"] },
] as const satisfies readonly Detail[];

/** The fields that formats place themselves, or that appear inside another field's detail. */
type FieldShownElsewhere =
  // In the heading.
  | "id"
  | "severity"
  | "summary"
  | "category"
  | "verdict"
  | "blocking"
  | "held"
  | "minor"
  | "file"
  | "line"
  | "endLine"
  | "side"
  // In code blocks.
  | "quote"
  | "frame"
  | "suggestion"
  | "parkedFix"
  // Under "Found by", and in the notes that follow it.
  | "alsoFoundBy"
  | "lead"
  | "confidence"
  | "notes";

type FieldNotShown = "fingerprint" | "codeHash" | "confirmedBefore" | "safe" | "inFix";

type ForgottenField = Exclude<
  keyof Finding,
  (typeof DETAILS)[number]["field"] | FieldShownElsewhere | FieldNotShown
>;

/** This fails to compile, and names the field, when a field of `Finding` is in no list above. */
const ALL_DETAILS: [ForgottenField] extends [never]
  ? readonly Detail[]
  : { forgotten: ForgottenField } = DETAILS;

const MAX_TERMINAL_OTHER_FILES = 2;
const MAX_TERMINAL_PLACES_CHARS = 200;
const MAX_TERMINAL_RULE_CHARS = 200;
const MAX_PLAIN_TEST_CHARS = 2000;
const MAX_COMMENT_OTHER_PLACES = 10;

/** The details that a view shows of a finding. The format must still escape them. */
export function findingDetails(finding: Finding, view: DetailView): [label: string, value: Line][] {
  return ALL_DETAILS.flatMap((detail) => {
    const views: readonly DetailView[] = detail.views ?? MAIN_VIEWS;
    if (!views.includes(view)) return [];
    const value = detail.value ? detail.value(finding) : finding[detail.field];
    return value === undefined ? [] : [[detail.label, value]];
  });
}

/** The same as `findingDetails`, for a format that has no markup. */
export function plainDetailsOf(
  finding: Finding,
  view: DetailView,
): [label: string, text: string][] {
  return findingDetails(finding, view).map(([label, value]) => [
    label,
    spansOf(value).map(plainText).join(""),
  ]);
}

function plainText(span: InlineText): string {
  if (typeof span === "string") return span;
  return "code" in span ? span.code : span.label;
}

function otherFilesInBrief(finding: Finding): string {
  const files = otherPlaces(finding).map((text) =>
    truncate(revealOnOneLine(text), MAX_TERMINAL_PLACES_CHARS),
  );
  const shown = files.slice(0, MAX_TERMINAL_OTHER_FILES);
  const rest = files.length - shown.length;
  return [...shown, ...(rest > 0 ? [count(rest, "more file")] : [])].join("; ");
}

/** Only a single place is quoted, because several quotes on one line are hard to tell apart. */
function allOtherPlaces({ also }: Finding): Line {
  return also.length === 1 ? also.flatMap(placeWithQuote) : series(also.map(at));
}

function firstOtherPlaces({ also }: Finding): Line {
  return series(also.slice(0, MAX_COMMENT_OTHER_PLACES).map(at));
}

function copies({ sameCode }: Finding): Line | undefined {
  return sameCode && series(sameCode.map(at));
}

function placeWithQuote(place: Place): InlineText[] {
  const [firstLine = ""] = place.quote.trim().split(/\r?\n/);
  return firstLine === "" ? [at(place)] : [at(place), " ", code(firstLine)];
}

function shortRule(finding: Finding): string | undefined {
  const rule = ruleSentence(finding);
  return rule && truncate(rule, MAX_TERMINAL_RULE_CHARS);
}

function verifierDoubt({ verdict, verification }: Finding): string | undefined {
  return verdict === "confirmed" ? undefined : verification;
}

function proofResult({ proof }: Finding): string | undefined {
  return proof && proofSentence(proof);
}

function failureLines({ proof }: Finding): string[] {
  return proof?.reproduced ? decidingLines(proof.output, proof.testFile) : [];
}

function outputAsText(finding: Finding): string | undefined {
  return failureLines(finding).join("\n") || undefined;
}

function outputAsCode(finding: Finding): Line | undefined {
  const lines = failureLines(finding);
  return lines.length > 0 ? series(lines.map(code)) : undefined;
}

function testText({ proof }: Finding): string | undefined {
  return proof?.reproduced && proof.test ? truncate(proof.test, MAX_PLAIN_TEST_CHARS) : undefined;
}

/** The reason why a proof failed is left out when the result of the fix repeats it. */
function proofUnlessInResult(finding: Finding): string | undefined {
  const reason = finding.proof?.reason;
  return reason !== undefined && reason === finding.outcomeReason
    ? undefined
    : proofResult(finding);
}

/** The heading already names the outcome, so it is repeated only to give its reason. */
function explainedOutcome(finding: Finding): string | undefined {
  return finding.outcomeReason && outcomeSentence(finding);
}

function numberedChoices(finding: Finding): string {
  return choices(finding)
    .map((choice, index) => `${index + 1}. ${choice}`)
    .join("\n");
}

function evidenceElsewhere(finding: Finding): Line | undefined {
  const { evidence } = finding;
  return evidence && placeName(evidence) !== placeName(finding)
    ? placeWithQuote(evidence)
    : undefined;
}

function enclosingSymbol({ symbol }: Finding): Line | undefined {
  return symbol && code(symbol);
}

function origin({ source, alsoFoundBy, lead, confidence }: Finding): string {
  const parts = [
    [source, ...alsoFoundBy].join(", "),
    lead && `from lead ${lead}`,
    confidence !== undefined && `confidence ${confidence} of 10`,
  ];
  return parts.filter(Boolean).join("; ");
}
