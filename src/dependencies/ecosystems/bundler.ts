// Reads Ruby's Gemfile and gemspec files.
import { splitLines } from "../../support/text.js";
import type { DeclaredDependency, Ecosystem, Manifest } from "../model.js";
import { LOCAL, sourceOf } from "../parse.js";
import { exactVersion } from "../versions.js";

/** `gem "name"` in a Gemfile, and `spec.add_dependency "name"` in a gemspec. */
const GEM = /^(?:gem|\w+\.add_(?:(development)_|runtime_)?dependency)[\s(]+["']([\w.-]+)["'](.*)/;
const CONSTRAINT = /,\s*\[?["']([<>=~!\s]*\d[^"']*)["']/g;
/** `git: "address"` or `:git => "address"`. */
const SOURCE_OPTION = /\b(git|github|path|source)(?::|\s*=>)\s*["']([^"']+)/;
const GROUP_OPTION = /\bgroups?(?::|\s*=>)\s*(%i\[[^\]]*|\[[^\]]*|\S+)/;
const OPENS_BLOCK = /\bdo(\s*\|[^|]*\|)?$|^(if|unless|case|begin|def)\b/;
const LICENCE = /\.licenses?\s*=\s*\[?["']([^"']+)/;

export const bundler: Ecosystem = {
  name: "RubyGems",
  manifests: [{ files: /(^|\/)(Gemfile|gems\.rb)$|\.gemspec$/, parse }],
  lockfiles: [],
  pinned: (range) => exactVersion(range.replace(/^=\s*/, "")),
};

function parse(text: string): Manifest {
  const declarations: DeclaredDependency[] = [];
  const blocks: string[] = [];
  for (const line of splitLines(text)) {
    const statement = line.replace(/(^|\s)#.*/, "").trim();
    const [, development, name, options = ""] = GEM.exec(statement) ?? [];
    if (name !== undefined) {
      const enclosing = blocks.findLast((block) => /^group\b/.test(block));
      const groups = development ?? GROUP_OPTION.exec(options)?.[1] ?? enclosing ?? "default";
      declarations.push(declare(name, options, groups));
    } else if (OPENS_BLOCK.test(statement)) blocks.push(statement);
    else if (statement === "end") blocks.pop();
  }
  return { licence: LICENCE.exec(text)?.[1], declarations };
}

function declare(name: string, options: string, groups: string): DeclaredDependency {
  const constraints = [...options.matchAll(CONSTRAINT)].map(([, constraint]) => constraint);
  const scopes = groups.replace(/^(group\b|%i)|\bdo$/g, "").match(/\w+/g) ?? [];
  return { name, range: constraints.join(", "), scope: scopes.join(", "), source: source(options) };
}

function source(options: string): string | undefined {
  const [, kind, address] = SOURCE_OPTION.exec(options) ?? [];
  if (address === undefined) return undefined;
  if (kind === "path") return LOCAL;
  return sourceOf(kind === "github" ? `github:${address}` : address);
}
