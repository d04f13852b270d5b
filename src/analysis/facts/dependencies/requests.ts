import { groupBy } from "../../../core/lists.js";
import type { Requests } from "./model.js";

/** Collects pairs of a name and a range. A format that keeps no ranges gives the name alone. */
export function requestsOf(pairs: [name: string, range?: string][]): Requests {
  const groups = [...groupBy(pairs, ([name]) => name)];
  return new Map(groups.map(([name, group]) => [name, group.flatMap(([, range]) => range ?? [])]));
}
