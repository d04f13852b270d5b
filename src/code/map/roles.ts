import { posix } from "node:path";
import type { ChangedSource } from "../../core/change.js";
import { fileTypeOf } from "../../core/file-types.js";
import type { FileRole } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { extensionOf, splitLines } from "../../support/text.js";

const HUB_CONSUMERS = 3;
/** Longer lines are data or minified code. */
const MAX_STATEMENT_LENGTH = 400;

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
    (line) => line.length <= MAX_STATEMENT_LENGTH && !COMMENT_LINE.test(line),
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

/** How a file shows that it has a role. A name that other kinds of code use too needs a `topic`. */
interface RoleSigns {
  /** Matched against the folder and the words of the name: `src/orders/cart item service`. */
  sureNames: RegExp[];
  likelyNames: RegExp[];
  /** What the text of a file with a likely name must mention. */
  topic: RegExp;
  /** Lines that settle the role, whatever the file is called. */
  statements: RegExp[];
}

const BOUNDARY_SIGNS: RoleSigns = {
  sureNames: [
    /(^|\/)(routes|middlewares?|guards|auth[nz]?|authori[sz]ation|authentication|rbac|pages\/api)\//,
    /[/ ](auth[nz]?|authori[sz](ation|er?)|authenticat(ion|or|e)|rbac|acl|middlewares?|routes)$/,
    /[/ ](auth|roles?|jwt|admin|permissions?) guard$/,
  ],
  likelyNames: [
    /(^|\/)(controllers?|endpoints?|routers?|policies|permissions|security)\//,
    /[/ ](controllers?|endpoints?|route|router|guard|policy|permissions?|interceptor|filter|views)$/,
  ],
  topic:
    /\b(req|res|request|Request|ResponseWriter|Http\w*(Request|Context)\w*|params\[|ApplicationController|current_user|[cC]anActivate|[Uu]nauthori[sz]ed|[Ff]orbidden)\b/,
  statements: [
    // A route with a literal path and a handler: Express, Hono, Fastify, Gin, Echo, chi, ASP.NET.
    /^\s*(app|router|routes?|server|fastify|\w+Router|[re])\.(Map)?(get|post|put|patch|delete|all)\(\s*["'`]\/[^"'`]*["'`]\s*,/i,
    /^\s*[\w.]+\.Handle(Func)?\(\s*"([A-Z]+ )?\//,
    /^\s*@\w+\.(route|get|post|put|patch|delete|websocket)\(\s*["']\//,
    /^\s*Route::(get|post|put|patch|delete|resource|middleware)\(/,
    /^\s*(urlpatterns\s*=|#\[(get|post|put|patch|delete|Route)\(["']\/|\.route\("\/)/,
    /^\s*@((Get|Post|Put|Patch|Delete|Request)Mapping|(Rest)?Controller)\b/,
    /^\s*\[(ApiController|Http(Get|Post|Put|Patch|Delete)|Authorize|AllowAnonymous)\b/,
    /^\s*@(PreAuthorize|Secured|RolesAllowed|UseGuards|login_required|permission_required)\b/,
  ],
};

const PERSISTENCE_SIGNS: RoleSigns = {
  sureNames: [/(^|\/)(db|database|daos?|persistence)\//, /[/ ](db|database|dao)$/],
  likelyNames: [
    /(^|\/)(models?|entity|entities|repository|repositories|stores?|storage|schemas?|migrations?)\//,
    /[/ ](models?|entity|repo|repository|store|storage|schema|queries)$/,
  ],
  topic:
    /\b(db\.\w+|prisma|knex|mongoose|[sS]equelize|typeorm|drizzle-orm|sqlalchemy|gorm|sqlx|diesel|database\/sql|[jJ]dbcTemplate|[eE]ntityManager|Eloquent)\b/,
  statements: [
    // SQL, at the start of a string or of a line.
    /(^\s*|["'`])(SELECT\s.{1,200}\sFROM\s|INSERT INTO\s|UPDATE\s\S+\sSET\s|DELETE FROM\s|(CREATE|ALTER|DROP) TABLE\s)/,
    /^\s*(@(Entity|Table|Repository)\b|__tablename__\s*=)/,
    /^\s*class \w+(\((models|db)\.Model\)| < (ApplicationRecord|ActiveRecord::Base)| ?: DbContext)/,
    /\bextends (Jpa|Crud|Mongo)Repository<|= (pg|mysql|sqlite)Table\(|new mongoose\.Schema\(|`gorm:"/,
  ],
};

/** A path, taken apart. For `src/orders/CartItem.service.ts`: */
export interface FileName {
  path: string;
  /** `src/orders`, or `.` at the root. */
  folder: string;
  /** `cart`, `item`, `service`. */
  words: string[];
  /** `ts`. */
  extension: string;
}

/** Punctuation, or the start of a capitalised word: `HTTPServer` is `HTTP` and `Server`. */
const WORD_BREAK = /[^\p{L}\p{N}]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u;

export function parseFileName(path: string): FileName {
  const { dir, name } = posix.parse(path);
  const words = name.split(WORD_BREAK).filter((word) => word !== "");
  return {
    path,
    folder: dir || ".",
    words: words.map((word) => word.toLowerCase()),
    extension: extensionOf(path),
  };
}

/** Source code, components included. */
export function isCode(name: FileName): boolean {
  return fileTypeOf(name.extension)?.code !== undefined;
}

/** A component of a user interface. */
function isView(name: FileName): boolean {
  return fileTypeOf(name.extension)?.code === "view";
}

const MIGRATION_FOLDER = /(^|\/)(migrations?([-_]\w+)?|migrate|alembic\/versions|db\/changelog)\//i;
/** A sequence number, a timestamp or a revision: `0002_`, `V3__`, `20240101.`, `ae1027a6acf3_`. */
const ORDERED_NAME = /(^|\/)((V|Version|m)?\d{3,}|V\d[\d._]*_|\d+(?=[_-][a-z])|[0-9a-f]{12})[_.-]/;
/** Flyway and golang-migrate name their files so, wherever they are kept. */
const MIGRATION_FILE = /(^|\/)(V\d[\d._]*__[^/]+|\d+_[^/]+\.(up|down))\.sql$/;
const CHANGELOG_EXTENSIONS = new Set(["cql", "xml", "yaml", "yml"]);

/** A step that is applied to a database once, in order. Code that runs such steps is not one. */
export function isMigration(path: string): boolean {
  if (MIGRATION_FILE.test(path)) return true;
  const folder = MIGRATION_FOLDER.exec(path);
  if (!folder) return false;
  const name = parseFileName(path);
  // Code beside the steps may run them, but SQL there can only be one.
  if (name.extension === "sql") return true;
  if (!ORDERED_NAME.test(path.slice(folder.index))) return false;
  return isCode(name) || CHANGELOG_EXTENSIONS.has(name.extension);
}
