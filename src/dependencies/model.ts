// The types for manifests and lockfiles, and the interface that each ecosystem implements.

/** A dependency as a manifest asks for it. */
export interface DeclaredDependency {
  name: string;
  /** The versions that it accepts, as written. Empty if it names none. */
  range: string;
  /** `dependencies`, `dev`, `test`: the manifest's own word for when it is needed. */
  scope: string;
  /** Where it comes from, unless that is the ecosystem's registry. It holds no revision. */
  source?: string;
  /** Listed only because another dependency needs it. */
  indirect?: boolean;
  /** Its range and source are declared in the workspace's root manifest. */
  inherited?: boolean;
  /** Whoever uses the package supplies it, as with a peer dependency. */
  provided?: boolean;
  /** A lockfile may validly omit it, as with a dependency for one platform only. */
  mayBeUnlocked?: boolean;
}

export interface Manifest {
  name?: string;
  version?: string;
  licence?: string;
  unpublished?: boolean;
  declarations: DeclaredDependency[];
  /** Packages that it overrides or renames for its whole workspace. */
  redirected?: string[];
  /** Globs for the folders of its workspace, if it is the root of one. */
  workspace?: string[];
}

export interface LockedPackage {
  name: string;
  version: string;
  /** Where it comes from, unless that is the ecosystem's registry. It holds no revision. */
  source?: string;
  licence?: string;
}

/** The ranges that were asked for when a lockfile was written, by package. */
export type Requests = Map<string, string[]>;

/** One of the project's own packages, which a lockfile knows by its folder or by its name. */
export interface Member {
  folder?: string;
  name?: string;
  requests: Requests;
}

export interface Lockfile {
  packages: LockedPackage[];
  members?: Member[];
  /** The requests of all members together, for a format that does not list them by member. */
  requests?: Requests;
  /** Packages whose ranges were overridden. */
  redirected?: string[];
}

export interface ManifestFormat {
  files: RegExp;
  /** Throws if the text is not of this format. */
  parse(text: string): Manifest | Promise<Manifest>;
}

export interface LockFormat {
  file: string;
  /** The name of the manifests that it locks. */
  manifest: string;
  /** The command that brings it up to date. */
  refresh: string;
  /** The installer compares ranges as text, so any edit to a range makes the lockfile stale. */
  repeatsRanges?: boolean;
  /** The installer takes any locked version that fits, whichever package asked for it. */
  hoists?: boolean;
  /** It has a member for each package of the workspace that its manifest declares. */
  listsWorkspace?: boolean;
  /** The dependency scopes that it always covers. Absent if it covers them all. */
  scopes?: string[];
  /** It only holds checksums of downloads, and does not say which versions are in use. */
  checksumsOnly?: boolean;
  /**
   * A workspace file, such as `go.work`. If one is in or above the lockfile's folder, other
   * lockfiles may hold the entries that this one lacks.
   */
  sharedThrough?: string;
  /** Throws if the text is not of this format. */
  parse(text: string): Lockfile | Promise<Lockfile>;
}

export interface Ecosystem {
  /** The ecosystem's name in the OSV vulnerability database. */
  name: string;
  manifests: ManifestFormat[];
  lockfiles: LockFormat[];
  /** Returns the version if the range allows exactly one. */
  pinned(range: string): string | undefined;
  /** Whether a version is certainly outside a range. */
  excludes?(range: string, version: string): boolean;
}
