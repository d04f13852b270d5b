export const INTERACTIONS = "interactions";
export const PREDICATE_TRACE = "predicate-trace";

/** Whether a finding comes from a pass that looks at how several places work together. */
export function isCombined(source: string): boolean {
  return source === INTERACTIONS || source === PREDICATE_TRACE;
}
