// The library, for browsers, their workers and their bundlers.

import { library } from "./library.js";

export const { plan, fuse, calibrate, evaluate, filter } = library(fetch);
