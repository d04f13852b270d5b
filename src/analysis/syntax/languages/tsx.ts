import type { Language } from "../language.js";
import { typescript } from "./typescript.js";

export const tsx: Language = { ...typescript, name: "TSX", grammar: "Tsx", extensions: ["tsx"] };
