/** What each folder of src/ may import besides itself. docs/architecture.md gives the reasons. */
const LAYERS = {
  core: [],
  system: ["core"],
  git: ["core", "system"],
  project: ["core"],
  analysis: ["core", "system"],
  review: ["core"],
  fix: ["core", "review"],
  render: ["core"],
  models: ["core", "system"],
  forges: ["core"],
  engine: [
    "core",
    "system",
    "git",
    "project",
    "analysis",
    "review",
    "fix",
    "render",
    "models",
    "forges",
  ],
  mcp: ["core", "engine", "render"],
  cli: ["core", "system", "engine", "review", "render", "mcp"],
};

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => ({
  name: `layer-${layer}`,
  severity: "error",
  from: { path: `^src/${layer}/` },
  to: { path: "^src/", pathNot: `^src/(${[layer, ...allowed].join("|")})/` },
}));

module.exports = {
  forbidden: [
    ...layerRules,
    { name: "no-cycle", severity: "error", from: {}, to: { circular: true } },
    {
      name: "pure-layers-do-no-io",
      severity: "error",
      from: { path: "^src/(review|fix|render)/" },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?path(/posix)?$" },
    },
    {
      name: "one-way-to-start-a-process",
      severity: "error",
      from: { pathNot: "^src/system/" },
      to: { path: "^(node:)?child_process$|node_modules/cross-spawn/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
