format: 1
waivers:
  - finding: wrong_value-9c127281a8b8
    reason: We never sum.
    expires: 2999-01-31
