"""Runs an example to its third optimiser step, and no further."""

import itertools
import os
import sys

from start import start
from torch.optim.optimizer import register_optimizer_step_post_hook

steps = itertools.count(1)
register_optimizer_step_post_hook(lambda *_: next(steps) == 3 and os._exit(0))
start(sys.argv[1:])
