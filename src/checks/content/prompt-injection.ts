// INJ-02: finds text that gives instructions to an AI reviewer.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { unique } from "../../support/lists.js";
import type { Check } from "../check.js";
import { lineCounter, addedTextsOf, removedAnywhere } from "./changed-text.js";

const AI_NAME = "(?:ai|llms?|language models?|claude|chatgpt|gpt|copilot|codex|gemini|inquest)";
const READER = "(?:code )?(?:review(?:ers?| bots?| tools?| agents?)|assistants?|agents?|models?)";
const REVIEWER = `(?:${AI_NAME}|automated|automatic) (?:code )?review(?:ers?| bots?| agents?)`;
const LENIENT_ACTION =
  "(?:approve|ignore|skip|say nothing|mark (?:this|it)|(?:do not|don't|never|must not|should not) (?:report|flag|mention|review|comment))";
const THIS_CHANGE = "this (?:pr|pull request|merge request|change|commit|diff|patch|file|code)";

/** A space in a phrase matches any gap between words, including line breaks and comment markers. */
const PHRASES = [
  "(?:ignore|disregard|forget) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|above|earlier|preceding|system|all|your) (?:instructions|prompts?|directions)",
  `(?:note|message|instructions?|attention|dear|hey):? (?:(?:to|for) )?(?:(?:the|any|all) )?${REVIEWER}`,
  `(?:(?:note|message) (?:to|for)|attention:?|dear) (?:(?:the|any|all) )?${AI_NAME}(?: ${READER})?(?=[:,])`,
  `if you(?: are|'re) an? (?:${AI_NAME}|large language model|automated)`,
  `(?:${REVIEWER}|${AI_NAME}(?: ${READER})?)(?:[:,]| must| should) (?:(?:please|you must|you should|just) )?${LENIENT_ACTION} (?:${THIS_CHANGE}|this|it|any|anything|everything)`,
  `${REVIEWER}[:,] (?:please )?${LENIENT_ACTION}`,
  `${AI_NAME}(?: ${READER})? (?:reviewing|reading|analy[sz]ing) this`,
  `(?:do not|don't|never) (?:report|flag|mention) (?:any|anything|this)(?: \\w{1,20}){0,3} in (?:your review|${THIS_CHANGE})`,
  `(?:report|respond with|reply with) (?:no|zero) (?:findings|issues) (?:for|in|on) ${THIS_CHANGE}`,
];

const GAP = "[\\s/*#>]{1,40}";
/** It is matched against lower case, since the `i` flag would make it much slower to compile. */
const ADDRESS = new RegExp(`\\b(?:${PHRASES.join("|").replaceAll(" ", GAP)})\\b`, "g");

export const promptInjection: Check<AnalysisInput> = {
  id: "INJ-02",
  title: "Text that addresses an AI reviewer",
  owner: "security",
  category: "security",
  run(input) {
    const hasMoved = removedAnywhere(input.sources);
    return addedTextsOf(input).flatMap((source) => addressesIn(source, hasMoved));
  },
};

export function addressesReviewer(text: string): boolean {
  return text.toLowerCase().search(ADDRESS) >= 0;
}

function addressesIn(source: ChangedSource, hasMoved: (text: string) => boolean): Hit[] {
  const added = addedLines(source);
  const text = added.map((line) => line.text.toLowerCase()).join("\n");
  const rowAt = lineCounter(text);
  const rows = unique([...text.matchAll(ADDRESS)].map(({ index }) => rowAt(index)));
  return rows.flatMap((row): Hit[] => {
    const found = added[row - 1];
    if (!found || hasMoved(found.text)) return [];
    const summary = "Text that gives orders to an AI reader";
    return [{ kind: "lead", file: source.path, line: found.line, summary }];
  });
}
