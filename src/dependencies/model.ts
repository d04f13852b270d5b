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
  /** Its range and source are kept at the root of the workspace. */
  inherited?: boolean;
  /** Whoever uses the package supplies it, as with a peer dependency. */
  provided?: boolean;
  /** A lockfile may rightly lack it, as with a dependency of one platform. */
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
  /** Those of all members together, in a format that does not tell them apart. */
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
  /** The installer compares ranges as text, so a range that still fits is stale too. */
  repeatsRanges?: boolean;
  /** The installer takes any locked version that fits, whichever package asked for it. */
  hoists?: boolean;
  /** It has a member for each package of the workspace that its manifest declares. */
  listsWorkspace?: boolean;
  /** The scopes that it is sure to cover, if not all. */
  scopes?: string[];
  /** It only vouches for downloads, and does not say which versions are in use. */
  checksumsOnly?: boolean;
  /** With a file of this name in or above its folder, other files may hold what it lacks. */
  sharedThrough?: string;
  /** Throws if the text is not of this format. */
  parse(text: string): Lockfile | Promise<Lockfile>;
}

export interface Ecosystem {
  /** As OSV spells it. */
  name: string;
  manifests: ManifestFormat[];
  lockfiles: LockFormat[];
  /** The one version that a range stands for, if there is just one. */
  pinned(range: string): string | undefined;
  /** Whether a version is certainly outside a range. */
  excludes?(range: string, version: string): boolean;
}
