name: mine
channels:
  - conda-forge
dependencies:
  - python=3.10
  - pytorch=2.3.1=cpu*
  - pip:
      - dgl==1.1.3
