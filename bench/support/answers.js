// Scripted answers to Inquest's briefs, whose last line says what an answer must account for.

const ASKED = "\nAnswer for: ";
const PATCH = /<data [^>]*?"(?<file>[^"]+) \((?:added|modified)\)">\n(?<body>.*?)\n<\/data/gs;
const ADDED_LINE = /^(?<line>\d+)\+ (?<quote>.*\w.{20,})$/m;

/**
 * A script for the model server. `findings` says how many each finder gives, by its name, and
 * `verdict` is the verifier's on all of them.
 */
export function inquestScript({ findings = {}, verdict = "confirmed" } = {}) {
  const blamed = new Set();
  return (brief) => {
    const asked = JSON.parse(brief.slice(brief.lastIndexOf(ASKED) + ASKED.length));
    if (asked.role === "verifier") return submit(verdicts(asked, brief, verdict));
    if (asked.role === "matcher") {
      return submit({ decisions: asked.rules.map((id) => ({ id, matches: false })) });
    }

    const wanted = findings[asked.name] ?? 0;
    const free = wanted > 0 ? addedLines(brief).filter(({ file }) => !blamed.has(file)) : [];
    const places = free.slice(0, wanted);
    for (const { file } of places) blamed.add(file);
    return submit(finderAnswer(asked, places));
  };
}

function submit(input) {
  return { tool: "submit", input };
}

/** One line of each file in the brief's patch. */
function addedLines(brief) {
  return [...brief.matchAll(PATCH)].flatMap(({ groups: { file, body } }) => {
    const added = ADDED_LINE.exec(body)?.groups;
    return added ? [{ file, line: Number(added.line), quote: added.quote }] : [];
  });
}

function finderAnswer({ files, rules, leads }, places) {
  return {
    fileCoverage: files.map((path) => ({ path, verdict: "reviewed" })),
    ruleCoverage: rules.map((id) => ({ id, verdict: "pass" })),
    leads: leads.map((id) => ({ id, verdict: "dismissed", reason: "It is harmless here" })),
    findings: places.map((place) => ({
      ...place,
      summary: `An empty input reaches ${place.file} unchecked`,
      why: "No caller tests for it, and this line assumes at least one item",
      impact: "A request with no items ends in an exception instead of an empty result",
      fix: "Return early when there are no items",
      intent: "No comment or sibling suggests it",
      severity: "high",
      category: "correctness",
      slug: "empty-input",
      confidence: 9,
    })),
  };
}

/** Each cites the claim's own line, which its excerpt marks with `>`. */
function verdicts({ candidates }, brief, verdict) {
  const sections = brief.split(/^### /m);
  const judge = ({ id, file, line }) => {
    const claim = sections.find((section) => section.startsWith(`${id}\n`));
    const [, quote] = new RegExp(`^${line}> (.*)$`, "m").exec(claim);
    return { id, reason: "Traced it", evidence: { file, line, quote }, verdict };
  };
  return { verdicts: candidates.map(judge) };
}
