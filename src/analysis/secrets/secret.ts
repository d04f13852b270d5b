/** Offsets into a text. The end is exclusive. */
export interface Stretch {
  start: number;
  end: number;
}

export interface Secret {
  /** What it is, for people: "Stripe key". Never any part of its value. */
  name: string;
  /** Its form proves what it is. Otherwise it only looks like a secret. */
  certain: boolean;
  /** Where its value stands, in order. No stretch holds a line break. */
  stretches: [Stretch, ...Stretch[]];
}
