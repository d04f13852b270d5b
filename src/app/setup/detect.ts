// Finds the projects of a repository and their check and test commands, for `inquest init`.
import { posix } from "node:path";
import type { FileSource } from "../../core/change.js";
import { compareText, groupBy, unique } from "../../support/lists.js";
import { foldersAbove } from "../../support/text.js";
import {
  type FolderCommands,
  type ProjectFiles,
  type Toolchain,
  TOOLCHAINS,
} from "./toolchains.js";

export interface DetectedPackage extends FolderCommands {
  paths: string[];
  directory?: string;
}

export interface DetectedCommands extends FolderCommands {
  packages?: DetectedPackage[];
}

interface Project {
  toolchain: Toolchain;
  files: ProjectFiles;
  commands: FolderCommands;
  sourceCount: number;
}

const ROOT = ".";
/** A manifest in one of these folders is test data, a template or somebody else's code. */
const NOT_OWN_CODE =
  /(?:^|\/)(?:_*(?:test-?)?fixtures?_*|testdata|samples|templates?|node_modules|vendor|third[_-]party|\.[^/]+)\//;

/** Reads manifests and runs nothing. `exists` looks on the disk, where ignored files are too. */
export async function detectCommands(
  source: FileSource,
  exists: (path: string) => boolean,
): Promise<DetectedCommands> {
  const paths = (await source.list()).filter((path) => !NOT_OWN_CODE.test(path));
  const filesIn = (directory: string): ProjectFiles =>
    projectFiles(directory, paths, source, exists);
  const found = await Promise.all(TOOLCHAINS.map((each) => projectsOf(each, paths, filesIn)));
  const mainFirst = found.flat().toSorted((a, b) => b.sourceCount - a.sourceCount);
  const byFolder = groupBy(mainFirst, ({ files }) => files.directory);

  // The first package that fits a file is used, so a folder must come before those that hold it.
  const nested = [...byFolder.keys()].filter((folder) => folder !== ROOT).sort(innerFirst);
  const { paths: _, ...top } = combine(ROOT, byFolder.get(ROOT) ?? []);
  const packages = [
    ...nested.flatMap((folder) => {
      const projects = byFolder.get(folder) ?? [];
      return [...otherLanguages(projects), combine(folder, projects)];
    }),
    ...otherLanguages(byFolder.get(ROOT) ?? []),
  ];
  return { ...top, packages: packages.length > 0 ? packages : undefined };
}

/** The folders in which a toolchain has commands, without those that an outer one serves. */
async function projectsOf(
  toolchain: Toolchain,
  paths: string[],
  filesIn: (directory: string) => ProjectFiles,
): Promise<Project[]> {
  const manifests = paths.filter((path) => toolchain.manifest.test(posix.basename(path)));
  const folders = manifests.map((path) => posix.dirname(path)).sort((a, b) => a.length - b.length);
  const projects = new Map<string, Project>();
  for (const folder of unique([ROOT, ...folders])) {
    const files = filesIn(folder);
    const commands = await toolchain.detect(files);
    const outer = foldersAbove(folder)
      .map((above) => projects.get(above))
      .find(Boolean);
    // An outer project that only lints does not run this one's tests.
    const addsTests =
      commands.testFile !== undefined &&
      toolchain.isSeparate !== undefined &&
      !outer?.commands.testFile;
    const isServed = outer && !addsTests && !(await toolchain.isSeparate?.(files, outer.files));
    if (!isServed && (commands.check ?? commands.testFile)) {
      projects.set(folder, {
        toolchain,
        files,
        commands,
        sourceCount: countSources(toolchain, files),
      });
    }
  }
  return [...projects.values()];
}

/** A folder has the checks of all its projects, and the test command of its main one. */
function combine(directory: string, projects: Project[]): DetectedPackage {
  const checks = projects.flatMap(({ commands }) => commands.check ?? []);
  return {
    ...locate(directory, "**"),
    check: checks.length > 0 ? checks : undefined,
    testFile: projects[0]?.commands.testFile,
  };
}

/** The test commands of a folder's projects other than the main one, each for its own files. */
function otherLanguages(projects: Project[]): DetectedPackage[] {
  return projects
    .slice(1)
    .flatMap(({ toolchain: { extensions }, files, commands: { testFile } }) => {
      const endings = extensions.length > 1 ? `{${extensions.join(",")}}` : extensions.join("");
      return testFile ? [{ ...locate(files.directory, `**/*.${endings}`), testFile }] : [];
    });
}

function locate(directory: string, glob: string): Pick<DetectedPackage, "paths" | "directory"> {
  if (directory === ROOT) return { paths: [glob] };
  return { paths: [`${directory.replace(/[()[\]{}]/g, "\\$&")}/${glob}`], directory };
}

function innerFirst(a: string, b: string): number {
  return foldersAbove(b).length - foldersAbove(a).length || compareText(a, b);
}

function countSources({ extensions }: Toolchain, { paths }: ProjectFiles): number {
  return paths.filter((path) => extensions.includes(posix.extname(path).slice(1))).length;
}

function projectFiles(
  directory: string,
  all: string[],
  source: FileSource,
  exists: (path: string) => boolean,
): ProjectFiles {
  const prefix = directory === ROOT ? "" : `${directory}/`;
  const paths = all
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  return {
    directory,
    paths,
    has: (path) => paths.includes(path),
    async read(path) {
      const fromRoot = posix.join(directory, path);
      return (await source.read([fromRoot])).get(fromRoot) ?? "";
    },
    findUp(path) {
      const candidates = [directory, ...foldersAbove(directory)].map((each) =>
        posix.join(each, path),
      );
      const found = candidates.find(exists);
      return found && posix.relative(`/${directory}`, `/${found}`);
    },
  };
}
