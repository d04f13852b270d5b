import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import { ECOSYSTEMS, lockKind, rangeExcludes } from "../support/internals.js";
import { LOCK_SAMPLES, wanting } from "./lockfile-samples.js";

const SEEDED = seeded(7, 20);
const number = fc.nat(30);
const version = fc.tuple(number, number, number).map((parts) => parts.join("."));
const plainName = fc.stringMatching(/^p[a-z]{1,6}(-[a-z0-9]{1,4})?$/);
const npmName = fc.oneof(
  plainName,
  plainName.map((name) => `@scope/${name}`),
);

/** The parser may refuse a text, but not by tripping over it. */
async function parseOrRefuse<T>(format: { parse(text: string): T | Promise<T> }, text: string) {
  try {
    return await format.parse(text);
  } catch (error) {
    expect(error).not.toBeInstanceOf(TypeError);
    expect(error).not.toBeInstanceOf(RangeError);
    return undefined;
  }
}

describe.each(Object.entries(LOCK_SAMPLES))("%s", (_, sample) => {
  const { format } = lockKind(sample.lock)!;
  const name = sample.manifest === "package.json" ? npmName : plainName;
  const versions = fc.dictionary(name, version, { minKeys: 1, maxKeys: 6, noNullPrototype: true });

  test("reads back what was locked, with either line end", async () => {
    const property = fc.asyncProperty(versions, fc.boolean(), async (locked, crlf) => {
      const text = sample.writeLock(wanting(sample, locked));
      const { packages } = await format.parse(crlf ? text.replaceAll("\n", "\r\n") : text);
      const read = packages.filter(({ source }) => source === undefined);
      expect(
        Object.fromEntries(read.map((each) => [each.name, each.version.replace(/^v/, "")])),
      ).toEqual(locked);
    });
    await fc.assert(property, SEEDED);
  });

  test("survives damage", async () => {
    let accepted = 0;
    const damage = fc.tuple(fc.nat(600), fc.nat(40), fc.string({ maxLength: 5 }));
    const property = fc.asyncProperty(versions, damage, async (locked, [at, cut, noise]) => {
      const text = sample.writeLock(wanting(sample, locked));
      const start = at % text.length;
      const read = await parseOrRefuse(
        format,
        text.slice(0, start) + noise + text.slice(start + cut),
      );
      for (const each of read?.packages ?? []) {
        expect(each).toMatchObject({ name: expect.any(String), version: expect.any(String) });
        accepted++;
      }
    });
    await fc.assert(property, seeded(7, 60));
    expect(accepted).toBeGreaterThan(0);
  });
});

test("every manifest parser survives a soup of the others' syntax", async () => {
  const pieces = `{ } [ ] ( ) " ' : , = @ # \\ => null 1.0 a gem group do end require replace [project] [dependencies] <dependency> </dependency> <PackageReference Include="a" /> <!-- catalog: implementation "a:b:1" {"dependencies":{"a":1}}`;
  const soup = fc.array(fc.constantFrom(...pieces.split(" "), "\n", " "), { maxLength: 30 });
  let accepted = 0;
  const formats = ECOSYSTEMS.flatMap(({ manifests }) => manifests);
  const property = fc.asyncProperty(soup, async (parts) => {
    for (const format of formats) {
      for (const each of (await parseOrRefuse(format, parts.join("")))?.declarations ?? []) {
        expect(each).toMatchObject({ name: expect.any(String), range: expect.any(String) });
        accepted++;
      }
    }
  });
  await fc.assert(property, seeded(7, 80));
  expect(accepted).toBeGreaterThan(0);
});

test.each([
  ["^1.2.3", "1.9.0", "2.0.0"],
  ["^0.2.3", "0.2.9", "0.3.0"],
  ["^0.0.3", "0.0.3", "0.0.4"],
  ["~1.2.3", "1.2.9", "1.3.0"],
  ["~=1.4", "1.9", "2.0"],
  ["1.x", "1.4.0", "2.0.0"],
  ["==1.2.*", "1.2.7", "1.3"],
  [">=1.0, <2, !=1.5", "1.4", "2.0"],
  ["<=1.2", "1.2.9", "1.3.0"],
  ["^1 || ^3", "3.1.0", "2.0.0"],
])("%s takes %s and not %s", (range, inside, outside) => {
  expect([inside, outside].map((each) => rangeExcludes(range, each, "="))).toEqual([false, true]);
});

test.each(["latest", "*", "", "1.0.0 - 3.0.0", "^2.0.0-beta.1", "npm:other@2"])(
  "%j is given the benefit of the doubt",
  (range) => expect(rangeExcludes(range, "9.0.0", "=")).toBe(false),
);
