import { splitLines } from "../../../../core/text.js";
import { entriesAt, parseToml, textAt } from "../documents.js";
import type { Declaration, Manifest, ManifestFormat } from "../model.js";

/** `implementation "group:name:1.0"`, `api(platform("group:name:1.0"))`. */
const COORDINATES =
  /^\s*(\w+)[\s(]+(?:(?:enforcedP|p)latform\()?["']([\w.-]+):([\w.-]+)(?::([^"':@]+))?[^"']*["']/;
/** `implementation group: "group", name: "name", version: "1.0"`. */
const NAMED_PARTS =
  /^\s*(\w+)[\s(]+group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'](?:,\s*version\s*[:=]\s*["']([^"']+))?/;
const VARIABLE = /\b(\w{1,80})\s*=\s*["'](\d[^"']*)["']/g;

export const GRADLE_MANIFESTS: ManifestFormat[] = [
  { files: /\.gradle(\.kts)?$/, parse: parseScript },
  { files: /\.versions\.toml$/, parse: parseCatalog },
];

/** A build script is a program, so only what it states literally is read. */
function parseScript(text: string): Manifest {
  const variables = new Map([...text.matchAll(VARIABLE)].map(([, name, value]) => [name, value]));
  const declarations = splitLines(text).flatMap((line): Declaration[] => {
    const [, scope, group, name, version = ""] =
      COORDINATES.exec(line) ?? NAMED_PARTS.exec(line) ?? [];
    if (scope === undefined || scope === "exclude") return [];
    const range = version.replace(
      /\$\{?(\w+)\}?/,
      (reference, variable: string) => variables.get(variable) ?? reference,
    );
    return [{ name: `${group}:${name}`, range, scope }];
  });
  return { declarations };
}

async function parseCatalog(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const declarations = entriesAt(toml, "libraries").map(([, entry]): Declaration => {
    const parts = [textAt(entry, "group"), textAt(entry, "name")].join(":");
    const [group, name, version] = (textAt(entry) ?? textAt(entry, "module") ?? parts).split(":");
    const shared = textAt(toml, "versions", textAt(entry, "version", "ref") ?? "");
    const range = version ?? textAt(entry, "version") ?? shared ?? "";
    return { name: [group, name].join(":"), range, scope: "catalog" };
  });
  return { declarations };
}
