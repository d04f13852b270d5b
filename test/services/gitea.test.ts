import { expect, test, vi } from "vitest";
import { startGitea } from "../pull-requests/gitea-server.js";
import {
  BASE,
  cart,
  FIXED_LOOP,
  OFF_BY_ONE,
  ROUNDING,
  startReviewer,
} from "../pull-requests/scene.js";
import { SHOP, SHOP_CHANGE, walkThrough } from "../pull-requests/walk-through.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  createRepository,
  type Files,
  repositoryAt,
  scratchFolder,
  type TestRepository,
} from "../support/repository.js";

const REPO = "repos/owner/shop";
const BOT_SCOPES = "write:repository,write:issue,read:user";
const NAMING = {
  file: "src/café (menu) #1.js",
  line: 1,
  quote: "export const menu = null;",
  summary: "The menu is never filled",
  slug: "null-value",
};

async function openPullRequest(base: Files, change: Files) {
  const gitea = await startGitea(["owner", "bot", "author", "reader"]);
  const { api, address, tokens } = gitea;
  await api("owner", "POST", "user/repos", { name: "shop", private: true });
  await api("owner", "PUT", `${REPO}/collaborators/bot`, { permission: "write" });
  await api("owner", "PUT", `${REPO}/collaborators/author`, { permission: "write" });
  await api("owner", "PUT", `${REPO}/collaborators/reader`, { permission: "read" });
  const remote = `${address}/owner/shop.git`;
  const asOwner = ["-c", `http.extraHeader=Authorization: token ${tokens.owner}`];

  const author = createRepository(base);
  author.git(...asOwner, "push", remote, "main");
  author.git("checkout", "-q", "-b", "feature");
  author.commit(change);
  author.git(...asOwner, "push", remote, "feature");
  const pull = { title: "Total the cart", base: "main", head: "feature" };
  await vi.waitFor(() => api("owner", "POST", `${REPO}/pulls`, pull), 30_000);

  return {
    ...gitea,
    /** Has only `main`, no stored run, and no credentials but the token in its environment. */
    freshMachine(token: string) {
      const env = { ...author.env, GITEA_SERVER_URL: address, GITEA_TOKEN: token };
      const clone = repositoryAt(scratchFolder("clone"), env);
      clone.git(...asOwner, "clone", "-q", "--single-branch", "-b", "main", remote, ".");
      return clone;
    },
    checkOut: (clone: TestRepository) => {
      clone.git(...asOwner, "fetch", "-q", "origin", "feature:feature");
      clone.git("checkout", "-q", "feature");
    },
    push: async (files: Record<string, string>) => {
      const head = author.commit(files);
      author.git(...asOwner, "push", remote, "feature");
      // Gitea takes a push into its pull request a moment later.
      const pullHead = () => author.git(...asOwner, "ls-remote", remote, "refs/pull/1/head");
      await vi.waitFor(() => expect(pullHead()).toContain(head), {
        timeout: 30_000,
        interval: 300,
      });
    },
    /** Merges the pull request, and opens a second one with these files. */
    async mergeAndOpen(files: Record<string, string>) {
      await vi.waitFor(() => api("owner", "POST", `${REPO}/pulls/1/merge`, { Do: "merge" }), {
        timeout: 30_000,
        interval: 500,
      });
      author.git("checkout", "-q", "-b", "second");
      author.commit(files);
      author.git(...asOwner, "push", remote, "second");
      await vi.waitFor(
        () => api("owner", "POST", `${REPO}/pulls`, { ...pull, head: "second" }),
        30_000,
      );
    },
    comments: () => api("owner", "GET", `${REPO}/issues/1/comments`),
    async lineComments() {
      const found = [];
      for (let page = 1; ; page++) {
        const [review] = await api("owner", "GET", `${REPO}/pulls/1/reviews?limit=1&page=${page}`);
        // Gitea lists the comments of one review in no fixed order.
        if (!review) return found.sort((a, b) => a.id - b.id);
        found.push(...(await api("owner", "GET", `${REPO}/pulls/1/reviews/${review.id}/comments`)));
      }
    },
  };
}

