"""Reading every record as fast as a look-up needs."""

import gc

from gnnrepro.model.catalogue import Module, read_reports


def read_records() -> dict[str, Module]:
    """Syntax trees hold no garbage, yet the collector would walk them as they grow, and walk all else at exit."""
    gc.disable()
    try:
        return read_reports()
    finally:
        gc.freeze()
        gc.enable()
