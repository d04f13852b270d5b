// The shell lines of the Action and of the GitLab job, run as their runners would run them.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { BOT, MAINTAINER } from "../pull-requests/forge-server.js";
import { startGitHub } from "../pull-requests/github-server.js";
import { startGitLab } from "../pull-requests/gitlab-server.js";
import { BASE, cart, FIXED_LOOP, OFF_BY_ONE, setScene } from "../pull-requests/scene.js";
import {
  createRepository,
  scratchFolder,
  type TestRepository,
  writeFiles,
} from "../support/repository.js";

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

const ACTION = yamlOf("action.yml");

/** Runs the Action's last step, with its inputs' defaults. */
function actionIn({ forge, model, machine }: Awaited<ReturnType<typeof setScene>>) {
  pointAt(machine, model.options.baseUrl);
  const step = ACTION.runs.steps.at(-1);
  expect(step.run).not.toContain("${{");
  return (inputs: Record<string, string>, event: Record<string, string> = {}) => {
    const given = { token: BOT, model: model.options.model, ...inputs };
    const env = Object.entries<string>(step.env).map(([name, expression]) => {
      const input = /inputs\.([\w-]+)/.exec(expression)?.[1];
      return [
        name,
        input ? (given[input] ?? ACTION.inputs[input].default ?? "") : process.execPath,
      ];
    });
    const job = { ...forge.ci, ...event, GITHUB_ACTION_PATH: ROOT };
    return bash(machine, step.run, { ...job, ...Object.fromEntries(env) });
  };
}

test("the Action publishes, keeps the exit code, and takes its inputs as text", async () => {
  const scene = await setScene(startGitHub);
  const { origin, pull, model } = scene;
  const run = actionIn(scene);

  expect(await run({ command: "fix" })).toMatchObject({ code: 2 });
  expect(await run({ model: "" })).toMatchObject({ code: 2 });
  expect(await run({ level: "low --fail-on never" })).toMatchObject({ code: 2 });
  model.say(OFF_BY_ONE);
  expect(await run({ level: "low", "fail-on": "high" })).toMatchObject({ code: 1 });

  origin.commit({ "cart.js": cart(FIXED_LOOP) });
  model.say();
  expect(await run({ level: "low", "resolve-fixed": "true" })).toMatchObject({ code: 0 });
  expect(pull.threads()).toMatchObject([{ resolved: true }]);
});

test("a comment has the Action review, and allow-commands runs nothing of a fork's", async () => {
  const ran = join(scratchFolder(), "ran");
  const commands = [
    { name: "mark", run: `touch '${ran}'; echo '{"diagnostics":[]}'`, format: "rdjson" },
  ];
  const config = { commands: { testFile: "node --test {file}" }, checks: { commands } };
  const scene = await setScene(startGitHub, { ...BASE, ".inquest/config.yml": stringify(config) });
  const { pull, model } = scene;
  const run = actionIn(scene);
  const event = join(scratchFolder(), "event.json");
  writeFileSync(event, JSON.stringify({ issue: { number: 7, pull_request: {} } }));
  const comment = async (allowed: string) => {
    pull.add({ author: MAINTAINER, body: "inquest review full" });
    const inputs = { command: "respond", level: "low", "allow-commands": allowed };
    const job = await run(inputs, { GITHUB_REF: "refs/heads/main", GITHUB_EVENT_PATH: event });
    expect(job, pull.summaries()[0]?.body).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("reviewed"),
    });
    const offersTests = pull.summaries()[0].body.includes("models could run tests");
    return { checks: existsSync(ran), tests: offersTests };
  };
  model.say(OFF_BY_ONE);

  pull.fork = true;
  expect(await comment("true")).toEqual({ checks: false, tests: false });
  expect(pull.statuses).toMatchObject([{ state: "failure", commit: pull.head() }]);
  pull.fork = false;
  expect(await comment("false")).toEqual({ checks: false, tests: false });
  expect(await comment("true")).toEqual({ checks: true, tests: true });
});

const GITLAB = yamlOf("templates/gitlab-ci.yml");

function gitlabJob(
  name: string,
  { forge, model, machine }: Awaited<ReturnType<typeof setScene>>,
  pipeline: object,
) {
  pointAt(machine, model.options.baseUrl);
  const job = { ...GITLAB[GITLAB[name].extends], ...GITLAB[name] };
  // Its build links to the one that the tests have made already.
  const build = `ln -s '${join(ROOT, "dist")}' dist`;
  const tool = createRepository({ "package.json": JSON.stringify({ scripts: { build } }) });
  return bash(machine, [...job.before_script, ...job.script].join("\n"), {
    ...forge.ci,
    CI_MERGE_REQUEST_IID: "",
    CI_DEFAULT_BRANCH: "main",
    ...pipeline,
    INQUEST_GIT_URL: tool.cwd,
    INQUEST_MODEL: model.options.model,
    npm_config_update_notifier: "false",
  });
}

test.each([
  ["a merge request pipeline", { CI_MERGE_REQUEST_IID: "7" }, 1],
  ["a branch pipeline", { CI_OPEN_MERGE_REQUESTS: "team/shop!7,team/shop!9" }, 1],
  ["a branch pipeline with no merge request yet", {}, 0],
])("the GitLab job blocks %s, and leaves a Code Quality file", async (_, pipeline, threads) => {
  const scene = await setScene(startGitLab);
  const { pull, model, machine } = scene;
  model.say(OFF_BY_ONE);
  machine.git("fetch", "-q", "origin", "feature");
  machine.git("checkout", "-q", "--detach", "FETCH_HEAD");

  expect(await gitlabJob("inquest-review", scene, pipeline)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("cart.js:3"),
  });
  const report = GITLAB["inquest-review"].artifacts.reports.codequality;
  expect(JSON.parse(machine.read(report))).toHaveLength(1);
  expect(pull.threads()).toHaveLength(threads);
});

test("on GitLab only a status in the job's own pipeline takes over the gate, which a schedule turns", async () => {
  const scene = await setScene(startGitLab);
  const { pull, model } = scene;
  model.say(OFF_BY_ONE);
  pull.gateway = ({ url }, pass) =>
    url.pathname === `/api/v4/projects/5/repository/commits/${pull.head()}/statuses`
      ? [200, pull.statuses.slice(-1).map((it) => ({ ...it, status: it.state }))]
      : pass();
  const commit = { CI_MERGE_REQUEST_IID: "7", CI_PROJECT_ID: "5", CI_COMMIT_SHA: pull.head() };
  const review = (id: string) =>
    gitlabJob("inquest-review", scene, { ...commit, CI_PIPELINE_ID: id });
  expect(await review("30")).toMatchObject({ code: 1 });
  expect(await review("31")).toMatchObject({
    code: GITLAB["inquest-review"].allow_failure.exit_codes,
  });

  const [{ id, position }] = pull.threads();
  pull.add({ author: MAINTAINER, body: "inquest dismiss a sentinel", position, replyTo: id });
  expect(await gitlabJob("inquest-respond", scene, {})).toMatchObject({ code: 0 });
  expect(pull.statuses.at(-1)).toMatchObject({ state: "success", pipeline_id: 31 });
});

test("the GitLab jobs make no pipeline of their own, which would hide the project's tests", () => {
  const { ".inquest": shared, ...jobs } = GITLAB;
  for (const job of Object.values<object>(jobs)) {
    expect({ ...shared, ...job }).toMatchObject({ extends: ".inquest", stage: ".post", needs: [] });
  }
});