test("a pull request on a real Gitea is reviewed, fixed and dismissed to its end", async () => {
  const gitea = await openPullRequest(BASE, {
    "cart.js": cart(),
    [NAMING.file]: `${NAMING.quote}\n`,
  });
  const model = await startReviewer();
  const token = gitea.tokenOf("bot", BOT_SCOPES);
  const flags = ["--pr", "1", "--publish", "--level", "low", "--format", "json", ...model.flags];
  const review = () => inquest(gitea.freshMachine(token), flags);
  const threadOf = async ({ summary }: { summary: string }) =>
    (await gitea.lineComments()).find(({ body }) => body.includes(summary));
  const offByOne = { ...OFF_BY_ONE, summary: "The loop overruns" };
  model.say(offByOne, ROUNDING, NAMING);

  const reader = gitea.freshMachine(gitea.tokenOf("bot", "read:repository,read:issue,read:user"));
  const refused = await inquest(reader, flags);
  expect(refused.stderr).toContain("The token may not comment");
  expect([refused.code, model.requests.length]).toEqual([2, 0]);

  // A draft by the token's account is neither published nor deleted.
  const machine = gitea.freshMachine(token);
  const draft = await gitea.api("bot", "POST", `${REPO}/pulls/1/reviews`, {
    event: "PENDING",
    body: "A draft",
    comments: [{ path: "cart.js", new_position: 3, body: "Not for anyone's eyes" }],
  });
  const blocked = await inquest(machine, flags);
  expect([blocked.code, await gitea.lineComments()]).toEqual([1, []]);
  expect(blocked.json().notes.join()).toContain("Submit or discard it");
  await gitea.api("bot", "DELETE", `${REPO}/pulls/1/reviews/${draft.id}`);
  const note = { event: "PENDING", body: "A draft with no comments" };
  const { id } = await gitea.api("bot", "POST", `${REPO}/pulls/1/reviews`, note);
  expect((await inquest(machine, ["publish"])).stderr).toContain("Submit or discard it");
  await gitea.api("bot", "DELETE", `${REPO}/pulls/1/reviews/${id}`);

  // A request that fails midway leaves its first comment pending, which must not be published.
  const left = { path: "cart.js", new_position: 3, body: "<!-- inquest:finding  -->\n\nLeft" };
  const halfValid = { event: "COMMENT", comments: [left, { ...left, path: "\0" }] };
  await expect(gitea.api("bot", "POST", `${REPO}/pulls/1/reviews`, halfValid)).rejects.toThrow();
  expect(await gitea.api("bot", "GET", `${REPO}/pulls/1/reviews`)).toMatchObject([
    { state: "PENDING", comments_count: 1 },
  ]);
  expect(await inquest(machine, ["publish"])).toMatchObject({ code: 0 });
  const first = { comments: await gitea.comments(), lines: await gitea.lineComments() };
  expect(first.comments).toHaveLength(1);
  expect(first.lines.map(({ path, position }) => `${path}:${position}`).sort()).toEqual([
    "cart.js:3",
    "cart.js:6",
    `${NAMING.file}:1`,
  ]);
  const links = first.comments[0].body.match(/(?<=\]\()http[^)]+/g);
  const headers = { authorization: `token ${token}` };
  const raw = links.map((link) => link.replace("/src/commit/", "/raw/commit/"));
  const statuses = await Promise.all(
    raw.map(async (url) => (await fetch(url, { headers })).status),
  );
  expect(statuses).toEqual([200, 200, 200]);
  expect(await inquest(machine, ["publish"])).toMatchObject({ code: 0 });
  expect({ comments: await gitea.comments(), lines: await gitea.lineComments() }).toEqual(first);

  await gitea.push({ "cart.js": cart(FIXED_LOOP) });
  model.say(ROUNDING, NAMING);
  expect((await review()).json().rereview.earlierRun).toBeDefined();
  const [summary, ...others] = await gitea.comments();
  expect([summary.id, others]).toEqual([first.comments[0].id, []]);
  expect(summary.body).toContain("Fixed (1)");
  expect(await gitea.lineComments()).toHaveLength(3);
  expect((await threadOf(offByOne)).body).toContain("**Fixed** as of");
  expect((await threadOf(ROUNDING)).body).not.toContain("**Fixed**");

  const handle = /inquest dismiss (\w+)/.exec((await threadOf(NAMING)).body)![1];
  const comment = { body: `inquest dismiss ${handle} it is filled at start-up` };
  const reply = { path: "cart.js", new_position: 6, body: "inquest dismiss prices are whole" };
  await gitea.api("reader", "POST", `${REPO}/issues/1/comments`, comment);
  await gitea.api("owner", "POST", `${REPO}/pulls/1/reviews`, {
    event: "COMMENT",
    comments: [reply],
  });
  const partly = await review();
  expect(partly.json().findings.map(({ summary }) => summary)).toEqual([NAMING.summary]);
  expect(partly.code).toBe(1);

  await gitea.api("owner", "POST", `${REPO}/issues/1/comments`, comment);
  const last = await review();
  expect([last.code, last.json().findings]).toEqual([0, []]);
  expect((await gitea.comments())[0].body).toContain("Dismissed (2)");
}, 300_000);

