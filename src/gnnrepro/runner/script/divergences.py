"""From the differences that a replay measured to the places where they begin. Pure functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gnnrepro.model import script_runs as kinds
from gnnrepro.model.script_runs import Call, Difference, Log, Moved
from gnnrepro.runner.script.noise import Noise

INPUT, OUTPUT, GRADIENT, WEIGHTS = "input", "output", "gradient", "weights"
_FORWARD = (kinds.INPUT, kinds.OUTPUT)
_BACKWARD = (kinds.INPUT_GRADIENT, kinds.OUTPUT_GRADIENT, kinds.WEIGHT_GRADIENT)
_CUTS = tuple(kinds.CUTS.values())
_OF_THE_LOSS = (kinds.LOSS, kinds.LOSS_GRADIENT)
# A whole model gathers the roundings of all its layers.
_WHOLE_MODEL = 10


@dataclass(frozen=True)
class Divergence:
    what: str
    calls: Sequence[Call]  # Where it begins, and then the library's layers around that.
    differences: Sequence[Difference] = ()
    maker: str = ""  # For an input: the path of the module whose own code made it, if any did.
    moved: Moved | None = None
    is_verified: bool = False  # The renamed weights gave the same numbers.

    @property
    def path(self) -> str:
        return self.moved.path if self.moved else self.calls[0].path


@dataclass
class Judgement:
    divergences: list[Divergence] = field(default_factory=list)
    by_chance: list[Difference] = field(default_factory=list)


def judge(baseline: Log, candidate: Log, noise: Noise) -> Judgement:
    return _Judge(baseline, candidate, noise).run()


def is_within(path: str, outer: str) -> bool:
    return f"{path}.".startswith(f"{outer}.")


class _Judge:
    def __init__(self, baseline: Log, candidate: Log, noise: Noise) -> None:
        self.baseline, self.log, self.calls, self.noise = baseline, candidate, candidate.calls, noise
        self.seen = [each for each in candidate.differences if each.error > each.floor]
        self.by_call: dict[tuple[str, str], list[Difference]] = {}
        for each in self.seen:
            self.by_call.setdefault((each.call, each.kind), []).append(each)
        self.counted = self._without_the_harmless()
        self.real = [each for each in self.counted if noise.is_real(each)]

    def run(self) -> Judgement:
        weights = list(map(self._of_weights, self.log.moved))
        unloaded = [each.path for each in weights if not each.is_verified]
        within = [*self._forward(), *self._backward()]
        within = [each for each in within if not any(is_within(each.path, path) for path in unloaded)]
        found = [*self._given(bool(within or unloaded)), *weights, *within]
        if all(each.is_verified for each in found):
            found += list(self._of_the_script())[:1]
        shown = [each for each in self.counted if not self.calls[each.call].is_inner and each.kind not in _CUTS]
        return Judgement(found, [each for each in shown if self.noise.is_chance(each)])

    def _differs(self, call: str, kind: str) -> list[Difference]:
        return self.by_call.get((call, kind), [])

    def _outwards(self, key: str) -> list[str]:
        return [key, *self._outwards(parent)] if (parent := self.calls[key].parent) else [key]

    def _up_to_the_users(self, key: str) -> list[str]:
        """The last is the call that the user's code made."""
        return [key, *self._up_to_the_users(self.calls[key].parent)] if self.calls[key].is_inner else [key]

    def _at(self, what: str, key: str, differences: Sequence[Difference], maker: str = "") -> Divergence:
        return Divergence(what, [self.calls[each] for each in self._up_to_the_users(key)], differences, maker)

    def _without_the_harmless(self) -> list[Difference]:
        """Edges in another order, or a field that nothing reads, do not count if the script's numbers are the same."""
        loss_differs = any(each.kind == kinds.LOSS and self.noise.is_real(each) for each in self.seen)
        counted, upset = [], set()
        for each in self.seen:
            root = self._outwards(each.call)[-1]
            is_same = kinds.RESULT in self.log.compared.get(root, ()) and not self._differs(root, kinds.RESULT)
            is_arrangement = each.kind in _FORWARD and (each.may_be_harmless or not each.floor)
            if is_same and not loss_differs and is_arrangement and not self.calls[each.call].is_inner:
                # The baseline's order was fed on, beside values in this side's order.
                upset |= {root} if each.call != root else set()
            elif root not in upset or each.kind not in (*_FORWARD, *_BACKWARD):
                counted.append(each)
        return counted

    def _given(self, differs_within: bool) -> Iterator[Divergence]:
        """The first input of a model that differs. Later ones may follow from it, or from an earlier model's output."""
        batches_differ = any(self._is_given(each) and self.noise.is_chance(each) for each in self.counted)
        for each in self.counted:
            if each.kind == kinds.RESULT and differs_within:
                return
            is_source = each.kind == kinds.SOURCE and batches_differ and not each.may_be_harmless
            if (self._is_given(each) or is_source) and self.noise.is_real(each):
                fields = [other for other in self._differs(each.call, each.kind) if self.noise.is_real(other)]
                yield self._at(INPUT, each.call, sorted(fields, key=lambda other: other.may_be_harmless))
                return

    def _is_given(self, found: Difference) -> bool:
        return found.kind == kinds.INPUT and not self.calls[found.call].parent

    def _forward(self) -> Iterator[Divergence]:
        for key, kind in dict.fromkeys((each.call, each.kind) for each in self.real if each.kind in _FORWARD):
            call = self.calls[key]
            if kind == kinds.OUTPUT and not call.is_inner:
                first = self._first_output_within(key)
                yield self._at(OUTPUT, first, self._differs(first, kind))
            elif call.parent and not call.is_inner:
                fields = [each for each in self._differs(key, kind) if self.noise.is_real(each)]
                yield self._at(INPUT, key, fields, self.calls[call.parent].path)

    def _first_output_within(self, layer: str) -> str:
        """The innermost call that got the same inputs, and whose other output reaches the layer's."""
        for each in self.real:
            chain = self._up_to_the_users(each.call)
            reaches = chain[-1] == layer and all(self._differs(key, kinds.OUTPUT) for key in chain)
            if each.kind == kinds.OUTPUT and reaches and not self._differs(each.call, kinds.INPUT):
                return each.call
        return layer

    def _backward(self) -> Iterator[Divergence]:
        by_layer: dict[str, list[Difference]] = {}
        for each in self.real:
            if each.kind in (*_BACKWARD, *_CUTS) and (blamed := self._blamed(each)):
                by_layer.setdefault(self._up_to_the_users(blamed)[-1], []).append(each)
        for layer, differences in by_layer.items():
            # A release may rearrange what is within a layer, so only what leaves it counts.
            leaving = [each for each in differences if each.kind not in _CUTS and not self.calls[each.call].is_inner]
            if leaving and not self._has_other_values(layer):
                first = self._blamed(differences[0])
                while differences[0].kind == kinds.WEIGHT_GRADIENT and self._got_another_gradient(first):
                    first = self.calls[first].parent
                yield self._at(GRADIENT, first, leaving)

    def _blamed(self, found: Difference) -> str:
        if found.kind in (kinds.OUTPUT_GRADIENT, kinds.CUTS[kinds.INPUT]):
            return self.calls[found.call].parent
        if found.kind != kinds.WEIGHT_GRADIENT:
            return found.call
        holders = [key for key, call in self.calls.items() if is_within(found.field, call.path)]
        mine = [key for key in holders if self._outwards(key)[-1] == found.call]
        return max(mine, key=lambda key: len(self.calls[key].path), default=found.call)

    def _got_another_gradient(self, key: str) -> bool:
        had, has = (kinds.OUTPUT_GRADIENT in log.compared.get(key, ()) for log in (self.baseline, self.log))
        return self.calls[key].is_inner and (had != has or bool(self._differs(key, kinds.OUTPUT_GRADIENT)))

    def _has_other_values(self, layer: str) -> bool:
        """Other gradients are then no news."""
        root, path = self._outwards(layer)[-1], self.calls[layer].path
        for each in self.seen:
            call = self.calls[each.call]
            maker = each.call if each.kind == kinds.OUTPUT else call.parent if each.kind == kinds.INPUT else ""
            if maker and not call.is_inner and self.calls[maker].path == path and self._outwards(maker)[-1] == root:
                return True
        return False

    def _of_weights(self, moved: Moved) -> Divergence:
        # A container's output is made of the baseline's, so the layers in it count too.
        keys = [key for key, call in self.calls.items() if is_within(call.path, moved.path)]
        keys = [key for key in keys if self.calls[key].path == moved.path or not self.calls[key].is_inner] or keys
        compared = [key for key in keys if kinds.OUTPUT in self.log.compared.get(key, ())]
        outputs = [each for key in compared for each in self._differs(key, kinds.OUTPUT)]
        outputs = [
            each
            for each in outputs
            if each in self.counted and (self.noise.is_real(each) or self.noise.is_chance(each))
        ]
        is_verified = moved.loads and bool(compared) and not outputs
        return Divergence(WEIGHTS, [self.calls[key] for key in keys[:1]], outputs, moved=moved, is_verified=is_verified)

    def _of_the_script(self) -> Iterator[Divergence]:
        """What no replay of a module showed: the loss, or a result that only the script's own call gets wrong."""
        for each in self.counted:
            is_large = each.error > _WHOLE_MODEL * each.floor
            if each.kind in (*_FORWARD, kinds.RESULT) and not self.calls[each.call].is_inner:
                if each.kind == kinds.RESULT and is_large and self.noise.is_real(each):
                    yield self._at(OUTPUT, each.call, [each])
                if each.kind == kinds.RESULT or self.noise.is_chance(each):
                    return
            elif each.kind in _OF_THE_LOSS and self.noise.is_real(each):
                yield self._at(OUTPUT if each.kind == kinds.LOSS else GRADIENT, each.call, [each])
