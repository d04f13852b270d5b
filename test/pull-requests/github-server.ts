// GitHub Enterprise Server's API, as far as its documentation describes what Inquest uses.
import {
  BOT,
  MAINTAINER,
  mergedAt,
  type Note,
  OTHER_BOT,
  page,
  type Pull,
  READ_ONLY,
  type Reply,
  type Request,
  type Route,
  serveRoutes,
} from "./forge-server.js";

const FORBIDDEN: Reply = [403, { message: "Resource not accessible by integration" }];
const invalid = (message: string): Reply => [422, { message }];
const isApp = (account?: string) => [BOT, OTHER_BOT, READ_ONLY].includes(account ?? "");
const loginOf = (account?: string) => (isApp(account) ? `${account}[bot]` : account);
const isBody = (body: unknown) => typeof body === "string" && body && body.length <= 65_536;
const at = (path: string) => new RegExp(`^/api/v3/repos/team/shop/${path}$`);

function list(request: Request, items: unknown[]) {
  const link = (next: number) => `<${request.url.origin}/repositories/1?page=${next}>; rel="next"`;
  return page(request, items, (next) => ({ link: link(next) }));
}

function shown({ id, body, author, replyTo }: Note) {
  const user = { login: loginOf(author), type: isApp(author) ? "Bot" : "User" };
  return { id, body, user, in_reply_to_id: replyTo };
}

function details(pull: Pull) {
  const head = { full_name: pull.fork ? "visitor/shop" : "team/shop" };
  return {
    number: 7,
    title: "Total the cart",
    body: "Each item counts once.",
    base: { sha: pull.base(), ref: "main", repo: { full_name: "team/shop" } },
    head: { sha: pull.head(), ref: "feature", repo: head },
  };
}

function review(pull: Pull, { body, token }: Request): Reply {
  if (token === READ_ONLY) return FORBIDDEN;
  if (body.event !== "COMMENT" || !body.body) return invalid("The review would stay pending");
  if (body.commit_id !== pull.head()) return invalid("commit_id is not part of the pull request");
  const files = pull.files();
  for (const comment of body.comments) {
    const lines = files.find(({ path }) => path === comment.path)?.lines ?? [];
    const hunkOf = (side: string, number: number) =>
      lines.find((line) => line[side === "LEFT" ? "old" : "new"] === number)?.hunk;
    const hunk = hunkOf(comment.side, comment.line);
    if (!isBody(comment.body)) return invalid("Body is too long");
    if (!hunk) return invalid("Line could not be resolved");
    if (comment.start_line === undefined) continue;
    if (comment.start_line >= comment.line) return invalid("start_line must precede the end line");
    if (hunkOf(comment.start_side, comment.start_line) !== hunk) {
      return invalid("Not the same hunk");
    }
  }
  for (const { body: text, ...position } of body.comments) {
    pull.add({ author: token!, body: text, position });
  }
  return [200, {}];
}

function edit(pull: Pull, { body, token }: Request, id: string, onLines: boolean): Reply {
  const note = pull.find(id);
  if (token === READ_ONLY) return FORBIDDEN;
  if (!note || Boolean(note.position) !== onLines) return [404, { message: "Not Found" }];
  if (!isBody(body.body)) return invalid("Body is too long");
  note.body = body.body;
  return [200, shown(note)];
}

/** Pages of one thread, so that two threads are enough to need the cursor. */
function graphql(pull: Pull, { body: { query, variables }, token }: Request): Reply {
  if (query.includes("viewer")) return [200, { data: { viewer: { login: loginOf(token) } } }];
  if (query.includes("resolveReviewThread")) {
    if (!pull.mayResolve) return [200, { errors: [FORBIDDEN[1]] }];
    pull.threads().find(({ id }) => `thread-${id}` === variables.id)!.resolved = true;
    return [200, { data: {} }];
  }
  const index = Number(variables.after ?? 0);
  const { id, resolved = false } = pull.threads()[index];
  const comments = { nodes: [{ fullDatabaseId: String(id) }] };
  const reviewThreads = {
    pageInfo: { hasNextPage: index + 1 < pull.threads().length, endCursor: String(index + 1) },
    nodes: [{ id: `thread-${id}`, isResolved: resolved, comments }],
  };
  return [200, { data: { repository: { pullRequest: { reviewThreads } } } }];
}

