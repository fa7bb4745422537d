"""The NumPy screen. Floats only shortlist, under a written error bound; `spec` decides.

docs/performance.md argues the bound.
"""
