import fc from "fast-check";

/**
 * The parameters of a property test. `INQUEST_FUZZ=50:7` runs each one 50 times as long, from the
 * seed 7; `INQUEST_FUZZ=50` keeps the usual seeds.
 */
export function seeded(seed: number, numRuns: number) {
  const setting = process.env.INQUEST_FUZZ || "1";
  const [, factor, otherSeed] = /^([1-9]\d*)(?::(-?\d+))?$/.exec(setting) ?? [];
  if (!factor) throw new Error(`INQUEST_FUZZ is <factor> or <factor>:<seed>, not ${setting}`);
  return { seed: Number(otherSeed ?? seed), numRuns: numRuns * Number(factor) };
}

/** JSON that a careless reader trips over. */
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom("", " ", "\0", "../..", "/", "%", "file://x", "constructor", "__proto__"),
  fc.constantFrom(null, -1, 0, 0.5, 2 ** 53, [], [[]], [null], {}, { toString: 0, valueOf: 0 }),
);

/** A valid document with a few of its values replaced or left out, so that it gets past the door. */
export function damaged(document: unknown) {
  const places = countValues(document);
  const edit = fc.tuple(fc.nat(places - 1), fc.option(oddValue, { nil: undefined }));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const replacements = new Map(edits);
    let place = 0;
    const copy = (value: unknown): unknown => {
      const own = place++;
      const whole = mapValues(value, copy);
      return replacements.has(own) ? replacements.get(own) : whole;
    };
    return JSON.stringify(copy(document) ?? null);
  });
}

function mapValues(value: unknown, change: (held: unknown) => unknown) {
  if (Array.isArray(value)) return value.map((held) => change(held));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, held]) => [key, change(held)]));
}

function countValues(value: unknown): number {
  const held = typeof value === "object" && value !== null ? Object.values(value) : [];
  return held.reduce((sum: number, each) => sum + countValues(each), 1);
}
