"""`python -m tests.run.sabotage kill|fill MODULE.FUNCTION ARGUMENTS...` is `monitor ARGUMENTS...`, until that function
first returns. Then the process is killed, or no file can grow any more.
"""

import os
import resource
import signal
import sys
from pkgutil import resolve_name

from monitor.cli import main

HARMS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "fill": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
}


def sabotage(harm, target):
    owner_name, _, name = target.rpartition(".")
    owner = resolve_name(owner_name)
    function = getattr(owner, name)

    def then_harm(*arguments, **options):
        result = function(*arguments, **options)
        HARMS[harm]()
        return result

    setattr(owner, name, then_harm)


if __name__ == "__main__":
    sabotage(sys.argv.pop(1), sys.argv.pop(1))
    main()
