"""What a report's record is written with. The rest of the public surface is `gnnrepro.harness`."""

from gnnrepro.model.record import Bug, Crashes, Hangs, Raises, WrongValue
from gnnrepro.model.triggers import Trigger

__all__ = ["Bug", "Crashes", "Hangs", "Raises", "Trigger", "WrongValue"]
