export interface Pattern {
  glob: string;
  reason: string;
}

/**
 * Files that no person wrote, by reason. A name that people also give to their own code, such as
 * `build`, `out` or `gen`, is listed only together with what a tool puts there.
 */
const GLOBS_BY_REASON: Record<string, string[]> = {
  "A lockfile, written by a package manager": [
    "**/*.lock",
    "**/*.lockb",
    "**/*.lockfile",
    "**/*-lock.{json,yaml}",
    "**/*.lock.{json,hcl}",
    "**/npm-shrinkwrap.json",
    "**/go.sum",
    "**/go.work.sum",
    "**/Package.resolved",
    "**/pylock.toml",
  ],
  "Written by a code generator": [
    "**/generated/**",
    "**/__generated__/**",
    "**/*.generated.*",
    "**/*.gen.{go,ts,tsx,js}",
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
    "**/node_modules/**",
    "**/bower_components/**",
    "**/vendor/**",
    "**/third_party/**",
    "**/third-party/**",
    "**/Pods/**",
    "**/site-packages/**",
    "**/.yarn/{cache,releases,sdks}/**",
    "**/.pnp.{cjs,loader.mjs}",
  ],
  "Build output": [
    "**/dist/**",
    "**/build/{classes,intermediates,outputs,reports,static,tmp}/**",
    "**/target/{classes,test-classes,debug,release}/**",
    "**/obj/{Debug,Release}/**",
    "**/.{next,nuxt,svelte-kit}/**",
    "**/__pycache__/**",
    "**/*.egg-info/**",
    "**/coverage/{lcov-report/**,lcov.info,coverage-final.json}",
    "**/*.min.{js,mjs,css}",
    "**/*.{js,mjs,cjs,css,ts}.map",
    "**/*.tsbuildinfo",
  ],
  "A binary asset": [
    "**/*.{png,jpg,jpeg,gif,webp,avif,bmp,ico,icns,tif,tiff,psd}",
    "**/*.{woff,woff2,ttf,otf,eot}",
    "**/*.{mp3,mp4,m4a,mov,ogg,wav,flac,webm}",
    "**/*.{pdf,docx,xlsx,pptx}",
    "**/*.{zip,tar,gz,tgz,bz2,xz,zst,7z,jar,whl}",
    "**/*.{exe,dll,so,dylib,class,pyc,wasm}",
  ],
};

export const BUILT_IN_PATTERNS: readonly Pattern[] = Object.entries(GLOBS_BY_REASON).flatMap(
  ([reason, globs]) => globs.map((glob) => ({ glob, reason })),
);
