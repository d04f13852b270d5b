// What every secret detector returns.

/** Offsets into a text. The end is exclusive. */
export interface TextRange {
  start: number;
  end: number;
}

export interface Secret {
  /** What it is, for people: "Stripe key". Never any part of its value. */
  name: string;
  /** True if its format proves that it is a secret, and false if it only looks like one. */
  certain: boolean;
  /** The ranges that hold its value, in order. No range contains a line break. */
  ranges: [TextRange, ...TextRange[]];
}
