"""The networks and their training. Nothing else in `dag` imports torch."""

from importlib.util import find_spec

from lfgdop.errors import LfgDopError

if not all(map(find_spec, ("torch", "safetensors", "transformers"))):
    raise LfgDopError('neural models need PyTorch: pip install ".[neural]" in a clone of lfgdop')
