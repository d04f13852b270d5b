import type { Angle } from "../../core/vocabulary.js";

/** The words that show a subject, as word beginnings. The first angle with one of them wins. */
const SUBJECTS: [Angle, RegExp][] = [
  [
    "security",
    /\b(?:secur|auth(?:[nz]?\b|ori[sz]|entic)|permission|secret|credential|password|privacy|pii\b|gdpr|personal data|attack|injection|crypt|jwt|cors\b|csrf|xss|ssl\b|tls\b|sql\b|rate limit)/i,
  ],
  [
    "state",
    /\b(?:migration|database|persist|transaction|concurren|cach(?:e|ing)|idempot|messaging)/i,
  ],
  ["dependencies", /\b(?:dependencies|licen[cs]e|supply chain|lockfile)/i],
  ["efficiency", /\b(?:performance|efficien|latency)/i],
  ["cross-file", /\b(?:contract|compatib|wiring)/i],
  ["design", /\b(?:architect|layering)/i],
];

/** The angle for a subject, such as a section's heading or a file's name. */
export function ownerOf(subject: string): Angle {
  return SUBJECTS.find(([, words]) => words.test(subject))?.[0] ?? "conventions";
}
