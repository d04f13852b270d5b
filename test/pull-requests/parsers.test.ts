import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import {
  fromRemote,
  fromUrl,
  parseDiff,
  parseHunks,
  readFindingMarker,
  readSummaryMarker,
} from "../support/internals.js";

const SEEDED = seeded(7, 300);
const env = {
  CI_SERVER_URL: "https://example.com/lab",
  GITEA_SERVER_URL: "http://tea.example:3000",
};

const joined = (...pieces: string[]) =>
  fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string())).map((parts) => parts.join(""));

test.each([
  ["git@github.com:team/shop.git", "github https://github.com team/shop"],
  ["https://user:word@github.com/team/shop/", "github https://github.com team/shop"],
  ["ssh://git@gitlab.com:2222/a/b/c.git", "gitlab https://gitlab.com a/b/c"],
  ["https://example.com/lab/a/b.git", "gitlab https://example.com/lab a/b"],
  ["git@example.com:a/b.git", "gitlab https://example.com/lab a/b"],
  ["https://codeberg.org/a/b", "gitea https://codeberg.org a/b"],
  ["git@tea.example:a/b", "gitea http://tea.example:3000 a/b"],
  ["http://tea.example:4000/a/b", ""],
  ["https://github.com.example/a/b", ""],
  ["/srv/git/shop.git", ""],
])("the remote %s", (remote, expected) => {
  expect(Object.values(fromRemote(remote, env) ?? {}).join(" ")).toBe(expected);
});

test.each([
  ["https://github.com/a/pull/pull/12/files", "github https://github.com a/pull 12"],
  ["https://example.com/lab/a/b/c/-/merge_requests/3", "gitlab https://example.com/lab a/b/c 3"],
  ["https://codeberg.org/a/b/pulls/4?tab=x", "gitea https://codeberg.org a/b 4"],
  ["https://github.com/a/b/issues/5", ""],
])("the URL %s", (url, expected) => {
  expect(Object.values(fromUrl(url, env) ?? {}).join(" ")).toBe(expected);
});

test("no address yields a repository name that could leave its place in an API path", () => {
  const paths = joined("/", "a", "..", "%2e", "?", "#", "/pull/1", "/pulls/2", ".git");
  let accepted = 0;
  const starts = fc.constantFrom("https://github.com/a/", "git@github.com:a/", "");
  const property = fc.property(starts, paths, (start, path) => {
    for (const found of [fromUrl(start + path, env), fromRemote(start + path, env)]) {
      if (!found) continue;
      accepted++;
      const inApi = `/repos/${found.repository}/pulls`;
      expect(new URL(inApi, "https://example.com").pathname).toBe(inApi);
    }
  });
  fc.assert(property, SEEDED);
  expect(accepted).toBeGreaterThan(0);
});

test("a damaged marker carries nothing", () => {
  const property = fc.property(fc.base64String(), (data) => {
    expect(readSummaryMarker(`<!-- inquest:summary ${data} -->`)).toEqual({ posted: [] });
    expect(readFindingMarker(`<!-- inquest:finding ${data} -->`)).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("a damaged diff gives only numbered lines", () => {
  let accepted = 0;
  const diffs = joined(
    "--- a/x\n+++ b/x\n",
    "@@ -1 +1 @@\n-a\n+b\n",
    "@@ -1,2 +1,2 @@\n",
    " c\n",
    "\\ No\n",
  );
  const property = fc.property(diffs, (diff) => {
    const hunks = [...parseHunks(diff), ...parseDiff(diff).flatMap((file) => file.hunks)];
    expect(hunks.flat().filter((line) => (line.newLine ?? line.oldLine) === undefined)).toEqual([]);
    accepted += hunks.flat().length;
  });
  fc.assert(property, SEEDED);
  expect(accepted).toBeGreaterThan(0);
});
