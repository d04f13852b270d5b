import { languageOf } from "../syntax/languages/index.js";
import { goModules } from "./go.js";
import { javaModules } from "./java.js";
import { javascriptModules } from "./javascript/index.js";
import type { ModuleSystem } from "./module-system.js";
import { pythonModules } from "./python.js";

const BY_LANGUAGE: Readonly<Record<string, ModuleSystem>> = {
  TypeScript: javascriptModules,
  TSX: javascriptModules,
  JavaScript: javascriptModules,
  Python: pythonModules,
  Go: goModules,
  Java: javaModules,
};

/** Nothing for a language whose names are matched as they are written. */
export function moduleSystemOf(path: string): ModuleSystem | undefined {
  return BY_LANGUAGE[languageOf(path)?.name ?? ""];
}
