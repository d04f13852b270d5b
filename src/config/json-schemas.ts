// Generates the JSON Schemas that are published in schemas/.
import { z } from "zod";
import { reportSchema } from "../core/report.js";
import { projectFileSchema } from "./project-schema.js";
import { userFileSchema } from "./user.js";

const PUBLISHED: [file: string, title: string, schema: z.ZodType][] = [
  ["config.schema.json", "Inquest project settings (.inquest/config.yml)", projectFileSchema],
  ["user-config.schema.json", "Inquest user settings (inquest/config.yml)", userFileSchema],
  ["report.schema.json", "Inquest report (--format json)", reportSchema],
];

/**
 * The text of each file in schemas/, by its name. The schemas describe only the normalised form of
 * each setting.
 */
export function jsonSchemas(): Map<string, string> {
  const files = PUBLISHED.map(([file, title, schema]): [string, string] => {
    const { $schema, ...body } = z.toJSONSchema(schema, {
      target: "draft-7",
      override: dropFormat,
    });
    return [file, `${JSON.stringify({ $schema, title, ...body }, null, 2)}\n`];
  });
  return new Map(files);
}

/** Strict validators refuse a schema that names a format which they have no plug-in for. */
function dropFormat({ jsonSchema }: { jsonSchema: { format?: string } }): void {
  delete jsonSchema.format;
}
