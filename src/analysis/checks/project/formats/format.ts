import type { Place, Tally } from "../tally.js";

/** Turns a place as a tool writes it into one of the tree. Lines are optional in every format. */
export type Locate = (
  file: string | undefined,
  line: number | undefined,
  endLine?: number,
) => Place | undefined;

/** A tally may be a single result. Those of one id are added up afterwards. */
export type Reported = Omit<Tally, "id" | "source"> & { id?: string };

/** Throws where the document is not of this format, or says that the tool failed. */
export type Format = (document: unknown, locate: Locate) => Reported[];
