import { SettingError } from "../settings/error.js";
import { PROJECT_FOLDER, resolveFrom } from "../settings/folder.js";
import type { SettingFiles } from "../settings/read.js";
import { nearest } from "../../core/suggest.js";
import { type Parsed, parseSettings } from "../settings/yaml.js";
import { type ProjectFile, projectFileSchema } from "./project-schema.js";

export const CONFIG_NAME = /^config\.ya?ml$/i;
/** What a folder must hold some of to be a pack. */
const PACK_CONTENT = /^(?:config\.ya?ml$|(?:checklists|paths|rules|checks)\/)/i;

/** `.inquest`, or a pack that it extends. */
export interface Layer {
  folder: string;
  config?: Parsed<ProjectFile> & { file: string };
}

/** Each pack comes once, before whatever extends it, so `.inquest` is last. */
export async function loadLayers(files: SettingFiles): Promise<Layer[]> {
  const layers = new Map<string, Layer>();

  async function add(folder: string, extendedBy: string[]): Promise<void> {
    if (layers.has(folder)) return;
    const config = await readConfig(files, folder);
    const chain = [...extendedBy, folder];
    for (const [index, written] of config?.value.extends?.entries() ?? []) {
      const place = { file: config?.file ?? folder, line: config?.lineOf("extends", index) ?? 1 };
      const pack = findPack(files, folder, written);
      if (pack === undefined) {
        const message = `"extends" names "${written}", which is no pack in this revision`;
        throw new SettingError({ ...place, message }, adviceOnPack(files, written));
      }
      if (chain.includes(pack)) {
        const message = `"extends" goes in a circle: ${[...chain, pack].join(" → ")}`;
        throw new SettingError({ ...place, message }, "Remove one of these steps.");
      }
      await add(pack, chain);
    }
    layers.set(folder, { folder, config });
  }

  await add(PROJECT_FOLDER, []);
  return [...layers.values()];
}

async function readConfig(files: SettingFiles, folder: string): Promise<Layer["config"]> {
  const [name, second] = namesIn(files, folder).filter((found) => CONFIG_NAME.test(found));
  if (name === undefined) return undefined;
  if (second !== undefined) {
    const fault = { file: `${folder}/${second}`, line: 1, message: `${name} is beside this file` };
    throw new SettingError(fault, "Keep one of the two.");
  }
  const file = `${folder}/${name}`;
  return { file, ...parseSettings(file, await files.read(file), projectFileSchema) };
}

function namesIn(files: SettingFiles, folder: string): string[] {
  const prefix = `${folder}/`;
  const inside = [...files.paths].filter((path) => path.startsWith(prefix));
  return inside.map((path) => path.slice(prefix.length));
}

/** A pack is named from the repository's root, or else from the folder that names it. */
function findPack(files: SettingFiles, from: string, written: string): string | undefined {
  const candidates = [resolveFrom("", written), resolveFrom(from, written)];
  return candidates.find((folder) =>
    namesIn(files, folder).some((name) => PACK_CONTENT.test(name)),
  );
}

function adviceOnPack(files: SettingFiles, written: string): string {
  const folderOfPack = /^(.+)\/(?:config\.yml$|checklists\/|paths\/)/;
  const packs = new Set([...files.paths].flatMap((path) => folderOfPack.exec(path)?.[1] ?? []));
  const likely = nearest(written, [...packs]);
  if (likely) return `Did you mean "${likely}"?`;
  return (
    "Name a folder of this repository that holds config.yml, checklists/, paths/, rules/ or " +
    "checks/. Submodules and ignored folders are not read."
  );
}
