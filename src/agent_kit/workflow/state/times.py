"""When things happened in a run."""

from __future__ import annotations

import os
import time

from agent_kit.files import read_text


def now() -> float:
    """Return the time. For rehearsals, AGENT_STARTER_CLOCK names a file that holds it."""
    if file := os.environ.get("AGENT_STARTER_CLOCK"):
        return float(read_text(file))
    return time.time()


class Times:
    """Seconds since the epoch. Zero means that it has not happened."""

    def __init__(self) -> None:
        self.started_at = 0.0
        self.paused_at = 0.0
        self.demo_at = 0.0
        self.building_since = 0.0
        self.last_step_at = 0.0  # when the latest step was proven, or the next could begin
        self.untimed_seconds = 0.0  # of the time until then, what says nothing of the pace
        self.extension_seconds = 0.0  # that the person has added to the time for building
        self.is_freeze_announced = False
        self.last_call_at = 0.0  # when nearly proven work got one more check, past the deadline
        self.checked_in_at = 0.0
        self.passed_at_check_in = 0  # how many acceptance checks passed then

    def current(self) -> float:
        """Return the time as the run sees it: a pause stops it."""
        return self.paused_at or now()

    def start(self) -> None:
        self.started_at = now()
        self.checked_in_at = self.started_at

    def set_demo(self, demo_at: float) -> None:
        self.demo_at = demo_at
        self._forget_deadline()

    def set_extension(self, seconds: float) -> None:
        self.extension_seconds = seconds
        self._forget_deadline()

    def _forget_deadline(self) -> None:
        self.is_freeze_announced = False
        self.last_call_at = 0

    def announce_freeze(self) -> None:
        self.is_freeze_announced = True

    def note_last_call(self) -> None:
        self.last_call_at = now()

    def start_building(self) -> None:
        if not self.building_since:
            self.building_since = now()

    def note_step(self) -> None:
        self.last_step_at = now()

    def leave_out_of_pace(self) -> None:
        """Start the next step's time now, and count the time since the last toward no step."""
        if self.building_since:
            self.untimed_seconds += self.current() - (self.last_step_at or self.building_since)
            self.last_step_at = self.current()

    def note_check_in(self, passed: int) -> None:
        self.checked_in_at = now()
        self.passed_at_check_in = passed

    def pause(self) -> None:
        self.paused_at = self.current()

    def stop(self) -> None:
        self.paused_at = now()

    def resume(self) -> float:
        """End a pause, moving every time later by its length. Return that length."""
        length = now() - self.paused_at
        self.paused_at = 0
        self.started_at = _later(self.started_at, length)
        self.demo_at = _later(self.demo_at, length)
        self.building_since = _later(self.building_since, length)
        self.last_step_at = _later(self.last_step_at, length)
        self.checked_in_at = _later(self.checked_in_at, length)
        self.last_call_at = _later(self.last_call_at, length)
        return length


def _later(moment: float, seconds: float) -> float:
    if not moment:
        return 0
    return moment + seconds
