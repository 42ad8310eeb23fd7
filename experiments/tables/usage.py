"""Runs a command, then prints its CPU time and peak memory as a line of JSON.

On Linux a process's peak memory starts at its parent's. This small parent keeps the benchmark's own
memory out of the figure.
"""

import json
import os
import sys

MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def main() -> int:
    command = sys.argv[1:]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss * MAXRSS_UNIT_BYTES / 1e6
    print(json.dumps({"cpu_seconds": seconds, "peak_megabytes": megabytes}))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
