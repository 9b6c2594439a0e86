"""Keep the reports and the sheet up to date while people mark at the desk.

That takes seconds for a large class, so it is done in the pauses and by another process.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from filelock import Timeout

from grader.common.errors import UserError
from grader.desk.refresh import refresh_with_notes
from grader.desk.sheet.files import SheetFiles
from grader.records.store import Store

_PAUSE = 1.0
_REST_PER_SECOND_OF_WORK = 3


class Publisher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.notes: list[str] = []
        """What reading the sheet had to say, oldest first."""
        self.error = ""
        self._published: int | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    @property
    def is_up_to_date(self) -> bool:
        return self._published == self._log_size() and not self.error

    def start(self) -> None:
        """Publish now, unless a run has the folder, and from then on after every change."""
        size = self._log_size()
        try:
            self._take(size, *_publish(self._folder, timeout=0))
        except Timeout:
            self._published = None
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        if not self.is_up_to_date or self._has_unread_sheet():
            self._take(self._log_size(), *_publish(self._folder))

    def _follow(self) -> None:
        seen = handled = None
        while not self._stopping.wait(_PAUSE):
            before, seen = seen, (self._log_size(), self._sheet_times())
            if seen != before or seen == handled:
                continue
            handled, started = seen, time.monotonic()
            if seen[0] != self._published or self.error or self._has_unread_sheet():
                self._take(seen[0], *self._publish_elsewhere())
                self._stopping.wait(
                    _REST_PER_SECOND_OF_WORK * (time.monotonic() - started - _PAUSE)
                )

    def _publish_elsewhere(self) -> tuple[list[str], str]:
        command = [sys.executable, "-P", "-m", __name__, str(self._folder)]
        # In a session of its own, it finishes even if Ctrl-C stops the desk.
        done = subprocess.run(command, capture_output=True, start_new_session=True)
        if done.returncode:
            return [], done.stderr.decode(errors="replace").strip()[-300:] or "It was stopped."
        return json.loads(done.stdout)

    def _take(self, size: int, notes: list[str], error: str) -> None:
        self.notes = [*(note for note in self.notes if note not in notes), *notes]
        self._published, self.error = size, error

    def _log_size(self) -> int:
        path = Store(self._folder).log_path
        return path.stat().st_size if path.exists() else 0

    def _sheet_times(self) -> list[int]:
        try:
            return [path.stat().st_mtime_ns for path in sorted(self._folder.glob("marking.*"))]
        except OSError:  # A spreadsheet program is replacing one.
            return []

    def _has_unread_sheet(self) -> bool:
        try:
            return any(SheetFiles(Store(self._folder)).unread())
        except (UserError, OSError):
            return True  # Publishing will name the cause.


def _publish(folder: Path, timeout: float = -1) -> tuple[list[str], str]:
    """The notes, and the error if there is one."""
    store = Store(folder)
    with store.writing(timeout):
        try:
            return refresh_with_notes(store)[0], ""
        except (UserError, OSError) as error:
            return [], str(error)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    print(json.dumps(_publish(Path(sys.argv[1]))))
