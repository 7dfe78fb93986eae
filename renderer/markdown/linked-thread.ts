import { createContext } from "react";

/** The thread in whose folder the paths in an answer are looked up. */
export const LinkedThread = createContext<string | null>(null);
