// The library, for Node.js.

import { readFile } from "node:fs/promises";
import { library } from "./library.js";

export const { plan, fuse, calibrate, evaluate, filter } = library(readFile);
