"""Pieces of the formulas of normalisations."""

TYPES = 4
# Large enough that its place in a formula shows.
EPS = {"eps": 0.25}


def standardised(x, eps, dims=(0,)):
    centred = x - x.mean(dims, keepdim=True)
    return centred / (centred.pow(2).mean(dims, keepdim=True) + eps).sqrt()


def affine(p, x, rows=slice(None)):
    return x * p["weight"][rows] + p["bias"][rows] if "weight" in p else x


def by_running_statistics(p, x, eps, rows=slice(None)):
    return (x - p["running_mean"][rows]) / (p["running_var"][rows] + eps).sqrt()
