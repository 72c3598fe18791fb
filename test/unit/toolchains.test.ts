// A green that came from the user's files is the worst result, so each project here is run by its real tools.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { environmentFor, inWorkspace } from "../../src/workspace/environment.ts";
import { usualSetup } from "../../src/workspace/setup.ts";
import { Copy } from "../../src/workspace/workspace.ts";
import { findPython, hasCargo, hasGo, hasMake } from "../programs.ts";
import { COMMIT, startJob, userFolder } from "./workspace-fixture.ts";

vi.setConfig({ testTimeout: 90_000 });

const TOOLS = {
  PATH: `${resolve("node_modules/.bin")}:${process.env.PATH}`,
  // The tests have a home of their own, in which rustup would find no compiler.
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  CI: "true",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
};

/**
 * `source` holds the number 42, and `check` prints `answer=` with what it found there, and fails unless that is 42.
 * In `check` and `variables`, ROOT is the user's folder.
 */
async function expectOwnCode({ files, install = "true", check, source, variables = {}, dir = "" }) {
  const user = userFolder(files, `git init -qb main; ${COMMIT}`);
  const placed = (text) => text.replaceAll("ROOT", user.root);
  const env = { HOME: process.env.HOME, ...TOOLS, ...JSON.parse(placed(JSON.stringify(variables))) };
  const run = (line, cwd, extra = {}) => {
    const { status, stdout, stderr } = spawnSync(line, { cwd, shell: true, env: { ...env, ...extra } });
    return { passed: status === 0, output: `${stdout}${stderr}` };
  };
  const answering = (answer) => ({ passed: answer === 42, output: expect.stringContaining(`answer=${answer}`) });
  const checkUser = () => run(placed(check), user.path(dir));

  const installed = run(install, user.root);
  expect(installed.passed, installed.output).toBe(true);
  expect(checkUser()).toEqual(answering(42));
  const before = user.state();
  const { copy, workspace, base, work, changed } = await startJob(user.path(dir));
  const inCopy = (line) =>
    run(inWorkspace(user.root, copy.root, placed(line)), workspace.dir, environmentFor(user.root, copy.root, env));

  const { after } = await work({ [source]: files[source].replace("42", "41") });
  expect(inCopy(check)).toEqual(answering(41));
  expect(user.state()).toEqual(before);
  expect(checkUser()).toEqual(answering(42));

  await workspace.reset(base.commit);
  user.write({ [source]: files[source].replace("42", "430") });
  expect(checkUser()).toEqual(answering(430));
  expect(inCopy(check)).toEqual(answering(42));
  expect([await changed(base.commit, after), await workspace.commit("nothing")]).toEqual([[source], base.commit]);
  return { user, copy, workspace, inCopy };
}

describe("JavaScript", () => {
  const monorepo = (version) => ({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
    "packages/lib/package.json": JSON.stringify({ name: "lib", version: "1.0.0", bin: { verify: "cli.js" } }),
    "packages/lib/index.js": "module.exports = 42;",
    "packages/lib/cli.js": `#!/usr/bin/env node\nrequire(process.cwd() + "/test.js");`,
    "packages/app/package.json": JSON.stringify({ scripts: { test: "verify" }, dependencies: { lib: version } }),
    "packages/app/test.js": `console.log("answer=" + require("lib")); process.exit(require("lib") - 42 && 1);`,
  });

  test.for([
    { manager: "npm", version: "*", dir: "", check: "cd ROOT/packages/app && npm test" },
    { manager: "pnpm", version: "workspace:*", dir: "packages/app", check: "pnpm test" },
  ])("$manager workspaces run the copy's code, and its setup installs there", async ({ manager, version, ...rest }) => {
    const files = monorepo(version);
    if (manager === "pnpm") files["pnpm-workspace.yaml"] = "packages: [packages/*]";
    const source = "packages/lib/index.js";
    const { user, copy, workspace, inCopy } = await expectOwnCode({
      ...rest,
      files,
      source,
      install: `${manager} install`,
    });
    expect(inCopy('grep -rlF "$SQUAD_ORIGINAL" ROOT --exclude-dir=.git').output).toBe("");
    const before = user.state();
    copy.write({
      "packages/new/package.json": JSON.stringify({ name: "new", version: "1.0.0" }),
      "packages/new/index.js": "console.log(__dirname);",
      "packages/app/package.json": JSON.stringify({ dependencies: { new: version } }),
    });
    const setup = await usualSetup(workspace.dir, copy.root);
    const { output } = inCopy(`${setup.join(" && ")} && cd ROOT/packages/app && node -e 'require("new")'`);
    expect(output).toContain(`${copy.path("packages/new")}\n`);
    expect(user.state()).toEqual(before);
  });
});

const python = findPython();

