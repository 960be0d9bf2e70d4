// Lambda's runtime, in short: loads the handler that the first argument names, and runs each event that it is sent.
import dns from "node:dns";
import { resolve } from "node:path";

// Every address in these proofs is 127.0.0.1, so a name to look up means that one was missed.
dns.lookup = (host) => {
  throw new Error(`The handler tried to reach ${host}`);
};

const [file, name] = process.argv[2].split(".");
const { [name]: handler } = await import(resolve(`${file}.mjs`));

process.on("message", ({ id, event }) =>
  handler(event, {}).then(
    (result) => process.send({ id, result }),
    (error) => process.send({ id, error: error.stack }),
  ),
);
