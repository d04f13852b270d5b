import type { Declaration, Ecosystem, Manifest } from "../model.js";
import { LOCAL } from "../sources.js";
import { exactVersion } from "../versions.js";
import { GRADLE_MANIFESTS } from "./gradle.js";
import { childText, elements, simpleValues, withoutComments } from "./xml.js";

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
  const declare = (element: string, scope: string): Declaration => ({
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
