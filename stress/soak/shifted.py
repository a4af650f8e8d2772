"""tailtower, with `time.time` moved by the seconds in the file that SOAK_CLOCK names.

The server reads the wall clock nowhere else. libfaketime 0.9.10 would move it too, but makes `time.sleep` fail.
"""

import os
import time
from pathlib import Path

real_time, shift = time.time, Path(os.environ["SOAK_CLOCK"])
time.time = lambda: real_time() + int(shift.read_bytes())

if __name__ == "__main__":
    from tailtower.cli import main

    main()
