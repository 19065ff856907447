"""The progress line of a long fit."""

import sys
import time


class Progress:
    """Stays silent for the first seconds. A terminal gets one line, and a log a line at times."""

    def __init__(self, shown: bool) -> None:
        self.shown = shown and sys.stderr is not None
        self.rewrites = self.shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.start = time.monotonic()
        self.due = 2.0
        self.line_is_open = False

    def __call__(self, epoch: int, loss: float) -> None:
        seconds = time.monotonic() - self.start
        if not self.shown or seconds < self.due:
            return
        stage = f"epoch {epoch}" if epoch else "trials"
        line = f"{stage}, loss {loss:.3e}, {seconds:.0f} s"
        sys.stderr.write(f"\r{line}  " if self.rewrites else f"{line}\n")
        sys.stderr.flush()
        self.line_is_open = self.rewrites
        self.due = 0 if self.rewrites else seconds + 10

    def close(self) -> None:
        if self.line_is_open:
            sys.stderr.write("\n")
