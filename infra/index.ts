export { Environment, readEnvironment } from "./environment.ts";
export { PlumblineStack, type PlumblineStackProps } from "./stack.ts";
