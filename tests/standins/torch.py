"""Stands in for torch in the harness's own tests: the little that the harness touches, and one function to break."""

import contextlib
import ctypes
import types

float16, float32, float64, bfloat16 = (object() for _ in range(4))
cuda = types.SimpleNamespace(is_available=lambda: False)


class Tensor:
    dtype = float64

    def to(self, _, dtype):
        self.dtype = dtype
        return self

    def requires_grad_(self, _):
        return self


def tensor(*_, **__):
    return Tensor()


def autocast(*_, **__):
    return contextlib.nullcontext()


def manual_seed(_):
    pass


set_num_threads = manual_seed


def segfault():
    ctypes.string_at(0)


def hang_holding_the_gil():
    ctypes.PyDLL(None).sleep(600)


def double(number):
    return 2 * number
