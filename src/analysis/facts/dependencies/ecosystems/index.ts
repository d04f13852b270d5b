import type { Ecosystem } from "../model.js";
import { bundler } from "./bundler.js";
import { cargo } from "./cargo.js";
import { composer } from "./composer.js";
import { go } from "./go.js";
import { maven } from "./maven.js";
import { npm } from "./npm.js";
import { nuget } from "./nuget.js";
import { python } from "./python.js";

/** Each has a row in docs/dependencies.md. */
export const ECOSYSTEMS: Ecosystem[] = [npm, cargo, go, python, maven, bundler, composer, nuget];
