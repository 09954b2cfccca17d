"""Seeding both sides alike, and finding out where chance may differ between them all the same.

A run is cut into stretches, each seeded by its name, so a layer that draws more weights moves no later shuffle.
"""

from __future__ import annotations

import functools
import random
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any, Callable

from gnnrepro.model.script_runs import EVERY, HASHES, UNSEEN, Job, Log


class Chance:
    def __init__(self, job: Job, log: Log) -> None:
        self.job, self.log = job, log
        self.stretch = ""
        self.counts: Counter[str] = Counter()
        self.torch: Any = None
        self.numpy: Any = None
        self.dgl: Any = None
        self.generators: list[Any] = []  # The last few that the script seeded for itself.
        self.takes_other_seeds = bool(job.stretches or job.sources)

    def take_torch(self, torch: Any) -> None:
        self.torch = torch
        torch.manual_seed(self._seed())

    def take_dgl(self, dgl: Any) -> None:
        self.dgl = dgl.random
        self.dgl.seed(self._seed())

    def take_numpy(self, module: Any) -> None:
        self.numpy = module
        module.seed(self._seed())
        real = getattr(module, "default_rng", None)

        def default_rng(seed: Any = None) -> Any:
            assert real
            is_ours = seed is None or (isinstance(seed, int) and "default_rng" in self.job.sources)
            self.counts[f"generators in {self.stretch}"] += 1
            return real([self._seed(), self.counts[f"generators in {self.stretch}"]] if is_ours else seed)

        if real:
            module.default_rng = functools.wraps(real)(default_rng)

    def begin(self, kind: str) -> None:
        if self.stretch:
            self._end_stretch()
        self.counts[kind] += 1
        self.stretch = f"{kind} {self.counts[kind]}"
        self.seed_again()

    def seed_again(self) -> None:
        self._seed_all(self._seed())

    def draws(self, source: str) -> None:
        """Something is about to draw. A control has it draw otherwise, if it may do so on the other stack."""
        sources = self.job.sources
        if self._is_doubted() or source in sources or (source == UNSEEN and sources):
            self.counts["draws"] += 1
            seed = _number(f"{self.job.control} {self.counts['draws']}")
            self._seed_all(seed)
            for generator in self.generators:
                generator.manual_seed(seed)

    def seeded(self, generator: Any) -> None:
        self.generators = [*(each for each in self.generators[-7:] if each is not generator), generator]

    def finish(self) -> None:
        self._end_stretch()
        for source, draw in self._probes().items():
            with suppress(Exception):  # What a release lacks differs from what another has.
                self._seed_all(1)
                self.log.streams[source] = str(_number(repr(draw())))

    def _is_doubted(self) -> bool:
        return self.stretch in self.job.stretches or EVERY in self.job.sources

    def _seed(self) -> int:
        return _number(f"{self.stretch} {self.job.control * self._is_doubted()}")

    def _seed_all(self, seed: int) -> None:
        random.seed(seed)
        for library in filter(None, (self.numpy, self.dgl)):
            library.seed(seed)
        if self.torch:
            self.torch.manual_seed(seed)

    def _end_stretch(self) -> None:
        drawn = [random.random(), self.numpy and self.numpy.random_sample()]
        if self.torch:
            devices = ["cpu", *(["cuda"] if self.torch.cuda._initialized else [])]
            with suppress(RuntimeError):  # A GPU that has failed.
                drawn += [self.torch.rand(1, device=device, dtype=self.torch.float32).item() for device in devices]
        self.log.stretches[self.stretch] = str(drawn)

    def _probes(self) -> dict[str, Callable[[], object]]:
        torch, numpy = self.torch, self.numpy

        def on_each(draw: Callable[[Any], Any]) -> Callable[[], object]:
            """Kernels differ by size and by device."""
            devices = ["cpu", *(["cuda"] if torch.cuda._initialized else [])] if torch else []
            ones = (torch.ones(size, dtype=torch.float32, device=on) for on in devices for size in (7, 40_000))
            return lambda: [draw(each)[-50:].tolist() for each in ones]

        def rounded(values: Any) -> Any:
            return (values * 64).round()

        return {
            EVERY: lambda: [
                random.sample(range(99), 9),
                numpy and numpy.permutation(9),
                torch and torch.rand(9).tolist(),
            ],
            HASHES: lambda: hash("text"),
            "default_rng": lambda: (lambda made: [made.normal(), made.choice(99, 9, False)])(numpy.default_rng(1)),
            "rand": on_each(lambda ones: torch.rand(len(ones), device=ones.device) + ones.uniform_()),
            "randn": on_each(lambda ones: rounded(torch.randn(len(ones), device=ones.device) + ones.normal_())),
            "randint": on_each(lambda ones: torch.randint(99, ones.shape, device=ones.device) + ones.long().random_()),
            "randperm": lambda: [
                on_each(lambda ones: torch.randperm(len(ones), device=ones.device))(),
                list(torch.utils.data.DataLoader(range(20), 20, shuffle=True, collate_fn=list)),
            ],
            "bernoulli": on_each(lambda ones: torch.bernoulli(ones / 2) + 2 * ones.bernoulli_(0.5)),
            "multinomial": on_each(
                lambda ones: torch.cat([torch.multinomial(ones, 5, again) for again in (False, True)])
            ),
            "dropout": on_each(lambda ones: torch.nn.functional.dropout(ones, 0.5, True)),
        }


def _number(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace")) >> 1
