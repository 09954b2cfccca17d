"""What `cell.tensor` and the cell's other members come to in one cell, in plain torch."""

import ast
from dataclasses import dataclass
from typing import Any

from gnnrepro.runner.export.static_values import Known, NoShortScript

_DTYPES = {"fp16": "torch.float16", "bf16": "torch.bfloat16"}


def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


@dataclass(frozen=True)
class PlainCell:
    device: str
    precision: str
    sampled: bool

    def dtype_in_torch(self) -> ast.expr:
        return parsed(_DTYPES.get(self.precision, "torch.float32"))

    def call(self, method: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
        device = [ast.keyword("device", Known(self.device))]
        match method, arguments:
            case "tensor", [values, *rest]:
                options = [*device, *(ast.keyword("requires_grad", each) for each in rest), *keywords]
                if isinstance(values, Known):
                    values = Known(_as_floats(values.value))
                if self.precision in _DTYPES or not isinstance(values, Known):
                    options.insert(0, ast.keyword("dtype", self.dtype_in_torch()))
                return ast.Call(parsed("torch.tensor"), [values], options)
            case "ids", [values]:
                if isinstance(values, Known) and isinstance(values.value, range) and len(values.value) < 10:
                    values = Known(list(values.value))
                return ast.Call(parsed("torch.tensor"), [values], [ast.keyword("dtype", parsed("torch.long")), *device])
            case "place", [module]:
                to = [Known(self.device)] * (self.device != "cpu") + [self.dtype_in_torch()] * (
                    self.precision in _DTYPES
                )
                return ast.Call(ast.Attribute(module, "to", ast.Load()), [*to], []) if to else module
            case "autocast", _ if self.precision == "amp":
                enabled = [ast.keyword("enabled", each) for each in arguments]
                return ast.Call(parsed("torch.autocast"), [Known(self.device)], [*enabled, *keywords])
            case "autocast", _:
                return Known(None)
        raise NoShortScript(f"it calls cell.{method}")


def _as_floats(values: Any) -> Any:
    return [_as_floats(each) for each in values] if isinstance(values, list | tuple | range) else float(values)
