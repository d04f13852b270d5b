import type { Snapshot } from "../../core/snapshot.js";

/** The text of `prompts/<name>.md`, as it was when the run began. */
export function prompt(snapshot: Pick<Snapshot, "prompts">, name: string): string {
  const text = snapshot.prompts[name];
  if (text === undefined) throw new Error(`The package has no prompts/${name}.md`);
  return text;
}
