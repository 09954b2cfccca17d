format: 1
waivers:
- finding: two_hop_misplaces_edge_attr-35a3bb0dd7ee
  reason: We sort our edges.
  expires: 2999-01-28
