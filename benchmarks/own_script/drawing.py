"""Runs in the stack, in the examples' project: draws one-line faults that change an example's numbers.

It shares no code with the gate. Each example runs three plain steps from fixed weights, with and without the fault.
"""

import gc
import json
import os
import random
import sys
import warnings
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from pathlib import Path

import dgl
import numpy
import torch
import torch_geometric
from torch.nn.modules import module as hooks

from benchmarks.planted.areas import area_of
from benchmarks.planted.faults import Fault
from benchmarks.planted.mutations import mutations_of
from benchmarks.planted.trials import functions_by_file, in_child, swap_code

SITE = f"{Path(dgl.__file__).parents[1]}/"
_TRIES_FOR_A_FAULT = 15


class Enough(BaseException):
    pass


class Witness:
    """The numbers of one run, and the modules within which each line of the libraries ran."""

    def __init__(self):
        self.values, self.gradients, self.steps = [[]], [], -1
        self.open, self.lines, self.paths = [], defaultdict(set), {}

    def run(self, words, traced):
        from start import start

        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self._seed()
        hooks.register_module_forward_pre_hook(lambda module, _: self.open.append(module))
        hooks.register_module_forward_hook(self._returned)
        made, backward, loader = torch.optim.Adam.__init__, torch.Tensor.backward, torch.utils.data.DataLoader.__init__
        alone = {"num_workers": 0, "persistent_workers": False}  # A worker's lines cannot be traced.
        torch.optim.Adam.__init__ = lambda *args, **options: made(*args, **options) or self._fix_weights(args[0])
        torch.optim.Adam.step = lambda optimiser: self._step(optimiser)
        torch.Tensor.backward = lambda loss: self.values[-1].append(loss.detach().numpy()) or backward(loss)
        torch.utils.data.DataLoader.__init__ = lambda *args, **options: loader(*args, **options | alone)
        sys.settrace(self._called if traced else None)
        try:
            start(words)
        except Enough:
            sys.settrace(None)
            return self.values, self.gradients, {line: self._named(held) for line, held in self.lines.items()}
        except Exception:  # A loud fault, which any run of the script would show.
            return None

    def _seed(self):
        for seed in (random.seed, numpy.random.seed, torch.manual_seed, dgl.seed):
            seed(0)

    def _fix_weights(self, optimiser):
        for number, weight in enumerate(_weights_of(optimiser)):
            torch.manual_seed(number)
            weight.data.uniform_(-1, 1).div_(weight.shape[-1] ** 0.5)
        self.steps = 0
        self._seed()

    def _step(self, optimiser):
        """Plain descent, since Adam turns a rounding into a whole step."""
        weights = _weights_of(optimiser)
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad.clone() for each in weights]
        self.gradients.append([each.numpy() for each in gradients])
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.data -= 0.01 * gradient.clamp(-1, 1)
        self.values.append([])
        self.steps += 1
        if self.steps == 3:
            raise Enough

    def _returned(self, module, _, output):
        self.open.pop()
        if not self.open and self.steps >= 0 and torch.is_tensor(output):
            self.values[-1].append(output.detach().clone().numpy())

    def _called(self, frame, *_):
        return self._line if frame.f_code.co_filename.startswith((f"{SITE}dgl/", f"{SITE}torch_geometric/")) else None

    def _line(self, frame, *_):
        made = frame.f_locals.get("self") if frame.f_code.co_name == "__init__" else None
        within = made if isinstance(made, torch.nn.Module) else self.open[-1] if self.open else None
        self.lines[frame.f_code.co_filename[len(SITE) :], frame.f_lineno].add("backward" if _in_backward() else within)
        return self._line

    def _named(self, held):
        """Paths in the outermost model, with their classes. Empty for a line that ran outside every module."""
        if not self.paths:
            modules = [each for each in gc.get_objects() if issubclass(type(each), torch.nn.Module)]
            for model in sorted(modules, key=lambda each: len(list(each.modules()))):
                self.paths |= {id(module): path for path, module in model.named_modules()}
        return {each or "" if not isinstance(each, torch.nn.Module) else self.paths[id(each)] for each in held}


def _in_backward():
    return torch._C._current_graph_task_id() >= 0


def _weights_of(optimiser):
    return [weight for group in optimiser.param_groups for weight in group["params"]]


def _moved(before, after, least=0.0):
    """By over 1e-3 of a tensor's largest entry."""
    if [each.shape for each in before] != [each.shape for each in after]:
        return True
    gaps = [
        (numpy.nan_to_num(abs(a - b), nan=1e9).max(initial=0), abs(a).max(initial=0))
        for a, b in zip(before, after, strict=True)
    ]
    return any(gap > max(1e-3 * size, least) for gap, size in gaps)


def _change(clean, faulty):
    if faulty is None:
        return ""
    largest = max(abs(each).max() for each in clean[1][0])
    in_gradients = any(_moved(a, b, 1e-4 * largest) for a, b in zip(clean[1], faulty[1], strict=True))
    if in_gradients and not _moved(clean[0][0], faulty[0][0]) and _moved(clean[1][0], faulty[1][0], 1e-4 * largest):
        return "gradient"
    return "values" if in_gradients or any(map(_moved, clean[0], faulty[0])) else ""


def _try(functions, fault, words):
    path = SITE + fault.file
    try:
        swap_code(functions[path], compile(fault.planted_in(Path(path).read_text()), path, "exec", dont_inherit=True))
    except (SyntaxError, ValueError):
        return None
    return Witness().run(words, traced=False)


def main(out, seed, count, examples):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    functions, chance = functions_by_file(), random.Random(seed)
    gc.freeze()
    clean = {name: in_child(partial(Witness().run, words, True)) for name, words in examples.items()}
    edits, supply = {}, defaultdict(list)
    for name, (_, _, lines) in clean.items():
        for file in sorted({file for file, _ in lines if file.endswith(".py")}):
            edits[file] = edits.get(file) or mutations_of(Path(SITE, file).read_text())
            for edit in (edit for edit in edits[file] if (file, edit.line) in lines):
                if (area := area_of(file, edit.function)) and "reset_parameters" not in edit.function:
                    fault = Fault(file=file, area=area, silent=True, witness=name, change="", **vars(edit))
                    in_backward = edit.operator == "detach" or "backward" in lines[file, edit.line]
                    supply[name, in_backward and "__init__" not in edit.function].append(fault)
    # In turn from each example. A third of the turns go to the edits that are likeliest to touch only a gradient.
    turns = [(name, kind) for kind in (False, True, False) for name in examples if supply[name, kind]]
    drawn, taken = [], set()
    for name, kind in (turn for _ in range(count) for turn in chance.sample(turns, len(turns))):
        left = [fault for fault in supply[name, kind] if fault.place not in taken]
        for fault in chance.sample(left, min(len(left), _TRIES_FOR_A_FAULT)):
            if change := _change(clean[name], in_child(partial(_try, functions, fault, examples[name]))):
                taken.add(fault.place)
                within = sorted(clean[name][2][fault.file, fault.line])
                drawn.append({"fault": asdict(fault) | {"change": change}, "within": within})
                break
        if len(drawn) == count:
            break
    Path(out).write_text(json.dumps({"site": SITE, "faults": drawn}, indent=1))


if __name__ == "__main__":
    sys.path.insert(0, os.getcwd())
    for heavy in ("torch._dynamo", "dgl.nn", "dgl.data", "sklearn.metrics", "sklearn.model_selection", "torchmetrics"):
        __import__(heavy)
    assert torch_geometric.__file__.startswith(SITE)
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), json.loads(sys.argv[4]))
