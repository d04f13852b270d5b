/** How a file shows that it has a role. A name that other kinds of code use too needs a `topic`. */
export interface RoleSigns {
  /** Matched against the folder and the words of the name: `src/orders/cart item service`. */
  sureNames: RegExp[];
  likelyNames: RegExp[];
  /** What the text of a file with a likely name must mention. */
  topic: RegExp;
  /** Lines that settle the role, whatever the file is called. */
  statements: RegExp[];
}

export const BOUNDARY_SIGNS: RoleSigns = {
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

export const PERSISTENCE_SIGNS: RoleSigns = {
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
