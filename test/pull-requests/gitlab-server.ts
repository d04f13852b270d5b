// GitLab's API, as far as its documentation describes what Inquest uses.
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
  STRANGER,
} from "./forge-server.js";

const ACCOUNTS = [BOT, OTHER_BOT, READ_ONLY, MAINTAINER, STRANGER];
const NO_SCOPE: Reply = [403, { error: "insufficient_scope" }];
const idOf = (account?: string) => ACCOUNTS.indexOf(account ?? "") + 1;
const project = (path: string) => new RegExp(`^/api/v4/projects/team%2Fshop/${path}$`);
const at = (path: string) => project(`merge_requests/7${path}`);

function list(request: Request, items: unknown[]) {
  return page(request, items, (next) => ({ "x-next-page": String(next) }));
}

function shown({ id, body, author, position, resolved }: Note) {
  return {
    id,
    body,
    author: { id: idOf(author), username: author },
    type: position ? "DiffNote" : null,
    resolved,
  };
}

function details(pull: Pull) {
  return {
    iid: 7,
    sha: pull.head(),
    title: "Total the cart",
    description: "Each item counts once.",
    source_branch: "feature",
    source_project_id: pull.fork ? 2 : 1,
    target_project_id: 1,
    head_pipeline: { id: 31, project_id: 1, sha: pull.head(), ref: "feature", status: "running" },
    diff_refs: { base_sha: pull.base(), start_sha: pull.base(), head_sha: pull.head() },
  };
}

function isInDiff(pull: Pull, position: Record<string, unknown>) {
  const commits = [position.base_sha, position.start_sha, position.head_sha];
  if (position.position_type !== "text") return false;
  if (commits.join() !== [pull.base(), pull.base(), pull.head()].join()) return false;
  const file = pull
    .files()
    .find(({ path, oldPath }) => path === position.new_path && oldPath === position.old_path);
  return file?.lines.some(
    (line) => line.old === position.old_line && line.new === position.new_line,
  );
}

function addNote(pull: Pull, { body: { body, position }, token }: Request): Reply {
  if (token === READ_ONLY) return NO_SCOPE;
  if (!body) return [400, { message: "Note can't be blank" }];
  if (position && !isInDiff(pull, position)) return [400, { message: "Not a valid line code" }];
  return [201, shown(pull.add({ author: token!, body, position }))];
}

function editNote(pull: Pull, { body, token }: Request, id: string): Reply {
  const note = pull.find(id)!;
  if (note.author !== token) return [403, { message: "403 Forbidden" }];
  note.body = body.body;
  return [200, shown(note)];
}

function member(id: string): Reply {
  const account = ACCOUNTS[Number(id) - 1];
  if (account === STRANGER) return [404, { message: "404 Not found" }];
  if (account === BOT) return [200, { access_level: 30 }];
  return [200, { access_level: [MAINTAINER, OTHER_BOT].includes(account) ? 40 : 20 }];
}

export async function startGitLab(pull: Pull) {
  const discussions = (number: string) =>
    pull
      .notesOf(number)
      .filter(({ replyTo }) => !replyTo)
      .map(({ id }) => ({
        id: `d${id}`,
        notes: pull
          .notesOf(number)
          .filter((note) => note.id === id || note.replyTo === id)
          .map(shown),
      }));
  const files = () =>
    pull.files().map((file) => ({ new_path: file.path, old_path: file.oldPath, diff: file.patch }));
  const diffs = (request: Request): Reply =>
    Number(request.url.searchParams.get("per_page")) > 30
      ? [500, { message: "500 Internal Server Error" }]
      : list(request, files());
  const version = () => ({
    base_commit_sha: pull.base(),
    start_commit_sha: pull.base(),
    head_commit_sha: pull.head(),
  });
  const resolve = ({ body }: Request, id: string): Reply => {
    if (!pull.mayResolve) return [403, { message: "403 Forbidden" }];
    pull.find(id)!.resolved = body.resolved;
    return [200, {}];
  };
  const reply = ({ body, token }: Request, id: string): Reply => {
    const { position } = pull.find(id)!;
    return [
      201,
      shown(pull.add({ author: token!, body: body.body, position, replyTo: Number(id) })),
    ];
  };
  const status = ({ body, token }: Request, commit: string): Reply => {
    if (token !== BOT) return [403, { message: "403 Forbidden" }];
    const isState = ["pending", "running", "success", "failed", "canceled"].includes(body.state);
    if (!isState) return [400, { error: "state does not have a valid value" }];
    return [201, pull.statuses.push({ ...body, commit })];
  };
  const merged = () =>
    pull.merged.map(({ number, commit }) => {
      const date = mergedAt(number);
      return {
        iid: number,
        merged_at: date,
        updated_at: date,
        merge_commit_sha: null,
        sha: commit,
      };
    });
  const requestList = (request: Request) =>
    list(request, request.url.searchParams.get("state") === "merged" ? merged() : [details(pull)]);
  const routes: Route[] = [
    ["GET", /^\/api\/v4\/user$/, ({ token }) => [200, { id: idOf(token) }]],
    ["GET", project("members/all/(\\d+)"), (_, id) => member(id)],
    ["GET", project("merge_requests"), requestList],
    ["POST", project("statuses/(\\w+)"), status],
    ["POST", at("/discussions/d(\\d+)/notes"), reply],
    ["DELETE", at("/notes/(\\d+)"), (_, id) => pull.remove(id)],
    ["GET", at(""), () => [200, details(pull)]],
    ["GET", at("/diffs"), diffs],
    ["GET", at("/versions"), () => [200, [version()]]],
    [
      "GET",
      project("merge_requests/(\\d+)/discussions"),
      (request, number) => list(request, discussions(number)),
    ],
    ["POST", at("/(?:discussions|notes)"), (request) => addNote(pull, request)],
    ["PUT", at("/discussions/d(\\d+)"), resolve],
    ["PUT", at("/notes/(\\d+)"), (request, id) => editNote(pull, request, id)],
  ];
  const { address, requests } = await serveRoutes(pull, routes);
  return {
    address,
    requests,
    url: `${address}/team/shop/-/merge_requests/7`,
    env: (token = BOT) => ({ CI_SERVER_URL: address, GITLAB_TOKEN: token }),
    ci: {
      GITLAB_CI: "true",
      CI_API_V4_URL: `${address}/api/v4`,
      CI_PROJECT_PATH: "team/shop",
      CI_MERGE_REQUEST_IID: "7",
    },
  };
}
