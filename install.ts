// Builds this checkout and runs its installer: `npx tsx install.ts --global`, or `--project [dir]`.
import "./scripts/build.ts";

if (process.env.npm_lifecycle_event?.startsWith("install:")) {
  // npm runs a script in the checkout, wherever the user typed the command.
  process.chdir(process.env.INIT_CWD ?? ".");
  // Without a `--` before them, npm takes these for its own, and runs the script all the same.
  if (process.env.npm_config_dry_run === "true") process.argv.push("--dry-run");
  if (process.env.npm_config_yes === "true") process.argv.push("--yes");
}
if (!["install", "uninstall"].includes(process.argv[2] ?? "")) process.argv.splice(2, 0, "install");
await import(new URL("dist/cli.js", import.meta.url).href);
