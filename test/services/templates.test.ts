// The shell lines of the Action and of the GitLab job, run as their runners would run them.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startGitHub } from "../pull-requests/github-server.js";
import { startGitLab } from "../pull-requests/gitlab-server.js";
import { cart, FIXED_LOOP, OFF_BY_ONE, setScene } from "../pull-requests/scene.js";
import { createRepository, type TestRepository, writeFiles } from "../support/repository.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const yamlOf = (path: string) => parse(readFileSync(join(ROOT, path), "utf8"));

function bash({ cwd, env }: TestRepository, script: string, variables: Record<string, string>) {
  const options = { cwd, env: { ...env, TMPDIR: env.HOME, ...variables } };
  return new Promise((resolve) => {
    execFile("bash", ["-eo", "pipefail", "-c", script], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

function pointAt({ env }: TestRepository, baseUrl: string) {
  const config = `endpoints:\n  compatible:\n    baseUrl: ${baseUrl}\n`;
  writeFiles(env.XDG_CONFIG_HOME, { "inquest/config.yml": config });
}

test("the Action publishes, keeps the exit code, and takes its inputs as text", async () => {
  const { origin, forge, pull, model, machine } = await setScene(startGitHub);
  pointAt(machine, model.options.baseUrl);
  const step = yamlOf("action.yml").runs.steps.at(-1);
  expect(step.run).not.toContain("${{");
  const run = (inputs: Record<string, string>) => {
    const given = { token: forge.env().GITHUB_TOKEN, model: model.options.model, ...inputs };
    const env = Object.entries<string>(step.env).map(([name, expression]) => {
      return [name, given[/inputs\.([\w-]+)/.exec(expression)![1]] ?? ""];
    });
    return bash(machine, step.run, {
      ...forge.ci,
      GITHUB_ACTION_PATH: ROOT,
      ...Object.fromEntries(env),
    });
  };

  expect(await run({ model: "" })).toMatchObject({ code: 2 });
  expect(await run({ level: "low --fail-on never" })).toMatchObject({ code: 2 });
  model.say(OFF_BY_ONE);
  expect(await run({ level: "low", "fail-on": "high" })).toMatchObject({ code: 1 });

  origin.commit({ "cart.js": cart(FIXED_LOOP) });
  model.say();
  expect(await run({ level: "low", "resolve-fixed": "true" })).toMatchObject({ code: 0 });
  expect(pull.threads()).toMatchObject([{ resolved: true }]);
});

const GITLAB_JOB = yamlOf("templates/gitlab-ci.yml").inquest;

test.each([
  ["a merge request pipeline", { CI_MERGE_REQUEST_IID: "7" }, 1],
  ["a branch pipeline", { CI_OPEN_MERGE_REQUESTS: "team/shop!7,team/shop!9" }, 1],
  ["a branch pipeline with no merge request yet", {}, 0],
])("the GitLab job blocks %s, and leaves a Code Quality file", async (_, pipeline, threads) => {
  const { forge, pull, model, machine } = await setScene(startGitLab);
  pointAt(machine, model.options.baseUrl);
  model.say(OFF_BY_ONE);
  machine.git("fetch", "-q", "origin", "feature");
  machine.git("checkout", "-q", "--detach", "FETCH_HEAD");
  const { script, artifacts } = GITLAB_JOB;
  // Its build links to the one that the tests have made already.
  const build = `ln -s '${join(ROOT, "dist")}' dist`;
  const tool = createRepository({ "package.json": JSON.stringify({ scripts: { build } }) });
  const variables = {
    ...forge.ci,
    CI_MERGE_REQUEST_IID: "",
    CI_DEFAULT_BRANCH: "main",
    ...pipeline,
    INQUEST_GIT_URL: tool.cwd,
    INQUEST_MODEL: model.options.model,
    npm_config_update_notifier: "false",
  };

  expect(await bash(machine, script.join("\n"), variables)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("cart.js:3"),
  });
  expect(JSON.parse(machine.read(artifacts.reports.codequality))).toHaveLength(1);
  expect(pull.threads()).toHaveLength(threads);
});

test("the GitLab job makes no pipeline of its own, which would hide the project's tests", () => {
  expect(GITLAB_JOB).toMatchObject({ stage: ".post", needs: [] });
});
