// Scripted answers. A brief's last line says what its answer must account for.

export interface Asked {
  role: string;
  name: string;
  files: string[];
  rules: string[];
  leads: string[];
  candidates: { id: string; file: string; line: number }[];
  /** All that the model was told. */
  brief: string;
}

export function parseBrief(brief: string): Asked {
  const line = brief.split("\n").findLast((text) => text.startsWith("Answer for: "));
  if (!line) throw new Error("The brief has no `Answer for:` line");
  return { ...JSON.parse(line.slice("Answer for: ".length)), brief };
}

/** A whole finding. Give at least `file`, `line` and `quote`. */
export function claim(fields: Record<string, unknown>) {
  return {
    summary: "The loop reads one item past the end",
    why: "The bound is inclusive",
    impact: "Any cart throws a TypeError",
    fix: "Stop before the length",
    intent: "No comment or sibling suggests it",
    severity: "high",
    category: "correctness",
    slug: "off-by-one",
    confidence: 9,
    ...fields,
  };
}

/** A finder's answer that accounts for everything that was asked. */
export function finderAnswer(asked: Asked, findings: Record<string, unknown>[] = []) {
  const cites = (field: string, id: string) => findings.some((finding) => finding[field] === id);
  return {
    fileCoverage: asked.files.map((path) => ({ path, verdict: "reviewed" })),
    ruleCoverage: asked.rules.map((id) => ({
      id,
      verdict: cites("rule", id) ? "violated" : "pass",
    })),
    leads: asked.leads.map((id) =>
      cites("lead", id)
        ? { id, verdict: "confirmed" }
        : { id, verdict: "dismissed", reason: "It is harmless here" },
    ),
    findings,
  };
}

/** The part of a verifier's brief that states one candidate. */
export function candidateText(asked: Asked, id: string) {
  return asked.brief.split(/^### /m).find((section) => section.startsWith(`${id}\n`)) ?? "";
}

type Judge = (text: string, id: string) => string | Record<string, unknown>;

/** A verifier's answer that cites each candidate's own line. `judge` gives a verdict or fields. */
export function verifierAnswer(asked: Asked, judge: Judge = () => "confirmed") {
  const verdicts = asked.candidates.map(({ id, file, line }) => {
    const text = candidateText(asked, id);
    const quote = new RegExp(`^ *${line}> (.*)$`, "m").exec(text)?.[1] ?? "";
    const ruling = judge(text, id);
    const fields = typeof ruling === "string" ? { verdict: ruling } : ruling;
    return {
      id,
      reason: "Traced it",
      evidence: { file, line, quote },
      verdict: "confirmed",
      ...fields,
    };
  });
  return { verdicts };
}

/** Finds nothing, confirms everything, matches nothing. */
export function usualAnswer(asked: Asked): unknown {
  if (asked.role === "verifier") return verifierAnswer(asked);
  if (asked.role === "advisor") return { opinion: "Nothing to add" };
  if (asked.role === "matcher") {
    return { decisions: asked.rules.map((id) => ({ id, matches: false })) };
  }
  return finderAnswer(asked);
}
