import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { writeWhole } from "../base/files.ts";
import { stateHome } from "../base/project-dirs.ts";
import { keyOf } from "../base/text.ts";
import type { Move } from "./repoint.ts";

// Python runs `sitecustomize` after the `.pth` files, through which every editable install takes effect.
const SITE_CUSTOMIZE = `"""Makes Python import a job's copy of a project, where an editable install names the original."""
import os, sys

ORIGINAL, COPY = (os.path.join(os.environ.get(name, ""), "") for name in ("SQUAD_ORIGINAL", "SQUAD_COPY"))

def moved(path):
    real = os.path.join(os.path.realpath(path), "")
    is_original = real.startswith(ORIGINAL) and not real.startswith(COPY)
    return os.path.normpath(COPY + real[len(ORIGINAL):]) if is_original else path

class CopyFinder:
    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = hasattr(finder, "find_spec") and finder.find_spec(name, path and [moved(p) for p in path], target)
            if spec and spec.has_location and moved(spec.origin) != spec.origin:
                if not os.path.exists(moved(spec.origin)):
                    raise ModuleNotFoundError("No module named %r" % name, name=name)
                from importlib.util import spec_from_file_location
                return spec_from_file_location(name, moved(spec.origin))
            if spec:
                return spec

sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
if ORIGINAL and COPY and sys.version_info >= (3, 6):
    sys.path[:] = [moved(path) for path in sys.path]
    sys.meta_path.insert(0, CopyFinder())

# This file hides the installation's own, which must still run.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
finally:
    sys.modules.setdefault("sitecustomize", this)
`;

/** An environment outside the project cannot be copied or changed, and which one a check will use is not known. */
export function pythonVariables({ from, to }: Move, pythonPath: string | undefined): Record<string, string> {
  const folder = join(stateHome(), "python", keyOf(SITE_CUSTOMIZE));
  const file = join(folder, "sitecustomize.py");
  if (!existsSync(file)) writeWhole(file, SITE_CUSTOMIZE);
  return {
    PYTHONPATH: [folder, pythonPath].filter(Boolean).join(delimiter),
    SQUAD_ORIGINAL: from,
    SQUAD_COPY: to,
    // A `.pyc` would outlive a change of the same size within the same second, as when a checkout follows a check.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
