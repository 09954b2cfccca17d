- id: gnnrepro-scan
  name: gnnrepro scan
  description: Fails if your code certainly meets a recorded bug of torch, DGL or PyG.
  entry: gnnrepro scan
  language: python
  # A finding may span files, and a changed version concerns them all.
  pass_filenames: false
  files: '\.(py|ipynb|txt|in|toml|cfg|ya?ml|lock)$'
