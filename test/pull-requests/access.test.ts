import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inquest, reviewIn } from "../support/inquest.js";
import { publishStored } from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";
import { BOT, READ_ONLY, serve } from "./forge-server.js";
import { FORGES, OFF_BY_ONE, setScene } from "./scene.js";

const pr = (name: string) => ({ scope: { kind: "pr", pr: name } as const });

/** A fork's pull request, as Actions and as GitLab CI describe it. */
function describedToJob(base: string, head: string) {
  const title = "Told to the job";
  const end = (sha, ref, full_name) => ({ sha, ref, repo: { full_name } });
  const ends = { base: end(base, "main", "team/shop"), head: end(head, "feature", "guest/shop") };
  const event = join(scratchFolder(), "event.json");
  writeFileSync(event, JSON.stringify({ pull_request: { number: 7, title, body: null, ...ends } }));
  return {
    GITHUB_EVENT_PATH: event,
    CI_COMMIT_SHA: head,
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "feature",
    CI_MERGE_REQUEST_TITLE: title,
    CI_MERGE_REQUEST_PROJECT_ID: "1",
    CI_MERGE_REQUEST_SOURCE_PROJECT_ID: "2",
  };
}

describe.each(FORGES)("on $name", ({ start }) => {
  test("the pull request is found by URL, in CI, and from the branch", async () => {
    const { forge, pull, machine } = await setScene(start);
    const scope = { kind: "pr", base: pull.base(), head: pull.head() };
    expect((await reviewIn(machine, pr(`${forge.url}/files#top`))).scope).toMatchObject(scope);
    expect((await reviewIn(machine, { env: forge.ci })).scope).toMatchObject(scope);
    expect(
      forge.requests.filter(({ url, method }) => method !== "GET" && !url.href.endsWith("graphql")),
    ).toEqual([]);

    machine.git("fetch", "-q", "origin", "feature:feature");
    machine.git("checkout", "-q", "feature");
    expect((await reviewIn(machine, { publish: true })).scope).toMatchObject(scope);
    expect(pull.summaries()).toHaveLength(1);
  });

  test("a job with no token knows its own pull request in a private repository, and no other", async () => {
    const { forge, pull, model, machine } = await setScene(start);
    pull.gateway = () => [404, { message: "Not Found" }];
    const env = { ...forge.env(""), ...forge.ci, ...describedToJob(pull.base(), pull.head()) };
    const report = await reviewIn(machine, { ...model.options, env, publish: true });
    expect(report).toMatchObject({
      status: "complete",
      scope: { kind: "pr", base: pull.base(), head: pull.head() },
    });
    expect(model.requests[0].brief).toContain("Told to the job");
    const allowed = await reviewIn(machine, { env, allowCommands: true, sandbox: false });
    expect(allowed.tests).toBe("none ran: the pull request comes from a fork");
    await expect(reviewIn(machine, { ...pr("8"), env })).rejects.toThrow("would not show");
    await expect(reviewIn(machine, { ...model.options, env, fix: true })).rejects.toThrow("fork");
  });

  test("a public pull request needs no token, but a weak one stops --publish before anything is spent", async () => {
    const { forge, pull, model, machine, publish } = await setScene(start);
    pull.gateway = (request, pass) => {
      if (!request.url.pathname.endsWith("/7")) return [401, { message: "Unauthorized" }];
      request.token = BOT;
      return pass();
    };
    const report = await reviewIn(machine, { ...pr("7"), env: forge.env("") });
    expect(report.scope.head).toBe(pull.head());
    expect(report.notes.join()).toContain("would not show its comments");

    pull.gateway = (_, pass) => pass();
    await expect(publish({ env: forge.env(READ_ONLY) })).rejects.toMatchObject({
      name: "UsageError",
      message: `The token may not comment on ${forge.url}`,
    });
    await expect(publish({ env: forge.env("expired") })).rejects.toMatchObject({
      message: expect.stringContaining("401"),
      remedy: expect.stringMatching(/GIT..._TOKEN/),
    });
    expect(model.requests).toEqual([]);
  });
});

