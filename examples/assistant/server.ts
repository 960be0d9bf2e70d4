import { createServer } from "node:http";
import { join } from "node:path";
import { createAssistant } from "./handler.ts";

const port = Number(process.env.PORT || 8900);
const docs = join(import.meta.dirname, "../../docs");

createServer(createAssistant(docs, process.env)).listen(port, "127.0.0.1", () => {
  console.log(`The example assistant is listening: EXAMPLE_ASSISTANT_URL=http://127.0.0.1:${port}/ask`);
});
