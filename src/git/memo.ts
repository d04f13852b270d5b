import type { Objects } from "./objects.js";

type Memo<T> = (objects: Objects, key: string, compute: () => T) => T;

/** Keeps what was computed for as long as the objects are open. A key must name frozen content. */
export function createMemo<T>(): Memo<T> {
  const byObjects = new WeakMap<Objects, Map<string, T>>();
  return (objects, key, compute) => {
    const values = byObjects.get(objects) ?? new Map<string, T>();
    const value = values.get(key) ?? compute();
    byObjects.set(objects, values.set(key, value));
    return value;
  };
}
