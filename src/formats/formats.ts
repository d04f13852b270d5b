// The names of the report formats.
export const FORMATS = ["text", "markdown", "json", "html", "sarif", "rdjson", "gitlab"] as const;
export type Format = (typeof FORMATS)[number];
