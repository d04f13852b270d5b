import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json as readJson } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository, type Files } from "../support/repository.js";
import { LOCK_SAMPLES, wanting } from "./lockfile-samples.js";

const ECOSYSTEMS = ["npm", "PyPI", "crates.io", "Go", "Maven", "RubyGems", "Packagist", "NuGet"];

const advisory = (id: string, release: string, fields: object = {}, fixes: string[] = []) => ({
  release,
  record: {
    id,
    summary: `Flaw ${id}`,
    affected: [
      {
        package: { name: release.split(" ")[1] },
        ranges: [{ type: "ECOSYSTEM", events: fixes.map((fixed) => ({ fixed })) }],
      },
    ],
    ...fields,
  },
});
const rated = (severity: string) => ({ database_specific: { severity } });
const scored = (vector: string) => ({
  severity: [{ type: "CVSS_V3", score: `CVSS:3.1/${vector}` }],
});

type Fault = (path: string) => [status: number, body: string] | undefined;

/** Follows the documented service, with one id to a page. */
async function startOsv(known: ReturnType<typeof advisory>[], fault: Fault = () => undefined) {
  const batches: string[][] = [];
  const answerBatch = ({ queries }) => {
    const releases = queries.map(
      (each) => `${each.package.ecosystem} ${each.package.name} ${each.version}`,
    );
    batches.push(releases);
    if (
      queries.length > 1000 ||
      queries.some((each) => !ECOSYSTEMS.includes(each.package.ecosystem))
    ) {
      return undefined;
    }
    const results = queries.map(({ page_token = "0" }, index) => {
      const [first, next] = known
        .filter(({ release }) => release === releases[index])
        .slice(Number(page_token));
      return {
        vulns: first && [{ id: first.record.id }],
        next_page_token: next && String(Number(page_token) + 1),
      };
    });
    return { results };
  };
  const server = createServer(async (request, response) => {
    const answer =
      request.url === "/v1/querybatch"
        ? answerBatch((await readJson(request)) as { queries: unknown })
        : known.find(({ record }) => request.url === `/v1/vulns/${record.id}`)?.record;
    const [status, body] = fault(request.url!) ?? [answer ? 200 : 400, JSON.stringify(answer)];
    response.writeHead(status).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const env = { INQUEST_OSV_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  return { batches, env };
}

async function reviewAdding(files: Files, env: Record<string, string>, advisories = true) {
  const repository = createRepository({ "requirements.txt": "kept==1.0\n" });
  repository.commit(files);
  const report = await reviewIn(repository, { advisories, env });
  const findings = report.findings.filter(({ source }) => source === "DEP-05");
  return { report, findings, check: report.checks.find(({ id }) => id === "DEP-05") };
}

const FLAWED = { "requirements.txt": "kept==1.0\nflawed==1.2\n" };

test("sends nothing unless asked", async () => {
  const { batches, env } = await startOsv([]);
  const { check } = await reviewAdding(FLAWED, env, false);
  expect(check).toMatchObject({
    status: "not-run",
    detail: expect.stringContaining("not checked"),
  });
  expect(batches).toEqual([]);
});

test("asks about new, exact, public releases only, in each ecosystem's spelling", async () => {
  const { batches, env } = await startOsv([]);
  const { cargo, yarn1 } = LOCK_SAMPLES;
  const { check } = await reviewAdding(
    {
      "requirements.txt": "kept==1.0\nNew_One==2.0\nloose>=1\n",
      "Cargo.lock": cargo.writeLock(wanting(cargo, { serde: "1.0.1" })),
      "yarn.lock": `${yarn1.writeLock(wanting(yarn1, { "@a/b": "3.0.0" }))}\nown@^1:\n  version "1.0.0"\n  resolved "https://npm.example.com/own/-/own-1.0.0.tgz"\n`,
      "ml/requirements.txt": "-i https://mirror.example.com/simple\nm1==1\nm2==2\n",
      "go.mod": "require x.io/a v1.4.0\n",
      "build.gradle": 'api "g:a:5.1"\napi "g:b:5.+"\n',
      Gemfile: 'gem "rack", "2.2.3"\ngem "rake", "~> 13.0"\n',
      "composer.json": '{"require": {"v/a": "1.0.2", "v/b": "^1"}}',
      "App.csproj": '<PackageReference Include="A" Version="[6.0.1]" />',
    },
    env,
  );
  expect(check?.status).toBe("pass");
  expect(batches.flat().toSorted()).toEqual([
    "Go x.io/a 1.4.0",
    "Maven g:a 5.1",
    "NuGet A 6.0.1",
    "Packagist v/a 1.0.2",
    "PyPI m1 1",
    "PyPI m2 2",
    "PyPI new-one 2.0",
    "RubyGems rack 2.2.3",
    "crates.io serde 1.0.1",
    "npm @a/b 3.0.0",
  ]);
});

test("follows batches and pages, and gives the worst severity, links and the fixed version", async () => {
  const { batches, env } = await startOsv([
    advisory("PYSEC-1", "PyPI flawed 1.2", { aliases: ["GHSA-1"] }, ["1.3"]),
    advisory("GHSA-1", "PyPI flawed 1.2", rated("MODERATE"), ["0.9", "1.3", "2.1"]),
    advisory("GHSA-2", "PyPI flawed 1.2", rated("HIGH"), ["1.10"]),
    advisory("GHSA-3", "PyPI flawed 1.2", { ...rated("CRITICAL"), withdrawn: "2024-01-01" }),
  ]);
  const many = Array.from({ length: 1100 }, (_, index) => `p${index}==1.0\n`).join("");
  const { findings } = await reviewAdding({ "requirements.txt": `${many}flawed==1.2\n` }, env);
  expect(batches.map(({ length }) => length)).toEqual([1000, 101, 1, 1, 1]);
  expect(findings).toMatchObject([
    {
      severity: "high",
      blocking: true,
      quote: "flawed==1.2",
      summary: "flawed 1.2 is affected by GHSA-2, GHSA-1",
      why: expect.stringContaining("https://osv.dev/vulnerability/GHSA-2"),
      fix: "Upgrade flawed to 1.10 or later.",
    },
  ]);
});

test("rates an advisory by its vector when it has no label", async () => {
  const rows = [
    ["A", scored("AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"), "critical"],
    ["B", scored("AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"), "high"],
    ["C", scored("AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"), "medium"],
    ["D", scored("AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N"), "low"],
    ["E", {}, "medium"],
    ["MAL-1", {}, "critical"],
  ] as const;
  const { env } = await startOsv(
    rows.map(([id, fields], index) => advisory(id, `PyPI p${index} 1.0`, fields)),
  );
  const text = rows.map((_, index) => `p${index}==1.0\n`).join("");
  const { findings } = await reviewAdding({ "requirements.txt": text }, env);
  const severities = findings.toSorted((a, b) => a.line - b.line).map(({ severity }) => severity);
  expect(severities).toEqual(rows.map((row) => row[2]));
});

test.each<[string, Fault]>([
  ["stays down", () => [503, ""]],
  ["answers with a web page", () => [200, "<html>"]],
  ["leaves out results", () => [200, '{"results": []}']],
  ["loses the details", (path) => (path.includes("vulns") ? [404, "{}"] : undefined)],
])("a service that %s makes the review incomplete", async (_, fault) => {
  const { env } = await startOsv([advisory("GHSA-1", "PyPI flawed 1.2")], fault);
  const { check, report } = await reviewAdding(FLAWED, env);
  expect(check).toMatchObject({ status: "error", detail: expect.stringContaining("OSV") });
  expect(report.exitCode).toBe(3);
});
