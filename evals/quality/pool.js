// Pools what both reviews said about a case, and records what became of each of Inquest's claims.

import { hash } from "../../dist/support/hash.js";
import { uniqueBy } from "../../dist/support/lists.js";
import { lowerCaseWords } from "../../dist/support/text.js";

/** A one-line entry may cut a summary short, so only this much of it is looked for. */
const SUMMARY_LETTERS = 24;

/**
 * Each entry has a `claim`, which is all that the grader sees, and a `fate`: `plain`, `named` in the
 * default text, `hidden` from it, `merged`, or `dropped by <stage>`. Claims that Inquest did not
 * report are graded too, since that is the only way to tell which stage lost a real defect. The
 * order is by hash, so it says nothing of the source and is the same on a rerun.
 */
export function pool({ text, report, claims }, plain) {
  const reported = report.findings.map((finding) => ({
    claim: claimOf(finding),
    fate: isNamedIn(text, finding) ? "named" : "hidden",
    blocking: finding.blocking,
  }));
  const dropped = report.dropped.map((row) => ({
    claim: claimOf(claims.find(({ summary }) => summary === row.summary) ?? row),
    fate: `dropped by ${row.by}`,
  }));
  const listed = [...report.findings, ...report.dropped];
  const isListed = (claim) =>
    listed.some(({ summary, why }) => summary === claim.summary || why === claim.why);
  const merged = uniqueBy(claims, ({ summary }) => summary)
    .filter((claim) => !isListed(claim))
    .map((claim) => ({ claim: claimOf(claim), fate: "merged" }));
  const plainly = plain.findings.map(({ file, line, summary, details, blocking }) => ({
    claim: { file, line, summary, details },
    fate: "plain",
    blocking,
  }));
  const keyOf = ({ claim }) => hash(JSON.stringify(claim));
  return [...reported, ...dropped, ...merged, ...plainly]
    .sort((a, b) => keyOf(a).localeCompare(keyOf(b)))
    .map((entry, index) => ({ id: `N${index + 1}`, ...entry }));
}

function claimOf({ file, line, summary, why, impact }) {
  return { file, line, summary, details: [why, impact].filter(Boolean).join(" ") };
}

/** The text wraps and escapes what it prints, so only letters and digits are compared. */
function isNamedIn(text, { file, line, summary }) {
  const lettersOf = (words) => lowerCaseWords(words).join("");
  const parts = [lettersOf(`${file}:${line}`), lettersOf(summary).slice(0, SUMMARY_LETTERS)];
  return parts.every((part) => lettersOf(text).includes(part));
}
