export const MODES = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
} as const;

/** What a tree or an index holds at one path. */
export interface Entry {
  mode: string;
  id: string;
}

/** Git writes a side that does not exist as a mode of zeros. */
export function entryOf(mode = "", id = ""): Entry | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}
