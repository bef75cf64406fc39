"""Builds the graphodds program into the wheel. It needs Go, and the repository around this folder.

GOOS and GOARCH choose another platform. A release sets GRAPHODDS_RELEASE to its version, and
GRAPHODDS_LICENSES to the folder of the licence texts that the wheel must carry.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("GRAPHODDS_RELEASE", "0.2.0")

# The program is static, so one Linux wheel serves glibc and musl.
_PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class GoProgram(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building graphodds from source needs Go; a wheel does not")
        if version == "editable":  # beside the sources, with the build cache of plain go commands
            self._go("build", "-o", "sdk/python/src/graphodds/bin/", "./services/graphodds")
        else:
            self._scratch = tempfile.TemporaryDirectory()
            link = f"-s -w -X github.com/graphodds/graphodds/internal/serve/daemon.version={VERSION}"
            self._go("build", "-trimpath", "-ldflags", link, "-o", self._scratch.name, "./services/graphodds", CGO_ENABLED="0")
            build_data["force_include"][self._scratch.name] = "graphodds/bin"
        if licenses := os.environ.get("GRAPHODDS_LICENSES"):
            build_data["force_include"][licenses] = "graphodds/licenses"
        platform = "/".join(self._go("env", "GOOS", "GOARCH").split())
        build_data["pure_python"] = False
        if platform in _PLATFORMS:
            build_data["tag"] = f"py3-none-{_PLATFORMS[platform]}"
        else:
            build_data["infer_tag"] = True

    def _go(self, *arguments: str, **variables: str) -> str:
        return subprocess.check_output(["go", *arguments], cwd=Path(self.root).parents[1], env=os.environ | variables, text=True)
