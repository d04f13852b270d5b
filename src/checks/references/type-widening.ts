// Decides from their text whether one type still accepts the values of another.

/** Also matches no name at all, because a bare bracket opens an array or a tuple. */
const COLLECTION =
  /^(?:(?:readonly|mutable|frozen|default|ordered|hash|btree|array|linked)?(?:list|set|dict|map|mapping|array|sequence)|tuple|record|vec|iterable|iterator|collection|promise)?$/;
const ANY_NAME = /^/;
/** A word or a bracket, or a word with the bracket that opens its type arguments. */
const TOKEN = /[=-]>|(?<word>[\w$]*)(?<opener>[<[(])|(?<plain>[\w$]+)|[>\]),]/g;
const QUALIFIER = /\w+(?:\.|::)/g;
/** Go's `[]string`. */
const SLICE = /\[\](?=(?:\[\])*[\w*])/g;
const ARRAY = /([\w$]+(?:<(?:[^<>]|<[^<>]*>)*>)?|\([^()]*\))((?:\[\])+)/g;

/**
 * Whether the new type has every word of the old one, at the same place in the same depth of
 * collections. An unknown wrapper may be a collection, like `NonEmpty`, or not, like `Optional`, so
 * it is read both ways.
 */
export function isWidened(old: string, now: string): boolean {
  const kept = new Set([...placedWords(now), ...placedWords(now, ANY_NAME)]);
  return placedWords(old.replace(QUALIFIER, "")).every((word) => kept.has(word));
}

/** Lists each word with its position in the collections around it: `1 int` for `dict[str, int]`. */
function placedWords(type: string, collection = COLLECTION): string[] {
  const text = type
    .toLowerCase()
    .replace(/["']/g, "")
    .replace(SLICE, "[")
    .replace(ARRAY, (_, element: string, pairs: string) => {
      const depth = pairs.length / 2;
      return "[".repeat(depth) + element + "]".repeat(depth);
    });
  const open: { isCollection: boolean; position: number }[] = [];
  const placed: string[] = [];
  for (const { 0: token, groups: { word, opener, plain } = {} } of text.matchAll(TOKEN)) {
    const name = word ?? plain ?? "";
    const positions = open.filter((each) => each.isCollection).map((each) => each.position);
    if (name) placed.push([...positions, name].join(" "));

    const innermost = open.at(-1);
    if (opener) open.push({ isCollection: opener !== "(" && collection.test(name), position: 0 });
    else if (token === "," && innermost) innermost.position += 1;
    else if (">])".includes(token)) open.pop();
  }
  return placed;
}
