import type { SgNode } from "@ast-grep/napi";
import type { Span } from "../../core/change.js";
import type { LanguageName } from "../../core/file-types.js";
import type { ModuleSystem } from "../resolve/module-system.js";
import type { Select } from "./nodes.js";
import type { Signature } from "./signature.js";

/** Rules by the kind of node that they apply to, as the grammar names it. */
type ByKind<T> = Readonly<Record<string, T>>;

export interface DeclarationRule {
  kind: Span["kind"];
  /** By default the `name` field. A node with no name declares nothing. */
  name?: Select;
  /** It belongs to what holds it, and is never a name of the module. */
  member?: boolean;
  /** It is one of the values of the enum that holds it. */
  variant?: boolean;
  /** It lends its name to what it holds but declares nothing itself, as Rust's `impl` does. */
  holderOnly?: boolean;
}

interface MemberRule {
  object: Select;
  name: Select;
  /** The object is a type or a module, as in `Cart::new`. */
  scoped?: boolean;
}

interface CallRule {
  callee: Select;
  /** The node that holds the arguments. Without it, the call is noted but never judged. */
  arguments?: Select;
}

/** How one argument is passed. `spread` stands for any number of them. */
type Passing = "position" | "spread" | { keyword: string };

/** All that Inquest knows of one language's syntax. */
export interface Language {
  /** Its name in `core/file-types.ts`, which gives the language its extensions. */
  name: LanguageName;
  /** Its id in ast-grep. */
  grammar: string;
  /** The package that holds the grammar, unless it is built in. */
  package?: string;
  /** Files of one family can use each other's names. */
  family: string;
  /** How its imports are followed. Without this, uses are matched by name only. */
  moduleSystem?: ModuleSystem;

  declarations: ByKind<DeclarationRule>;
  /** Nodes whose variables are local to them. */
  scopes: readonly string[];
  /** Parents that belong to a declaration's lines, such as its decorators. */
  wrappers?: readonly string[];
  /** The method that runs when a type is called. A method named as its type always counts. */
  constructorName?: string;
  /** The function that a variable or a field holds. */
  heldFunction?(node: SgNode): SgNode | undefined;
  /** The type that a method names, where it is declared outside that type. */
  owner?(node: SgNode): string | undefined;
  signature?(callable: SgNode, isMethod: boolean): Signature | undefined;
  /** The values of a type whose values are no declarations of their own, such as a union. */
  variants?(node: SgNode): string[];
  /** Code qualifies the values of an enum with their package instead of their type, as in Go. */
  packageLevelVariants?: boolean;
  /** Nodes that declare a field, whose `type` may spell out a union of strings. */
  typedFields?: readonly string[];
  /** Whether no other file can name it. */
  isPrivate?(node: SgNode, name: string): boolean;
  /** Matches the names that only files of the same folder can use. */
  folderPrivate?: RegExp;
  /** Whether it may be more than it shows: a decorated function, a type that inherits members. */
  isOpaque?(node: SgNode): boolean;

  identifiers: readonly string[];
  /** Identifiers that refer to something only after a dot. */
  properties?: readonly string[];
  members: ByKind<MemberRule>;
  calls: ByKind<CallRule>;
  /** Nodes that may stand between a name and its call or its dot, such as type arguments. */
  transparent?: readonly string[];
  imports?: readonly string[];
  /** The children that introduce a variable. */
  bindings?: ByKind<Select>;
  /** The node after which a variable exists. By default it does in the whole of its scope. */
  visibleAfter?(binding: SgNode): SgNode | null;
  /** The children that look like references and are not, such as an argument's keyword. */
  labels?: ByKind<Select>;
  /** The names of a method's own object. */
  selves?: readonly string[];
  /** A method can name its type's members with nothing before them. */
  implicitSelf?: boolean;
  passing?(argument: SgNode, count: number): Passing;
  /** The text of a variable's type, from the node that introduces the variable. */
  typeOf?(binding: SgNode): string | undefined;
  /** Whether the code inside this node expects that a name or a call may fail. */
  isGuard?(node: SgNode): boolean;

  switches: readonly string[];
  /** The arms of a switch: its children or grandchildren. */
  arms: readonly string[];
  /** Literals whose entries start with a key. */
  tables?: readonly string[];
  lists?: readonly string[];
  comparisons: readonly string[];
}
