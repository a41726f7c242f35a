"""The Python API. `debate/__init__.py` exports its public names."""
