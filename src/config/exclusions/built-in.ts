// The files that are left out of every review, unless a project says otherwise.
import { BINARY_ASSET_EXTENSIONS } from "../../core/path-kinds.js";
import {
  besideOneOf,
  type ExclusionEvidence,
  hasGeneratorComment,
  isBundledInto,
  isInstalled,
  isVendored,
} from "./evidence.js";

export interface ExclusionPattern {
  glob: string;
  reason: string;
  /** A further test that a file must pass, besides matching the glob. */
  evidence?: ExclusionEvidence;
}

const isGradleOutput = besideOneOf("build", "build.gradle", "build.gradle.kts");

/**
 * Files that no person wrote, by reason. A name that people also give to their own code, such as
 * `vendor`, `dist` or `generated`, is listed only together with evidence.
 */
const GLOBS_BY_REASON: Record<string, (string | [string, ExclusionEvidence])[]> = {
  "A lockfile, written by a package manager": [
    "**/*.lock",
    "**/*.lockb",
    "**/*.lockfile",
    "**/{package,packages,pnpm}-lock.{json,yaml}",
    "**/*.lock.{json,hcl}",
    "**/npm-shrinkwrap.json",
    "**/go.sum",
    "**/go.work.sum",
    "**/Package.resolved",
    "**/pylock.toml",
  ],
  "Written by a code generator": [
    ["**/generated/**", hasGeneratorComment],
    "**/__generated__/**",
    "**/*.generated.*",
    ["**/*.gen.{go,ts,tsx,js}", hasGeneratorComment],
    "**/zz_generated*.go",
    "**/*.pb.{go,gw.go,cc,h,swift,dart}",
    "**/*_pb2.{py,pyi}",
    "**/*_pb2_grpc.py",
    "**/*_pb.{js,d.ts}",
    "**/*.{g,freezed}.dart",
    "**/*.{g,Designer}.cs",
  ],
  "A snapshot, recorded by a test runner": ["**/__snapshots__/**", "**/*.snap", "**/*.ambr"],
  "Vendored source, written elsewhere": [
    ["**/node_modules/**", isInstalled],
    "**/bower_components/**",
    ["**/vendor/**", isVendored],
    ["**/third_party/**", isVendored],
    ["**/third-party/**", isVendored],
    ["**/Pods/**", besideOneOf("Pods", "Podfile")],
    "**/site-packages/**",
    "**/.yarn/{cache,releases,sdks}/**",
    "**/.pnp.{cjs,loader.mjs}",
  ],
  "Build output": [
    ["**/dist/**", isBundledInto("dist")],
    ["**/build/{classes,generated,intermediates,outputs,reports,tmp}/**", isGradleOutput],
    ["**/build/static/**", isBundledInto("build")],
    [
      "**/target/{classes,test-classes,debug,release}/**",
      besideOneOf("target", "Cargo.toml", "pom.xml", "build.sbt"),
    ],
    "**/obj/{Debug,Release}/**",
    "**/.{next,nuxt,svelte-kit}/**",
    "**/__pycache__/**",
    "**/*.egg-info/**",
    "**/coverage/{lcov-report/**,lcov.info,coverage-final.json}",
    "**/*.min.{js,mjs,css}",
    "**/*.{js,mjs,cjs,css,ts}.map",
    "**/*.tsbuildinfo",
  ],
  "A binary asset": BINARY_ASSET_EXTENSIONS.map((group) => `**/*.{${group}}`),
};

export const BUILT_IN_PATTERNS: readonly ExclusionPattern[] = Object.entries(
  GLOBS_BY_REASON,
).flatMap(([reason, globs]) =>
  globs.map((entry) =>
    typeof entry === "string"
      ? { glob: entry, reason }
      : { glob: entry[0], reason, evidence: entry[1] },
  ),
);
