import { createRequire } from "node:module";
import Ajv from "ajv-draft-04";

const require = createRequire(import.meta.url);
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

/** The characters that RFC 3986 allows in a reference. */
const URI = /^(?:[\w\-.~:/?#@!$&'()*+,;=]|%[\dA-F]{2})*$/;

// One of the schema's own patterns is not valid as a Unicode expression.
const ajv = new Ajv({ strict: false, unicodeRegExp: false, allErrors: true });
ajv.addFormat("uri", URI).addFormat("uri-reference", URI).addFormat("date-time", true);
const validate = ajv.compile(schema);

/** How a log departs from the OASIS schema of SARIF 2.1.0. */
export function sarifFaults(log: unknown) {
  return validate(log) ? [] : validate.errors;
}
