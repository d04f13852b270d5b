// Sets a commit status on GitLab, where a status is a job of a pipeline.
import { z } from "zod";
import type { Client } from "./client.js";
import { commitId, type CommitStatus, optionalText } from "./forge.js";

/** The API's paths of a merge request and of its project. */
interface MergeRequestApi {
  client: Client;
  project: string;
  request: string;
}

const pipelineSchema = z.object({
  id: z.number(),
  project_id: z.number().optional(),
  sha: commitId,
  ref: z.string(),
  status: z.string(),
  source: optionalText,
});
type Pipeline = z.infer<typeof pipelineSchema>;

const requestSchema = z.object({
  sha: optionalText,
  target_project_id: z.number(),
  head_pipeline: pipelineSchema.nullish(),
});
const projectSchema = z.object({ only_allow_merge_if_pipeline_succeeds: z.boolean().nullish() });
const commitSchema = z.object({ parent_ids: z.array(z.string()) });
const jobSchema = z.object({ name: z.string() });

/**
 * A status must join the merge request's own pipeline. Left to itself, GitLab would make a second
 * pipeline for it, and "Pipelines must succeed" would then ignore the tests.
 */
export async function postStatus(
  api: MergeRequestApi,
  commit: string,
  { state, context: name, ...details }: CommitStatus,
): Promise<void> {
  const request = await api.client.get(api.request, requestSchema);
  const pipeline = request.head_pipeline ?? undefined;
  if (pipeline && !(await mayJoin(api, pipeline, request, commit))) return;
  if (state === "success" && (await wouldStandInForTests(api, pipeline, name))) return;
  await api.client.send("POST", `${api.project}/statuses/${pipeline?.sha ?? commit}`, {
    ...details,
    name,
    state: state === "success" ? state : "failed",
    ref: pipeline?.ref,
    pipeline_id: pipeline?.id,
  });
}

/** A pipeline that was skipped, or is a fork's or another commit's, gets no status. */
async function mayJoin(
  { client, project }: MergeRequestApi,
  pipeline: Pipeline,
  { sha: head, target_project_id: target }: z.infer<typeof requestSchema>,
  commit: string,
): Promise<boolean> {
  if ((pipeline.project_id ?? target) !== target || pipeline.status === "skipped") return false;
  if (pipeline.sha === commit) return true;

  // A merged-results pipeline runs on a merge commit of GitLab's own. A train's commit may be
  // squashed, but a push takes the merge request off the train.
  const kind = /^refs\/merge-requests\/\d+\/(merge|train)$/.exec(pipeline.ref)?.[1];
  if (!kind || head !== commit) return false;
  if (kind === "train") return true;
  const merge = await client.get(`${project}/repository/commits/${pipeline.sha}`, commitSchema);
  return merge.parent_ids.includes(commit);
}

/**
 * Whether a pass would be the only job of a pipeline that must succeed. That is so if there is no
 * pipeline yet, or only the external one that GitLab made for an earlier status of this name.
 */
async function wouldStandInForTests(
  { client, project }: MergeRequestApi,
  pipeline: Pipeline | undefined,
  name: string,
): Promise<boolean> {
  if (pipeline) {
    if (pipeline.source !== "external") return false;
    // The commit may have other pipelines. GitLab before 17.8 can only filter them by ref.
    const filter = `pipeline_id=${pipeline.id}&ref=${encodeURIComponent(pipeline.ref)}`;
    const path = `${project}/repository/commits/${pipeline.sha}/statuses?${filter}`;
    if ((await client.list(path, jobSchema)).some((job) => job.name !== name)) return false;
  }
  const settings = await client.get(project, projectSchema);
  return settings.only_allow_merge_if_pipeline_succeeds === true;
}