export async function startGitHub(pull: Pull) {
  const notes = (number: string, onLines: boolean) =>
    pull
      .notesOf(number)
      .filter(({ position }) => Boolean(position) === onLines)
      .map(shown);
  const files = () =>
    pull.files().map(({ path, oldPath, patch }) => {
      return { filename: path, previous_filename: oldPath === path ? undefined : oldPath, patch };
    });
  const comment = ({ body, token }: Request): Reply => {
    if (token === READ_ONLY) return FORBIDDEN;
    if (!isBody(body.body)) return invalid("Body is blank or too long");
    return [201, shown(pull.add({ author: token!, body: body.body }))];
  };
  const reply = ({ body, token }: Request, id: string): Reply => {
    const first = pull.find(id);
    if (!first?.position) return [404, { message: "Not Found" }];
    if (first.replyTo || !isBody(body.body)) return invalid("Replies to replies are not supported");
    const { position } = first;
    return [201, shown(pull.add({ author: token!, body: body.body, position, replyTo: first.id }))];
  };
  const status = ({ body, token }: Request, commit: string): Reply => {
    if (token !== BOT) return FORBIDDEN;
    const isState = ["error", "failure", "pending", "success"].includes(body.state);
    if (!isState || body.description.length > 140) return invalid("Validation Failed");
    return [201, pull.statuses.push({ ...body, commit })];
  };
  const closed = () => [
    { number: 99, merged_at: null, merge_commit_sha: null },
    ...pull.merged.map(({ number, commit }) => ({
      number,
      merged_at: mergedAt(number),
      merge_commit_sha: commit,
    })),
  ];
  const pulls = (request: Request) =>
    list(request, request.url.searchParams.get("state") === "closed" ? closed() : [details(pull)]);
  const permission = (login: string) => ({ permission: login === MAINTAINER ? "write" : "read" });
  const routes: Route[] = [
    [
      "GET",
      /^\/api\/v3\/user$/,
      ({ token }) => (isApp(token) ? FORBIDDEN : [200, { login: token }]),
    ],
    ["POST", /^\/api\/graphql$/, (request) => graphql(pull, request)],
    ["GET", at("pulls"), pulls],
    ["POST", at("statuses/(\\w+)"), status],
    ["POST", at("pulls/7/comments/(\\d+)/replies"), reply],
    ["DELETE", at("issues/comments/(\\d+)"), (_, id) => pull.remove(id)],
    ["GET", at("pulls/7"), () => [200, details(pull)]],
    ["GET", at("pulls/7/files"), (request) => list(request, files())],
    ["GET", at("pulls/(\\d+)/comments"), (request, number) => list(request, notes(number, true))],
    ["POST", at("pulls/7/reviews"), (request) => review(pull, request)],
    ["PATCH", at("pulls/comments/(\\d+)"), (request, id) => edit(pull, request, id, true)],
    ["GET", at("issues/(\\d+)/comments"), (request, number) => list(request, notes(number, false))],
    ["POST", at("issues/7/comments"), comment],
    ["PATCH", at("issues/comments/(\\d+)"), (request, id) => edit(pull, request, id, false)],
    ["GET", at("collaborators/(.+)/permission"), (_, login) => [200, permission(login)]],
  ];
  const { address, requests } = await serveRoutes(pull, routes);
  return {
    address,
    requests,
    url: `${address}/team/shop/pull/7`,
    env: (token = BOT) => ({ GITHUB_SERVER_URL: address, GITHUB_TOKEN: token }),
    ci: {
      GITHUB_ACTIONS: "true",
      GITHUB_API_URL: `${address}/api/v3`,
      GITHUB_REPOSITORY: "team/shop",
      GITHUB_REF: "refs/pull/7/merge",
    },
  };
}
