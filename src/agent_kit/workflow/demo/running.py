"""Run the demo: a command to its end, or a server for as long as it is needed.

Whoever passes a command here has had it admitted at `testing.door`.
"""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator

from agent_kit.errors import KitError
from agent_kit.testing.background import POLL_SECONDS, Background
from agent_kit.testing.suite import Suite
from agent_kit.workflow.demo.address import Address, NoAnswer, Request, Response

MAX_SECONDS = 120  # for a command to end
START_SECONDS = 60  # for a server to answer
SILENT_SECONDS = 30  # after which a command that prints nothing is taken never to end
IDLE_SERVER_SECONDS = 5  # the same, for one that is seen to listen on a port
WRONG_PORT_SECONDS = 10  # the same, for a server that listens only on other ports
RELEASE_SECONDS = 2  # for a port to be free again
_STILL_STARTING = (502, 503)
_WAY_ON = "If it is a server, give its address in PLAN.md: Demo: `COMMAND` at http://127.0.0.1:{}/"
_CRASH = r"(?m)^(?:Traceback \(most recent|Node\.js v\d|panic: |thread '.*' panicked| +at .*:\d+)"


class DemoFailed(KitError):
    """The demo itself is at fault. The text says what it did, and follows the command's name."""

    def __init__(self, what_it_did: str, running: Background) -> None:
        super().__init__(f"{what_it_did}\n{running.output()[-600:]}".strip())


class Server:
    """A demo that is up, and its first page."""

    def __init__(self, running: Background, page: Response) -> None:
        self.running = running
        self.page = page


def run_to_end(command: Suite, other_good_status: int = 0) -> str:
    """Return what a command prints. Raise DemoFailed unless it ends well and prints something."""
    deadline = time.monotonic() + MAX_SECONDS
    with Background(command) as running:
        while (exit_status := running.wait(0.5)) is None:
            if cause := _why_it_will_not_end(running, deadline):
                raise DemoFailed(cause, running)
        if exit_status not in (0, other_good_status):
            remedy = f'If it is meant to, end the plan\'s Demo line with "exits {exit_status}".'
            raise DemoFailed(f"ended with status {exit_status}. {remedy}", running)
        if exit_status and re.search(_CRASH, running.output()):
            raise DemoFailed(f"ended with status {exit_status}, in a crash.", running)
        if not running.output().strip():
            raise DemoFailed("printed nothing.", running)
        return running.output()


def _why_it_will_not_end(running: Background, deadline: float) -> str:
    quiet_seconds = running.quiet_seconds()
    if quiet_seconds > IDLE_SERVER_SECONDS and (ports := running.listening_ports()):
        return f"keeps running, and listens on port {ports[0]}. {_WAY_ON.format(ports[0])}"
    if quiet_seconds > SILENT_SECONDS:
        return (
            f"printed nothing for {SILENT_SECONDS} s and had not ended. If it is only slow, have "
            f"it print its progress. {_WAY_ON.format('PORT')}"
        )
    if time.monotonic() > deadline:
        return f"did not end within {MAX_SECONDS} s. {_WAY_ON.format('PORT')}"
    return ""


@contextlib.contextmanager
def serve(command: Suite, address: Address) -> Iterator[Server]:
    """Start a server, wait for its page, and stop it afterwards."""
    if address.is_listening():
        raise KitError(
            f"Could not tell: something already answers at {address}, so its page would not be "
            "this commit's. Stop it if you started it (`demo` stops with Ctrl-C), or give the "
            "demo another port, in its code and in PLAN.md."
        )
    with Background(command, is_server=True) as running:
        yield Server(running, _wait_for_page(running, address))
    _require_released(address)


def _wait_for_page(running: Background, address: Address) -> Response:
    deadline = time.monotonic() + START_SECONDS
    fault = f"did not answer at {address} within {START_SECONDS} s"
    while time.monotonic() < deadline:
        _require_running(running, address)
        if not address.is_listening():
            _require_no_other_port(running, address)
            continue
        try:
            page = address.fetch(Request(address.path))
        except NoAnswer as error:  # a proxy in front of it may be up first
            fault = str(error)
        else:
            if page.status not in _STILL_STARTING:
                _require_running(running, address)  # or the page is another program's
                _require_good_page(page, running, address)
                return page
            fault = f"still answered {address} with status {page.status} after {START_SECONDS} s"
        running.wait(0.5)
    raise DemoFailed(f"{fault}.", running)


def _require_running(running: Background, address: Address) -> None:
    exit_status = running.wait()
    if exit_status == 0:
        raise DemoFailed(
            f"ended, and a demo at {address} has to keep running, in the foreground. Stop whatever "
            "it left in the background. If it is no server, take the address out of PLAN.md.",
            running,
        )
    if exit_status:
        raise DemoFailed(f"ended with status {exit_status}.", running)


def _require_no_other_port(running: Background, address: Address) -> None:
    if running.quiet_seconds() < WRONG_PORT_SECONDS:
        return
    ports = running.listening_ports()
    if ports and not address.is_listening():
        raise DemoFailed(
            f"listens on port {ports[0]}, and nothing answers at {address}. Make the address in "
            "PLAN.md and the server agree.",
            running,
        )
    running.wait(0.5)


def _require_good_page(page: Response, running: Background, address: Address) -> None:
    if page.is_success and page.body.strip():
        return
    answer = f"status {page.status}"
    if page.is_success:
        answer = "an empty page"
    elif page.location:
        answer = f"a redirect to {page.location[:200]}, which the kit did not follow"
    raise DemoFailed(
        f"answered {address} with {answer}. Mend that page, or name one that works in PLAN.md.",
        running,
    )


def _require_released(address: Address) -> None:
    deadline = time.monotonic() + RELEASE_SECONDS
    while address.is_listening():
        if time.monotonic() > deadline:
            raise KitError(
                f"Could not tell: {address} still answers after the demo was stopped, so the page "
                "came from something that the kit cannot stop. Stop that, and have the Demo "
                "command run its server in the foreground."
            )
        time.sleep(POLL_SECONDS)
