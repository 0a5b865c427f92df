"""doctor's checks. Each says what it found, and names the remedy if that is not "ok"."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "failed"]


@dataclass
class Check:
    name: str
    status: Status
    detail: str
    remedy: str = ""
