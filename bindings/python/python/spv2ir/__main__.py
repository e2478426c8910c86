"""The `spv2ir` command, which is the Rust one."""

import os
import signal
import sys

from . import _core


def main() -> int:
    """Undoes what Python has set up differently from a Rust program, and runs the command."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        # Otherwise a file that the command opens would take the place of a closed stream.
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            os.set_inheritable(descriptor, True)
        os.close(descriptor)
    return _core.main(["spv2ir", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