describe("on any forge", () => {
  const { start } = FORGES[0];

  test("a fork's read-only token is noticed first, and the job gets the result", async () => {
    const { forge, pull, model, machine } = await setScene(start);
    pull.fork = true;
    model.say({ ...OFF_BY_ONE, summary: "100% wrong\n::add-mask::x" });
    const folder = scratchFolder();
    const [summary, event] = [join(folder, "summary.md"), join(folder, "event.json")];
    writeFileSync(event, JSON.stringify({ pull_request: { number: 7 } }));
    const job = {
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_EVENT_PATH: event,
      GITHUB_REF: "refs/heads/main",
    };
    const env = { ...forge.env(READ_ONLY), ...forge.ci, ...job };

    const result = await inquest(machine, ["--publish", "--format", "json", ...model.flags], {
      env,
    });
    expect([result.code, result.json().blockers, pull.notes]).toEqual([1, 1, []]);
    expect(result.stderr.split("\n")[0]).toContain("may not comment");
    expect(readFileSync(summary, "utf8")).toContain("Inquest: 1 finding, 1 blocking");
    expect(result.stderr.match(/^::.*/gm)).toEqual([
      expect.stringMatching(
        /^::error file=cart.js,line=3,endLine=3,title=Inquest%3A high::100%25 wrong/,
      ),
    ]);
  });

  test("a token goes to no other server, whether a URL, a redirect or a link names it", async () => {
    const { forge, pull, machine } = await setScene(start);
    const other = await serve(() => [404, {}]);
    await expect(reviewIn(machine, pr(`${other.address}/team/shop/pull/7`))).rejects.toMatchObject({
      remedy: expect.stringContaining(`GITHUB_SERVER_URL to ${other.address}`),
    });
    expect(other.requests.map(({ token }) => token)).toEqual([undefined]);

    pull.gateway = () => [307, {}, { location: `${other.address}/api/v3` }];
    await expect(reviewIn(machine, pr("7"))).rejects.toThrow("which was not followed");

    const link = `<${other.address}/more>; rel="next"`;
    pull.gateway = (_, pass) => {
      const [status, body] = pass();
      return [status, body, { link }];
    };
    pull.add({ author: BOT, body: "One page of comments" });
    await reviewIn(machine, pr("7"));
    expect(other.requests).toHaveLength(1);

    // A renamed repository is followed within its server.
    pull.gateway = ({ url }, pass) =>
      url.href.includes("/store/")
        ? [301, {}, { location: url.href.replace("store", "shop") }]
        : pass();
    machine.git("fetch", "-q", "origin", "feature");
    const report = await reviewIn(machine, pr(forge.url.replace("shop", "store")));
    expect(report.scope.head).toBe(pull.head());
  });

  test("what cannot name a pull request is an error with a remedy", async () => {
    const { forge, machine } = await setScene(start);
    const rows = [
      [pr("seven"), '"seven" is neither a number nor'],
      [pr(`${forge.address}/shop/pull/7`), "is neither a number nor"],
      [pr("8"), "would not show the pull request"],
      [{ ...pr("7"), env: { GITHUB_SERVER_URL: "" } }, "No remote of this repository"],
      [{ ...pr("7"), env: { GITHUB_SERVER_URL: "example" } }, "is not a forge's address"],
      [{ ...pr("7"), env: { GITHUB_TOKEN: "two\nlines" } }, "GITHUB_TOKEN holds a character"],
      [{ publish: true }, "No open pull request comes from the branch main"],
      [{ publish: true, scope: { kind: "staged" } }, "--publish reviews a pull request"],
    ] as const;
    for (const [options, message] of rows) {
      await expect(reviewIn(machine, options)).rejects.toMatchObject({
        name: "UsageError",
        message: expect.stringContaining(message),
      });
    }
  });

  test("a run of a branch can be published to the pull request with the same commits", async () => {
    const { pull, machine } = await setScene(start);
    machine.git("fetch", "-q", "origin", "feature:feature");
    await reviewIn(machine, { scope: { kind: "commit", revisions: ["main"] } });
    await expect(publishStored(machine, { pr: "7" })).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringContaining("did not review"),
    });

    await reviewIn(machine, { scope: { kind: "branch", branch: "feature" } });
    expect(await inquest(machine, ["publish", "--pr", "7"])).toMatchObject({ code: 0 });
    expect(pull.summaries()).toHaveLength(1);
  });
});
