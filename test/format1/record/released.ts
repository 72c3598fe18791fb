import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const checkout = process.argv[2];
if (!checkout) throw new Error("Give the path of a built checkout of d56c860.");

/** A module of the released version. */
export const released = (path: string) => import(pathToFileURL(resolve(checkout, path)).href);