describe.skipIf(!python)("a Python package that is installed editable", () => {
  // For a package under `src`, setuptools writes a plain path; where the folder has another name, an import hook.
  const styles = {
    path: { folder: "src/calc", mapping: `"" = "src"`, mark: "__editable__.calc*.pth" },
    finder: { folder: "code", mapping: `calc = "code"`, mark: "__editable___calc*finder.py" },
  };

  test.for([
    ["path", ".venv"],
    ["finder", "my-env"],
    ["path", "../outside"],
    ["finder", "../outside"],
  ])("by %s into %s runs the copy's code", async ([style, venv]) => {
    const { folder, mapping, mark } = styles[style];
    const isOutside = venv.startsWith("..");
    const { copy, inCopy } = await expectOwnCode({
      files: {
        "pyproject.toml": `[project]\nname = "calc"\nversion = "1"\nscripts = { verify = "calc:main" }
          [tool.setuptools]\npackages = ["calc"]\npackage-dir = { ${mapping} }`,
        [`${folder}/__init__.py`]: `def main():\n  from calc.core import N\n  print("answer=%d" % N)\n  return N != 42`,
        [`${folder}/core.py`]: "N = 42",
      },
      source: `${folder}/core.py`,
      install: `${python} -m venv --system-site-packages --without-pip ${venv} &&
        ${venv}/bin/python -m pip install --no-index --no-build-isolation -e . && ls ${venv}/lib/*/site-packages/${mark}`,
      variables: { PATH: `ROOT/${isOutside ? venv : "elsewhere"}/bin:${TOOLS.PATH}` },
      // Inside the project, the copied environment must be right without help from PYTHONPATH.
      check: isOutside ? "verify" : `. ${venv}/bin/activate && PYTHONPATH= verify`,
    });
    copy.write({ [`${folder}/core.py`]: null, [`${folder}/added.py`]: "print('added')" });
    const { output } = inCopy(`${isOutside ? "" : `${venv}/bin/`}python -c 'import calc.added, calc.core'`);
    expect(output).toMatch(/^added\n.*No module named 'calc.core'/s);
  });

  test("the user's own sitecustomize still runs", () => {
    const user = userFolder({ "../site/sitecustomize.py": "print('customized')" }, "true");
    const env = environmentFor(user.root, user.path("../copy"), { PYTHONPATH: user.path("../site") });
    const { stdout, stderr } = spawnSync(python, ["-c", ""], { env });
    expect(`${stdout}${stderr}`).toBe("customized\n");
  });
});

describe("compiled projects", () => {
  const crate = {
    "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false`,
    "src/lib.rs": `#[test] fn answer() { let n = 42; println!("answer={n}"); assert_eq!(n, 6 * 7); }`,
  };

  test.skipIf(!hasCargo).for([
    ["of its own", { ".gitignore": "/target" }, {}],
    ["shared by a variable", {}, { CARGO_TARGET_DIR: "ROOT/../shared" }],
    ["shared by its config", { "../HOME/.cargo/config.toml": `[build]\ntarget-dir = "shared"` }, {}],
  ])("Cargo with a build folder %s runs the copy's code", async ([, files, variables]) => {
    const check = "cargo test --offline -- --nocapture";
    await expectOwnCode({ files: { ...crate, ...files }, variables, check, source: "src/lib.rs" });
  });

  test.skipIf(!hasGo)("Go with an ignored go.work runs the copy's code", async () => {
    await expectOwnCode({
      files: {
        ".gitignore": "go.work",
        "lib/go.mod": "module example.com/lib\ngo 1.18",
        "lib/lib.go": "package lib\nconst N = 42",
        "app/go.mod": "module example.com/app\ngo 1.18",
        "app/app_test.go": `package app\nimport ("testing"; "example.com/lib")
          func TestN(t *testing.T) { t.Logf("answer=%d", lib.N); if lib.N != 6*7 { t.Fail() } }`,
      },
      install: `printf 'go 1.18\\nuse %s/app\\nuse %s/lib\\n' "$PWD" "$PWD" > go.work`,
      // The standard library would take long to build anew for each run of this test.
      variables: { GOCACHE: resolve("node_modules/.cache/go-build"), GOPROXY: "off" },
      dir: "app",
      check: "go test -v -vet=off",
      source: "lib/lib.go",
    });
  });

  test.skipIf(!hasMake)("make does not take the user's later build for one of the copy's code", async () => {
    const user = userFolder({ ".gitignore": "out", Makefile: "out: in\n\tcp in out", in: "user" });
    const { repository, copy, work } = await startJob(user.root);
    const { after } = await work({ in: "job" });
    user.sh("make");
    await new Copy(repository, 0).open(after);
    expect([copy.read("out"), copy.sh("make -s; cat out")]).toEqual(["user", "job"]);
  });
});
