// Reads Maven's pom.xml, and Gradle's build scripts and version catalogs.
import { splitLines } from "../../support/text.js";
import type { DeclaredDependency, Ecosystem, Manifest, ManifestFormat } from "../model.js";
import { entriesAt, LOCAL, parseToml, textAt } from "../parse.js";
import { exactVersion } from "../versions.js";
import { childText, elements, simpleValues, withoutComments } from "./xml.js";

/** `implementation "group:name:1.0"`, `api(platform("group:name:1.0"))`. */
const COORDINATES =
  /^\s*(\w+)[\s(]+(?:(?:enforcedP|p)latform\()?["']([\w.-]+):([\w.-]+)(?::([^"':@]+))?[^"']*["']/;
/** `implementation group: "group", name: "name", version: "1.0"`. */
const NAMED_PARTS =
  /^\s*(\w+)[\s(]+group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'](?:,\s*version\s*[:=]\s*["']([^"']+))?/;
const VARIABLE = /\b(\w{1,80})\s*=\s*["'](\d[^"']*)["']/g;

const GRADLE_MANIFESTS: ManifestFormat[] = [
  { files: /\.gradle(\.kts)?$/, parse: parseGradleScript },
  { files: /\.versions\.toml$/, parse: parseGradleCatalog },
];

const EXCLUSIONS = /<exclusions>[\s\S]*?(<\/exclusions>|$)/g;

export const maven: Ecosystem = {
  name: "Maven",
  manifests: [{ files: /(^|\/)pom\.xml$/, parse: parsePom }, ...GRADLE_MANIFESTS],
  lockfiles: [],
  pinned: exactVersion,
};

function parsePom(text: string): Manifest {
  const xml = withoutComments(text).replace(EXCLUSIONS, "");
  const properties = simpleValues(childText(xml, "properties") ?? "");
  const declare = (element: string, scope: string): DeclaredDependency => ({
    name: `${childText(element, "groupId") ?? ""}:${childText(element, "artifactId") ?? ""}`,
    range: (childText(element, "version") ?? "").replace(
      /\$\{([\w.-]+)\}/g,
      (reference, name: string) => properties.get(name) ?? reference,
    ),
    scope: childText(element, "scope") ?? scope,
    source: childText(element, "systemPath") === undefined ? undefined : LOCAL,
  });
  return {
    licence: childText(childText(xml, "license") ?? "", "name"),
    declarations: [
      ...elements(xml, "parent").map(({ content }) => declare(content, "parent")),
      ...elements(xml, "dependency").map(({ content }) => declare(content, "compile")),
    ],
  };
}

/** A build script is a program, so only what it states literally is read. */
function parseGradleScript(text: string): Manifest {
  const variables = new Map([...text.matchAll(VARIABLE)].map(([, name, value]) => [name, value]));
  const declarations = splitLines(text).flatMap((line): DeclaredDependency[] => {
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

async function parseGradleCatalog(text: string): Promise<Manifest> {
  const toml = await parseToml(text);
  const declarations = entriesAt(toml, "libraries").map(([, entry]): DeclaredDependency => {
    const parts = [textAt(entry, "group"), textAt(entry, "name")].join(":");
    const [group, name, version] = (textAt(entry) ?? textAt(entry, "module") ?? parts).split(":");
    const shared = textAt(toml, "versions", textAt(entry, "version", "ref") ?? "");
    const range = version ?? textAt(entry, "version") ?? shared ?? "";
    return { name: [group, name].join(":"), range, scope: "catalog" };
  });
  return { declarations };
}
