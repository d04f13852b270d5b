// Reads Go's go.mod and go.sum.
import { splitLines } from "../../support/text.js";
import type { DeclaredDependency, Ecosystem, Lockfile, Manifest } from "../model.js";
import { LOCAL } from "../parse.js";
import { exactVersion } from "../versions.js";

interface Directive {
  verb: string;
  words: string[];
  indirect: boolean;
}

const CHECKSUM_LINE = /^(\S+) (v[^\s/]+)(?:\/go\.mod)? h1:/;

export const goModules: Ecosystem = {
  name: "Go",
  manifests: [{ files: /(^|\/)go\.mod$/, parse: parseModule }],
  lockfiles: [
    {
      file: "go.sum",
      manifest: "go.mod",
      refresh: "go mod tidy",
      checksumsOnly: true,
      sharedThrough: "go.work",
      parse: parseChecksums,
    },
  ],
  pinned: exactVersion,
  excludes: (range, version) => range !== version,
};

function parseModule(text: string): Manifest {
  const directives = parseDirectives(text);
  const withVerb = (wanted: string): Directive[] =>
    directives.filter(({ verb }) => verb === wanted);
  const replacements = new Map(withVerb("replace").flatMap(replacement));
  const declarations = withVerb("require").map(
    ({ words: [name = "", range = ""], indirect }): DeclaredDependency => ({
      name,
      range,
      scope: indirect ? "indirect" : "require",
      source: replacements.get(name),
      indirect,
    }),
  );
  return {
    name: withVerb("module")[0]?.words[0],
    declarations,
    redirected: [...withVerb("replace"), ...withVerb("exclude")].flatMap(
      ({ words }) => words[0] ?? [],
    ),
  };
}

/** Gives each line of a block such as `require ( … )` the verb of its block. */
function parseDirectives(text: string): Directive[] {
  const directives: Directive[] = [];
  let block: string | undefined;
  for (const line of splitLines(text)) {
    const words = line.replace(/\/\/.*/, "").match(/[()]|[^\s"()]+/g) ?? [];
    const indirect = /\/\/\s*indirect\b/.test(line);
    const [first, ...rest] = words;
    if (first === undefined) continue;
    if (words.at(-1) === ")") block = undefined;
    else if (words.at(-1) === "(") block = first;
    else if (block) directives.push({ verb: block, words, indirect });
    else directives.push({ verb: first, words: rest, indirect });
  }
  return directives;
}

/** A module that is replaced by another version of itself keeps its source. */
function replacement({ words }: Directive): [name: string, source: string][] {
  const [name] = words;
  const target = words[words.indexOf("=>") + 1];
  if (name === undefined || target === undefined || target === name) return [];
  return [[name, /^[./]/.test(target) ? LOCAL : target]];
}

function parseChecksums(text: string): Lockfile {
  const packages = splitLines(text).flatMap((line) => {
    const [, name, version] = CHECKSUM_LINE.exec(line) ?? [];
    if (name && version) return [{ name, version }];
    if (line.trim() !== "") throw new Error("it has a line that is no checksum");
    return [];
  });
  return { packages };
}
