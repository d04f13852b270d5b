/** The folders of src/, from the top. Each may import only from those after it. */
const FOLDERS = [
  "cli",
  "mcp",
  "app",
  "fix",
  "pull-requests",
  "run",
  "sandbox",
  "memory",
  "store",
  "review",
  "checks",
  "rules",
  "dependencies",
  "code",
  "formats",
  "models",
  "config",
  "git",
  "secrets",
  "core",
  "support",
];

/** The same order holds inside app/. */
const APP_FOLDERS = ["setup", "commands", "host", "review"];

/** These folders and files compute values and do no I/O, so that they can be run again from the top. */
const PURE = "^src/((review|fix/workflow|formats)/|rules/(sections|markdown)[.]ts$)";

function inOrder(parent, folders) {
  return folders.map((folder, index) => ({
    name: `order-${parent}/${folder}`,
    severity: "error",
    from: { path: `^${parent}/${folder}/` },
    to: { path: `^${parent}/`, pathNot: `^${parent}/(${folders.slice(index).join("|")})/` },
  }));
}

module.exports = {
  forbidden: [
    ...inOrder("src", FOLDERS),
    ...inOrder("src/app", APP_FOLDERS),
    {
      name: "every-folder-has-a-place-in-the-order",
      severity: "error",
      from: { path: "^src/[^/]+/", pathNot: `^src/(${FOLDERS.join("|")})/` },
      to: {},
    },
    { name: "no-cycle", severity: "error", from: {}, to: { circular: true } },
    {
      name: "pure-folders-do-no-io",
      severity: "error",
      from: { path: PURE },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?path(/posix)?$" },
    },
    {
      name: "pure-folders-import-only-pure-code",
      severity: "error",
      from: { path: PURE },
      to: {
        path: "^src/",
        pathNot: [
          PURE,
          "^src/core/",
          "^src/support/(?!files|package|process)",
          "^src/secrets/secret-files",
        ],
      },
    },
    {
      name: "one-way-to-start-a-process",
      severity: "error",
      from: { pathNot: "^src/support/process" },
      to: { path: "^(node:)?child_process$|node_modules/cross-spawn/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
