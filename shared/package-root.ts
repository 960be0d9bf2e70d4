import { dirname } from "node:path";

/** A bundle must sit one folder below the package's root too, as this file does. */
export const PACKAGE_ROOT = dirname(import.meta.dirname);
