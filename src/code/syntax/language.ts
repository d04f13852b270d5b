// The description of a language that each file in `languages/` fills in.
import type { SgNode } from "@ast-grep/napi";
import type { Span } from "../../core/change.js";
import type { LanguageName } from "../../core/file-types.js";
import type { ModuleSystem } from "../resolve/module-system.js";
import type { Select } from "./nodes.js";
import type { Signature } from "./signature.js";

/** Rules, keyed by the kind of node that they apply to, as the grammar names it. */
type ByKind<T> = Readonly<Record<string, T>>;

export interface DeclarationRule {
  kind: Span["kind"];
  /**
   * Selects the declared names, and defaults to the `name` field. A node with no name is skipped.
   */
  name?: Select;
  /** The declaration is always a member of something, and never a top-level name of the module. */
  member?: boolean;
  /** The declaration is a value of the enclosing enum. */
  variant?: boolean;
  /** The node qualifies the declarations inside it but declares nothing, like Rust's `impl`. */
  qualifierOnly?: boolean;
}

interface MemberRule {
  object: Select;
  name: Select;
  /** The object is a type or a module, as in `Cart::new`. */
  scoped?: boolean;
}

interface CallRule {
  callee: Select;
  /**
   * Selects the argument list. Without it, calls are listed but their arguments are not checked.
   */
  arguments?: Select;
}

/** How one argument is passed. A `spread` expands to any number of arguments. */
type Passing = "position" | "spread" | { keyword: string };

/** One language: the kinds of node in its grammar, and its import rules. */
export interface Language {
  /** Its name in `core/file-types.ts`, which gives the language its extensions. */
  name: LanguageName;
  /** The grammar's id in ast-grep. */
  grammar: string;
  /**
   * The npm package that provides the grammar. It is absent if ast-grep has the grammar built in.
   */
  package?: string;
  /** Languages of one family can use each other's names, as Java and Kotlin can. */
  family: string;
  /** How its imports are followed. Without this, uses are matched by name only. */
  moduleSystem?: ModuleSystem;

  declarations: ByKind<DeclarationRule>;
  /** The nodes that open a scope for local variables. */
  scopes: readonly string[];
  /** Parent nodes whose lines count as part of a declaration, such as its decorators. */
  wrappers?: readonly string[];
  /** The constructor's name. With `implicitSelf`, a method named after its type is also one. */
  constructorName?: string;
  /** Returns the function that is assigned to a variable or a field, if there is one. */
  assignedFunction?(node: SgNode): SgNode | undefined;
  /** Returns the type of a method that is declared outside its type, such as Go's receiver. */
  owner?(node: SgNode): string | undefined;
  signature?(callable: SgNode, isMethod: boolean): Signature | undefined;
  /** Returns the values of a type that does not declare them one by one, such as a union. */
  variants?(node: SgNode): string[];
  /** Code qualifies the values of an enum with their package instead of their type, as in Go. */
  packageLevelVariants?: boolean;
  /** The nodes that declare a field, whose `type` may be an inline union of strings. */
  typedFields?: readonly string[];
  /** Whether the declaration is hidden from other files. */
  isPrivate?(node: SgNode, name: string): boolean;
  /** Matches the names that only files of the same folder can use. */
  folderPrivate?: RegExp;
  /** Whether the source may not show all of it, as with a decorated function or a subclass. */
  isOpaque?(node: SgNode): boolean;

  identifiers: readonly string[];
  /** The kinds of identifier that are references only when they follow a dot. */
  properties?: readonly string[];
  members: ByKind<MemberRule>;
  calls: ByKind<CallRule>;
  /** The nodes to look through between a name and its call or dot, such as type arguments. */
  transparent?: readonly string[];
  imports?: readonly string[];
  /** Selects the children that introduce a variable. */
  bindings?: ByKind<Select>;
  /** Returns the node after which a variable is visible. The default is its whole scope. */
  visibleAfter?(binding: SgNode): SgNode | null;
  /** Selects the children that only look like references, such as an argument's keyword. */
  labels?: ByKind<Select>;
  /** The names by which a method refers to its own object, such as `this`. */
  selfNames?: readonly string[];
  /** A method can use the members of its type without writing `this` or `self`. */
  implicitSelf?: boolean;
  passing?(argument: SgNode, count: number): Passing;
  /** Returns the text of a variable's type, given the node that introduces the variable. */
  typeOf?(binding: SgNode): string | undefined;
  /** Whether the code inside this node expects that a name or a call may fail. */
  isGuard?(node: SgNode): boolean;

  switches: readonly string[];
  /** The arms of a switch, which are its children or its grandchildren. */
  arms: readonly string[];
  /** The literals whose entries start with a key, such as objects and dictionaries. */
  tables?: readonly string[];
  lists?: readonly string[];
  comparisons: readonly string[];
}
