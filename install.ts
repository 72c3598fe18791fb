// Builds this checkout and runs its installer: `npx tsx install.ts --global`, or `--project [dir]`.
import "./scripts/build.ts";

// npm runs a script in the checkout, wherever the user typed the command.
if (process.env.npm_lifecycle_event?.startsWith("install:")) process.chdir(process.env.INIT_CWD ?? ".");
if (!["install", "uninstall"].includes(process.argv[2] ?? "")) process.argv.splice(2, 0, "install");
await import(new URL("dist/cli.js", import.meta.url).href);
