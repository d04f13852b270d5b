// Lists the supported package ecosystems.
import type { Ecosystem } from "../model.js";
import { bundler } from "./bundler.js";
import { cargo } from "./cargo.js";
import { composer } from "./composer.js";
import { goModules } from "./go.js";
import { maven } from "./maven.js";
import { npm } from "./npm.js";
import { nuget } from "./nuget.js";
import { pypi } from "./python.js";

/** Each ecosystem needs a row in docs/dependencies.md. */
export const ECOSYSTEMS: Ecosystem[] = [
  npm,
  cargo,
  goModules,
  pypi,
  maven,
  bundler,
  composer,
  nuget,
];
