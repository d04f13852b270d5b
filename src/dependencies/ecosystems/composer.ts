// Reads PHP's composer.json.
import type { Ecosystem, Manifest } from "../model.js";
import { entriesAt, textAt, textsAt } from "../parse.js";
import { exactVersion } from "../versions.js";

export const composer: Ecosystem = {
  name: "Packagist",
  manifests: [{ files: /(^|\/)composer\.json$/, parse }],
  lockfiles: [],
  pinned: exactVersion,
};

function parse(text: string): Manifest {
  const json: unknown = JSON.parse(text);
  const declarations = ["require", "require-dev"].flatMap((scope) =>
    entriesAt(json, scope).map(([name, range]) => ({ name, range: textAt(range) ?? "", scope })),
  );
  return {
    name: textAt(json, "name"),
    version: textAt(json, "version"),
    licence: textAt(json, "license") ?? (textsAt(json, "license").join(" OR ") || undefined),
    declarations,
  };
}
