import type { ChangedSource } from "../../core/change.js";
import type { FileRole } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../core/text.js";
import { type FileName, isCode, isView, parseFileName } from "./file-name.js";
import { isMigration } from "./migrations.js";
import { BOUNDARY_SIGNS, PERSISTENCE_SIGNS, type RoleSigns } from "./role-signs.js";

const HUB_CONSUMERS = 3;
/** Longer lines are data or minified code. */
const LONGEST_STATEMENT = 400;

const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!\[)|--)/;
const SCHEMA_EXTENSIONS = new Set(["sql", "prisma"]);
const CONFIG_EXTENSION =
  /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|env|lock|tf|tfvars|hcl|gradle(\.kts)?|\w\wproj|props|plist|cmake|gemspec)$/i;
/** Dotfiles, `vite.config.ts`, and the files that build tools look for by name. */
const CONFIG_NAME =
  /(^|\/)(\.[^/]+|[^/]+\.conf(ig)?\.\w+|(Docker|Make|Gem|Pip|Proc|Jenkins)file(\.\w+)?|go\.(mod|sum|work)|pom\.xml|CMakeLists\.txt|meson\.build|requirements[^/]*\.txt|(settings|setup)\.py)$/;

/** The first role that fits. `consumers` is the number of other files that use this one. */
export function roleOf(source: ChangedSource, consumers: number): FileRole {
  const { path } = source;
  if (isTestPath(path)) return "test";
  const costly = isSamplePath(path) ? undefined : costlyRole(source);
  if (costly) return costly;
  if (CONFIG_EXTENSION.test(path) || CONFIG_NAME.test(path)) return "config";
  return consumers >= HUB_CONSUMERS ? "hub" : "code";
}

/** These two roles raise the level of a review, so they ask for good evidence. */
function costlyRole(source: ChangedSource): FileRole | undefined {
  const name = parseFileName(source.path);
  if (SCHEMA_EXTENSIONS.has(name.extension) || isMigration(source.path)) return "persistence";
  if (!isCode(name) || isView(name)) return undefined;
  const lines = splitLines(source.after ?? source.before ?? "").filter(
    (line) => line.length <= LONGEST_STATEMENT && !COMMENT_LINE.test(line),
  );
  if (shows(BOUNDARY_SIGNS, name, lines)) return "boundary";
  return shows(PERSISTENCE_SIGNS, name, lines) ? "persistence" : undefined;
}

function shows(signs: RoleSigns, name: FileName, lines: string[]): boolean {
  const label = `${name.folder.toLowerCase()}/${name.words.join(" ")}`;
  const isNamed = (patterns: RegExp[]): boolean => patterns.some((each) => each.test(label));
  const hasLine = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (isNamed(signs.sureNames)) return true;
  if (isNamed(signs.likelyNames) && hasLine(signs.topic)) return true;
  return signs.statements.some(hasLine);
}
