"""The settings of a CUDA cell. They are plain flags, so no GPU is needed to see them."""

import pytest
import torch

from gnnrepro.harness.table.evaluation import _let_cudnn_differentiate
from gnnrepro.harness.tf32 import without_tf32

MATMUL, CUDNN = torch.backends.cuda.matmul, torch.backends.cudnn


def test_tf32_is_off_on_cuda_and_comes_back_after_a_failure():
    MATMUL.allow_tf32 = CUDNN.allow_tf32 = True
    with without_tf32("cpu"):
        assert MATMUL.allow_tf32 and CUDNN.allow_tf32
    with pytest.raises(KeyError), without_tf32("cuda"):
        assert not MATMUL.allow_tf32 and not CUDNN.allow_tf32
        raise KeyError
    assert MATMUL.allow_tf32 and CUDNN.allow_tf32


@pytest.mark.skipif(not hasattr(CUDNN, "conv"), reason="from torch 2.9")
def test_tf32_is_off_for_a_program_that_uses_the_newer_switches():
    MATMUL.allow_tf32 = CUDNN.allow_tf32 = False
    MATMUL.fp32_precision = CUDNN.conv.fp32_precision = "tf32"
    with without_tf32("cuda"):
        assert {MATMUL.fp32_precision, CUDNN.conv.fp32_precision, CUDNN.rnn.fp32_precision} == {"ieee"}
    assert MATMUL.fp32_precision == CUDNN.conv.fp32_precision == "tf32"


def test_a_recurrent_layer_in_training_mode_still_computes_the_same():
    layer, x = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.LSTM(3, 3, 2, dropout=0.5)).eval(), torch.ones(4, 1, 3)
    right, _ = layer(x)
    _let_cudnn_differentiate(layer)
    assert layer[1].training and torch.allclose(layer(x)[0], right)
