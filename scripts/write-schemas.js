// Writes schemas/ from the schemas that the code itself checks against. Run `npm run schemas`.
import { mkdirSync, writeFileSync } from "node:fs";
import { jsonSchemas } from "../dist/config/json-schemas.js";

const folder = new URL("../schemas/", import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, text] of jsonSchemas()) {
  writeFileSync(new URL(name, folder), text);
  console.error(`Wrote schemas/${name}`);
}