test("a team's whole way through a pull request, on a real Gitea", async () => {
  const gitea = await openPullRequest(SHOP, SHOP_CHANGE);
  const { api } = gitea;
  const tokens = { bot: gitea.tokenOf("bot", BOT_SCOPES), writer: gitea.tokens.author };
  const reviews = `${REPO}/pulls/1/reviews`;
  await walkThrough({
    number: "1",
    clone: (as) => gitea.freshMachine(tokens[as]),
    checkOut: gitea.checkOut,
    say(who, body, line) {
      const name = who === "writer" ? "author" : "reader";
      if (!line) return api(name, "POST", `${REPO}/issues/1/comments`, { body });
      const comments = [{ path: "cart.js", new_position: line, body }];
      return api(name, "POST", reviews, { event: "COMMENT", comments });
    },
    comments: async () => (await gitea.comments()).map(({ body }) => body),
    thread: async (line) =>
      (await gitea.lineComments())
        .filter(({ position }) => position === line)
        .map(({ body }) => body),
    isGreen: async () =>
      (await api("owner", "GET", `${REPO}/commits/feature/status`)).state === "success",
    push: gitea.push,
    mergeAndOpen: (files) => gitea.mergeAndOpen(files).then(() => "2"),
  });
  expect((await api("owner", "GET", reviews))[0].comments_count).toBe(3);
}, 400_000);

test("a fork's pull request to an organisation is reviewed, and only its writers dismiss", async () => {
  const { api, address, tokens, tokenOf } = await startGitea(["owner", "bot", "visitor"]);
  const repo = "repos/team/shop";
  await api("owner", "POST", "orgs", { username: "team" });
  await api("owner", "POST", "orgs/team/repos", { name: "shop" });
  await api("owner", "PUT", `${repo}/collaborators/bot`, { permission: "admin" });
  const author = createRepository(BASE);
  const pushAs = (name: string, owner: string, refs: string) => {
    const header = `http.extraHeader=Authorization: token ${tokens[name]}`;
    author.git("-c", header, "push", `${address}/${owner}/shop.git`, refs);
  };
  pushAs("owner", "team", "main");
  await vi.waitFor(async () => expect((await api("owner", "GET", repo)).empty).toBe(false), 30_000);
  await api("visitor", "POST", `${repo}/forks`, {});
  const env = { ...author.env, GITEA_SERVER_URL: address, GITEA_TOKEN: tokenOf("bot", BOT_SCOPES) };
  const machine = repositoryAt(scratchFolder("clone"), env);
  machine.git("clone", "-q", `${address}/team/shop.git`, ".");
  const head = author.commit({ "cart.js": cart() });
  pushAs("visitor", "visitor", "main:feature");
  const pull = { title: "Total the cart", base: "main", head: "visitor:feature" };
  await vi.waitFor(() => api("visitor", "POST", `${repo}/pulls`, pull), 30_000);

  const model = await startReviewer();
  model.say(OFF_BY_ONE);
  const scope = { kind: "pr", pr: `${address}/team/shop/pulls/1` } as const;
  const review = () => reviewIn(machine, { ...model.options, scope, level: "low", publish: true });
  expect(await review()).toMatchObject({ exitCode: 1, scope: { head } });

  const page = await (await fetch(`${address}/team/shop/pulls/1`)).text();
  const [, link] = /href="([^"]+)#[\w-]*L3"/.exec(page)!;
  expect(await (await fetch(new URL(link, address))).text()).toContain("items");

  const [summary] = await api("owner", "GET", `${repo}/issues/1/comments`);
  const body = `inquest dismiss ${/id `(\w+)`/.exec(summary.body)![1]} it ends in a sentinel`;
  await api("visitor", "POST", `${repo}/issues/1/comments`, { body });
  expect((await review()).exitCode).toBe(1);
  await api("owner", "POST", `${repo}/issues/1/comments`, { body });
  expect((await review()).exitCode).toBe(0);
}, 300_000);
