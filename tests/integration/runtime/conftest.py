import shutil

import pytest

from support import environment
from support.day import STAGES, Day


@pytest.fixture(scope="session")
def walked(tmp_path_factory, installed_once):
    """One day, walked once and saved at the start of each stage."""
    top = tmp_path_factory.mktemp("day")
    day = Day(shutil.copytree(installed_once, top / "live/shop"), environment(top))

    def restore(stage):
        for each in STAGES[: STAGES.index(stage) + 1]:
            if not (top / each).exists():
                if each != STAGES[0]:
                    restore(STAGES[STAGES.index(each) - 1])
                day.reach(each)
                shutil.copytree(top / "live", top / each, symlinks=True)
        shutil.rmtree(top / "live")
        shutil.copytree(top / stage, top / "live", symlinks=True)
        return Day(day.path, environment(top))

    return restore
