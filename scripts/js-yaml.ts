// Takes js-yaml's place in the bundle: gray-matter requires it even when it is given another engine.
export { parse as safeLoad, stringify as safeDump } from "yaml";
