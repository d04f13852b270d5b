import type { Angle } from "../../core/vocabulary.js";

/** The words that show a subject. Each is the start of a word, and the first angle with one wins. */
const SUBJECTS: [Angle, RegExp][] = [
  ["security", /\b(?:secur|attack|injection|csrf|xss|cors\b|sql\b|rate limit)/i],
  ["security", /\b(?:auth[nz]?\b|authori[sz]|authentic|permission|jwt)/i],
  ["security", /\b(?:secret|credential|password|(?:en)?crypt|ssl\b|tls\b)/i],
  ["security", /\b(?:privacy|personal data|pii\b|gdpr)/i],
  ["state", /\b(?:migration|database|persist|transaction|cach(?:e|ing))/i],
  ["state", /\b(?:concurren|idempot|messaging)/i],
  ["dependencies", /\b(?:dependencies|licen[cs]e|supply chain|lockfile)/i],
  ["efficiency", /\b(?:performance|efficien|latency)/i],
  ["cross-file", /\b(?:contract|compatib|wiring)/i],
  ["design", /\b(?:architect|layering)/i],
];

/** The angle for a subject, such as a section's heading or a file's name. */
export function ownerOf(subject: string): Angle {
  return SUBJECTS.find(([, words]) => words.test(subject))?.[0] ?? "conventions";
}
