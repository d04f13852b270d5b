/** One thing that a project asks of a change. A prose file counts as one rule. */
export interface Rule {
  id: string;
  /** The file that it comes from. */
  source: string;
  text: string;
}

/** All the rules of a repository, before selection. */
export interface Rulebook {
  rules: Rule[];
}
