// Adds the answers of `inquest init` to the user's own config, and keeps the rest of that file.
import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { readUserFile } from "../../config/read.js";
import { userConfigPath, userFileSchema } from "../../config/user.js";
import { parseSettings } from "../../config/yaml.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { replaceUserFile } from "../../support/files.js";
import type { Environment } from "../../support/program-path.js";

export interface UserChoices {
  model?: string;
  /** The address of `model`. */
  baseUrl?: string;
  /** The root of a repository to trust. */
  trust?: string;
}

/** Returns the path of the config. */
export async function saveUserConfig(
  env: Environment,
  { model, baseUrl, trust }: UserChoices,
): Promise<string> {
  const path = userConfigPath(env);
  const before = (await readUserFile(path)) ?? "";
  const { trusted = [], endpoints } = parseSettings(path, before, userFileSchema).value;
  const document = parseDocument(before);
  // A file that holds only `---` has an empty value, to which no key can be added.
  if (isScalar(document.contents)) {
    document.comment = document.contents.comment ?? document.comment;
    document.contents = null;
  }
  if (model) document.set("model", model);
  if (model && baseUrl) {
    const endpoint = { ...endpoints?.[model], baseUrl };
    const keys = ["endpoints", model];
    if (isMap(document.getIn(keys))) document.setIn([...keys, "baseUrl"], baseUrl);
    else if (isMap(document.get("endpoints"))) document.setIn(keys, endpoint);
    else document.set("endpoints", { ...endpoints, [model]: endpoint });
  }
  if (trust) {
    const list = document.get("trusted");
    if (isSeq(list)) list.add(trust);
    else document.set("trusted", [...trusted, trust]);
  }
  const after = document.toString({ lineWidth: 0 });
  parseSettings(path, after, userFileSchema);
  await replaceUserFile(path, after).catch((error: unknown) => {
    const remedy = "Make it writable and run `inquest init` again, or edit it yourself.";
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`, remedy);
  });
  return path;
}
