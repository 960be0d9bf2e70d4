import { BadInputError } from "../errors.ts";

export type Environment = Record<string, string | undefined>;

/** An empty variable is an unset one, which is how CI passes a secret that it does not have. */
export function readVariable(env: Environment, name: string | undefined): string | undefined {
  return (name && Object.hasOwn(env, name) && env[name]?.trim()) || undefined;
}

export function requireVariable(env: Environment, name: string, purpose: string): string {
  const value = readVariable(env, name);
  if (!value) throw new BadInputError(`${name} is not set; set it to ${purpose}`);
  return value;
}

export function requireKey(env: Environment, name: string, purpose: string): string {
  const key = requireVariable(env, name, purpose);
  if (/[^ -~]/.test(key)) throw new BadInputError(`${name} holds a line break or a non-ASCII character; set it again`);
  return key;
}

/** The value is left out of the message, since an address can hold a key. */
export function parseAddress(value: string, source: string): URL {
  const url = URL.parse(value);
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new BadInputError(`${source} is not a web address; write it in full, starting with http:// or https://`);
  }
  if (url.username || url.password) {
    throw new BadInputError(`${source} holds a user name or password; remove it and put the key in its own variable`);
  }
  return url;
}
