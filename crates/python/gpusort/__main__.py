"""The `compare` command, under the name `gpusort`."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("compare.exe" if os.name == "nt" else "compare")
    # The command looks for NVIDIA's packages in each Python on the path.
    path = os.pathsep.join(filter(None, [os.environ.get("PATH"), os.path.dirname(sys.executable)]))
    environment = {**os.environ, "PATH": path}
    if os.name == "nt":
        sys.exit(subprocess.call([str(program), *sys.argv[1:]], env=environment))
    os.execve(program, ["gpusort", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
