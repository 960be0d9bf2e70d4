import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_CONFIG } from "../shared/config-files/folder.ts";
import { jsonSchemaFiles } from "../shared/config-files/schemas.ts";

for (const [name, text] of jsonSchemaFiles()) writeFileSync(join(PACKAGE_CONFIG, "schemas", name), text);
