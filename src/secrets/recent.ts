// Keeps the results of recent scans, since a review scans each changed file for several purposes.

const MAX_RECENT_CHARS = 4_000_000;

export function withRecentResults<T>(scan: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  let characters = 0;
  return (text) => {
    const known = results.get(text);
    if (known) return known;
    characters += text.length;
    if (characters > MAX_RECENT_CHARS) {
      results.clear();
      characters = text.length;
    }
    const result = scan(text);
    results.set(text, result);
    return result;
  };
}
