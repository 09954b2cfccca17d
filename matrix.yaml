# The one definition of stacks. `gnnrepro run`, tox and the nightly read it; docs/stacks.md explains each key.
format: 1
stacks:
  default:
    about: DGL, PyG and both samplers in one environment
    python: "3.11"
    conda: [pytorch=2.3.1=cpu*, dgl=2.3.0, pytorch_geometric=2.6.1, pytorch_sparse=0.6.18, torchdata=0.7.1]
    # conda-forge's DGL depends on a TensorFlow backend that torch users never load.
    omit: &tensorflow [tensorflow*, tensorboard*, keras]
    fallback: newest

  default-cuda:
    about: The default stack for a GPU; it has never solved, so it has no lock
    python: "3.11"
    cuda: "12.0"
    conda: [pytorch=2.3.1=cuda*, dgl=2.3.0=cuda*, pytorch_geometric=2.6.1, pytorch_sparse=0.6.18, torchdata=0.7.1]
    omit: *tensorflow

  newest:
    about: The newest torch and PyG that work together
    python: "3.12"
    pip: &newest [torch==2.15.0, torch-geometric==2.8.1]

  newest-cuda:
    about: The newest stack, whose torch is a CUDA build already, for a GPU
    python: "3.12"
    cuda: "13.0"
    pip: *newest

  latest:
    about: Whatever torch and PyG are newest today
    python: "3.12"
    floating: releases
    pip: [torch, torch-geometric]

  pre-release:
    about: The same, with pre-releases
    python: "3.12"
    floating: pre-releases
    pip: [torch, torch-geometric]

  dgl0.4.1:
    about: The versions of the NodeFlow thread
    python: "3.7"
    pip: [torch==1.0.0, dgl==0.4.1, numpy<1.20]

  dgl0.4.2:
    about: The release that fixes retain_graph
    python: "3.7"
    pip: [torch==1.0.0, dgl==0.4.2, numpy<1.20]

  dgl0.9.0:
    about: The versions of the mixed precision thread
    python: "3.9"
    pip: [torch==1.10.2, dgl==0.9.0, numpy<1.24, setuptools<70]

  dgl1.1.3:
    about: The last DGL 1, beside the PyG of its day
    python: "3.10"
    pip: [torch==2.0.1, dgl==1.1.3, torch-geometric==2.3.1, numpy<2]

  pyg2.0.2:
    about: The versions of the scatter_add_ thread; compiles torch-sparse, which needs a C++ compiler
    python: "3.9"
    pip: [torch==1.9.0, torch-geometric==2.0.2, torch-scatter==2.0.9, torch-sparse==0.6.12, numpy<1.24, setuptools<60]

  dgl0.6.0:
    about: An early release of DGL's block API
    python: "3.9"
    pip: [torch==1.10.2, dgl==0.6.0, numpy<1.24, setuptools<70]

  dgl1.0.4:
    about: The first dgl.sparse, beside PyG 2.5
    python: "3.10"
    pip: [torch==2.0.1, dgl==1.0.4, torch-geometric==2.5.3, numpy<2]

  pyg2.3.1:
    about: An older PyG that samples with torch-sparse, beside a DGL whose wheel predates this torch
    python: "3.11"
    conda: [pytorch=2.3.1=cpu*, pytorch_sparse=0.6.18, numpy<2]
    pip: [torch-geometric==2.3.1, dgl==1.1.3]

  pyg2.4.0:
    about: A PyG that is older than its torch and its pyg-lib
    python: "3.11"
    conda: &pyg-lib [pytorch=2.7.1=cpu*, pyg-lib=0.4.0, pytorch_sparse=0.6.18]
    pip: [torch-geometric==2.4.0]

  pyg2.7.0:
    about: PyG with pyg-lib, which disjoint, weighted and temporal sampling need
    python: "3.11"
    conda: *pyg-lib
    pip: [torch-geometric==2.7.0]

  # The next two are broken on purpose, so that the installation reports are seen to reproduce. torch works in both.
  broken-torch2.2.1:
    about: "Broken on purpose: a torch-sparse that was built for another torch, and a torchdata that is too new for DGL"
    python: "3.11"
    conda: [pytorch=2.3.1=cpu*, pytorch_sparse=0.6.18, numpy<2]
    omit: [pytorch, libtorch]
    pip: [torch==2.2.1, dgl==2.1.0, torchdata==0.11.0, setuptools]

  broken-torch2.16.0:
    about: "Broken on purpose: a torch that is too new for PyG, and for which DGL has no GraphBolt library"
    python: "3.11"
    conda: [pytorch=2.3.1=cpu*, dgl=2.3.0]
    omit: [pytorch, libtorch, torchdata, tensorflow*, tensorboard*, keras]
    pip: [torch==2.16.0, torch-geometric==2.8.1]
