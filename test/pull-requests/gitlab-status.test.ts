import { expect, test } from "vitest";
import { publishStored } from "../support/internals.js";
import { startGitLab } from "./gitlab-server.js";
import { OFF_BY_ONE, setScene } from "./scene.js";

const OTHER = "a".repeat(40);
const MERGED = { sha: OTHER, ref: "refs/merge-requests/7/merge" };
const EXTERNAL = { source: "external", status: "failed" };

test("a status joins only this commit's pipeline, and a pass never stands in for one", async () => {
  const { pull, model, machine, publish } = await setScene(startGitLab);
  const head = pull.head();
  /** `pipeline` changes the running one of the head, and `null` takes it away. */
  const statusWith = async (pipeline, { mustSucceed = true, parent = head, job = "inquest" }) => {
    pull.gateway = ({ url: { pathname, searchParams } }, pass) => {
      if (pathname.endsWith("shop")) {
        return [200, { only_allow_merge_if_pipeline_succeeds: mustSucceed }];
      }
      if (pathname.endsWith(`/commits/${OTHER}`)) return [200, { parent_ids: [parent] }];
      if (pathname.endsWith("/statuses")) {
        const ofOtherPipelines = searchParams.get("pipeline_id") === "31" ? [] : [{ name: "test" }];
        return [200, [{ name: job }, ...ofOtherPipelines]];
      }
      const reply = pass();
      const request = reply[1];
      if (request?.head_pipeline) {
        request.head_pipeline = pipeline && { ...request.head_pipeline, ...pipeline };
      }
      return reply;
    };
    pull.statuses.length = 0;
    expect(await publishStored(machine, {})).toEqual({});
    return pull.statuses.map(({ state, commit, pipeline_id }) => [state, commit, pipeline_id])[0];
  };

  await publish({ publish: false });
  const rows = [
    [null, {}, undefined],
    [null, { mustSucceed: false }, ["success", head, undefined]],
    [EXTERNAL, {}, undefined],
    [EXTERNAL, { job: "jenkins" }, ["success", head, 31]],
    [{ status: "skipped" }, {}, undefined],
    [{ project_id: 2 }, {}, undefined],
    [{ sha: OTHER }, {}, undefined],
    [MERGED, {}, ["success", OTHER, 31]],
    [MERGED, { parent: pull.base() }, undefined],
  ];
  for (const [pipeline, project, status] of rows) {
    expect(await statusWith(pipeline, project), JSON.stringify([pipeline, project])).toEqual(
      status,
    );
  }

  model.say(OFF_BY_ONE);
  await publish({ publish: false, full: true });
  expect(await statusWith(null, {})).toEqual(["failed", head, undefined]);
});
