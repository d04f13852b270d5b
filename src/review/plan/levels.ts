// What each review level runs.
import { INTERACTIONS } from "../../core/identity.js";
import type { Angle, Level } from "../../core/vocabulary.js";

/** A finder reads a shard from one angle, or from several. */
interface Finder {
  name: string;
  angles: readonly Angle[];
}

type ExtraPass = "interactions" | "predicate-trace" | "sweep" | "gaps";

interface LevelPlan {
  finders: readonly Finder[];
  browses: boolean;
  /** The most candidates that a finder may report at a time. One of lenses has this for each. */
  cap: number;
  /**
   * The verifier's prompt in `verdicts/`. Without one, no verifier runs and only quotes are
   * checked.
   */
  stance?: "strict" | "recall";
  followUps: readonly ExtraPass[];
  /** The most findings that the report displays. Blockers are displayed even beyond it. */
  shown: number;
}

export const PREDICATE_TRACE = "predicate-trace";

const CORE: Angle[] = ["line-scan", "removed-behaviour", "cross-file", "security"];
const TRIGGERED: Angle[] = ["spec", "state", "peers", "dependencies", "history"];
const MECHANICAL: Angle[] = ["reuse", "simplification", "efficiency"];
const JUDGEMENT: Angle[] = ["design", "conventions"];

const HIGH: LevelPlan = {
  finders: oneEach(...CORE, ...TRIGGERED, "pitfalls", "wrappers", ...MECHANICAL, ...JUDGEMENT),
  browses: true,
  cap: 8,
  stance: "recall",
  followUps: ["interactions", "predicate-trace", "sweep"],
  shown: 15,
};

export const LEVEL_PLANS: Record<Level, LevelPlan> = {
  inline: {
    finders: [{ name: "inline", angles: ["line-scan", "removed-behaviour", "security", "spec"] }],
    browses: false,
    cap: 4,
    followUps: [],
    shown: 4,
  },
  low: {
    finders: [{ name: "all-angles", angles: [...CORE, ...TRIGGERED, ...MECHANICAL, ...JUDGEMENT] }],
    browses: true,
    cap: 8,
    stance: "strict",
    followUps: [],
    shown: 4,
  },
  medium: {
    finders: [
      ...oneEach(...CORE, ...TRIGGERED),
      { name: "mechanical-lenses", angles: MECHANICAL },
      { name: "judgement-lenses", angles: JUDGEMENT },
    ],
    browses: true,
    cap: 6,
    stance: "strict",
    followUps: ["interactions"],
    shown: 8,
  },
  high: HIGH,
  max: { ...HIGH, followUps: [...HIGH.followUps, "gaps"], shown: Infinity },
};

function oneEach(...angles: Angle[]): Finder[] {
  return angles.map((angle) => ({ name: angle, angles: [angle] }));
}

/** Whether a finder's task looks only for clean-ups. Its name may go on to say which shard. */
export function isMechanicalPass(level: Level, taskName: string): boolean {
  const finder = LEVEL_PLANS[level].finders.find(({ name }) => taskName.startsWith(name));
  return finder?.angles.every((angle) => MECHANICAL.includes(angle)) ?? false;
}

export function hasFollowUp(level: Level, followUp: ExtraPass): boolean {
  return LEVEL_PLANS[level].followUps.includes(followUp);
}

/** Whether a finding comes from a pass that looks at how several places work together. */
export function isCombinedPass(source: string): boolean {
  return source === INTERACTIONS || source === PREDICATE_TRACE;
}
