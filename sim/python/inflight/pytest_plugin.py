"""`pytest --inflight` fails each test whose Triton kernels are not clean."""

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

from inflight.capture import config_name
from inflight.errors import Error
from inflight.results import Report, replay_all
from inflight.watch import watch


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("inflight")
    group.addoption("--inflight", action="store_true", help="check the kernels that tests launch")
    group.addoption("--inflight-chip", type=config_name, help="by default the GPU's own config")


def pytest_configure(config: Any) -> None:
    if not config.getoption("inflight"):
        return
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    try:
        launches = stack.enter_context(watch(config.getoption("inflight_chip")))
    except Error as error:
        raise pytest.UsageError(str(error)) from error
    config.pluginmanager.register(Checker(launches))


class Checker:
    def __init__(self, launches: dict[Any, Any]) -> None:
        self.launches = launches
        self.reports: dict[Any, Report] = {}

    @pytest.hookimpl(wrapper=True)  # type: ignore[misc]
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        try:
            outcome = yield
        finally:
            launches = dict(self.launches)
            self.launches.clear()
        new = {key: launch for key, launch in launches.items() if key not in self.reports}
        self.reports |= zip(new, replay_all("check", list(new.values())).reports)
        faulty = [self.reports[key] for key in launches if self.reports[key].verdict != "clean"]
        if faulty:
            pytest.fail("\n".join(map(str, faulty)), pytrace=False)
        return outcome

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(f"inflight checked {len(self.reports)} distinct launches")
