// Computes a value on first use, and keeps it.

export function memoised<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, { value: T }>();
  return (key) => {
    const result = results.get(key) ?? { value: compute(key) };
    results.set(key, result);
    return result.value;
  };
}

export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}
