import type { ModuleSystem } from "../resolve/module-system.js";
import { goModules } from "./go-imports.js";
import { languageOf } from "./index.js";
import { javaModules } from "./java-imports.js";
import { javascriptModules } from "./javascript-imports.js";
import { pythonModules } from "./python-imports.js";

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
