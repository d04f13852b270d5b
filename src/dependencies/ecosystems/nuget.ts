// Reads the NuGet package references in .NET project files.
import type { DeclaredDependency, Ecosystem, Manifest } from "../model.js";
import { exactVersion } from "../versions.js";
import { attribute, childText, elements, simpleValues, withoutComments } from "./xml.js";

export const nuget: Ecosystem = {
  name: "NuGet",
  manifests: [
    {
      files: /\.(cs|fs|vb)proj$|(^|\/)(Directory\.(Packages|Build)\.props|packages\.config)$/,
      parse,
    },
  ],
  lockfiles: [],
  pinned: (range) => exactVersion(range.replace(/^\[(.*)\]$/, "$1")),
};

function parse(text: string): Manifest {
  const xml = withoutComments(text);
  const properties = simpleValues(xml);
  const references = elements(xml, "(?:Global)?PackageReference|PackageVersion|package");
  const declarations = references.flatMap((element): DeclaredDependency[] => {
    const setting = (key: string): string | undefined =>
      attribute(element, key) ?? childText(element.content, key);
    const name = setting("Include") ?? setting("Update") ?? setting("id");
    if (name === undefined) return [];
    const range = (setting("Version") ?? setting("VersionOverride") ?? "").replace(
      /\$\((\w+)\)/g,
      (reference, property: string) => properties.get(property) ?? reference,
    );
    const isPrivate = setting("PrivateAssets")?.toLowerCase() === "all";
    return [{ name, range, scope: isPrivate ? "development" : "runtime" }];
  });
  return { licence: properties.get("PackageLicenseExpression"), declarations };
}
