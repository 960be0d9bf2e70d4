import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// Neither package exports its parts, which is why package.json pins their versions.
const require = createRequire(import.meta.url);
const fauxqsFolder = dirname(fileURLToPath(import.meta.resolve("fauxqs")));

export function fromDynalite<Module>(path: string): Module {
  return require(`dynalite/${path}`);
}

export function fromFauxqs<Module>(path: string): Module {
  return require(join(fauxqsFolder, `${path}.js`));
}

/** Maps each action's name to its code, which both packages keep in a file of that name and we load at first use. */
export function lazyActions<Action>(names: string[], load: (file: string) => Action): (name: string) => Action {
  const loaded = new Map<string, Action>();
  return (name) => {
    if (!names.includes(name)) throw new Error(`The embedded stack does not serve ${name}.`);
    return loaded.getOrInsertComputed(name, () => load(name.charAt(0).toLowerCase() + name.slice(1)));
  };
}

export function fauxqsActions<Action>(service: "s3" | "sqs", names: string[]): (name: string) => Action {
  return lazyActions(names, (file) => fromFauxqs<Record<string, Action>>(`${service}/actions/${file}`)[file] as Action);
}
