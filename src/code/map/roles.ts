// Gives each changed file a role, such as test, config or security boundary.
import type { ChangedSource } from "../../core/change.js";
import type { FileRole } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import { type FileName, isCode, isView, parseFileName } from "./file-name.js";
import { isMigration } from "./migrations.js";

/** The evidence for a role. A name that other kinds of code also use needs the `topic` as well. */
interface RoleSigns {
  /**
   * Names are matched as the folder and the name's words, such as `src/orders/cart item service`.
   */
  sureNames: RegExp[];
  likelyNames: RegExp[];
  /** A file with a likely name must also have a line that matches this. */
  topic: RegExp;
  /** A line that matches one of these decides the role, whatever the file is called. */
  statements: RegExp[];
}

const MIN_HUB_CONSUMERS = 3;
/** Longer lines are data or minified code. */
const MAX_STATEMENT_LENGTH = 400;

const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!\[)|--)/;
const SCHEMA_EXTENSIONS = new Set(["sql", "prisma"]);
const CONFIG_EXTENSION =
  /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|env|lock|tf|tfvars|hcl|gradle(\.kts)?|\w\wproj|props|plist|cmake|gemspec)$/i;
/** Dotfiles, `vite.config.ts`, and the files that build tools look for by name. */
const CONFIG_NAME =
  /(^|\/)(\.[^/]+|[^/]+\.conf(ig)?\.\w+|(Docker|Make|Gem|Pip|Proc|Jenkins)file(\.\w+)?|go\.(mod|sum|work)|pom\.xml|CMakeLists\.txt|meson\.build|requirements[^/]*\.txt|(settings|setup)\.py)$/;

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
    // This is a route with a literal path and a handler, in Express, Hono, Fastify, Gin, Echo, chi
    // or ASP.NET.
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
    // This is SQL at the start of a string or a line.
    /(^\s*|["'`])(SELECT\s.{1,200}\sFROM\s|INSERT INTO\s|UPDATE\s\S+\sSET\s|DELETE FROM\s|(CREATE|ALTER|DROP) TABLE\s)/,
    /^\s*(@(Entity|Table|Repository)\b|__tablename__\s*=)/,
    /^\s*class \w+(\((models|db)\.Model\)| < (ApplicationRecord|ActiveRecord::Base)| ?: DbContext)/,
    /\bextends (Jpa|Crud|Mongo)Repository<|= (pg|mysql|sqlite)Table\(|new mongoose\.Schema\(|`gorm:"/,
  ],
};

/** Returns the first role that fits. `consumers` is the number of other files that use this one. */
export function roleOf(source: ChangedSource, consumers: number): FileRole {
  const { path } = source;
  if (isTestPath(path)) return "test";
  const highRisk = isSamplePath(path) ? undefined : highRiskRole(source);
  if (highRisk) return highRisk;
  if (CONFIG_EXTENSION.test(path) || CONFIG_NAME.test(path)) return "config";
  return consumers >= MIN_HUB_CONSUMERS ? "hub" : "code";
}

/**
 * The `boundary` and `persistence` roles raise the level of a review, so they need good evidence.
 */
function highRiskRole(source: ChangedSource): FileRole | undefined {
  const name = parseFileName(source.path);
  if (SCHEMA_EXTENSIONS.has(name.extension) || isMigration(source.path)) return "persistence";
  if (!isCode(name) || isView(name)) return undefined;
  const lines = splitLines(source.after ?? source.before ?? "").filter(
    (line) => line.length <= MAX_STATEMENT_LENGTH && !COMMENT_LINE.test(line),
  );
  if (hasSigns(BOUNDARY_SIGNS, name, lines)) return "boundary";
  return hasSigns(PERSISTENCE_SIGNS, name, lines) ? "persistence" : undefined;
}

function hasSigns(signs: RoleSigns, name: FileName, lines: string[]): boolean {
  const label = `${name.folder.toLowerCase()}/${name.words.join(" ")}`;
  const isNamed = (patterns: RegExp[]): boolean => patterns.some((each) => each.test(label));
  const hasLine = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (isNamed(signs.sureNames)) return true;
  if (isNamed(signs.likelyNames) && hasLine(signs.topic)) return true;
  return signs.statements.some(hasLine);
}
