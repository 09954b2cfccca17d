format: 1
stacks:
  mine:
    about: Every key but one
    python: 3.10
    conda: [pytorch=2.3.1=cuda*]
    omit: [keras]
    pip: [dgl==1.1.3]
    cuda: 12.0
    fallback: other
  other:
    python: "3.12"
    floating: releases
    pip:
      - torch
